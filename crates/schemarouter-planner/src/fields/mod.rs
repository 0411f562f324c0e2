//! Choosing the response fields that a request asks for. When unsure, it keeps more.

mod outputs;
mod signals;
mod tree;

use std::ops::Range;

pub(crate) use outputs::{Holds, Output, Outputs};
use schemarouter_core::FieldPath;
pub(crate) use signals::FieldSignals;
pub(crate) use tree::{Reach, unfold};

use crate::{
    arguments::{Grounded, Grounder},
    model::{Judgement, Weights},
    profile::Likeness,
    request::{Request, Role},
    words::english,
};

/// A narrow choice has no more fields than this, unless more are plainly asked for.
const MAX_FIELDS: usize = 12;
/// From this probability a field counts as named by the request.
const NAMED: f32 = 0.5;

/// How readily fields are left out.
struct Caution {
    /// Below this probability a field is left out even where there is room.
    worth_keeping: f32,
    /// Once less than this number of needed fields is expected among the rest, no more are taken.
    safe_risk: f32,
    /// Above this expected number of needed fields left out, every field is kept.
    most_risk: f32,
}

const BY_WORDS: Caution = Caution {
    worth_keeping: 0.02,
    safe_risk: 0.2,
    most_risk: 0.9,
};
/// A sentence model is surer of itself, and would lose more needed fields at the same bounds.
const BY_SENTENCES: Caution = Caution {
    worth_keeping: 0.01,
    safe_risk: 0.1,
    most_risk: 0.7,
};

/// The fields of one call; none means all.
#[derive(Debug, Default)]
pub(crate) struct Chosen {
    pub(crate) fields: Vec<FieldPath>,
    pub(crate) supporting: Vec<FieldPath>,
    /// For each stem of the request, how well a likely field's name accounts for it.
    pub(crate) accounted: Vec<f32>,
}

impl Chosen {
    /// The fields that a model chose, after those that identify a record and those that the request names.
    pub(crate) fn advised(self, outputs: &Outputs, chosen: &[FieldPath]) -> Self {
        let named = self
            .fields
            .iter()
            .filter(|path| !self.supporting.contains(path) && !chosen.contains(path));
        let asked: Vec<_> = named.chain(chosen).cloned().collect();
        let identifiers = outputs
            .identifiers
            .iter()
            .map(|&place| outputs.fields[place].path.clone());
        let supporting: Vec<_> = identifiers
            .filter(|path| !asked.iter().any(|outer| outer.contains(path)))
            .collect();
        Self {
            fields: [&supporting[..], &asked].concat(),
            supporting,
            accounted: self.accounted,
        }
    }
}

pub(crate) struct Chooser<'a> {
    request: &'a Request<'a>,
    tokens: Range<usize>,
    outputs: &'a Outputs,
    likeness: Likeness,
    /// For each stem, how much of it neither the route nor an argument accounts for; below 0 where it is no word of the ask.
    openness: Vec<f32>,
    /// For each field, its nearness to the ask and to what that says beyond the title; none without a sentence model.
    nearness: Vec<[f32; 2]>,
}

impl<'a> Chooser<'a> {
    pub(crate) fn new(
        request: &'a Request<'a>,
        tokens: Range<usize>,
        outputs: &'a Outputs,
        grounder: &Grounder<'_>,
        grounded: &Grounded,
        nearness: Vec<[f32; 2]>,
    ) -> Self {
        let mut openness = vec![-1.0_f32; request.stems.len()];
        for word in request
            .words_of(tokens.clone())
            .iter()
            .filter(|word| word.role != Role::Implied)
        {
            let token = &request.tokens[word.token];
            let is_taken = grounded.is_taken[word.token];
            let is_value = is_taken || token.form.is_some_and(|form| form.is_certain());
            if word.role == Role::Valued && is_value || grounder.is_negated(word.token) {
                continue;
            }
            let is_idle = english::action(&token.word).is_some() && grounder.is_verb(word.token)
                || matches!(
                    &*token.word,
                    "only" | "details" | "info" | "information" | "data" | "everything"
                );
            let open = if is_taken || is_idle {
                0.0
            } else {
                1.0 - grounder.explained(word.token).powi(3)
            };
            openness[word.stem] = openness[word.stem].max(open);
        }
        Self {
            request,
            tokens,
            outputs,
            likeness: Likeness::new(request, &outputs.lexicon),
            openness,
            nearness,
        }
    }

