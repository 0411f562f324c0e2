//! Checking a CSV file from its header to its last row.

use std::{borrow::Cow, collections::HashSet};

use schemarouter_core::{Error, Result, excerpt};

use super::{
    Survey, Table, dialect,
    number::{MarksSeen, is_number},
    scanner::Scanner,
};
use crate::{
    Limits, Reading,
    content::Cuts,
    formats::{Prepared, Shape, invalid, text::line_at},
};

const MAX_NAME_CHARACTERS: usize = 256;

struct Header {
    start: usize,
    names: Vec<String>,
    /// With the unnamed cells that a trailing separator leaves.
    width: usize,
    is_spaced: bool,
}

pub(crate) fn of_csv<'a>(
    text: Cow<'a, str>,
    reading: &Reading,
    limits: &Limits,
) -> Result<Prepared<'a>> {
    let (dialect, from) = dialect::choose(&text, reading)?;
    let mut scanner = Scanner::new(&text, from, dialect);
    if !scanner.advance() {
        return Err(invalid("it is empty, so it has no header"));
    }
    let header = Header::read(&scanner, reading, limits)?;
    let mut has_row = reading.header_row == Some(0) || scanner.advance();
    let mut units = Vec::new();
    if reading.units_row && has_row {
        header.check_row(&scanner, scanner.cells.len())?;
        let unit = |cell: &str| Some(cell.trim().to_owned()).filter(|unit| !unit.is_empty());
        units.extend(scanner.cells.iter().take(header.names.len()).map(unit));
        has_row = scanner.advance();
    }
    let width = header.width_of_rows(&scanner);
    let (mut cuts, mut marks) = (Cuts::default(), MarksSeen::default());
    let mut survey = Survey::new(header.names.len(), reading.decimal);
    while has_row {
        header.check_row(&scanner, width)?;
        // A chunk starts at the line end before its row, or `csv` would take a leading U+FEFF for a mark.
        cuts.add(scanner.span.start.saturating_sub(1), 1);
        limits.check_rows(cuts.items)?;
        marks.note(&scanner.cells);
        survey.note(&scanner.cells);
        has_row = scanner.advance();
    }
    let blank_rows = scanner.blank_rows;
    let has_doubtful_points = marks.make_points_doubtful(dialect.delimiter);
    let table = Table {
        known: survey.finish(has_doubtful_points),
        columns: header.names,
        units,
        dialect,
        has_lines: true,
        has_doubtful_points,
        is_spaced: header.is_spaced,
    };
    let note = format!("rows without any value were passed over: {blank_rows}");
    Ok(Prepared {
        notes: Vec::from_iter((blank_rows > 0).then_some(note)),
        ..Prepared::of_text(text, cuts, Shape::Table(table))
    })
}

impl Header {
    fn read(scanner: &Scanner<'_>, reading: &Reading, limits: &Limits) -> Result<Self> {
        let width = scanner.cells.len();
        let is_spaced = width > 1
            && scanner
                .cells
                .iter()
                .skip(1)
                .all(|name| name.starts_with(' '));

        check_quotes(scanner, is_spaced && !reading.literal_quotes)?;
        let mut names: Vec<String> = match reading.header_row {
            Some(0) => (0..width)
                .map(|column| format!("column {column}"))
                .collect(),
            _ => scanner
                .cells
                .iter()
                .map(|name| name.trim().to_owned())
                .collect(),
        };
        while names.len() > 1 && names.pop_if(|name| name.is_empty()).is_some() {}
        limits.check_columns(names.len())?;
        let start = scanner.span.start;
        let header = Self {
            start,
            names,
            width,
            is_spaced,
        };
        let mut seen = HashSet::new();
        for (column, name) in header.names.iter().enumerate() {
            let cause = match name {
                _ if name.is_empty() => "has no name".to_owned(),
                _ if name.chars().count() > MAX_NAME_CHARACTERS => {
                    format!("has a name of more than {MAX_NAME_CHARACTERS} characters")
                }
                _ if name.contains('\0') => {
                    "has a zero byte, as it would in another `encoding`".to_owned()
                }
                _ if !seen.insert(name) => format!("repeats the name `{}`", excerpt(name, 60)),
                _ => continue,
            };
            let message = format!(
                "column {column} of the header on line {} {cause}",
                scanner.line()
            );
            return Err(header.doubted(scanner, message, "give each column a name of its own"));
        }
        if reading.header_row.is_none() && header.names.iter().all(|name| is_number(name)) {
            let line = scanner.line();
            return Err(invalid(format!(
                "line {line} holds only numbers, so it may not be a header"
            ))
            .with_hint(format!(
                "pass `header_row` {line} if it is, or 0 if there is none"
            )));
        }
        Ok(header)
    }

    /// Some programs end each row with a separator and not the header, or the other way round.
    fn width_of_rows(&self, first: &Scanner<'_>) -> usize {
        let width = first.cells.len();
        if width == self.width || width < self.names.len() {
            return self.width;
        }
        let mut rest = Scanner::new(first.text, first.span.end, first.dialect);
        while rest.advance() {
            if rest.cells.len() != width {
                return self.width;
            }
        }
        width
    }

    fn check_row(&self, scanner: &Scanner<'_>, width: usize) -> Result<()> {
        check_quotes(scanner, self.is_spaced && scanner.dialect.quoting)?;
        let cells = &scanner.cells;
        let unnamed =
            (self.names.len()..cells.len()).find(|&column| !cells[column].trim().is_empty());
        if cells.len() == width && unnamed.is_none() {
            return Ok(());
        }
        let (line, header_line) = (scanner.line(), line_at(scanner.text, self.start));
        Err(match unnamed.filter(|_| cells.len() == self.width) {
            Some(column) => self.doubted(
                scanner,
                format!("line {line} has a value in column {column}, which the header on line {header_line} does not name"),
                "give each column a name of its own",
            ),
            None => self.doubted(
                scanner,
                format!(
                    "line {line} has {} cells, and the header on line {header_line} has {}",
                    cells.len(),
                    self.width
                ),
                "mend that line: a cell that holds the separator is quoted, with no space before the quote; \
                 or pass the right `delimiter` or `header_row`",
            ),
        })
    }

    /// A fault that may only mean that this line is not the header.
    fn doubted(&self, scanner: &Scanner<'_>, message: String, otherwise: &str) -> Error {
        let own = line_at(scanner.text, self.start);
        let other = dialect::likely_header(scanner.text, self.start).filter(|&line| line != own);
        invalid(message).with_hint(match other {
            Some(line) => format!(
                "if the header is on line {line}, pass `header_row` {line}; otherwise {otherwise}"
            ),
            None => otherwise.to_owned(),
        })
    }
}

fn check_quotes(scanner: &Scanner<'_>, is_spaced: bool) -> Result<()> {
    if is_spaced && scanner.cells.iter().any(|cell| cell.starts_with(" \"")) {
        let message = format!("line {} has a space before a quoted cell", scanner.line());
        return Err(invalid(message)
            .with_hint("remove the spaces after separators, or pass `literal_quotes`"));
    }
    if scanner.is_well_quoted() {
        return Ok(());
    }
    let line = scanner.line();
    Err(invalid(format!("line {line} has a quoted cell that is not closed where it ends")).with_hint(
        "write a quote inside a cell as two, or pass `literal_quotes` if no cell is quoted, or the right `delimiter`",
    ))
}
