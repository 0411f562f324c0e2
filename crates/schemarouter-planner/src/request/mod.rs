//! A request taken apart: its values, its words and its clauses.

mod dates;
mod exceptions;
mod intent;
mod spelling;
mod tokens;
mod values;

use std::ops::Range;

pub(crate) use dates::relative_time;
pub(crate) use intent::{Clause, Lead};
use schemarouter_core::Origin;
pub(crate) use tokens::{Gap, Token};
pub(crate) use values::{Form, identifier_prefix};

use crate::{
    index::Merged,
    words::{
        UNKNOWN_WEIGHT, each_word, english, is_unspaced, stem,
        table::{Kind, Known},
    },
};

/// Of a longer request, only this many different stems are searched for: the most telling.
const MAX_STEMS: usize = 64;
/// Values and clauses are read from this many tokens; later ones only add words.
pub(crate) const MAX_READ_TOKENS: usize = 400;

#[derive(Debug)]
pub(crate) struct Request<'q> {
    pub(crate) query: &'q str,
    pub(crate) tokens: Vec<Token<'q>>,
    /// Whether there are values after the last token that was read.
    pub(crate) has_unread_values: bool,
    /// In the order of their tokens.
    pub(crate) words: Vec<Word>,
    pub(crate) stems: Vec<Stem>,
    pub(crate) clauses: Vec<Clause>,
}

/// A stem of the request, once however often it occurs.
#[derive(Debug, Clone)]
pub(crate) struct Stem {
    pub(crate) text: String,
    pub(crate) known: Option<Known>,
    pub(crate) weight: f32,
}

/// One occurrence of a stem.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Word {
    pub(crate) stem: usize,
    /// The last token stands for a concept, and for all that was not read.
    pub(crate) token: usize,
    pub(crate) role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// It says what is wanted.
    Plain,
    /// It is part of what may be a value.
    Valued,
    /// It was not written: it is the usual word for a verb or for a kind of value.
    Implied,
}

impl<'q> Request<'q> {
    /// Reads `query`. The catalog tells its own words and abbreviations from names and slips.
    pub(crate) fn read(query: &'q str, concepts: &[String], catalog: &Merged) -> Self {
        let mut tokens = tokens::tokens(query);
        let unread = tokens.split_off(tokens.len().min(MAX_READ_TOKENS));
        let has_unread_values = unread.iter().any(|token| token.form.is_some());
        let mut request = Self {
            query,
            tokens,
            has_unread_values,
            words: Vec::new(),
            stems: Vec::new(),
            clauses: Vec::new(),
        };
        request.mark_names();
        for at in 0..request.tokens.len() {
            request.read_token(at, catalog);
        }
        exceptions::unify(&mut request.tokens);
        request.clauses = intent::clauses(&request.tokens);
        let last = request.tokens.len().saturating_sub(1);
        let mut rest: Vec<&str> = unread
            .iter()
            .map(|token| &*token.word)
            .chain(concepts.iter().map(String::as_str))
            .collect();
        rest.sort_unstable();
        rest.dedup();
        rest.into_iter()
            .take(4 * MAX_READ_TOKENS)
            .for_each(|text| request.add_words(text, last, Role::Plain));
        for Lead { action, verb, .. } in request
            .clauses
            .clone()
            .into_iter()
            .filter_map(|clause| clause.lead)
        {
            if let Some((usual, verb)) = action.usual_verb().zip(verb) {
                request.add_words(usual, verb, Role::Implied);
            }
        }
        for at in 0..request.tokens.len() {
            let usual = match (request.word(at), request.word(at + 1)) {
                ("who" | "whom" | "whose", _) => "user",
                ("how", "many") => "count",
                _ => continue,
            };
            request.add_words(usual, at, Role::Implied);
        }
        request.words.sort_by_key(|word| word.token);
        request.keep_most_telling();
        request
    }

