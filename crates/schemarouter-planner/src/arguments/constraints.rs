//! What a request states and no argument took. A call that ignored it would answer another question.

use std::ops::Range;

use super::Grounder;
use crate::{
    fields::Holds,
    request::{Form, Gap, relative_time},
    words::{english, table::Kind},
};

/// Words before a noun that narrow nothing.
pub(super) const IDLE_QUALIFIERS: &[&str] = &[
    "available",
    "basic",
    "complete",
    "comprehensive",
    "configured",
    "current",
    "detailed",
    "different",
    "entire",
    "existing",
    "full",
    "general",
    "given",
    "individual",
    "known",
    "main",
    "more",
    "new",
    "other",
    "own",
    "particular",
    "registered",
    "relevant",
    "same",
    "single",
    "specific",
    "specified",
    "various",
    "whole",
];

const MAX_EXCEPTION_WORDS: usize = 4;
const SUPERLATIVES: &[&str] = &[
    "biggest", "cheapest", "earliest", "fastest", "heaviest", "highest", "largest", "lightest",
    "longest", "lowest", "oldest", "shortest", "slowest", "smallest",
];

impl Grounder<'_> {
    /// `is_taken` marks the tokens that an argument or a field accounts for, and `doubted` holds
    /// readings that were too weak to take and too strong to ignore.
    pub(super) fn unused(&self, is_taken: &[bool], doubted: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut unused: Vec<Range<usize>> = Vec::new();
        let mut at = self.tokens.start;
        while at < self.tokens.end {
            let doubted = doubted
                .iter()
                .find(|tokens| tokens.start == at)
                .map(ExactSizeIterator::len);
            let length = doubted.unwrap_or_else(|| self.constraint_length(at));
            if length > 0 && !is_taken[at..at + length].contains(&true) {
                unused.push(self.negation_of(at).unwrap_or(at)..at + length);
            }
            at += length.max(1);
        }
        unused
    }

    fn constraint_length(&self, at: usize) -> usize {
        let token = &self.request.tokens[at];
        let words = self.request.words_of(at..at + 1);
        let is_described = || {
            words.iter().all(|word| {
                self.likeness
                    .best(word.stem, &self.inputs.head)
                    .max(self.likeness.best(word.stem, &self.inputs.text))
                    >= 0.75
            })
        };
        // In `list issues and their tags`, a route for tags alone leaves the issues out.
        let is_first_of_two = || {
            self.is_verb(at.wrapping_sub(1))
                && english::looks_plural(&token.word)
                && (at..self.tokens.end).any(|next| {
                    self.request.word(next) == "and"
                        && matches!(self.request.word(next + 1), "its" | "their")
                })
        };
        // `draft pull requests` are only some of them, and `commits` are more than the one `commit` of a branch.
        let is_near_field = || {
            self.explained(at) < 0.75
                && self
                    .profile
                    .outputs()
                    .of_record()
                    .any(|field| match field.holds {
                        Holds::Flag => {
                            field.path.name() == token.word
                                && self.explained(at + 1) == 1.0
                                && self.profile.outputs().is_list
                        }
                        Holds::Object => {
                            !field.is_list
                                && !self.profile.outputs().is_list
                                && token.word.strip_suffix('s') == Some(field.path.name())
                        }
                        _ => false,
                    })
        };
        if matches!(&*token.word, "except" | "excluding") {
            let rest = self.request.tokens[at + 1..self.tokens.end]
                .iter()
                .take(MAX_EXCEPTION_WORDS);
            return 1 + rest
                .take_while(|next| next.gap == Gap::Space && next.word != "and")
                .count();
        }
        let is_stated = match token.form {
            _ if token.assigned_to.is_some() => true,
            _ if self.is_own_name(token.text) => false,
            _ if self.is_ruled_out(at) => true,
            None if is_near_field() || self.is_order(at) && !is_described() => true,
            Some(Form::Name)
                if token.text.len() <= 4 && !token.text.contains(char::is_lowercase) =>
            {
                self.follows_preposition(at) && !is_described()
            }
            Some(form) => form.is_certain() || words.is_empty() || !is_described(),
            None => match relative_time(&self.request.tokens[at..self.tokens.end]) {
                0 => {
                    (self.is_qualifier(at)
                        || is_first_of_two() && self.explained(at) < 0.5
                        || self.is_criterion(at)
                        || self.is_negated(at)
                            && !english::is_stop_word(&token.word)
                            && self.is_filtered(at))
                        && !words.is_empty()
                        && !is_described()
                }
                length => {
                    let is_in_title = (at..at + length).all(|at| {
                        self.explained(at) == 1.0 || self.request.words_of(at..at + 1).is_empty()
                    });
                    return if is_in_title || length == 1 && is_described() && !words.is_empty() {
                        0
                    } else {
                        length
                    };
                }
            },
        };
        usize::from(is_stated)
    }

    /// Whether a word names a field of the reply.
    fn names_field(&self, at: usize) -> bool {
        let outputs = self.profile.outputs();
        let words = self.request.words_of(at..at + 1).iter();
        let mut terms =
            words.filter_map(|word| outputs.lexicon.find(&self.request.stems[word.stem].text));
        terms.any(|term| {
            outputs
                .fields
                .iter()
                .flat_map(|field| &field.names)
                .any(|name| name.contains(&term))
        })
    }

    /// Whether the request does not want the route's own subject, or a field: `with no assignee`, `except the email`.
    fn is_ruled_out(&self, at: usize) -> bool {
        let title = || self.endpoint.spec().summary.split(' ');
        self.is_negated(at)
            && !english::is_stop_word(self.request.word(at))
            && (self.explained(at) == 1.0 || self.names_field(at))
            && !title().any(english::is_negation)
    }

    /// Whether a word picks from a list by its order: `the last 5 orders`, `with the largest total`.
    fn is_order(&self, at: usize) -> bool {
        let word = self.request.word(at);
        let is_count = |at: usize| {
            self.request
                .tokens
                .get(at)
                .is_some_and(|next| next.form == Some(Form::Integer))
        };
        let noun = at + 1 + usize::from(is_count(at + 1));
        (SUPERLATIVES.contains(&word) && !self.names_field(at)
            || word == "last" && self.explained(noun) == 1.0)
            && self.profile.outputs().is_list
    }

    /// Whether a plain word says which ones: `about memory`, `by ada`, `assigned to ada`.
    fn is_criterion(&self, at: usize) -> bool {
        let link = self.request.word(at.wrapping_sub(1));
        let follows_participle = english::is_preposition(link)
            && link != "of"
            && self.request.word(at.wrapping_sub(2)).ends_with("ed");
        let is_link = matches!(
            link,
            "about"
                | "against"
                | "by"
                | "mentioning"
                | "containing"
                | "matching"
                | "named"
                | "called"
                | "labelled"
                | "labeled"
                | "tagged"
        );
        let is_about_topic = at >= 2
            && (self.request.tokens[at - 2].form.is_some()
                || self.explained(at - 2) == 1.0
                || self.request.word(at - 2).ends_with("ed"));
        (is_link || follows_participle)
            && is_about_topic
            && self.request.tokens[at].gap == Gap::Space
    }

    fn follows_preposition(&self, at: usize) -> bool {
        english::is_preposition(self.request.word(at.wrapping_sub(1)))
    }

    /// Whether a word narrows the things that the endpoint is about: `locked` in `locked issues`.
    fn is_qualifier(&self, at: usize) -> bool {
        let word = self.request.word(at);
        let known = self
            .request
            .words_of(at..at + 1)
            .first()
            .and_then(|word| self.request.stems[word.stem].known);
        let is_adjective = word.ends_with("ed")
            || word.ends_with("est")
            || known.is_some_and(|known| known.can_be(Kind::Adjective));
        let joins = |next: usize| {
            self.request
                .tokens
                .get(next)
                .is_some_and(|token| token.gap == Gap::Space)
        };
        let is_topic = |noun: usize| {
            self.explained(noun) == 1.0 && english::looks_plural(self.request.word(noun))
        };
        let noun = (at + 1..at + 3)
            .take_while(|&next| joins(next) && self.explained(next) == 1.0)
            .find(|&noun| is_topic(noun));
        let is_after_topic = at > 0
            && joins(at)
            && is_topic(at - 1)
            && word.ends_with("ed")
            && self.request.word(at + 1) != "on";
        let is_predicate =
            at > 2 && english::is_auxiliary(self.request.word(at - 1)) && self.is_filtered(at);
        is_adjective
            && (noun.is_some() || is_after_topic || is_predicate)
            && !self.is_verb(at)
            && !IDLE_QUALIFIERS.contains(&word)
    }

    /// Whether the words just before pick some of a list: `issues that are not …`, `issues without …`.
    fn is_filtered(&self, at: usize) -> bool {
        let is_link = |word: &str| {
            english::is_auxiliary(word)
                || english::is_negation(word)
                || matches!(word, "that" | "which" | "with" | "still")
        };
        let topic = (self.tokens.start..at)
            .rev()
            .find(|&before| !is_link(self.request.word(before)));
        topic.is_some_and(|topic| {
            topic + 1 < at
                && (self.explained(topic) == 1.0 && english::looks_plural(self.request.word(topic))
                    || self.request.tokens[topic].form.is_some()
                        && (topic..at).any(|link| {
                            matches!(
                                self.request.word(link),
                                "that" | "which" | "without" | "except" | "excluding" | "with"
                            )
                        }))
        })
    }
}
