//! Cells as decimal numbers. A number is compared as a float, and given out with all of its digits.

use std::{borrow::Cow, cmp::Ordering};

use schemarouter_core::Json;

use crate::DecimalMark;

/// How a table's cells are read as numbers.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Numbers {
    pub(super) mark: Option<DecimalMark>,
    pub(super) has_doubtful_points: bool,
}

/// The decimal marks that some cell of a table plainly has.
#[derive(Default)]
pub(super) struct MarksSeen {
    comma: bool,
    point: bool,
}

#[derive(Debug, Clone)]
pub(crate) struct Number<'a> {
    pub(crate) value: f64,
    /// As written, but with a decimal point.
    digits: Cow<'a, str>,
}

impl MarksSeen {
    pub(super) fn note(&mut self, row: &csv::StringRecord) {
        let has_decimal_point = |cell: &str| {
            cell.contains('.') && !may_group_thousands(cell.trim()) && is_number(cell.trim())
        };
        self.comma =
            self.comma || (row.as_slice().contains(',') && row.iter().any(has_decimal_comma));
        self.point =
            self.point || (row.as_slice().contains('.') && row.iter().any(has_decimal_point));
    }

    /// Semicolons come from the spreadsheets that group thousands with a point.
    pub(super) fn make_points_doubtful(&self, delimiter: u8) -> bool {
        self.comma || (delimiter == b';' && !self.point)
    }
}

impl Numbers {
    pub(crate) fn read<'a>(&self, cell: &'a str) -> Option<Number<'a>> {
        let cell = cell.trim();
        let digits: Cow<'_, str> = match self.mark {
            Some(DecimalMark::Comma) if cell.contains('.') => return None,
            Some(DecimalMark::Comma) => cell.replace(',', ".").into(),
            None if self.has_doubtful_points && may_group_thousands(cell) => return None,
            _ => cell.into(),
        };
        let value = digits
            .parse()
            .ok()
            .filter(|value: &f64| value.is_finite())?;
        Some(Number { value, digits })
    }

    /// The way out for a cell that was not read, where its marks are the cause.
    pub(crate) fn advice(&self, cell: &str) -> Option<&'static str> {
        let cell = cell.trim();
        let bare: String = cell
            .chars()
            .filter(|mark| !(mark.is_whitespace() || ".,'".contains(*mark)))
            .collect();
        match self.mark {
            _ if !is_number(&bare) => None,
            None if may_group_thousands(cell) => Some(
                "in a table like this the point may group thousands; pass `decimal` \".\" if it \
                 does not",
            ),
            None | Some(DecimalMark::Point) if has_decimal_comma(cell) => {
                Some("pass `decimal` \",\" if that is a decimal comma")
            }
            _ => {
                Some("save the numbers without thousands separators, and pass their `decimal` mark")
            }
        }
    }
}

impl Number<'_> {
    /// The same digits, in the form that JSON allows.
    pub(crate) fn json(&self) -> Json {
        let sign = if self.digits.starts_with('-') {
            "-"
        } else {
            ""
        };
        let unsigned = self.digits.trim_start_matches(['-', '+']);
        let (mantissa, exponent) =
            unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
        let significant = mantissa.trim_start_matches('0').trim_end_matches('.');
        let zero = if significant.starts_with(|first: char| first.is_ascii_digit()) {
            ""
        } else {
            "0"
        };
        Json::parse(&format!("{sign}{zero}{significant}{exponent}"))
            .unwrap_or_else(|_| self.value.into())
    }

    /// Numbers that one float stands for, such as times in nanoseconds, are told apart by their digits.
    pub(crate) fn compare(&self, other: &Number<'_>) -> Ordering {
        let by_value = self
            .value
            .partial_cmp(&other.value)
            .unwrap_or(Ordering::Equal);
        by_value.then_with(|| match (self.magnitude(), other.magnitude()) {
            (Some(own), Some(theirs)) if self.value < 0.0 => theirs.cmp(&own),
            (Some(own), Some(theirs)) => own.cmp(&theirs),
            _ => Ordering::Equal,
        })
    }

    pub(crate) fn to_owned(&self) -> Number<'static> {
        Number {
            value: self.value,
            digits: self.digits.to_string().into(),
        }
    }

    /// The whole part and the fraction of a number without an exponent.
    fn magnitude(&self) -> Option<(u128, &str)> {
        let unsigned = self.digits.trim_start_matches(['-', '+']);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        (!fraction.contains(['e', 'E']))
            .then_some((whole.parse().ok()?, fraction.trim_end_matches('0')))
    }
}

/// Whether it is a number with either decimal mark.
pub(super) fn is_number(cell: &str) -> bool {
    cell.replace(',', ".").parse().is_ok_and(f64::is_finite)
}

fn has_decimal_comma(cell: &str) -> bool {
    let cell = cell.trim();
    cell.ends_with(|last: char| last.is_ascii_digit()) && cell.contains(',') && is_number(cell)
}

fn may_group_thousands(cell: &str) -> bool {
    cell.trim_start_matches('-')
        .split_once('.')
        .is_some_and(|(head, group)| {
            (1..=3).contains(&head.len()) && !head.starts_with('0') && group.len() == 3
        })
}
