//! Tables. Cells stay the strings that they were; only the header's names are trimmed.

mod csv_file;
mod dialect;
mod number;
mod records;
mod scanner;
mod survey;

use std::ops::{ControlFlow, Range};

pub(super) use csv_file::of_csv;
pub(crate) use number::{Number, Numbers};
pub(super) use records::of_records;
use scanner::{Dialect, Scanner};
use schemarouter_core::Result;
use serde::{Deserialize, Serialize};
use survey::{Known, Survey};

use super::{Shape, text::line_breaks};
use crate::{DecimalMark, Snapshot, snapshot::unfit};

const MAX_NAME_CHARACTERS: usize = 256;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Table {
    pub(crate) columns: Vec<String>,
    /// One a column, or none at all.
    pub(crate) units: Vec<Option<String>>,
    known: Vec<Known>,
    dialect: Dialect,
    /// Whether its rows are lines of the source, which a message can name.
    has_lines: bool,
    /// Whether `1.250` may well mean 1250 in it.
    has_doubtful_points: bool,
    /// Whether a space follows each separator, in the header and in every row.
    is_spaced: bool,
}

/// One data row, while it is visited.
pub(crate) struct Cells<'a> {
    pub(crate) number: usize,
    scanner: &'a Scanner<'a>,
    chunk_line: Option<usize>,
    is_spaced: bool,
}

impl Cells<'_> {
    pub(crate) fn get(&self, column: usize) -> &str {
        let cell = self.scanner.cells.get(column).unwrap_or_default();
        let unspaced = cell
            .strip_prefix(' ')
            .filter(|_| self.is_spaced && column > 0);
        unspaced.unwrap_or(cell)
    }

    /// The row as it is written.
    pub(crate) fn written(&self) -> &str {
        self.scanner.written()
    }

    /// Where it is, for a message.
    pub(crate) fn place(&self) -> String {
        let Scanner { text, span, .. } = self.scanner;
        match self.chunk_line {
            Some(line) => {
                let line = line + line_breaks(text.as_bytes(), span.start);
                format!("line {line} (row {})", self.number)
            }
            None => format!("row {}", self.number),
        }
    }
}

impl Table {
    pub(crate) fn check_column(&self, column: usize) -> Result<()> {
        let count = self.columns.len();
        match column < count {
            true => Ok(()),
            false => Err(unfit(format!("there is no column {column}"))
                .with_hint(format!("the table has {count}, counted from 0"))),
        }
    }

    /// Whether capturing saw that these columns make a series.
    pub(crate) fn has_series(&self, x: usize, y: usize) -> bool {
        self.known[x] == Known::Rising && self.known[y] >= Known::Numbers
    }

    pub(crate) fn unit(&self, column: usize) -> Option<String> {
        self.units.get(column).cloned().flatten()
    }
}

impl Snapshot<'_> {
    /// The names of a table's columns.
    pub fn columns(&self) -> Result<&[String]> {
        Ok(&self.shape_of_table()?.columns)
    }

    pub(crate) fn shape_of_table(&self) -> Result<&Table> {
        match &self.content.index.shape {
            Shape::Table(table) => Ok(table),
            _ => Err(self.is_not("a table")),
        }
    }

    /// How cells are read as numbers, where the caller may know the decimal mark better than the capture did.
    pub(crate) fn numbers(&self, mark: Option<DecimalMark>) -> Result<Numbers> {
        Ok(Numbers {
            mark: mark.or(self.descriptor.provenance.reading.decimal),
            has_doubtful_points: self.shape_of_table()?.has_doubtful_points,
        })
    }

    pub(crate) fn visit_rows(
        &self,
        rows: Range<usize>,
        mut visit: impl FnMut(&Cells<'_>) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let table = self.shape_of_table()?;
        for read in self
            .content
            .texts(rows.start)
            .take_while(|_| !rows.is_empty())
        {
            let (chunk, text) = read?;
            let (mut scanner, mut number) = (Scanner::new(&text, 0, table.dialect), chunk.first);
            while scanner.advance() {
                let cells = Cells {
                    number,
                    scanner: &scanner,
                    chunk_line: table.has_lines.then_some(chunk.line),
                    is_spaced: table.is_spaced,
                };
                number += 1;
                if (cells.number >= rows.start && visit(&cells)?.is_break()) || number == rows.end {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    pub(crate) fn map_rows<T>(
        &self,
        rows: Range<usize>,
        mut map: impl FnMut(&Cells<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut mapped = Vec::new();
        self.visit_rows(rows, |cells| {
            mapped.push(map(cells)?);
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(mapped)
    }
}
