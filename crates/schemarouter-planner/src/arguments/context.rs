//! What the words around a value say about the slot that it is for.

use super::{
    ArgumentSignals, Grounder,
    inputs::Slot,
    mentions::{Kind, Reading},
};
use crate::{
    expectation::Expects,
    model::flag,
    request::{Form, Gap},
    words::{TermId, english},
};

const LOWER_BOUNDS: &[&str] = &[
    "after",
    "begin",
    "from",
    "gt",
    "gte",
    "min",
    "minimum",
    "oldest",
    "origin",
    "since",
    "source",
    "start",
    "departure",
    "old",
    "in",
];
const UPPER_BOUNDS: &[&str] = &[
    "before",
    "destination",
    "end",
    "latest",
    "lt",
    "lte",
    "max",
    "maximum",
    "target",
    "to",
    "until",
    "new",
    "parent",
    "out",
    "receiver",
    "recipient",
];

impl Grounder<'_> {
    /// Whether the words before a value name its slot's part in an action: `assigned to ada` gives the
    /// `assignee`, and `created by ada` the `creator`.
    pub(super) fn has_named_role(&self, reading: &Reading) -> bool {
        let (slot, start) = (&self.inputs.slots[reading.slot], reading.tokens.start);
        let (Some(root), [name]) = (
            self.request.word(start.wrapping_sub(2)).strip_suffix("ed"),
            &slot.words[..],
        ) else {
            return false;
        };
        let is_role = matches!(
            (self.request.word(start - 1), name.strip_prefix(root)),
            ("to", Some("ee")) | ("by", Some("or" | "er"))
        );
        // `assigned to the design team` and `assigned to Ada Byron` give no one word to send.
        let next = self
            .request
            .tokens
            .get(start + 1)
            .filter(|next| next.gap == Gap::Space);
        let is_one_word = reading.tokens.len() == 1
            && next.is_none_or(|next| english::is_preposition(&next.word))
            && !self.request.tokens[start].text.contains(' ');
        is_role
            && is_one_word
            && !matches!(
                self.request.word(start),
                "someone"
                    | "somebody"
                    | "anyone"
                    | "anybody"
                    | "nobody"
                    | "everyone"
                    | "others"
                    | "myself"
            )
    }

    pub(super) fn measure_context(
        &self,
        reading: &Reading,
        slot: &Slot,
        signals: &mut ArgumentSignals,
    ) {
        const REACH: usize = 5;
        let (start, end, tokens) = (
            reading.tokens.start,
            reading.tokens.end,
            &self.request.tokens,
        );
        // What stands before belongs to this value only back to the value or pause before it.
        let is_own = |at: &usize| {
            tokens[*at].form.is_none_or(|form| form == Form::Name)
                && (tokens[at + 1].gap == Gap::Space
                    || at + 1 == start && tokens[start].gap == Gap::Pause)
        };
        let first = (start.saturating_sub(REACH).max(self.tokens.start)..start)
            .rev()
            .take_while(is_own)
            .last()
            .unwrap_or(start);
        let is_filler = |at: usize| {
            english::is_stop_word(self.request.word(at))
                || matches!(
                    self.request.word(at),
                    "set" | "named" | "called" | "number" | "being"
                )
        };
        let before = (first..start).rev().find(|&at| !is_filler(at));
        let after = Some(end).filter(|&at| {
            tokens
                .get(at)
                .is_some_and(|token| token.gap == Gap::Space && token.form.is_none())
        });
        let best =
            |at: Option<usize>, terms: &[TermId]| at.map_or(0.0, |at| self.best_of(at, terms));
        let is_bare_id = before.is_some_and(|at| matches!(self.request.word(at), "id" | "ids"));
        let noun = if is_bare_id {
            (first..start).rev().filter(|&at| !is_filler(at)).nth(1)
        } else {
            before
        };
        signals.name_just_before = best(before, &slot.name);
        let is_whole_name = slot.name.len() == 1 || self.covered(&slot.name, first..start) > 0.9;
        signals.name_then_value = flag(
            signals.name_just_before == 1.0
                && is_whole_name
                && before.is_some_and(|at| at + 2 >= start)
                && matches!(reading.kind, Kind::Value(_) | Kind::Words)
                && !slot.is_required,
        );
        signals.name_before = (first..start)
            .map(|at| best(Some(at), &slot.name))
            .fold(0.0, f32::max);
        signals.name_just_after = best(after, &slot.name);
        signals.name_covered_nearby =
            self.covered(&slot.name, first..after.map_or(end, |after| after + 1));
        signals.description_nearby = best(noun, &slot.about).max(best(after, &slot.about));
        signals.thing_beside = best(noun, &slot.thing).max(best(after, &slot.thing));
        let own = signals
            .name_just_before
            .max(signals.name_just_after)
            .max(signals.thing_beside);
        let others = self.inputs.slots.iter().map(|other| {
            best(noun, &other.name)
                .max(best(noun, &other.thing))
                .max(best(after, &other.name))
        });
        signals.neighbour_names_another = (others.fold(0.0, f32::max) - own).max(0.0);
        signals.name_beside_plain_words = signals.plain_words * own * own;

        let cue = (first..start)
            .rev()
            .map(|at| self.request.word(at))
            .find(|word| !english::is_determiner(word))
            .unwrap_or_default();
        let is_naming = |word: &str| match slot.expects {
            Expects::Name => matches!(word, "called" | "named" | "titled" | "name" | "it" | "as"),
            Expects::Query => matches!(
                word,
                "for"
                    | "about"
                    | "mentioning"
                    | "containing"
                    | "matching"
                    | "search"
                    | "find"
                    | "called"
                    | "named"
                    | "on"
            ),
            Expects::Prose => matches!(word, "saying" | "says" | "say" | "with" | "that"),
            _ => false,
        };
        signals.naming_word_before = flag(is_naming(cue));
        signals.preposition_before = flag(
            english::is_preposition(cue)
                && !matches!(reading.kind, Kind::Value(form) if form.is_certain()),
        );
        signals.same_preposition = flag(english::is_preposition(cue) && slot.is_named(&[cue]));
        let distance = |words: &[&str]| {
            (first..start)
                .rev()
                .take(3)
                .position(|at| words.contains(&self.request.word(at)))
                .unwrap_or(usize::MAX)
        };
        let is_range_end = self.request.word(start.wrapping_sub(1)) == "and"
            && self.request.word(start.wrapping_sub(3)) == "between";
        let lower = distance(&[
            "from", "since", "after", "between", "starting", "least", "over", "above", "more",
            "minimum",
        ]);
        let upper = distance(&[
            "to", "into", "until", "till", "before", "through", "by", "ending", "most", "under",
            "below", "less", "maximum",
        ]);
        // The nearer word counts: `from before May` bounds from above.
        let (is_lower, is_upper) = (
            lower < upper && !is_range_end,
            upper < lower || is_range_end,
        );
        // `no more than` bounds from above, and `not before` from below.
        let (is_lower, is_upper) = if (first..start)
            .rev()
            .take(3)
            .any(|at| self.negates_a_bound(at))
        {
            (is_upper, is_lower)
        } else {
            (is_lower, is_upper)
        };
        let (takes_lower, takes_upper) = (
            slot.is_named(LOWER_BOUNDS),
            slot.is_named(UPPER_BOUNDS) && slot.expects != Expects::Limit,
        );
        signals.direction_agrees = flag(is_lower && takes_lower || is_upper && takes_upper);
        signals.direction_clashes = flag(
            signals.direction_agrees == 0.0
                && (takes_lower || takes_upper)
                && (is_lower || is_upper),
        );
    }
}
