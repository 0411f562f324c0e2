//! The stretches of a request that may be values, and what each would be as a slot's value.

use std::ops::Range;

use schemarouter_core::{Json, JsonKind, Location, Types};

use super::{Grounder, inputs::Slot};
use crate::{
    expectation::Expects,
    request::{Form, Gap, Role},
    words::english,
};

const MAX_PHRASE_WORDS: usize = 4;
const MAX_MENTIONS: usize = 48;
/// A word this close to a listed value or a flag's name may stand for it.
const LEAST_SYNONYM: f32 = 0.55;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Kind {
    /// One value, or a list of values of one form.
    Value(Form),
    /// Plain words, taken as they are written.
    Words,
    /// Words that name one of the slot's listed values, with how well.
    Choice(f32),
    /// A word that names a flag, with how well.
    Flag(f32),
}

/// One way to read some tokens as the value of one slot.
#[derive(Debug, Clone)]
pub(super) struct Reading {
    pub(super) slot: usize,
    pub(super) tokens: Range<usize>,
    pub(super) kind: Kind,
    pub(super) value: Json,
    /// What the next slot takes, where the value is a pair.
    pub(super) second: Option<Json>,
}

impl Grounder<'_> {
    pub(super) fn readings(&self) -> Vec<Reading> {
        let mentions = self.mentions();
        let mut readings = Vec::new();
        for (place, slot) in self
            .inputs
            .slots
            .iter()
            .enumerate()
            .filter(|(place, _)| self.is_open[*place])
        {
            let mut add = |tokens: Range<usize>, kind, value: Json, second| {
                let value = if slot.is_list && value.kind() != JsonKind::Array {
                    Json::array([value])
                } else {
                    value
                };
                readings.push(Reading {
                    slot: place,
                    tokens,
                    kind,
                    value,
                    second,
                });
            };
            match slot.expects {
                Expects::Flag => self.flags(slot).for_each(|(at, likeness, value)| {
                    add(at..at + 1, Kind::Flag(likeness), value.into(), None)
                }),
                Expects::Choice => {
                    self.choices(slot)
                        .into_iter()
                        .for_each(|(tokens, likeness, value)| {
                            add(tokens, Kind::Choice(likeness), value, None)
                        })
                }
                _ => {}
            }
            if matches!(slot.expects, Expects::Flag | Expects::Choice) {
                continue;
            }
            let next = self
                .inputs
                .slots
                .get(place + 1)
                .filter(|next| next.is_second_of_pair && self.is_open[place + 1]);
            for (tokens, kind) in &mentions {
                let first = &self.request.tokens[tokens.start];
                let halves = first.text.split_once('/').filter(|(_, rest)| {
                    !rest.contains('/')
                        && matches!(kind, Kind::Value(Form::Pair | Form::File | Form::Quoted))
                });
                let pair = next.zip(halves).and_then(|(next, (left, right))| {
                    Some((typed(slot, left, None)?, typed(next, right, None)?))
                });
                match (pair, kind) {
                    (Some((left, right)), _) if tokens.len() == 1 => {
                        add(tokens.clone(), Kind::Value(Form::Pair), left, Some(right))
                    }
                    (_, Kind::Value(Form::Pair)) if slot.is_second_of_pair => {}
                    // A list takes all of `A, B and C` or none of it.
                    (_, Kind::Value(_))
                        if slot.is_list
                            && mentions.iter().any(|(other, its_kind)| {
                                its_kind == kind
                                    && other != tokens
                                    && other.start <= tokens.start
                                    && tokens.end <= other.end
                            }) => {}
                    (_, Kind::Value(form)) => self
                        .values(slot, tokens, *form)
                        .into_iter()
                        .for_each(|value| add(tokens.clone(), *kind, value, None)),
                    _ if slot.expects.is_strict() || slot.location == Location::Header => {}
                    _ => typed(slot, self.request.span(tokens).0, None)
                        .into_iter()
                        .for_each(|value| add(tokens.clone(), *kind, value, None)),
                }
            }
        }
        // A lone `a/b` belongs in the path that has a place for both halves.
        if let [pair] = &readings
            .iter()
            .filter(|reading| reading.second.is_some())
            .map(|reading| reading.tokens.clone())
            .collect::<Vec<_>>()[..]
        {
            readings.retain(|reading| reading.tokens != *pair || reading.second.is_some());
        }
        readings
    }

    /// Values, lists of values, and runs of plain words that the endpoint does not explain.
    fn mentions(&self) -> Vec<(Range<usize>, Kind)> {
        let tokens = &self.request.tokens;
        let is_free = |at: usize| {
            let word = self.request.word(at);
            self.tokens.contains(&at)
                && !word.is_empty()
                && !english::is_stop_word(word)
                && !self.is_verb(at)
                && self.explained(at) < 1.0
        };
        let (mut values, mut phrases) = (Vec::new(), Vec::new());
        for at in self
            .tokens
            .clone()
            .filter(|&at| tokens[at].assigned_to.is_none())
        {
            if let Some(form) = tokens[at].form {
                values.push((at..at + 1, Kind::Value(form)));
                let end = self.list_end(at, form);
                values.extend((end > at + 1).then_some((at..end, Kind::Value(form))));
            }
            let continues = |next: usize| next == at || tokens[next].gap == Gap::Space;
            let is_part = |next: &usize| {
                self.tokens.contains(next)
                    && (is_free(*next)
                        || tokens[*next].form.is_some_and(|form| {
                            !form.is_certain()
                                || (*next > at
                                    && tokens[at].form == Some(Form::Name)
                                    && matches!(form, Form::Code | Form::Integer))
                        }))
                    && continues(*next)
            };
            let is_part = |next: &usize| {
                is_part(next)
                    || (*next > at
                        && is_free(at)
                        && self.tokens.contains(next)
                        && continues(*next)
                        && self.explained(*next) == 1.0
                        && !english::is_stop_word(self.request.word(*next)))
            };
            let run = (at..).take(MAX_PHRASE_WORDS).take_while(is_part).count();
            phrases.extend(
                (1..=run)
                    .filter(|&length| length > 1 || is_free(at))
                    .map(|length| (at..at + length, Kind::Words)),
            );
        }
        values
            .into_iter()
            .chain(phrases)
            .take(MAX_MENTIONS)
            .collect()
    }

    /// The end of `A, B and C`, if that starts here.
    fn list_end(&self, start: usize, form: Form) -> usize {
        let tokens = &self.request.tokens[..self.tokens.end];
        let is_item = |at: usize| {
            tokens
                .get(at)
                .is_some_and(|token| token.form == Some(form) && token.gap != Gap::Sentence)
        };
        let mut end = start + 1;
        loop {
            match self.request.word(end) {
                "and" | "or" if is_item(end + 1) => end += 2,
                _ if is_item(end) && tokens[end].gap == Gap::Pause => end += 1,
                _ => return end,
            }
        }
    }

    fn values(&self, slot: &Slot, tokens: &Range<usize>, form: Form) -> Option<Json> {
        let mut items = self.request.tokens[tokens.clone()]
            .iter()
            .filter(|token| token.form == Some(form));
        let read = |token: &crate::request::Token<'_>| {
            let is_standard = form != Form::Date || slot.expects == Expects::Date;
            // The word before a day says whether a bound takes that day in.
            let time = match self.request.word(tokens.start.wrapping_sub(1)) {
                "before" => Some("T00:00:00Z"),
                "until" | "through" => Some("T23:59:59Z"),
                _ => None,
            };
            if let Some(time) = time.filter(|_| slot.wants_time && is_day(token.value())) {
                return typed(slot, &[token.value(), time].concat(), Some(form));
            }
            typed(
                slot,
                if is_standard {
                    token.value()
                } else {
                    token.text
                },
                Some(form),
            )
        };
        match tokens.len() {
            1 => read(items.next()?),
            _ if slot.is_list => items.map(read).collect::<Option<Vec<_>>>().map(Json::array),
            // `Portland, OR` is one place.
            2 if form == Form::Name => typed(slot, self.request.span(tokens).0, Some(form)),
            _ => None,
        }
    }

    fn choices(&self, slot: &Slot) -> Vec<(Range<usize>, f32, Json)> {
        let words = self.request.words_of(self.tokens.clone());
        let mut found = Vec::new();
        for (value, terms) in &slot.choices {
            let plain = value.plain();
            // A short code such as `IN` must not be found in an ordinary word.
            let is_spelled = |at: &usize| {
                let token = &self.request.tokens[*at];
                token.value() == plain
                    && (token.form.is_some() || terms.is_empty() && plain.len() > 2)
                    || (token.form.is_some() && token.text.eq_ignore_ascii_case(&plain))
            };
            let spelled: Vec<usize> = self.tokens.clone().filter(is_spelled).collect();
            found.extend(spelled.iter().map(|&at| (at..at + 1, 1.0, value.clone())));
            for run in words
                .windows(terms.len().max(1))
                .filter(|_| !terms.is_empty() && spelled.is_empty())
            {
                let likeness = run
                    .iter()
                    .zip(terms)
                    .map(|(word, &term)| self.likeness.of(word.stem, term))
                    .fold(1.0, f32::min);
                let tokens = run[0].token..run[run.len() - 1].token + 1;
                let is_inside_value = self.request.tokens[tokens.clone()].iter().any(|token| {
                    token.form.is_some_and(|form| {
                        form.is_certain()
                            || form == Form::Slug
                                && self.request.words_of(tokens.clone()).len() > run.len()
                    })
                });
                let has_digits = plain.contains(|digit: char| digit.is_ascii_digit());
                if likeness >= LEAST_SYNONYM
                    && tokens.len() <= terms.len() + 1
                    && !is_inside_value
                    && !has_digits
                    && run.iter().all(|word| word.role != Role::Implied)
                {
                    found.push((tokens, likeness, value.clone()));
                }
            }
        }
        if slot.is_list {
            found.sort_by_key(|(tokens, ..)| tokens.start);
            let exact: Vec<_> = found
                .iter()
                .filter(|(_, likeness, _)| *likeness == 1.0)
                .cloned()
                .collect();
            for run in exact
                .chunk_by(|left, right| (left.0.end..=left.0.end + 1).contains(&right.0.start))
                .filter(|run| run.len() > 1)
            {
                found.retain(|(tokens, ..)| run.iter().all(|(own, ..)| own != tokens));
                found.push((
                    run[0].0.start..run[run.len() - 1].0.end,
                    1.0,
                    Json::array(run.iter().map(|(.., value)| value.clone())),
                ));
            }
        }
        found
    }

    fn flags<'s>(&'s self, slot: &'s Slot) -> impl Iterator<Item = (usize, f32, bool)> + 's {
        self.request
            .words_of(self.tokens.clone())
            .iter()
            .filter(|word| word.role == Role::Plain)
            .filter_map(|word| {
                let likeness = self.likeness.best(word.stem, &slot.name);
                let is_refused = self.is_negated(word.token)
                    || [1, 2].iter().any(|after| {
                        matches!(
                            self.request.word(word.token + after),
                            "false" | "off" | "disabled"
                        )
                    });
                let is_opposite = likeness < 1.0
                    && ["un", "dis", "non"].iter().any(|prefix| {
                        self.request.word(word.token).starts_with(prefix)
                            != slot.words.iter().any(|own| own.starts_with(prefix))
                    });
                (likeness >= LEAST_SYNONYM).then_some((
                    word.token,
                    likeness,
                    is_refused == is_opposite,
                ))
            })
    }
}

