//! What is measured about one reading of some tokens as one slot's value.

use schemarouter_core::Location;

use super::{
    Grounder,
    inputs::Slot,
    mentions::{Kind, Reading},
};
use crate::{
    expectation::{Expects, abbreviates},
    model::{flag, signals},
    request::{Form, Gap, Role, identifier_prefix},
    words::{
        TermId, english, table,
        vector::{self, Sum},
    },
};

signals! {
    ArgumentSignals {
        constant,
        quoted,
        code,
        number,
        name,
        slug,
        plain_words,
        further_words,
        part_of_a_longer_run,
        name_cut_short,
        not_a_noun,
        ends_with_slot_name,
        amount_for_identifier,
        number_for_text,
        date_for_other,
        format_unmet,
        order_without_cue,
        flag_labels_a_value,
        whole_body,
        only_required,
        optional_plain_words,
        name_for_named_thing,
        list,
        pair_in_path,
        choice,
        choice_by_synonym,
        choice_is_default,
        /// `open` in `open issues`.
        choice_qualifies_topic,
        /// No other slot takes this form of value so plainly.
        only_slot_of_its_form,
        /// The slot is the one that a new thing is known by, and the value is in quotes.
        title_for_quotation,
        name_then_value,
        flag_named,
        flag_by_synonym,
        flag_name_covered,
        flag_is_default,
        required,
        required_for_plain_words,
        in_path,
        in_header,
        nested,
        crowd,
        form_agrees,
        form_clashes,
        prose_for_identifier,
        text_for_text,
        prefix_agrees,
        prefix_clashes,
        looks_like_example,
        listed_in_description,
        name_just_before,
        name_before,
        name_just_after,
        name_covered_nearby,
        name_beside_plain_words,
        description_nearby,
        thing_beside,
        neighbour_names_another,
        naming_word_before,
        count_word_beside,
        count_for_other_number,
        direction_agrees,
        direction_clashes,
        same_preposition,
        preposition_before,
        meaning,
        value_names_slot,
        words_name_endpoint,
        negated,
        order_agrees,
    }
}

