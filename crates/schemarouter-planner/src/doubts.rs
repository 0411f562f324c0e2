//! What keeps a call from being ready, however well the words of its route fit.

use std::ops::Range;

use schemarouter_core::{Effect, Origin};

use crate::{
    arguments::{Grounded, Grounder},
    fields::Holds,
    profile::Profile,
    rank::{Ranker, Scored},
    words::english::{self, Action},
};

pub(crate) struct Doubts {
    /// Words that the call would ignore.
    pub(crate) unheard: Vec<String>,
    /// Whether the request asks for something else than the route does.
    pub(crate) is_contrary: bool,
}

impl Ranker<'_> {
    pub(crate) fn doubts(
        &self,
        scored: &Scored,
        profile: &Profile,
        grounder: &Grounder<'_>,
        grounded: &Grounded,
        tokens: Range<usize>,
    ) -> Doubts {
        let (request, (part, entry)) = (self.request, self.catalog.index().entry(scored.id));
        let reads = self.catalog.effect(scored.id) == Some(Effect::ReadOnly);
        if !reads && entry.action.is_some_and(Action::is_write) {
            return Doubts {
                unheard: grounder.unheard(grounded, entry.action),
                is_contrary: !scored.is_named && grounder.is_other_write(grounded, entry.action),
            };
        }
        let place_of =
            |words: &[&str]| tokens.clone().find(|&at| words.contains(&request.word(at)));
        let is_change = |verb: &str| {
            matches!(
                english::action(verb),
                Some(Action::Update | Action::Delete | Action::Act)
            ) && (!english::is_often_no_verb(verb) || place_of(&["if", "unless"]).is_some())
        };
        let orders_change =
            request
                .lead(&tokens)
                .map_or(is_change(request.word(tokens.start)), |lead| {
                    !lead.is_question
                        && lead.action.is_write()
                        && lead.verb.is_some_and(|verb| is_change(request.word(verb)))
                });
        let asks_about_others = place_of(&["who"]) == Some(tokens.start)
            && place_of(&["i", "me", "my"]).is_none()
            && entry.is_about_self
            && profile.outputs().fields.is_empty();
        // `my repositories` are not all of them, where the tool tells the caller's own from the rest.
        let topic = place_of(&["my"])
            .filter(|_| !entry.is_about_self)
            .and_then(|my| {
                (my + 1..my + 4).find(|&noun| {
                    grounder.explained(noun) == 1.0 && english::looks_plural(request.word(noun))
                })
            });
        let is_everyones = topic.is_some_and(|topic| {
            let has_author = profile
                .outputs()
                .of_record()
                .any(|field| field.holds == Holds::Person);
            part.segment.entries.iter().any(|other| {
                other.is_about_self
                    && other.returns_list
                    && (has_author || other.summary.contains(request.word(topic)))
            })
        });
        // `structures with …` asks for some of a collection, where the route gets one by its id.
        let asks_for_many = || {
            let mut steps = entry.path.as_deref().unwrap_or_default().rsplit('/');
            let (id, collection) = (
                steps.next().unwrap_or_default(),
                steps.next().unwrap_or_default(),
            );
            let origin = grounded.origins.get(id.trim_matches(['{', '}']));
            let names_one = tokens.clone().any(|at| {
                let word = request.word(at);
                matches!(word, "id" | "number")
                    || !word.is_empty()
                        && word.len() + 2 >= collection.len()
                        && word != collection
                        && collection.starts_with(word)
            });
            matches!(origin, Some(Origin::Request { .. }))
                && english::looks_plural(collection)
                && place_of(&[collection]).is_some()
                && !names_one
                && !entry.summary.to_lowercase().contains(collection)
                && !profile.outputs().is_list
        };
        Doubts {
            unheard: Vec::from_iter(is_everyones.then(|| "my".to_owned())),
            is_contrary: !scored.is_named
                && (asks_about_others
                    || asks_for_many()
                    || orders_change && reads && entry.method.is_some()),
        }
    }
}
