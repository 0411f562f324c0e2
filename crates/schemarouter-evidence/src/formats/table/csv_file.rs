//! Checking a CSV file from its header to its last row.

use std::{borrow::Cow, collections::HashSet};

use schemarouter_core::{Error, Result, excerpt};

use super::{
    MAX_NAME_CHARACTERS, Survey, Table, dialect,
    number::{MarksSeen, is_number},
    scanner::Scanner,
};
use crate::{
    Limits, Reading,
    content::Cuts,
    formats::{
        Prepared, Shape, invalid,
        text::{line_at, line_breaks},
    },
};

struct Header {
    start: usize,
    names: Vec<String>,
    /// With the unnamed cells that a trailing separator leaves.
    width: usize,
    is_spaced: bool,
}

/// What reading passed over or took for granted, of which the user is told.
#[derive(Default)]
struct Remarks {
    /// The line of a header that may be a row of data.
    doubtful_header: Option<usize>,
    /// The line of a first row that may hold units, or the names below a title.
    doubtful_row: Option<usize>,
    blank_rows: usize,
    /// Between the rows of a single column, where each may be an empty cell.
    blank_lines: usize,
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
    let mut remarks = Remarks {
        doubtful_header: (reading.header_row.is_none()
            && header.names.iter().any(|name| is_figure(name)))
        .then(|| scanner.line()),
        is_spaced: header.is_spaced && scanner.is_spaced(),
        ..Remarks::default()
    };
    let mut last_end = scanner.end_of_cells();
    let mut has_row = reading.header_row == Some(0) || scanner.advance();
    let mut units = Vec::new();
    if reading.units_row && has_row {
        header.check_row(&scanner, scanner.cells.len())?;
        let unit = |cell: &str| Some(cell.trim().to_owned()).filter(|unit| !unit.is_empty());
        units.extend(scanner.cells.iter().take(header.names.len()).map(unit));
        last_end = scanner.end_of_cells();
        has_row = scanner.advance();
    }
    remarks.doubtful_row = (has_row && is_words_above_numbers(&scanner)).then(|| scanner.line());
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
        remarks.is_spaced = remarks.is_spaced && scanner.is_spaced();
        if width == 1 {
            let gap = text
                .as_bytes()
                .get(last_end..scanner.span.start)
                .unwrap_or_default();
            remarks.blank_lines += line_breaks(gap, gap.len()).saturating_sub(1);
            last_end = scanner.end_of_cells();
        }
        has_row = scanner.advance();
    }
    remarks.blank_rows = scanner.blank_rows;
    let has_doubtful_points = marks.make_points_doubtful(dialect.delimiter);
    let table = Table {
        known: survey.finish(has_doubtful_points),
        columns: header.names,
        units,
        dialect,
        has_lines: true,
        has_doubtful_points,
        is_spaced: remarks.is_spaced,
    };
    Ok(Prepared {
        notes: remarks.notes(),
        ..Prepared::of_text(text, cuts, Shape::Table(table))
    })
}

impl Remarks {
    fn notes(&self) -> Vec<String> {
        let counted = |what: &str, count| (count > 0).then(|| format!("{what}: {count}"));
        let notes = [
            self.doubtful_header.map(|line| {
                format!("line {line} was taken for the header; if it is data, pass `header_row` 0")
            }),
            self.doubtful_row.map(|line| {
                format!(
                    "line {line} was taken for data; if it holds units or names, pass `units_row` \
                     or `header_row` {line}"
                )
            }),
            counted("rows without any value were passed over", self.blank_rows),
            counted(
                "blank lines, which may be this column's empty cells, were passed over",
                self.blank_lines,
            ),
            self.is_spaced
                .then(|| "the space after each separator is not part of a cell".to_owned()),
        ];
        notes.into_iter().flatten().collect()
    }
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
            Some(0) => (0..width).map(name_of).collect(),
            _ => scanner
                .cells
                .iter()
                .map(|name| name.trim().to_owned())
                .collect(),
        };
        while names.len() > 1 && names.pop_if(|name| name.is_empty()).is_some() {}
        limits.check_columns(names.len())?;
        if reading.unnamed_columns {
            for (column, name) in names
                .iter_mut()
                .enumerate()
                .filter(|(_, name)| name.is_empty())
            {
                *name = name_of(column);
            }
        }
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
                _ if name.is_empty() => return Err(header.unnamed(scanner, column)),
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
        if reading.header_row.is_none() && header.names.iter().all(|name| is_figure(name)) {
            let line = scanner.line();
            return Err(invalid(format!(
                "line {line} holds only numbers or dates, so it may not be a header"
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
                format!(
                    "line {line} has a value in column {column}, which the header on line \
                     {header_line} does not name"
                ),
                "give each column a name of its own",
            ),
            None => self.doubted(
                scanner,
                format!(
                    "line {line} has {} cells, and the header on line {header_line} has {}",
                    cells.len(),
                    self.width
                ),
                "mend that line: a cell that holds the separator is quoted, with no space before \
                 the quote; or pass the right `delimiter` or `header_row`",
            ),
        })
    }

    fn unnamed(&self, scanner: &Scanner<'_>, column: usize) -> Error {
        let line = scanner.line();
        let message = format!("column {column} of the header on line {line} has no name");
        let way_out = format!("pass `unnamed_columns` to call it `{}`", name_of(column));
        // pandas and R write their index so. The next line is fuller, and is data all the same.
        let is_index = self.names.iter().skip(1).all(|name| !name.is_empty());
        match is_index && self.names.len() == self.width {
            true => invalid(message).with_hint(way_out),
            false => self.doubted(scanner, message, &way_out),
        }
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

fn name_of(column: usize) -> String {
    format!("column {column}")
}

/// Whether it is a number, a date or a time, as a name seldom is.
fn is_figure(cell: &str) -> bool {
    let is_stamp = cell.starts_with(|first: char| first.is_ascii_digit())
        && cell
            .bytes()
            .all(|byte| byte.is_ascii_digit() || b"+-./: TZ".contains(&byte));
    is_stamp || is_number(cell)
}

/// Whether a row has no number, and a word where the next row has one.
fn is_words_above_numbers(row: &Scanner<'_>) -> bool {
    let mut next = Scanner::new(row.text, row.span.end, row.dialect);
    let is_label = |(own, below): (&str, &str)| !own.trim().is_empty() && is_number(below.trim());
    !row.cells.iter().any(|cell| is_figure(cell.trim()))
        && next.advance()
        && row.cells.iter().zip(&next.cells).any(is_label)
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
    Err(invalid(format!(
        "line {line} has a quoted cell that is not closed where it ends"
    ))
    .with_hint(
        "write a quote inside a cell as two, or pass `literal_quotes` if no cell is quoted, or \
         the right `delimiter`",
    ))
}