    /// Chooses, and marks the tokens that name a chosen field as taken.
    pub(crate) fn choose(&self, weights: &Weights, is_taken: &mut [bool]) -> Chosen {
        if !self.openness.iter().any(|&openness| openness > 0.4) && !self.has_cue() {
            return Chosen::default();
        }
        let signals = self.measure();
        let caution = if self.nearness.is_empty() {
            BY_WORDS
        } else {
            BY_SENTENCES
        };
        let ranked = self.rank(&signals, weights);
        let (mut kept, mut named, mut risk) = (self.outputs.identifiers.clone(), Vec::new(), 0.0);
        let mut rest: f32 = ranked.iter().map(|(probability, _)| probability).sum();
        for (probability, place) in ranked.iter().copied() {
            let is_worthwhile = probability >= caution.worth_keeping && rest > caution.safe_risk;
            rest -= probability;
            let members = self.stands_for(place);
            let contains = |outer: usize, inner: usize| {
                outer != inner
                    && self.outputs.fields[outer]
                        .path
                        .contains(&self.outputs.fields[inner].path)
            };
            let is_covered = members.iter().all(|&member| {
                kept.iter()
                    .any(|&other| other == member || contains(other, member))
            });
            let is_narrowed =
                members == [place] && kept.iter().any(|&other| contains(place, other));
            let added = members
                .iter()
                .filter(|member| !kept.contains(member))
                .count();
            let is_spelled_out = signals[place].whole_name_asked > 0.0
                && signals[place].parent_unasked < 0.3
                && signals[place].best_for_a_word > 0.5;
            let is_named = probability >= NAMED || is_spelled_out;
            let is_mentioned = signals[place].name_mentioned > 0.99
                && self.outputs.fields[place].level == 1
                && signals[place].object + signals[place].list == 0.0;
            if is_named
                || is_mentioned
                || is_covered
                || (is_worthwhile && kept.len() + added <= MAX_FIELDS && !is_narrowed)
            {
                named.extend((is_named && members == [place]).then_some(place));
                kept.extend(members.into_iter().filter(|_| !is_covered && !is_narrowed));
            } else {
                risk += probability;
            }
            if is_named {
                self.mark(place, is_taken);
            }
        }
        let best = ranked.first().map_or(0.0, |(probability, _)| *probability);
        let likely: Vec<_> = ranked
            .iter()
            .take(MAX_FIELDS)
            .flat_map(|&(_, place)| self.outputs.fields[place].names.concat())
            .collect();
        let accounted = (0..self.openness.len())
            .map(|stem| self.likeness.best(stem, &likely))
            .collect();
        if risk > caution.most_risk || best < 0.1 {
            return Chosen {
                accounted,
                ..Chosen::default()
            };
        }
        let mut seen = std::collections::BTreeSet::new();
        kept.retain(|&place| seen.insert(place));
        let paths = |places: &mut dyn Iterator<Item = &usize>| {
            places
                .map(|&place| self.outputs.fields[place].path.clone())
                .collect()
        };
        Chosen {
            fields: paths(&mut kept.iter()),
            supporting: paths(&mut kept.iter().filter(|place| !named.contains(*place))),
            accounted,
        }
    }

    /// The fields with their probabilities, the likeliest first.
    fn rank(&self, signals: &[FieldSignals], weights: &Weights) -> Vec<(f32, usize)> {
        let mut ranked: Vec<(f32, usize)> = signals
            .iter()
            .map(|signals| weights.probability(Judgement::Field, &signals.values()))
            .zip(0..)
            .collect();
        ranked.retain(|&(_, place)| !self.outputs.fields[place].is_envelope);
        ranked.sort_by(|left, right| right.0.total_cmp(&left.0));
        ranked
    }

    /// Every field, the likeliest first.
    pub(crate) fn likeliest(&self, weights: &Weights) -> impl Iterator<Item = FieldPath> {
        self.rank(&self.measure(), weights)
            .into_iter()
            .map(|(_, place)| self.outputs.fields[place].path.clone())
    }

    /// The fields that are kept for one that is asked for: an object brings its identifying members.
    fn stands_for(&self, place: usize) -> Vec<usize> {
        let field = &self.outputs.fields[place];
        let is_object = matches!(field.holds, Holds::Object | Holds::Person);
        if is_object && !field.identifiers.is_empty() {
            field.identifiers.clone()
        } else {
            vec![place]
        }
    }

    /// A name or slug that spells a field asks for that field, and is no filter.
    fn mark(&self, place: usize, is_taken: &mut [bool]) {
        let terms = self.outputs.fields[place].names.concat();
        for at in self.tokens.clone().filter(|&at| {
            self.request.tokens[at]
                .form
                .is_some_and(|form| !form.is_certain())
        }) {
            let words = self.request.words_of(at..at + 1);
            is_taken[at] |= words.last().is_some_and(|word| {
                self.openness[word.stem] >= 0.0 && self.likeness.best(word.stem, &terms) >= 0.75
            });
        }
    }

    /// Each field with the paths that choosing it would keep.
    pub(crate) fn outcomes(&self) -> impl Iterator<Item = Option<Vec<&FieldPath>>> {
        let paths = |place: usize| {
            self.stands_for(place)
                .into_iter()
                .chain([place])
                .map(|member| &self.outputs.fields[member].path)
                .collect()
        };
        (0..self.outputs.fields.len())
            .map(move |place| (!self.outputs.fields[place].is_envelope).then(|| paths(place)))
    }
}
