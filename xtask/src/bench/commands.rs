//! Whole commands, process start included.

use std::{path::Path, process::Stdio};

use anyhow::{Result, ensure};
use wait4::Wait4;

use super::{median, timed};
use crate::shell;

const REPEATS: usize = 9;

pub(super) fn run(corpus: &Path) -> Result<()> {
    let descriptions = [
        (
            "GitHub",
            "github/generated/api.github.com.json",
            "titles and authors of open issues in rust-lang/rust",
        ),
        (
            "Microsoft Graph beta",
            "directory/api/microsoft.com/graph-beta.json",
            "subjects of my messages",
        ),
    ];
    for (name, file, query) in descriptions {
        let file = fs_err::canonicalize(corpus.join(file))?
            .display()
            .to_string();
        let homes = (0..REPEATS)
            .map(|_| tempfile::tempdir())
            .collect::<Result<Vec<_>, _>>()?;
        for arguments in [&["add", "openapi", &file][..], &["plan", query]] {
            let runs = homes
                .iter()
                .map(|home| timed(|| peak_megabytes(home.path(), arguments)))
                .collect::<Result<Vec<_>>>()?;
            let (times, peaks): (Vec<_>, Vec<u64>) = runs.into_iter().unzip();
            println!(
                "{name}, `{}`: {:.0} ms, {} MB",
                arguments[0],
                median(times),
                peaks.iter().max().unwrap_or(&0)
            );
        }
    }
    Ok(())
}

pub(super) fn peak_megabytes(home: &Path, arguments: &[&str]) -> Result<u64> {
    let mut command = shell::command(shell::target().join("release/schemarouter"), "--home");
    let used = command
        .arg(home)
        .args(arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?
        .wait4()?;
    ensure!(used.status.success(), "{arguments:?} failed");
    Ok(used.rusage.maxrss / 1_000_000)
}
