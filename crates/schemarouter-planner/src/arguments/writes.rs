//! A write cannot be taken back, so it must account for every word of its order.

use std::ops::Range;

use schemarouter_core::{Location, Origin};

use super::{
    Grounded, Grounder,
    mentions::{Kind, Reading},
};
use crate::{
    request::{Gap, Role},
    words::english::{self, Action},
};

/// From this likeness a word of the request and a word of the endpoint mean the same.
const SAME: f32 = 0.55;
/// Verbs lie close together, so they must be nearer.
const SAME_VERB: f32 = 0.75;

impl Grounder<'_> {
    /// The conditions, exceptions and other words of an order that the write would ignore.
    pub(crate) fn unheard(&self, grounded: &Grounded, action: Option<Action>) -> Vec<String> {
        let request = self.request;
        let lead = request.lead(&self.tokens);
        let verb = lead.and_then(|lead| lead.verb);
        let order = request
            .clauses
            .iter()
            .map(|clause| clause.tokens.clone())
            .find(|clause| {
                verb.is_none_or(|verb| clause.contains(&verb))
                    && self.tokens.contains(&clause.start)
            });
        let phrase = |start: usize| {
            start
                ..(start + 1..self.tokens.end)
                    .find(|&at| request.tokens[at].gap != Gap::Space)
                    .unwrap_or(self.tokens.end)
        };
        let mut unheard: Vec<Range<usize>> = Vec::new();
        for at in self.tokens.clone().filter(|&at| !grounded.is_taken[at]) {
            let (word, next) = (request.word(at), request.word(at + 1));
            let is_condition =
                matches!(word, "if" | "unless" | "provided") && !matches!(next, "possible" | "you");
            let is_exception = english::is_negation(word)
                && !self.negates_a_bound(at)
                && (matches!(word, "never" | "except")
                    || !grounded
                        .is_taken
                        .iter()
                        .skip(at + 1)
                        .take(2)
                        .any(|&is_taken| is_taken));
            let is_in_order = order.as_ref().is_some_and(|order| order.contains(&at))
                && verb.is_none_or(|verb| at > verb);
            if unheard.last().is_some_and(|last| last.contains(&at)) {
                continue;
            } else if is_condition || is_exception {
                unheard.push(phrase(at));
            } else if is_in_order && self.is_strange(at, action) {
                unheard.push(at..at + 1);
            }
        }
        let reads_first = request.clauses.iter().filter_map(|clause| {
            let own = clause.lead.filter(|lead| !lead.action.is_write())?.verb?;
            let is_first = self.tokens.contains(&own) && verb.is_some_and(|verb| own < verb);
            is_first.then_some(own..clause.tokens.end)
        });
        unheard.extend(reads_first);
        // Verbs of one class, such as `delete` and `wipe`, mean the same. Others have to be the route's own.
        let is_foreign = |&verb: &usize| {
            let own = self
                .explained(verb)
                .max(self.best_of(verb, &self.inputs.text));
            lead.is_some_and(|lead| lead.action == Action::Act)
                && action == Some(Action::Act)
                && !grounded.is_taken[verb]
                && own < SAME_VERB
        };
        unheard.extend(verb.filter(is_foreign).map(|verb| verb..verb + 1));
        let is_in_body = |name: &String| {
            self.inputs
                .slots
                .iter()
                .any(|slot| slot.keys[0] == *name && slot.location != Location::Path)
        };
        let changes_nothing = action == Some(Action::Update)
            && self
                .inputs
                .slots
                .iter()
                .any(|slot| slot.location == Location::Body)
            && !grounded.arguments.keys().any(is_in_body)
            && !grounded
                .origins
                .values()
                .any(|origin| *origin == Origin::Caller);
        unheard.extend(
            verb.filter(|&verb| {
                changes_nothing
                    && unheard.is_empty()
                    && (self.explained(verb) < 1.0 || english::action(request.word(verb)) == action)
            })
            .map(|verb| verb..verb + 1),
        );
        unheard
            .iter()
            .map(|tokens| request.span(tokens).0.to_owned())
            .collect()
    }

    /// Whether the endpoint has nothing to say about a word. A deletion must have it in its name, title or path.
    fn is_strange(&self, at: usize, action: Option<Action>) -> bool {
        let word = self.request.word(at);
        let is_described = action != Some(Action::Delete)
            && (self.best_of(at, &self.inputs.text) >= SAME
                || self
                    .inputs
                    .slots
                    .iter()
                    .any(|slot| self.best_of(at, &slot.name) >= SAME));
        let is_idle = english::is_courtesy(word)
            || super::constraints::IDLE_QUALIFIERS.contains(&word)
            || matches!(
                word,
                "id" | "number"
                    | "named"
                    | "called"
                    | "titled"
                    | "saying"
                    | "rid"
                    | "permanently"
                    | "thanks"
            );
        let is_label =
            self.inputs.slots.iter().any(|slot| {
                slot.location == Location::Path && self.best_of(at, &slot.name) >= SAME
            });
        self.request
            .words_of(at..at + 1)
            .iter()
            .any(|word| word.role == Role::Plain)
            && self.explained(at) < SAME
            && !is_described
            && !is_idle
            && !is_label
    }

    /// Whether the order is for another write than this one: it undoes where this one does or the reverse,
    /// it never names the thing that would be deleted, or its identifier is said to be of another thing.
    pub(crate) fn is_other_write(&self, grounded: &Grounded, action: Option<Action>) -> bool {
        let (request, deletes) = (self.request, action == Some(Action::Delete));
        let lead = request
            .lead(&self.tokens)
            .filter(|lead| lead.action.is_write());
        // Likeness does not count here: `restore` is near `delete` in any table of words.
        let is_opposite = lead.is_some_and(|lead| {
            (lead.action == Action::Delete) != deletes
                && action != Some(Action::Update)
                && lead.verb.is_some_and(|verb| self.explained(verb) < 1.0)
        });
        let is_named = |&term| {
            request
                .words_of(self.tokens.clone())
                .iter()
                .any(|word| self.likeness.of(word.stem, term) >= SAME)
        };
        let lacks_object =
            deletes && !self.inputs.object.is_empty() && !self.inputs.object.iter().any(is_named);
        let is_mislabelled = self
            .inputs
            .slots
            .iter()
            .filter(|slot| slot.location == Location::Path && !slot.thing.is_empty())
            .any(|slot| {
                let Some(Origin::Request { start, .. }) = grounded.origins.get(&slot.keys[0])
                else {
                    return false;
                };
                let value = request
                    .tokens
                    .partition_point(|token| token.span.start < *start);
                let names_it = |at: usize| {
                    self.best_of(at, &slot.name)
                        .max(self.best_of(at, &slot.thing))
                        >= SAME
                };
                value > 0
                    && request.tokens.get(value).is_some_and(|token| {
                        token.text.bytes().all(|digit| digit.is_ascii_digit())
                            && token.assigned_to.is_none()
                    })
                    && self.explained(value - 1) == 1.0
                    && !self.is_verb(value - 1)
                    && !(value.saturating_sub(3)..value).any(names_it)
            });
        is_opposite || lacks_object || is_mislabelled
    }

    /// Whether the order's verb is itself the state to set: `close issue 7`.
    pub(super) fn is_new_state(&self, reading: &Reading) -> bool {
        let slot = &self.inputs.slots[reading.slot];
        reading.kind == Kind::Choice(1.0)
            && slot.location == Location::Body
            && matches!(&*slot.keys[0], "state" | "status")
            && self.is_verb(reading.tokens.start)
            && matches!(
                self.endpoint.spec().method.as_deref(),
                Some("PATCH" | "PUT")
            )
    }
}
