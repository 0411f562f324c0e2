//! What each part of a request asks for, read from the word that leads it.

use std::ops::Range;

use super::{Gap, Token};
use crate::words::{
    english::{self, Action},
    stem,
    table::{Kind, Known},
};

/// A stretch of tokens with at most one leading verb or question word.
#[derive(Debug, Clone)]
pub(crate) struct Clause {
    pub(crate) tokens: Range<usize>,
    pub(crate) lead: Option<Lead>,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Lead {
    pub(crate) action: Action,
    /// The token of the verb; none for a question word.
    pub(crate) verb: Option<usize>,
    /// Whether it asks about something, as opposed to asking for it to be done.
    pub(crate) is_question: bool,
}

/// A clause starts with each sentence, and after a pause or a joining word wherever a lead follows.
pub(super) fn clauses(tokens: &[Token<'_>]) -> Vec<Clause> {
    let mut clauses: Vec<Clause> = Vec::new();
    let mut next_free = 0;
    for (at, token) in tokens.iter().enumerate() {
        let may_start =
            token.gap != Gap::Space || matches!(&*token.word, "and" | "then" | "so" | "but");
        let lead = (may_start && at >= next_free)
            .then(|| lead(tokens, at))
            .flatten();
        match clauses.last_mut() {
            Some(open) if lead.is_none() && token.gap != Gap::Sentence => open.tokens.end = at + 1,
            _ => clauses.push(Clause {
                tokens: at..at + 1,
                lead: lead.map(|(lead, _)| lead),
            }),
        }
        next_free = lead.map_or(next_free, |(_, place)| place + 1);
    }
    for clause in clauses.iter_mut().filter(|clause| clause.lead.is_none()) {
        clause.lead = wish(tokens, clause.tokens.clone());
    }
    clauses
}

/// The lead of a clause that starts at `start`, and its token.
fn lead(tokens: &[Token<'_>], start: usize) -> Option<(Lead, usize)> {
    const MOST_COURTESIES: usize = 12;
    let word = |at: usize| {
        tokens
            .get(at)
            .filter(|token| at == start || token.gap != Gap::Sentence)
            .map_or("", |token| &*token.word)
    };
    let question = |at: usize| {
        Some((
            Lead {
                action: Action::Read,
                verb: None,
                is_question: true,
            },
            at,
        ))
    };
    let mut has_subject = false;
    let mut at = start;
    while at < start + MOST_COURTESIES {
        let (this, next) = (word(at), word(at + 1));
        let is_modal = matches!(this, "can" | "could" | "would" | "will" | "may");
        match this {
            // `How do I delete it?` is about a write, and asks for none.
            "how"
                if next == "to"
                    || (english::is_auxiliary(next)
                        && matches!(word(at + 2), "i" | "we" | "you")) =>
            {
                let verb = at + if next == "to" { 2 } else { 3 };
                let action = english::action(word(verb)).unwrap_or(Action::Read);
                return Some((
                    Lead {
                        action,
                        verb: Some(verb).filter(|_| action.is_write()),
                        is_question: true,
                    },
                    at,
                ));
            }
            "when" | "where" | "which" | "who"
                if !tokens[at].is_asked
                    && !english::is_auxiliary(next)
                    && tokens[start].gap != Gap::Sentence =>
            {
                return None;
            }
            _ if english::is_question_word(this) => return question(at),
            "can" | "could" | "may"
                if next == "i" && english::action(word(at + 2)).is_some_and(Action::is_write) =>
            {
                return question(at);
            }
            _ if is_modal && matches!(next, "you" | "u" | "we" | "i" | "someone" | "somebody") => {
                at += 1
            }
            "is" | "would" if next == "it" && matches!(word(at + 2), "possible" | "be") => at += 1,
            "i" | "we" => has_subject = true,
            "me" | "us" | "you" | "in" | "with" | "would" | "am" | "should" | "have"
                if at > start
                    && (has_subject
                        || english::is_courtesy(word(at - 1))
                        || word(at - 1) == "me") => {}
            "do" if next == "not" => {
                return Some((
                    Lead {
                        action: Action::Read,
                        verb: None,
                        is_question: true,
                    },
                    at,
                ))
                .filter(|_| start == 0);
            }
            "any" if at == start => return question(at),
            _ if english::is_auxiliary(this) => {
                return (!has_subject
                    && (tokens[at].is_asked || tokens[start].gap == Gap::Sentence))
                    .then(|| question(at))?;
            }
            _ if english::is_courtesy(this) => {}
            _ => {
                // After `I` a verb tells what happened, unless a word such as `need to` came between.
                let is_statement =
                    has_subject && matches!(word(at - 1), "i" | "we" | "have" | "just" | "am");
                let is_expected = at > start
                    && matches!(
                        word(at - 1),
                        "please" | "pls" | "to" | "you" | "kindly" | "let" | "mind"
                    );
                let action = verb_action(tokens, at, is_expected).filter(|_| !is_statement)?;
                // `Delete it?` wonders, where `could you delete it?` asks for it.
                let is_polite = tokens[..at]
                    .iter()
                    .rev()
                    .take_while(|token| token.is_asked)
                    .any(|token| {
                        matches!(
                            &*token.word,
                            "you" | "please" | "pls" | "possible" | "someone" | "somebody" | "mind"
                        )
                    });
                let is_question = action.is_write()
                    && tokens[at].is_asked
                    && !is_polite
                    && !tokens[at..].iter().any(|token| token.word == "please");
                return Some((
                    Lead {
                        action,
                        verb: Some(at),
                        is_question,
                    },
                    at,
                ));
            }
        }
        at += 1;
    }
    None
}

fn verb_action(tokens: &[Token<'_>], at: usize, is_expected: bool) -> Option<Action> {
    let verb = tokens.get(at)?.word.as_str();
    let after: Vec<&Token<'_>> = tokens[at + 1..]
        .iter()
        .take(6)
        .take_while(|token| token.gap == Gap::Space)
        .collect();
    let particles = after
        .iter()
        .enumerate()
        .filter(|(place, token)| *place == 0 || english::is_particle(&token.word));
    if let Some(action) = particles
        .into_iter()
        .find_map(|(_, token)| english::phrasal_action(verb, &token.word))
    {
        return Some(action);
    }
    let is_value = |place: usize| after.get(place).is_some_and(|token| token.form.is_some());
    let next = after.first().map_or("", |token| &*token.word);
    let takes_object =
        english::is_determiner(next) || english::is_pronoun(next) || english::is_particle(next);
    let listed = english::action(verb).or_else(|| {
        let base = verb
            .strip_suffix("ing")
            .filter(|_| is_expected || takes_object)?;
        english::action(base).or_else(|| english::action(&format!("{base}e")))
    });
    // `cut a release` and `drop a note saying …` make something, whatever the verb.
    let makes_one = matches!(next, "a" | "an" | "another");
    let has_text = after
        .iter()
        .any(|token| matches!(&*token.word, "saying" | "called" | "named" | "titled"));
    match listed {
        Some(Action::Create) if verb == "new" => {
            (!english::looks_plural(next)).then_some(Action::Create)
        }
        Some(action) if action.is_write() && makes_one && has_text => Some(Action::Create),
        Some(action) if !english::is_often_no_verb(verb) || is_expected || takes_object => {
            Some(action)
        }
        // `file 12` names a file, and `copy file 12` copies one.
        Some(action) => (is_value(1)
            && !is_value(0)
            && !english::looks_plural(next)
            && !english::is_preposition(next)
            || is_value(0) && action != Action::Create)
            .then_some(action),
        None if verb.is_empty()
            || english::is_stop_word(verb)
            || verb.ends_with("ed")
            || english::looks_plural(verb) =>
        {
            None
        }
        None => {
            let known = Known::find(&stem(verb));
            let can_be = |kind| known.is_some_and(|known| known.can_be(kind));
            let is_verb = can_be(Kind::Verb) || verb.starts_with("un") || verb.starts_with("re");
            let is_only_verb =
                can_be(Kind::Verb) && !can_be(Kind::Noun) && !can_be(Kind::Adjective);
            let has_named_object = (is_value(0)
                && !after[0]
                    .form
                    .is_some_and(|form| form == super::Form::Integer))
                || (is_value(1)
                    && !is_value(0)
                    && !english::is_stop_word(next)
                    && !english::looks_plural(next));
            (is_verb
                && !verb.ends_with("ing")
                && (is_expected || takes_object || is_only_verb || has_named_object))
                .then_some(if makes_one {
                    Action::Create
                } else {
                    Action::Act
                })
        }
    }
}

/// A wish in the passive: `the key needs to be revoked`, `I want it deleted`.
fn wish(tokens: &[Token<'_>], clause: Range<usize>) -> Option<Lead> {
    let wished = clause.clone().find(|&at| {
        matches!(
            &*tokens[at].word,
            "need" | "needs" | "want" | "wants" | "should" | "must"
        )
    });
    let change = wished
        .into_iter()
        .flat_map(|wished| wished + 1..clause.end)
        .find_map(|at| {
            let word = tokens[at].word.as_str();
            let bases = [
                word.strip_suffix('d'),
                word.strip_suffix("ed"),
                word.strip_suffix("led"),
                word.strip_suffix("ing"),
            ];
            let is_last_of_phrase = tokens
                .get(at + 1)
                .is_none_or(|next| next.gap != Gap::Space || english::is_stop_word(&next.word));
            let action = bases
                .into_iter()
                .flatten()
                .find_map(english::action)
                .filter(|action| action.is_write() && is_last_of_phrase)?;
            Some(Lead {
                action,
                verb: Some(at),
                is_question: false,
            })
        });
    // `we need another one called …`
    let is_wish = clause.clone().any(|at| {
        matches!(&*tokens[at].word, "need" | "needs" | "want" | "like")
            && tokens
                .get(at + 1)
                .is_some_and(|next| matches!(&*next.word, "a" | "an" | "another" | "one"))
    });
    let is_novel = clause.clone().any(|at| {
        matches!(
            &*tokens[at].word,
            "new" | "another" | "more" | "called" | "named" | "titled"
        )
    });
    let creation = (is_wish && is_novel).then_some(Lead {
        action: Action::Create,
        verb: None,
        is_question: false,
    });
    change
        .or(creation)
        .or(tokens[clause.start].is_asked.then_some(Lead {
            action: Action::Read,
            verb: None,
            is_question: true,
        }))
}
