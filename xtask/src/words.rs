//! Making the planner's word table.

use anyhow::{Context, Result};
use schemarouter_planner::fitting::{DIMENSIONS, TableRow, pack_table};

use crate::{Words, shell};

pub(crate) fn run(options: &Words) -> Result<()> {
    let cache = shell::target().join("words");
    let listing = cache.join("words.tsv");
    fs_err::create_dir_all(&cache)?;
    let python = shell::python_environment("words", "xtask/words/requirements.txt")?.join("python");
    let inputs = [
        fs_err::canonicalize(&options.wordnet)?,
        fs_err::canonicalize(&options.descriptions)?,
    ];
    shell::run(
        shell::command(python, "xtask/words/distil.py")
            .args(inputs)
            .args([&cache, &listing]),
    )?;
    let rows = fs_err::read_to_string(listing)?
        .lines()
        .map(row)
        .collect::<Option<Vec<_>>>()
        .context("a malformed line")?;
    let table = pack_table(&rows);
    println!(
        "{} words in {} bytes; raise the index's FORMAT and run `cargo xtask fit`",
        rows.len(),
        table.len()
    );
    Ok(fs_err::write(
        shell::root().join("crates/schemarouter-planner/data/words.bin"),
        table,
    )?)
}

fn row(line: &str) -> Option<TableRow> {
    let [word, count, kinds, numbers] = line.split('\t').collect::<Vec<_>>()[..] else {
        return None;
    };
    let numbers: Vec<f32> = numbers
        .split(' ')
        .map(|number| number.parse().ok())
        .collect::<Option<_>>()?;
    let vector: [f32; DIMENSIONS] = numbers.try_into().ok()?;
    Some(TableRow {
        word: word.to_owned(),
        count: count.parse().ok()?,
        kinds: kinds.to_owned(),
        vector,
    })
}
