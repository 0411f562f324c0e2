//! What each column of a table holds.

use std::{collections::HashSet, ops::ControlFlow};

use schemarouter_core::{Json, Result};
use serde::Serialize;

use super::{Page, Slice};
use crate::{
    DecimalMark, Snapshot,
    formats::table::{Number, Numbers},
};

const MAX_COLUMNS: usize = 100;
const MAX_DISTINCT: usize = 1000;

/// Summaries of some columns. Offsets count columns.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summaries {
    /// One a column.
    pub summaries: Vec<ColumnSummary>,
    /// How many data rows the table has.
    pub total_rows: usize,
}

/// What one column holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ColumnSummary {
    /// Its index.
    pub column: usize,
    /// Its name.
    pub name: String,
    /// Its declared unit.
    pub unit: Option<String>,
    /// How many cells are blank.
    pub empty: usize,
    /// How many are numbers.
    pub numbers: usize,
    /// How many are anything else.
    pub texts: usize,
    /// How many different values it has, where that is at most 1,000.
    pub distinct: Option<usize>,
    /// The least number, with all of its digits. A column with any text has no figures.
    pub min: Option<Json>,
    /// The greatest.
    pub max: Option<Json>,
    /// The mean, as a float.
    pub mean: Option<f64>,
    /// Whether every cell is a number above the one before, so that it can be a series' x.
    pub rising: bool,
}

#[derive(Default)]
struct Tally {
    empty: usize,
    numbers: usize,
    texts: usize,
    values: HashSet<String>,
    bounds: Option<[Number<'static>; 2]>,
    new_highs: usize,
    mean: f64,
}

impl Snapshot<'_> {
    /// Summaries of a table's columns. It reads every row.
    pub fn summaries(&self, slice: Slice, decimal: Option<DecimalMark>) -> Result<Page<Summaries>> {
        let (table, numbers) = (self.shape_of_table()?, self.numbers(decimal)?);
        let (columns, rows) = (
            slice.range(table.columns.len(), MAX_COLUMNS)?,
            self.content.index.items,
        );
        let mut tallies: Vec<(usize, Tally)> =
            columns.map(|column| (column, Tally::default())).collect();
        self.visit_rows(0..rows, |cells| {
            for (column, tally) in &mut tallies {
                tally.add(cells.get(*column), numbers);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        let summary = |(column, tally): (usize, Tally)| {
            // Figures of only some cells, such as those without a decimal comma, would mislead.
            let bounds = tally.bounds.filter(|_| tally.texts == 0);
            ColumnSummary {
                column,
                name: table.columns[column].clone(),
                unit: table.unit(column),
                empty: tally.empty,
                numbers: tally.numbers,
                texts: tally.texts,
                distinct: Some(tally.values.len()).filter(|&count| count <= MAX_DISTINCT),
                min: bounds.as_ref().map(|[min, _]| min.json()),
                max: bounds.as_ref().map(|[_, max]| max.json()),
                mean: bounds.map(|_| tally.mean),
                rising: rows > 0 && tally.new_highs == rows,
            }
        };
        let empty = Summaries {
            summaries: Vec::new(),
            total_rows: rows,
        };
        let summaries = tallies.into_iter().map(summary).collect();
        Page::new(self, "summary", slice, empty).filled(
            slice,
            summaries,
            table.columns.len(),
            |body| &mut body.summaries,
        )
    }
}

impl Tally {
    fn add(&mut self, cell: &str, numbers: Numbers) {
        if cell.trim().is_empty() {
            self.empty += 1;
            return;
        }
        if self.values.len() <= MAX_DISTINCT && !self.values.contains(cell) {
            self.values.insert(cell.to_owned());
        }
        let Some(number) = numbers.read(cell) else {
            self.texts += 1;
            return;
        };
        self.numbers += 1;
        // Each is divided first, since their difference may be over the largest float.
        let count = self.numbers as f64;
        self.mean += number.value / count - self.mean / count;
        let [min, max] = self
            .bounds
            .get_or_insert_with(|| [number.to_owned(), number.to_owned()]);
        if self.numbers == 1 || number.compare(max).is_gt() {
            self.new_highs += 1;
            *max = number.to_owned();
        } else if number.compare(min).is_lt() {
            *min = number.to_owned();
        }
    }
}