    /// Joins capitalized words into names, unless the whole request is written that way.
    fn mark_names(&mut self) {
        let is_capitalized = |token: &Token<'_>| {
            token.form.is_none() && token.text.starts_with(char::is_uppercase) && token.word != "i"
        };
        let has_lower_case = self
            .tokens
            .iter()
            .any(|token| token.form.is_none() && token.text.starts_with(char::is_lowercase));
        if !has_lower_case && self.tokens.len() > 2 {
            return;
        }
        let mut rest = std::mem::take(&mut self.tokens).into_iter();
        while let Some(mut token) = rest.next() {
            let continues = |next: &Token<'_>| next.gap == Gap::Space && is_capitalized(next);
            let is_only_a_name = || {
                Known::find(&stem(&token.word))
                    .is_some_and(|known| known.can_be(Kind::Name) && !known.is_common_word())
            };
            let is_name = is_capitalized(&token)
                && !matches!(token.text, "ID" | "IDs" | "Id")
                && (token.gap != Gap::Sentence
                    || (is_only_a_name() && !english::is_stop_word(&token.word)));
            if is_name {
                loop {
                    let length = match rest.as_slice() {
                        [next, ..] if continues(next) && !matches!(next.text, "ID" | "IDs") => 1,
                        [link, next, ..]
                            if link.gap == Gap::Space
                                && matches!(
                                    link.text,
                                    "of" | "de" | "del" | "da" | "van" | "von"
                                )
                                && continues(next) =>
                        {
                            2
                        }
                        _ => break,
                    };
                    token.span.end = rest
                        .nth(length - 1)
                        .map_or(token.span.end, |last| last.span.end);
                }
                token.text = self.query.get(token.span.clone()).unwrap_or(token.text);
                (token.form, token.word) = (Some(Form::Name), String::new());
            }
            self.tokens.push(token);
        }
    }

    fn read_token(&mut self, at: usize, catalog: &Merged) {
        let Token {
            text,
            form,
            assigned_to,
            ..
        } = self.tokens[at];
        if let Some(name) = assigned_to {
            self.add_words(name, at, Role::Plain);
        }
        if let Some(phrase) = catalog
            .spell_out(text)
            .filter(|_| form.is_none_or(|form| form == Form::Name))
        {
            self.tokens[at].form = None;
            self.tokens[at].word = text.to_lowercase();
            return phrase
                .into_iter()
                .for_each(|stem| self.add_stem(stem, at, Role::Plain));
        }
        let first = self.words.len();
        match form {
            Some(form) => {
                self.add_words(if form.has_words() { text } else { "" }, at, Role::Valued);
                self.add_words(form.usual_noun().unwrap_or_default(), at, Role::Implied);
            }
            None => self.add_words(text, at, Role::Plain),
        }
        match self.words[first..] {
            [_, ..] if matches!(form, Some(Form::Name | Form::Slug)) && assigned_to.is_none() => {
                let is_own = |word: &Word| {
                    catalog
                        .lexicon
                        .find(&self.stems[word.stem].text)
                        .is_some_and(|term| catalog.is_topic(term))
                };
                if self.words[first..].iter().all(is_own)
                    && !text.contains(['.', '_'])
                    && (form == Some(Form::Name) || text.ends_with('s'))
                {
                    self.tokens[at].is_catalog_word = true;
                    self.words[first..]
                        .iter_mut()
                        .for_each(|word| word.role = Role::Plain);
                }
            }
            [only] if form.is_none() && text.is_ascii() => self.settle_strange_word(only, catalog),
            _ if form.is_none() && text.starts_with(is_unspaced) => {
                // A pair of characters that the catalog lacks most likely spans two words.
                for word in &self.words[first..] {
                    let stem = &mut self.stems[word.stem];
                    stem.weight = if catalog.lexicon.find(&stem.text).is_some() {
                        UNKNOWN_WEIGHT
                    } else {
                        UNKNOWN_WEIGHT / 8.0
                    };
                }
            }
            _ => {}
        }
    }

    /// A word that neither English nor the catalog has is a slip of the fingers, or else a value.
    fn settle_strange_word(&mut self, word: Word, catalog: &Merged) {
        let Stem { text, known, .. } = &self.stems[word.stem];
        let is_familiar = known.is_some_and(|known| {
            known.is_common_word() || (known.frequency() > 3.5 && !known.can_be(Kind::Name))
        });
        if is_familiar
            || catalog
                .lexicon
                .find(text)
                .is_some_and(|term| catalog.is_about(term))
        {
            return;
        }
        let meant = known
            .is_none()
            .then(|| spelling::correct(&self.tokens[word.token].word, text, &catalog.lexicon))
            .flatten();
        self.words.pop();
        match meant {
            Some(meant) => {
                let token = &mut self.tokens[word.token];
                token.word = spelling::verb_of(&meant).unwrap_or(token.word.clone());
                self.add_stem(&meant, word.token, Role::Plain);
            }
            None => {
                self.tokens[word.token].form = Some(Form::Unknown);
                self.words.push(Word {
                    role: Role::Valued,
                    ..word
                });
            }
        }
    }

    fn add_words(&mut self, text: &str, token: usize, role: Role) {
        const MOST_WORDS_A_VALUE: usize = 12;
        let most = self.words.len()
            + if role == Role::Valued {
                MOST_WORDS_A_VALUE
            } else {
                MAX_READ_TOKENS
            };
        each_word(text, |word| {
            if !english::is_stop_word(word) && self.words.len() < most {
                self.add_stem(&stem(word), token, role);
            }
        });
    }

    fn add_stem(&mut self, text: &str, token: usize, role: Role) {
        let stem = self
            .stems
            .iter()
            .position(|stem| stem.text == text)
            .unwrap_or_else(|| {
                let known = Known::find(text);
                self.stems.push(Stem {
                    text: text.to_owned(),
                    known,
                    weight: known.map_or(UNKNOWN_WEIGHT, Known::weight),
                });
                self.stems.len() - 1
            });
        self.words.push(Word { stem, token, role });
    }

    fn keep_most_telling(&mut self) {
        if self.stems.len() <= MAX_STEMS {
            return;
        }
        let mut order: Vec<usize> = (0..self.stems.len()).collect();
        let worth = |stem: &Stem| {
            if stem.known.is_some() {
                stem.weight
            } else {
                stem.weight / 2.0
            }
        };
        order.sort_by(|&left, &right| {
            worth(&self.stems[right]).total_cmp(&worth(&self.stems[left]))
        });
        order.truncate(MAX_STEMS);
        self.words.retain_mut(|word| {
            order
                .iter()
                .position(|&kept| kept == word.stem)
                .map(|place| word.stem = place)
                .is_some()
        });
        self.stems = order
            .into_iter()
            .map(|kept| self.stems[kept].clone())
            .collect();
    }

    /// The words of some tokens.
    pub(crate) fn words_of(&self, tokens: Range<usize>) -> &[Word] {
        let place = |token: usize| self.words.partition_point(|word| word.token < token);
        &self.words[place(tokens.start)..place(tokens.end)]
    }

    /// The lead that counts among the clauses of some tokens: the first that asks for a change, or else the first.
    pub(crate) fn lead(&self, tokens: &Range<usize>) -> Option<Lead> {
        let leads = || {
            self.clauses
                .iter()
                .filter(|clause| tokens.contains(&clause.tokens.start))
                .filter_map(|clause| clause.lead)
        };
        leads()
            .find(|lead| lead.action.is_write() && !lead.is_question)
            .or_else(|| leads().next())
    }

    /// Whether a number counts or measures things, as in `20 charges`, `last 5` and `$12`.
    pub(crate) fn is_amount(&self, at: usize) -> bool {
        let token = &self.tokens[at];
        let is_counted = self.tokens.get(at + 1).is_some_and(|next| {
            next.gap == Gap::Space
                && english::looks_plural(&next.word)
                && !english::is_stop_word(&next.word)
        });
        let has_sign = self
            .query
            .split_at(token.span.start)
            .0
            .ends_with(['$', '€', '£', '¥']);
        let is_led = matches!(
            self.word(at.wrapping_sub(1)),
            "top"
                | "first"
                | "last"
                | "latest"
                | "newest"
                | "limit"
                | "max"
                | "than"
                | "least"
                | "most"
        );
        let is_labelled = at > 0
            && token.gap == Gap::Space
            && !self.word(at - 1).is_empty()
            && !english::is_stop_word(self.word(at - 1))
            && english::action(self.word(at - 1))
                .is_none_or(|_| english::is_often_no_verb(self.word(at - 1)));
        matches!(token.form, Some(Form::Integer | Form::Decimal))
            && (has_sign || is_led || (is_counted && !is_labelled))
    }

    /// Whether a token is a verb that must not be done: `don't delete it`, `without restarting`.
    pub(crate) fn is_forbidden(&self, at: usize) -> bool {
        let before = (self.word(at.wrapping_sub(2)), self.word(at.wrapping_sub(1)));
        before == ("do", "not") || (before.1 == "without" && self.word(at).ends_with("ing"))
    }

    /// The plain word at a place, or nothing.
    pub(crate) fn word(&self, token: usize) -> &str {
        self.tokens.get(token).map_or("", |token| &token.word)
    }

    /// Some tokens as the origin of an argument.
    pub(crate) fn origin(&self, tokens: &Range<usize>) -> Origin {
        let (text, Range { start, end }) = self.span(tokens);
        Origin::Request {
            text: text.to_owned(),
            start,
            end,
        }
    }

    /// The text of some tokens, and where it stands.
    pub(crate) fn span(&self, tokens: &Range<usize>) -> (&'q str, Range<usize>) {
        let span = self.tokens[tokens.start].span.start..self.tokens[tokens.end - 1].span.end;
        (self.query.get(span.clone()).unwrap_or_default(), span)
    }
}
