//! Readings that would send the opposite of what was said, however well their words fit.

use super::{
    ArgumentSignals, Grounder,
    mentions::{Kind, Reading},
};
use crate::{
    expectation::Expects,
    request::{Form, Gap},
    words::english,
};

/// In a slot's name, these leave no doubt that it is a bound.
const BOUNDS: &[&str] = &[
    "after", "before", "since", "until", "min", "max", "gt", "gte", "lt", "lte",
];

impl Grounder<'_> {
    pub(super) fn is_excluded(&self, reading: &Reading, signals: &ArgumentSignals) -> bool {
        let (slot, start) = (&self.inputs.slots[reading.slot], reading.tokens.start);
        let before = |back: usize| self.request.word(start.wrapping_sub(back));
        let takes_comparison = if slot.expects == Expects::Limit {
            before(2) != "more" || english::is_negation(before(3))
        } else {
            ["minimum", "maximum", "at least", "threshold"]
                .iter()
                .any(|word| slot.description.contains(word))
        };
        let names_a_period = matches!(before(1), "on" | "exactly")
            || reading.kind == Kind::Value(Form::Date) && matches!(before(1), "in" | "during");
        let is_other_bound = signals.direction_agrees == 0.0
            && (before(1) == "than" && !takes_comparison
                || slot.is_named(BOUNDS)
                    && slot.expects != Expects::Limit
                    && (signals.direction_clashes > 0.0 || names_a_period));
        let is_plain_filter = !slot.is_required
            && !matches!(reading.kind, Kind::Flag(_))
            && !slot.is_named(&[
                "exclude", "excluded", "except", "not", "without", "skip", "ignore",
            ]);
        let is_floor_for_limit = slot.expects == Expects::Limit && before(1) == "least";
        let is_year_for_amount = matches!(before(1), "since" | "until" | "before" | "after")
            && reading
                .value
                .plain()
                .parse()
                .is_ok_and(|year: u16| (1900..2100).contains(&year))
            && !slot.is_named(&[
                "year", "date", "time", "since", "until", "before", "after", "start", "end",
                "from", "to",
            ]);
        is_other_bound
            || is_year_for_amount
            || is_floor_for_limit
            || self.request.tokens[start].text.starts_with("non-")
                && !matches!(reading.kind, Kind::Choice(1.0) | Kind::Flag(_))
            || signals.negated > 0.0 && signals.direction_agrees == 0.0
            || is_plain_filter && self.is_in_negated_phrase(start)
    }

    /// Whether a token is in a phrase such as `without the label bug` or `except those in Paris`.
    fn is_in_negated_phrase(&self, token: usize) -> bool {
        const REACH: usize = 4;
        let tokens = &self.request.tokens;
        let is_joined = |&at: &usize| {
            tokens[at + 1].gap == Gap::Space
                && tokens[at].form.is_none()
                && !matches!(self.request.word(at), "and" | "but")
        };
        (token.saturating_sub(REACH).max(self.tokens.start)..token)
            .rev()
            .take_while(is_joined)
            .any(|at| english::is_negation(self.request.word(at)) && !self.negates_a_bound(at))
    }

    /// Whether a token is the first of `no more than` or `not before`.
    pub(super) fn negates_a_bound(&self, at: usize) -> bool {
        matches!(self.request.word(at), "no" | "not")
            && (self.request.word(at + 2) == "than"
                || matches!(
                    self.request.word(at + 1),
                    "before" | "after" | "over" | "under" | "above" | "below"
                ))
    }
}
