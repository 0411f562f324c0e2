//! Draws the table of peers in the measurements page, so that each figure is written once.

use anyhow::{Context, Result, ensure};
use askama::Template;

use crate::shell;

const HEADING: &str = "## Beside peers";

#[derive(Template)]
#[template(path = "speed.svg", escape = "html")]
struct Chart<'a> {
    rows: Vec<Row<'a>>,
}

struct Row<'a> {
    work: &'a str,
    own: &'a str,
    peer: &'a str,
    theirs: &'a str,
    /// Our time as a part of the peer's.
    share: f64,
}

pub(crate) fn run() -> Result<()> {
    let page = fs_err::read_to_string(shell::root().join("docs/measurements.md"))?;
    let section = page.lines().skip_while(|line| *line != HEADING);
    let table = section
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    let rows = table.skip(2).map(row).collect::<Result<Vec<_>>>()?;
    ensure!(!rows.is_empty(), "no table is under `{HEADING}`");
    let drawn = Chart { rows }.render()? + "\n";
    Ok(fs_err::write(
        shell::root().join("docs/images/speed.svg"),
        drawn,
    )?)
}

fn row(line: &str) -> Result<Row<'_>> {
    let cells: Vec<&str> = line.split('|').map(str::trim).collect();
    let (&[_, work, own, peer, theirs], _) = cells.split_first_chunk().context("a row is short")?;
    let milliseconds = |cell: &str| {
        let number = cell.trim_end_matches(" ms").replace(',', "").parse::<f64>();
        number.with_context(|| format!("`{cell}` is not a time in ms"))
    };
    let share = milliseconds(own)? / milliseconds(theirs)?;
    Ok(Row {
        work,
        own,
        peer,
        theirs,
        share,
    })
}