impl Grounder<'_> {
    pub(super) fn measure(&self, reading: &Reading) -> ArgumentSignals {
        let slot = &self.inputs.slots[reading.slot];
        let words = || {
            self.request
                .words_of(reading.tokens.clone())
                .iter()
                .filter(|word| word.role != Role::Implied)
        };
        let mut signals = ArgumentSignals {
            constant: 1.0,
            required: flag(slot.is_required),
            in_path: flag(slot.location == Location::Path),
            in_header: flag(slot.location == Location::Header),
            nested: (slot.keys.len() - 1) as f32,
            crowd: flag(!slot.is_required) * (self.inputs.slots.len() as f32).ln(),
            negated: flag(
                self.is_negated(reading.tokens.start) && !matches!(reading.kind, Kind::Flag(_)),
            ),
            whole_body: flag(slot.keys == ["body"] && slot.is_whole_body),
            only_required: flag(
                slot.is_required
                    && self
                        .inputs
                        .slots
                        .iter()
                        .filter(|other| other.is_required)
                        .count()
                        == 1,
            ),
            format_unmet: flag(slot.misses_format(&reading.value.plain())),
            order_without_cue: flag(
                slot.is_named(&["sort", "order", "direction"])
                    && !self
                        .tokens
                        .clone()
                        .any(|at| is_ordering(self.request.word(at))),
            ),
            ..ArgumentSignals::default()
        };
        let is_default = flag(slot.default.as_ref() == Some(&reading.value));
        match reading.kind {
            Kind::Value(form) => self.measure_value(reading, form, slot, &mut signals),
            Kind::Words => {
                let is_content = |at: usize| {
                    !self.request.word(at).is_empty()
                        && !english::is_stop_word(self.request.word(at))
                        && self.explained(at) < 1.0
                        && !self.is_verb(at)
                };
                let joins = |at: usize| {
                    self.request
                        .tokens
                        .get(at)
                        .is_some_and(|token| token.gap == Gap::Space)
                };
                let (start, end) = (reading.tokens.start, reading.tokens.end);
                signals.plain_words = 1.0;
                signals.further_words = (reading.tokens.len() - 1) as f32;
                signals.required_for_plain_words = signals.required;
                signals.optional_plain_words = 1.0 - signals.required;
                let last = words()
                    .next_back()
                    .and_then(|word| self.request.stems[word.stem].known);
                signals.not_a_noun = flag(
                    self.request.word(end - 1).ends_with("ed")
                        || last.is_some_and(|known| {
                            known.is_common_word() && !known.can_be(table::Kind::Noun)
                        }),
                );
                signals.ends_with_slot_name = flag(end > start + 1) * self.names(end - 1, slot);
                signals.part_of_a_longer_run =
                    flag(
                        joins(start)
                            && is_content(start.wrapping_sub(1))
                            && self.names(start - 1, slot) < 0.9,
                    ) + flag(joins(end) && (is_content(end) && self.names(end, slot) < 0.9));
                signals.prose_for_identifier = flag(slot.expects == Expects::Identifier);
                signals.text_for_text = flag(slot.expects == Expects::Query);
            }
            Kind::Choice(likeness) => {
                (
                    signals.choice,
                    signals.choice_by_synonym,
                    signals.choice_is_default,
                ) = (1.0, (1.0 - likeness).sqrt(), is_default)
            }
            Kind::Flag(likeness) => {
                (
                    signals.flag_named,
                    signals.flag_by_synonym,
                    signals.flag_is_default,
                ) = (1.0, (1.0 - likeness).sqrt(), is_default);
                let next =
                    reading.tokens.end..(reading.tokens.end + 2).min(self.request.tokens.len());
                signals.flag_labels_a_value = flag(
                    self.request.tokens[next]
                        .iter()
                        .any(|token| token.gap == Gap::Space && token.form.is_some()),
                );
                signals.flag_name_covered = self.covered(&slot.name, self.tokens.clone());
            }
        }
        let end = reading.tokens.end;
        let precedes_topic = self
            .request
            .tokens
            .get(end)
            .is_some_and(|next| next.gap == Gap::Space)
            && self.explained(end) >= 0.75;
        signals.choice_qualifies_topic = flag(
            reading.kind == Kind::Choice(1.0)
                && precedes_topic
                && self.explained(reading.tokens.start) < 1.0,
        );
        if !matches!(reading.kind, Kind::Value(form) if form.is_certain()) {
            signals.words_name_endpoint = reading
                .tokens
                .clone()
                .map(|at| self.explained(at).max(flag(self.is_verb(at))))
                .sum::<f32>()
                / reading.tokens.len() as f32;
        }
        if matches!(
            reading.kind,
            Kind::Words | Kind::Value(Form::Name | Form::Slug | Form::Unknown | Form::Quoted)
        ) {
            let mut sum = Sum::default();
            words()
                .filter_map(|word| self.request.stems[word.stem].known)
                .for_each(|known| sum.add(known.vector(), known.weight()));
            signals.meaning = vector::cosine(&sum.direction(), &slot.meaning);
            let names_a_slot = |stem: usize| {
                self.inputs
                    .slots
                    .iter()
                    .any(|other| self.likeness.best(stem, &other.name) >= 0.9)
            };
            signals.value_names_slot = flag(
                reading.kind != Kind::Value(Form::Quoted)
                    && words().any(|word| names_a_slot(word.stem)),
            );
            let text = self.request.span(&reading.tokens).0.to_lowercase();
            let is_listed = ['\'', '"', '`']
                .iter()
                .any(|quote| slot.description.contains(&format!("{quote}{text}{quote}")))
                || slot
                    .description
                    .split_once("e.g")
                    .is_some_and(|(_, examples)| examples.contains(&text));
            let is_enumerated = [", ", " or "].iter().any(|mark| {
                slot.description.contains(&format!(" {text}{mark}"))
                    || slot.description.contains(&format!("{mark}{text}"))
            }) && slot.description.matches(", ").count() > 0
                && slot.expects == Expects::Text;
            signals.choice_qualifies_topic = flag(
                (is_listed || is_enumerated)
                    && precedes_topic
                    && self.explained(reading.tokens.start) < 1.0,
            );
            signals.listed_in_description = flag(
                is_enumerated
                    || is_listed
                    || slot
                        .examples
                        .iter()
                        .any(|example| example.eq_ignore_ascii_case(&text)),
            );
        }
        self.measure_context(reading, slot, &mut signals);
        signals
    }

    fn measure_value(
        &self,
        reading: &Reading,
        form: Form,
        slot: &Slot,
        signals: &mut ArgumentSignals,
    ) {
        let text = self.request.tokens[reading.tokens.start].text;
        let (plainly, is_number) = (
            Expects::plainly(form),
            matches!(form, Form::Integer | Form::Decimal),
        );
        let is_textual = matches!(
            slot.expects,
            Expects::Query | Expects::Name | Expects::Prose
        );
        signals.quoted = flag(form == Form::Quoted);
        signals.code = flag(plainly.is_some() && !is_number);
        signals.number = flag(is_number);
        signals.name = flag(form == Form::Name);
        signals.slug = flag(matches!(form, Form::Slug | Form::Unknown | Form::Pair));
        signals.list = flag(reading.tokens.len() > 1 && !slot.is_list);
        let tokens = &self.request.tokens;
        let adjoins = |at: usize, other: usize| {
            tokens.get(at).is_some_and(|token| token.gap == Gap::Space)
                && tokens.get(other).is_some_and(|token| match token.form {
                    Some(form) => matches!(
                        form,
                        Form::Name | Form::Code | Form::Unknown | Form::Integer
                    ),
                    None => {
                        !english::is_stop_word(&token.word)
                            && other > reading.tokens.start
                            && self.names(other, slot) < 0.6
                            && self.explained(other) < 1.0
                            && !token.word.ends_with("ed")
                            && !token.word.ends_with("ing")
                    }
                })
        };
        let (start, end) = (reading.tokens.start, reading.tokens.end);
        let is_listed = tokens.get(end).is_some_and(|next| {
            next.gap == Gap::Pause && next.form == Some(Form::Name) && next.text.len() <= 3
        });
        signals.name_cut_short = flag(
            matches!(form, Form::Name | Form::Unknown)
                && (adjoins(end, end) || adjoins(start, start.wrapping_sub(1)) || is_listed),
        );
        signals.amount_for_identifier = flag(
            self.request.is_amount(start)
                && !matches!(slot.expects, Expects::Number | Expects::Limit),
        );
        signals.number_for_text = flag(is_number && slot.expects == Expects::Text);
        signals.date_for_other =
            flag(matches!(form, Form::Date | Form::Time) && slot.expects != Expects::Date);
        signals.name_for_named_thing = flag(form == Form::Name && is_named_thing(slot));
        signals.pair_in_path = flag(reading.second.is_some());
        let is_long_number = form == Form::Integer && text.len() >= 5;
        let suits_number = is_number && matches!(slot.expects, Expects::Number | Expects::Limit)
            || (is_long_number && slot.expects == Expects::Identifier);
        signals.form_agrees = flag(plainly == Some(slot.expects) || suits_number);
        let is_plainly_other = plainly.is_some_and(|plainly| {
            plainly != slot.expects && (plainly.is_strict() || slot.expects != Expects::Text)
        });
        signals.form_clashes = flag(
            is_plainly_other && slot.expects != Expects::Text
                || (slot.expects.is_strict() && plainly != Some(slot.expects))
                || (is_number && (is_textual || slot.expects == Expects::Text)),
        );
        signals.prose_for_identifier = flag(
            (slot.expects == Expects::Identifier || slot.location == Location::Path)
                && (text.contains(' ') || form == Form::Name),
        );
        signals.text_for_text = flag(
            is_textual && matches!(form, Form::Quoted | Form::Name | Form::Slug | Form::Unknown),
        );
        let matches_pattern = flag(
            slot.matches_pattern(text) == Some(true) && slot.matches_pattern("abc") == Some(false),
        );
        let takes_plainly = |slot: &Slot| {
            (plainly == Some(slot.expects) && slot.expects.is_strict())
                || (slot.matches_pattern(text) == Some(true)
                    && slot.matches_pattern("abc") == Some(false))
        };
        signals.only_slot_of_its_form = flag(
            takes_plainly(slot)
                && self
                    .inputs
                    .slots
                    .iter()
                    .filter(|other| takes_plainly(other))
                    .count()
                    == 1,
        );
        signals.form_agrees = signals.form_agrees.max(matches_pattern);
        signals.title_for_quotation =
            flag(form == Form::Quoted && slot.expects == Expects::Name && slot.words.len() == 1);
        let prefix = if form == Form::Code {
            identifier_prefix(text)
        } else {
            ""
        };
        let is_declared = slot.prefixes.iter().any(|declared| declared == prefix);
        signals.prefix_agrees =
            flag(is_declared || abbreviates(prefix, &slot.label)).max(matches_pattern);
        signals.prefix_clashes = flag(!slot.prefixes.is_empty() && !is_declared);
        signals.looks_like_example = flag(
            form.is_certain()
                && form != Form::Quoted
                && slot
                    .examples
                    .iter()
                    .any(|example| looks_alike(example, text)),
        );
        let counts = |word: &str| {
            matches!(
                word,
                "top"
                    | "first"
                    | "last"
                    | "latest"
                    | "newest"
                    | "limit"
                    | "only"
                    | "just"
                    | "max"
                    | "recent"
                    | "next"
            )
        };
        let after = self.request.word(reading.tokens.end);
        let is_count = form == Form::Integer
            && (counts(self.request.word(reading.tokens.start.wrapping_sub(1)))
                || matches!(after, "most" | "latest" | "results" | "per")
                || self.explained(reading.tokens.end) == 1.0 && english::looks_plural(after));
        signals.count_word_beside = flag(is_count && slot.expects == Expects::Limit);
        signals.count_for_other_number =
            flag(form == Form::Integer && is_count != (slot.expects == Expects::Limit));
        let is_value = |at: &usize| self.request.tokens[*at].form == Some(form);
        let earlier_values = (self.tokens.start..reading.tokens.start)
            .filter(is_value)
            .count();
        let earlier_slots = self.inputs.slots[..reading.slot]
            .iter()
            .filter(|other| other.is_required && other.expects == slot.expects)
            .count();
        signals.order_agrees = flag(slot.is_required && earlier_values == earlier_slots);
    }

    fn names(&self, token: usize, slot: &Slot) -> f32 {
        self.best_of(token, &slot.name)
            .max(self.best_of(token, &slot.thing))
    }

    /// The share of `terms` that some tokens mention.
    pub(super) fn covered(&self, terms: &[TermId], tokens: std::ops::Range<usize>) -> f32 {
        let words = self.request.words_of(tokens);
        let mentioned = |term: &TermId| {
            words
                .iter()
                .map(|word| self.likeness.of(word.stem, *term))
                .fold(0.0, f32::max)
        };
        terms.iter().map(mentioned).sum::<f32>() / terms.len().max(1) as f32
    }
}

fn is_ordering(word: &str) -> bool {
    word.starts_with("sort")
        || word.starts_with("order")
        || word.ends_with("scending")
        || word.ends_with("est")
        || matches!(word, "first" | "most" | "asc" | "desc" | "alphabetically")
}

/// Whether the slot takes a place, a person or another thing that is written with capitals.
fn is_named_thing(slot: &Slot) -> bool {
    [
        "name", "city", "location", "country", "region", "place", "address",
    ]
    .iter()
    .any(|word| {
        slot.is_named(&[word]) || slot.description.split(' ').take(6).any(|own| own == *word)
    })
}

/// Whether two values have about the same length and the same kinds of characters.
fn looks_alike(example: &str, text: &str) -> bool {
    let kinds = |text: &str| {
        let kind = |character: char| match character {
            '0'..='9' => 0,
            _ if character.is_alphabetic() => 1,
            _ => 2 + u32::from(character) % 30,
        };
        text.chars()
            .fold(0_u32, |kinds, character| kinds | 1 << kind(character))
    };
    kinds(example) == kinds(text) && example.len().abs_diff(text.len()) <= 1 + example.len() / 5
}