fn is_day(text: &str) -> bool {
    text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok()
}

/// `text` as the slot's value, if the slot can take it.
pub(super) fn typed(slot: &Slot, text: &str, form: Option<Form>) -> Option<Json> {
    let number = Json::parse(text).ok().filter(|json| {
        json.kind() == JsonKind::Number && form != Some(Form::Quoted)
            || json.kind() == JsonKind::Number && !slot.types.has(Types::STRING)
    });
    if let Some(number) = number.filter(|_| slot.types.has(Types::NUMERIC) || slot.types.is_empty())
    {
        let value: f64 = text.parse().ok()?;
        return (slot.range.contains(&value)
            && (slot.types != Types::INTEGER || value.fract() == 0.0))
            .then_some(number);
    }
    let is_bare_date = form == Some(Form::Date) && is_day(text);
    let lacks_day =
        slot.wants_day && (form == Some(Form::Integer) || is_day(&format!("{text}-01")));
    let text = match slot.wants_time && is_bare_date {
        true if slot.is_named(&["until", "end", "to", "max"]) => format!("{text}T23:59:59Z"),
        true => format!("{text}T00:00:00Z"),
        false => text.to_owned(),
    };
    let is_date_in_words = form == Some(Form::Date)
        && slot.expects == Expects::Date
        && text.contains(|letter: char| letter.is_alphabetic() && !matches!(letter, 'T' | 'Z'));
    // `01/02/2024` is one day in London and another in Boston.
    let is_local_date = form == Some(Form::Date)
        && slot.expects == Expects::Date
        && text.contains('/')
        && !slot.description.contains("/dd")
        && !slot.description.contains("dd/")
        && !slot.examples.iter().any(|example| example.contains('/'));
    (slot.types.admits(Types::STRING)
        && !is_local_date
        && !lacks_day
        && !text.is_empty()
        && !is_date_in_words
        && slot.matches_pattern(&text) != Some(false))
    .then(|| text.into())
}
