//! Finding a file's separator. Where two would do, the user is asked.

use std::collections::BTreeMap;

use schemarouter_core::{Error, ErrorCode, Result, listed};

use super::scanner::{Dialect, Scanner};
use crate::{
    Reading,
    formats::{
        invalid,
        text::{line_at, line_start},
    },
};

const DELIMITERS: [u8; 4] = *b",;\t|";
const SAMPLED_RECORDS: usize = 200;

struct Sampled {
    start: usize,
    /// How many cells it has; 0 where its quotes make no sense under this separator.
    width: usize,
    filled: usize,
}

/// The dialect, and the byte from which the table is read.
pub(super) fn choose(text: &str, reading: &Reading) -> Result<(Dialect, usize)> {
    let dialect = |delimiter| Dialect {
        delimiter,
        quoting: !reading.literal_quotes,
    };
    // Excel's own way to name the separator is a first line such as `sep=;`.
    let declared = match text
        .split(['\r', '\n'])
        .next()
        .map(|line| line.trim_matches('"').as_bytes())
    {
        Some([b's', b'e', b'p', b'=', delimiter]) => Some(*delimiter),
        _ => None,
    };
    let first_line = match reading.header_row {
        None | Some(0) => 1 + usize::from(declared.is_some()),
        Some(line) => line,
    };
    let from = line_start(text, first_line)
        .ok_or_else(|| invalid(format!("it has no line {first_line} to hold a header")))?;
    if let Some(delimiter) = reading.delimiter.map(byte_of).transpose()?.or(declared) {
        return Ok((dialect(delimiter), from));
    }
    let mut splitting: Vec<(u8, Vec<Sampled>)> = DELIMITERS
        .map(|delimiter| (delimiter, sample(text, from, dialect(delimiter))))
        .into_iter()
        .filter(|(_, records)| records.first().is_some_and(|header| header.width > 1))
        .collect();
    let agreeing = |records: &[Sampled]| {
        let widths = records.iter().map(|record| record.width);
        widths.filter(|&width| width == records[0].width).count() * SAMPLED_RECORDS / records.len()
    };
    let best = splitting.iter().map(|(_, records)| agreeing(records)).max();
    splitting.retain(|(_, records)| Some(agreeing(records)) == best);
    let line = line_at(text, from);
    match &splitting[..] {
        [(delimiter, _)] => Ok((dialect(*delimiter), from)),
        [] => match likely_header(text, from).filter(|&other| other != line) {
            Some(other) => Err(invalid(format!(
                "line {line} has one cell, and line {other} has several"
            ))
            .with_hint(format!(
                "if the header is on line {other}, pass `header_row` {other}; for a single \
                 column, pass a `delimiter` that its cells do not hold"
            ))),
            None => Ok((dialect(b','), from)),
        },
        several => {
            let names = several
                .iter()
                .map(|(delimiter, _)| delimiter.escape_ascii());
            Err(invalid(format!(
                "line {line} could be separated by any of {}",
                listed(names)
            ))
            .with_hint("pass `delimiter`"))
        }
    }
}

/// The line on which the bulk of the file seems to start, under whichever separator suits it best.
pub(super) fn likely_header(text: &str, from: usize) -> Option<usize> {
    let start_of_bulk = |delimiter| {
        let quoting = true;
        let records = sample(text, from, Dialect { delimiter, quoting });
        let mut counts = BTreeMap::new();
        for record in records.iter().filter(|record| record.width > 1) {
            *counts.entry(record.width).or_insert(0) += 1;
        }
        let (width, count) = counts.into_iter().max_by_key(|&(_, count)| count)?;
        let bulk = || records.iter().filter(|record| record.width == width);
        let fullest = bulk().map(|record| record.filled).max()?;
        let header = bulk().find(|record| record.filled == fullest)?;
        (count * 2 >= records.len()).then_some((count, width, header.start))
    };
    let (_, _, start) = DELIMITERS.into_iter().filter_map(start_of_bulk).max()?;
    Some(line_at(text, start))
}

fn sample(text: &str, from: usize, dialect: Dialect) -> Vec<Sampled> {
    let mut scanner = Scanner::new(text, from, dialect);
    let next = || {
        scanner.advance().then(|| Sampled {
            start: scanner.span.start,
            width: scanner.cells.len() * usize::from(scanner.is_well_quoted()),
            filled: scanner
                .cells
                .iter()
                .filter(|cell| !cell.trim().is_empty())
                .count(),
        })
    };
    std::iter::from_fn(next).take(SAMPLED_RECORDS).collect()
}

fn byte_of(delimiter: char) -> Result<u8> {
    match u8::try_from(delimiter) {
        Ok(byte) if byte.is_ascii() && !b"\"\r\n".contains(&byte) => Ok(byte),
        _ => Err(Error::new(
            ErrorCode::Usage,
            "`delimiter` is one ASCII character, and no quote or line end",
        )),
    }
}
