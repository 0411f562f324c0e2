//! The whole corpus in one registry. It is built once, and kept under `target/`.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::Result;
use serde_json::{Value, json};

use super::{
    commands::peak_megabytes,
    gateway::{Session, schemarouter},
    median, timed,
};
use crate::shell;

pub(super) fn run(corpus: &Path) -> Result<()> {
    let home = shell::target().join("bench/corpus");
    if !home.exists() {
        let (unfinished, mut files) = (
            home.with_extension("new"),
            vec![corpus.join("github/generated/api.github.com.json")],
        );
        descriptions(&corpus.join("directory/api"), &mut files)?;
        for (place, file) in files.iter().enumerate() {
            let title = schemarouter_core::ToolKey::from_title(
                &file.file_stem().unwrap_or_default().to_string_lossy(),
            );
            let file = fs_err::canonicalize(file)?.display().to_string();
            peak_megabytes(
                &unfinished,
                &[
                    "add",
                    "openapi",
                    &file,
                    "--replace",
                    "--name",
                    &format!("n{place}/{title}"),
                ],
            )?;
        }
        fs_err::rename(unfinished, &home)?;
    }
    let time = |arguments: &[&str]| {
        (0..9)
            .map(|_| Ok(timed(|| peak_megabytes(&home, arguments))?.0))
            .collect::<Result<_>>()
            .map(median)
    };
    let add = time(&[
        "add",
        "openapi",
        "fixtures/openapi/tracker.json",
        "--replace",
    ])?;
    peak_megabytes(&home, &["remove", "tracker"])?;
    let plan = time(&[
        "plan",
        "titles and authors of open issues in rust-lang/rust",
    ])?;

    let (mut session, mut times) = (Session::start(schemarouter(&home, "serve"))?, Vec::new());
    for set in fs_err::read_dir(shell::root().join("fixtures/routing"))? {
        for line in fs_err::read_to_string(set?.path().join("cases.jsonl"))?.lines() {
            let call = json!({"name": "search_tools", "arguments": {"query": serde_json::from_str::<Value>(line)?["query"]}});
            times.push(timed(|| session.ask("tools/call", &call).map(drop))?.0);
        }
    }
    times.sort_unstable();
    let slow = times
        .get(times.len() * 99 / 100)
        .map_or(f64::NAN, Duration::as_secs_f64)
        * 1e3;
    println!(
        "The corpus in one registry: adding a small tool {add:.0} ms; `plan` {plan:.0} ms; {} different `search_tools` {:.2} ms, 99th percentile {slow:.2} ms; `serve` {} MB",
        times.len(),
        median(times),
        session.end()?
    );
    Ok(())
}

fn descriptions(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let mut paths = fs_err::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        match path.file_name().unwrap_or_default().to_string_lossy() {
            _ if path.is_dir() => descriptions(&path, files)?,
            name if name.ends_with(".json") && !name.starts_with('_') => files.push(path.clone()),
            _ => {}
        }
    }
    Ok(())
}
