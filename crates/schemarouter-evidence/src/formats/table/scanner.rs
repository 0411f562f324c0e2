//! The records of CSV text. Capturing and paging both use this, so they agree on what a row is.

use std::ops::Range;

use csv::{Reader, ReaderBuilder, StringRecord};
use serde::{Deserialize, Serialize};

use crate::formats::text::line_at;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(super) struct Dialect {
    pub(super) delimiter: u8,
    pub(super) quoting: bool,
}

pub(super) struct Scanner<'a> {
    pub(super) text: &'a str,
    /// The current record.
    pub(super) cells: StringRecord,
    /// Where it is in the text, with its line end.
    pub(super) span: Range<usize>,
    /// How many rows of bare separators or spaces were passed over.
    pub(super) blank_rows: usize,
    pub(super) dialect: Dialect,
    from: usize,
    reader: Reader<&'a [u8]>,
}

impl<'a> Scanner<'a> {
    /// A scanner of `text` from the byte `from` on.
    pub(super) fn new(text: &'a str, from: usize, dialect: Dialect) -> Self {
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(dialect.delimiter)
            .quoting(dialect.quoting)
            .from_reader(&text.as_bytes()[from..]);
        Self {
            text,
            cells: StringRecord::new(),
            span: from..from,
            blank_rows: 0,
            from,
            dialect,
            reader,
        }
    }

    /// Goes to the next record that is not blank, if there is one.
    pub(super) fn advance(&mut self) -> bool {
        // Reading cannot fail: the text is in memory, it is UTF-8, and rows may have any length.
        while self.reader.read_record(&mut self.cells).unwrap_or(false) {
            let end = self.from + self.reader.position().byte() as usize;
            let passed = &self.text.as_bytes()[self.span.end..end];
            let line_ends = passed
                .iter()
                .take_while(|byte| matches!(byte, b'\r' | b'\n'));
            self.span = self.span.end + line_ends.count()..end;
            let is_filler =
                |byte: &u8| *byte == self.dialect.delimiter || byte.is_ascii_whitespace();
            if !passed.iter().all(is_filler) {
                return true;
            }
            self.blank_rows += 1;
        }
        false
    }

    pub(super) fn written(&self) -> &'a str {
        self.text.get(self.span.clone()).unwrap_or_default()
    }

    pub(super) fn line(&self) -> usize {
        line_at(self.text, self.span.start)
    }

    /// The byte after the current record, without its line end.
    pub(super) fn end_of_cells(&self) -> usize {
        self.span.start + self.written().trim_end_matches(['\r', '\n']).len()
    }

    /// Whether a space follows each separator that has anything after it. One inside quotes is the cell's own.
    pub(super) fn is_spaced(&self) -> bool {
        let is_padded = |cell: &str| cell.is_empty() || cell.starts_with(' ');
        let opening = [self.dialect.delimiter, b'"'];
        self.cells.iter().skip(1).all(is_padded)
            && !self
                .written()
                .as_bytes()
                .windows(2)
                .any(|pair| pair == opening)
    }

    /// Whether each quoted cell is closed where it ends. The `csv` crate accepts anything, and would
    /// let one stray quote swallow the rows after it.
    pub(super) fn is_well_quoted(&self) -> bool {
        let written = self.written().as_bytes();
        if !self.dialect.quoting || memchr::memchr(b'"', written).is_none() {
            return true;
        }
        let after_cell = |rest: &'a [u8], cell: &[u8]| {
            let Some(mut rest) = rest.strip_prefix(b"\"") else {
                return rest.get(cell.len()..);
            };
            for (place, piece) in cell.split(|&byte| byte == b'"').enumerate() {
                rest = if place > 0 {
                    rest.strip_prefix(b"\"\"")?
                } else {
                    rest
                };
                rest = rest.strip_prefix(piece)?;
            }
            rest.strip_prefix(b"\"")
        };
        let mut cells = self.cells.as_byte_record().iter();
        let rest = cells.try_fold(written, |rest, cell| {
            Some(after_cell(rest, cell)?.get(1..).unwrap_or_default())
        });
        rest.is_some()
    }
}
