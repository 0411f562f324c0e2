//! Whole commands, process start included.

use std::path::Path;

use anyhow::Result;

use super::{
    median, peer,
    product::{self, GITHUB, GRAPH, HEADLINE, REPEATS},
    timed,
};
use crate::shell;

pub(super) fn run(corpus: &Path) -> Result<()> {
    let tracker = shell::root().join("fixtures/openapi/tracker.json");
    for (name, file, query) in [
        ("The tracker fixture", tracker, "open issues in acme/app"),
        ("GitHub", corpus.join(GITHUB), HEADLINE),
        ("Graph beta", corpus.join(GRAPH), "subjects of my messages"),
    ] {
        let homes = (0..REPEATS).map(|_| tempfile::tempdir());
        let homes = homes.collect::<Result<Vec<_>, _>>()?;
        let adds = homes
            .iter()
            .map(|home| timed(|| product::add(home.path(), &file, &[])));
        let (times, peaks): (Vec<_>, Vec<u64>) = adds.collect::<Result<_>>()?;
        let peak = peaks.into_iter().max().unwrap_or(0);
        println!("{name}, `add`: {:.0} ms, {peak} MB", median(times));
        for command in ["search", "plan"] {
            let (time, peak) = product::measure(homes[0].path(), &[command, query])?;
            println!("{name}, `{command}`: {time:.1} ms, {peak} MB");
        }
    }
    let theirs = peer("fastmcp_import.py", &corpus.join(GITHUB))?;
    println!("GitHub, FastMCP's import without its process's start: {theirs:.0} ms");
    Ok(())
}
