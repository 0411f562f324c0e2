//! Two columns as a series. Nothing is sorted, filled in or guessed.

use std::ops::{ControlFlow, Range};

use schemarouter_core::{Error, ErrorCode, Json, Result, excerpt};
use serde::Serialize;

use super::{Page, Slice};
use crate::{
    DecimalMark, Snapshot,
    evidence::within,
    formats::table::{Cells, Number, Numbers, Table},
    snapshot::unfit,
};

const MAX_SAMPLES: usize = 200;
/// An outline has the lowest and the highest sample of this many runs of rows.
const OUTLINE_RUNS: usize = 350;

/// The columns of a series.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Axes {
    /// The column that rises strictly.
    pub x_column: usize,
    /// The column of values.
    pub y_column: usize,
    /// Their decimal mark, in place of the one given at capture.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
}

/// One sample, with every digit of its cells.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Point {
    /// Its data row.
    pub row: usize,
    /// Its x.
    pub x: Json,
    /// Its y.
    pub y: Json,
}

/// Samples of a series.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SeriesPage {
    /// Its columns.
    #[serde(flatten)]
    pub axes: Axes,
    /// The declared unit of x.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub x_unit: Option<String>,
    /// The declared unit of y.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub y_unit: Option<String>,
    /// The samples.
    pub points: Vec<Point>,
    /// How many the series has.
    pub total_rows: usize,
}

/// Enough of a series to plot it: its ends and every peak, as floats.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Outline {
    /// Row, x and y of each sample that was kept.
    pub points: Vec<(usize, f64, f64)>,
    /// How many samples they stand for.
    pub samples: usize,
}

/// A series that was found sound.
pub(crate) struct Series<'a> {
    table: &'a Table,
    axes: Axes,
    numbers: Numbers,
}

impl Snapshot<'_> {
    /// Samples of a series. Both columns are checked whole, once a revision.
    pub fn series(&self, slice: Slice, axes: Axes) -> Result<Page<SeriesPage>> {
        let (series, total) = (self.sound_series(axes)?, self.content.index.items);
        let points = self.map_rows(slice.range(total, MAX_SAMPLES)?, |cells| {
            series.point(cells)
        })?;
        let empty = SeriesPage {
            axes,
            x_unit: series.table.unit(axes.x_column),
            y_unit: series.table.unit(axes.y_column),
            points: Vec::new(),
            total_rows: total,
        };
        Page::new(self, "series", slice, empty)
            .filled(slice, points, total, |body| &mut body.points)
    }

    /// The outline of some rows of a series; of all where none are given.
    pub fn outline(&self, axes: Axes, rows: Option<Range<usize>>) -> Result<Outline> {
        let (series, total) = (self.sound_series(axes)?, self.content.index.items);
        let rows = rows.map_or(Ok(0..total), |rows| within(rows, total, "rows"))?;
        let run_length = rows.len().div_ceil(OUTLINE_RUNS);
        let mut points: Vec<(usize, f64, f64)> = Vec::new();
        let mut extremes = [(0, 0.0, 0.0); 2];
        self.visit_rows(rows.clone(), |cells| {
            let [x, y] = series.read(cells)?;
            let (point, place) = ((cells.number, x.value, y.value), cells.number - rows.start);
            let [low, high] = &mut extremes;
            if place % run_length == 0 || point.2 < low.2 {
                *low = point;
            }
            if place % run_length == 0 || point.2 > high.2 {
                *high = point;
            }
            let is_last = place + 1 == rows.len();
            points.extend((place == 0 || is_last).then_some(point));
            if is_last || (place + 1) % run_length == 0 {
                points.extend(extremes);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        points.sort_by_key(|&(row, ..)| row);
        points.dedup_by_key(|&mut (row, ..)| row);
        let samples = rows.len();
        Ok(Outline { points, samples })
    }

    pub(crate) fn sound_series(&self, axes: Axes) -> Result<Series<'_>> {
        let (table, numbers) = (self.shape_of_table()?, self.numbers(axes.decimal)?);
        table.check_column(axes.x_column)?;
        table.check_column(axes.y_column)?;
        if axes.x_column == axes.y_column {
            return Err(unfit("a series needs two different columns"));
        }
        let (series, key) = (
            Series {
                table,
                axes,
                numbers,
            },
            (self.descriptor.revision, axes),
        );
        let was_seen = axes.decimal.is_none() && table.has_series(axes.x_column, axes.y_column);
        if was_seen || self.sound_series.lock().contains(&key) {
            return Ok(series);
        }
        let mut last: Option<Number<'static>> = None;
        self.visit_rows(0..self.content.index.items, |cells| {
            let [x, _] = series.read(cells)?;
            if let Some(last) = last.as_ref().filter(|last| x.compare(last).is_le()) {
                let cause = format!("does not rise above the {} before it", last.json());
                return Err(series
                    .fault(cells, axes.x_column, &cause)
                    .with_hint("x must rise strictly; rows are never sorted or merged for you"));
            }
            last = Some(x.to_owned());
            Ok(ControlFlow::Continue(()))
        })?;
        self.sound_series.lock().insert(key);
        Ok(series)
    }
}

impl Series<'_> {
    pub(crate) fn point(&self, cells: &Cells<'_>) -> Result<Point> {
        let [x, y] = self.read(cells)?.map(|number| number.json());
        Ok(Point {
            row: cells.number,
            x,
            y,
        })
    }

    fn read<'a>(&self, cells: &'a Cells<'_>) -> Result<[Number<'a>; 2]> {
        let read = |column| {
            let cell = cells.get(column);
            self.numbers.read(cell).ok_or_else(|| {
                let hint = self.numbers.advice(cell).unwrap_or(match cells.number {
                    0 => {
                        "if this row holds units or names, capture the table with `units_row` or \
                         `header_row`"
                    }
                    _ => "a series has a number in every row; gaps are never filled for you",
                });
                self.fault(cells, column, "is not plainly a finite number")
                    .with_hint(hint)
            })
        };
        Ok([read(self.axes.x_column)?, read(self.axes.y_column)?])
    }

    fn fault(&self, cells: &Cells<'_>, column: usize, cause: &str) -> Error {
        let cell = match cells.get(column) {
            "" => "an empty cell".to_owned(),
            cell => format!("`{}`", excerpt(cell, 40)),
        };
        let (place, name) = (cells.place(), excerpt(&self.table.columns[column], 60));
        Error::new(
            ErrorCode::InvalidSeries,
            format!("{place}, column `{name}`: {cell} {cause}"),
        )
    }
}
