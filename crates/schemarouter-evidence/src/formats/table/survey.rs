//! What capturing learns of each column on its way, so that a sound series needs no pass of its own.

use serde::{Deserialize, Serialize};

use super::Numbers;
use crate::DecimalMark;

/// What is known of all cells of a column, read with the capture's decimal mark.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Known {
    Nothing,
    Numbers,
    Rising,
}

pub(super) struct Survey {
    numbers: Numbers,
    /// With the last value of each.
    columns: Vec<(Known, f64)>,
}

impl Survey {
    pub(super) fn new(width: usize, mark: Option<DecimalMark>) -> Self {
        Self {
            numbers: Numbers {
                mark,
                has_doubtful_points: false,
            },
            columns: vec![(Known::Rising, f64::NEG_INFINITY); width],
        }
    }

    pub(super) fn note<'a>(&mut self, row: impl IntoIterator<Item = &'a str>) {
        for ((known, last), cell) in self.columns.iter_mut().zip(row) {
            if *known == Known::Nothing {
                continue;
            }
            match self.numbers.read(cell) {
                Some(number) if number.value > *last => *last = number.value,
                Some(_) => *known = Known::Numbers,
                None => *known = Known::Nothing,
            }
        }
    }

    /// It took each point for a decimal mark, which only the whole table can call into doubt.
    pub(super) fn finish(self, has_doubtful_points: bool) -> Vec<Known> {
        let holds = !has_doubtful_points || self.numbers.mark.is_some();
        self.columns
            .into_iter()
            .map(|(known, _)| if holds { known } else { Known::Nothing })
            .collect()
    }
}
