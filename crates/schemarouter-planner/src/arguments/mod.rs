//! Arguments from the caller and from the request's words. Every reading of some tokens as a slot's
//! value is scored, then judged against its rivals, and the likely ones are taken. Nothing is invented.

mod constraints;
mod context;
mod exclusions;
mod inputs;
mod mentions;
mod signals;
mod stated;
mod writes;

use std::{collections::BTreeMap, ops::Range};

pub(crate) use inputs::Inputs;
use mentions::{Kind, Reading};
use schemarouter_core::{Arguments, Endpoint, Json, Origin, PlanRequest};
pub(crate) use signals::ArgumentSignals;

use crate::{
    expectation::Expects,
    filter::FilterWriter,
    model::{Judgement, Weights, signals},
    profile::{Likeness, Profile},
    request::{Request, Role},
    words::{TermId, english},
};

/// A reading is taken from this probability.
const SURE_ENOUGH: f32 = 0.7;
/// From this probability a reading that was not taken is reported.
const WORTH_REPORTING: f32 = 0.3;

signals! {
    AssignmentSignals {
        constant,
        score,
        /// How far it is behind the best other value for its slot.
        behind_in_slot,
        ahead_in_slot,
        /// How far it is behind the best other reading of its tokens.
        behind_for_tokens,
        ahead_for_tokens,
        rival_free_and_required,
    }
}

/// The arguments of one call.
#[derive(Debug, Default)]
pub(crate) struct Grounded {
    pub(crate) arguments: Arguments,
    pub(crate) origins: BTreeMap<String, Origin>,
    /// For each token, whether it is an argument's value or the name beside one.
    pub(crate) is_taken: Vec<bool>,
    doubted: Vec<Range<usize>>,
}

/// Reads some tokens of a request for one endpoint.
pub(crate) struct Grounder<'a> {
    request: &'a Request<'a>,
    tokens: Range<usize>,
    profile: &'a Profile,
    endpoint: &'a Endpoint,
    inputs: &'a Inputs,
    likeness: Likeness,
    /// For each token, how well the endpoint's title, name or path accounts for it.
    explained: Vec<f32>,
    /// For each slot, whether it has no value yet.
    is_open: Vec<bool>,
}

/// A reading with what was measured about it.
pub(crate) struct Judged {
    reading: Reading,
    pub(crate) signals: ArgumentSignals,
    pub(crate) standing: AssignmentSignals,
    probability: f32,
}

impl<'a> Grounder<'a> {
    pub(crate) fn new(
        request: &'a Request<'a>,
        tokens: Range<usize>,
        profile: &'a Profile,
    ) -> Self {
        let inputs = &profile.inputs;
        let likeness = Likeness::new(request, &inputs.lexicon);
        let explain = |at: usize| {
            let words = request
                .words_of(at..at + 1)
                .iter()
                .filter(|word| word.role != Role::Implied);
            words
                .map(|word| likeness.best(word.stem, &inputs.head))
                .reduce(f32::min)
                .unwrap_or(0.0)
        };
        let explained = (0..request.tokens.len()).map(explain).collect();
        Self {
            request,
            tokens,
            profile,
            endpoint: &profile.endpoint,
            inputs,
            likeness,
            explained,
            is_open: vec![true; inputs.slots.len()],
        }
    }

    pub(crate) fn explained(&self, token: usize) -> f32 {
        self.explained.get(token).copied().unwrap_or(0.0)
    }

    pub(crate) fn ground(&mut self, wanted: &PlanRequest, weights: &Weights) -> Grounded {
        // The route's own name is no value, although it may look like `owner/name`.
        let names_route = |text: &str| text.contains('/') && self.is_own_name(text);
        let mut grounded = Grounded {
            is_taken: self
                .request
                .tokens
                .iter()
                .map(|token| names_route(token.text))
                .collect(),
            ..Grounded::default()
        };
        self.take_stated(wanted, weights, &mut grounded);
        let parameters = &self.endpoint.spec().parameters;
        if let Some(filter) = parameters
            .iter()
            .find(|one| one.language.is_some() && !grounded.arguments.contains_key(&one.name))
        {
            let can_sort = parameters.iter().any(|one| one.name == "sort")
                && !grounded.arguments.contains_key("sort");
            FilterWriter::new(self.request, self.tokens.clone(), self.profile.outputs()).write(
                &filter.name,
                can_sort,
                &mut grounded,
            );
            // Beside a filter, words give only the number of results.
            self.is_open
                .iter_mut()
                .zip(&self.inputs.slots)
                .for_each(|(is_open, slot)| *is_open &= slot.expects == Expects::Limit);
        }
        let mut judged = self.judge(weights);
        for one in judged
            .iter_mut()
            .filter(|one| self.is_new_state(&one.reading) || self.has_named_role(&one.reading))
        {
            one.probability = 1.0;
        }
        judged.sort_by(|left, right| right.probability.total_cmp(&left.probability));
        let mut is_value = grounded.is_taken.clone();
        for Judged {
            reading,
            probability,
            signals,
            ..
        } in judged
            .into_iter()
            .take_while(|judged| judged.probability >= WORTH_REPORTING)
        {
            let slots = reading.slot..reading.slot + 1 + usize::from(reading.second.is_some());
            if is_value[reading.tokens.clone()].contains(&true) {
                continue;
            }
            let is_excluded = self.is_excluded(&reading, &signals);
            if probability < SURE_ENOUGH
                || is_excluded
                || self.is_open[slots.clone()].contains(&false)
            {
                grounded.doubted.extend(
                    (self.is_open[reading.slot] || matches!(reading.kind, Kind::Choice(_)))
                        .then_some(reading.tokens),
                );
                continue;
            }
            let has_role = self.has_named_role(&reading);
            for (place, value) in
                slots.zip([Some(reading.value), reading.second].into_iter().flatten())
            {
                let slot = &self.inputs.slots[place];
                self.is_open[place] = false;
                insert(&mut grounded.arguments, &slot.keys, value);
                grounded
                    .origins
                    .insert(slot.keys.join("."), self.request.origin(&reading.tokens));
                let beside = reading.tokens.start.saturating_sub(2)
                    ..(reading.tokens.end + 1).min(is_value.len());
                beside
                    .filter(|&at| {
                        self.request.tokens[at].form.is_none()
                            && self
                                .best_of(at, &slot.name)
                                .max(self.best_of(at, &slot.thing))
                                >= 0.7
                    })
                    .for_each(|at| grounded.is_taken[at] = true);
            }
            if has_role {
                grounded.is_taken[reading.tokens.start - 2] = true;
            }
            is_value[reading.tokens.clone()].fill(true);
            grounded.is_taken[reading.tokens].fill(true);
        }
        grounded
    }

    pub(crate) fn judge(&self, weights: &Weights) -> Vec<Judged> {
        /// A reading below this is no rival to any other.
        const FLOOR: f32 = -4.0;
        let measure = |reading: Reading| {
            let signals = self.measure(&reading);
            let score = weights.score(Judgement::Argument, &signals.values());
            Judged {
                reading,
                signals,
                standing: AssignmentSignals {
                    constant: 1.0,
                    score,
                    ..AssignmentSignals::default()
                },
                probability: 0.0,
            }
        };
        let mut judged: Vec<Judged> = self.readings().into_iter().map(measure).collect();
        let rivals: Vec<(usize, Reading, f32)> = (judged.iter().enumerate())
            .filter(|(_, one)| one.standing.score > FLOOR)
            .map(|(place, one)| (place, one.reading.clone(), one.standing.score))
            .collect();
        for (
            place,
            Judged {
                reading,
                standing,
                probability,
                signals,
            },
        ) in judged.iter_mut().enumerate()
        {
            let (mut in_slot, mut for_tokens) = (FLOOR, FLOOR);
            for (_, rival, score) in rivals.iter().filter(|(other, ..)| *other != place) {
                let is_same_slot = rival.slot == reading.slot
                    || (rival.second.is_some() && rival.slot + 1 == reading.slot);
                if is_same_slot && rival.value != reading.value {
                    in_slot = in_slot.max(*score);
                }
                if !is_same_slot
                    && rival.tokens.start < reading.tokens.end
                    && reading.tokens.start < rival.tokens.end
                {
                    for_tokens = for_tokens.max(*score);
                }
            }
            let lead = |rival: f32| (standing.score - rival).clamp(-4.0, 3.0);
            (standing.behind_in_slot, standing.ahead_in_slot) =
                (lead(in_slot).min(0.0), lead(in_slot).max(0.0));
            (standing.behind_for_tokens, standing.ahead_for_tokens) =
                (lead(for_tokens).min(0.0), lead(for_tokens).max(0.0));
            standing.rival_free_and_required = signals.required
                * standing
                    .ahead_in_slot
                    .min(standing.ahead_for_tokens)
                    .min(1.5);
            *probability = weights.probability(Judgement::Assignment, &standing.values());
        }
        judged
    }

    /// The text of each thing that was stated and that nothing accounts for.
    pub(crate) fn unused_constraints(&self, grounded: &Grounded) -> Vec<String> {
        let text = |tokens: Range<usize>| match self.request.tokens[tokens.start].assigned_to {
            Some(name) => format!("{name}={}", self.request.span(&tokens).0),
            None => self.request.span(&tokens).0.to_owned(),
        };
        let mut unused: Vec<String> = self
            .unused(&grounded.is_taken, &grounded.doubted)
            .into_iter()
            .map(text)
            .collect();
        if self.request.has_unread_values {
            unused.push(format!(
                "values after the first {} words",
                crate::request::MAX_READ_TOKENS
            ));
        }
        unused
    }

    /// The dotted name and the value that a judged reading would set.
    pub(crate) fn outcome(&self, judged: &Judged) -> (Vec<String>, Json) {
        (
            self.inputs.slots[judged.reading.slot].keys.clone(),
            judged.reading.value.clone(),
        )
    }

    /// A token's best match among some terms.
    fn best_of(&self, token: usize, terms: &[TermId]) -> f32 {
        let words = self
            .request
            .words_of(token..token + 1)
            .iter()
            .filter(|word| word.role != Role::Implied);
        words
            .map(|word| self.likeness.best(word.stem, terms))
            .fold(0.0, f32::max)
    }

    pub(crate) fn is_verb(&self, token: usize) -> bool {
        self.request
            .clauses
            .iter()
            .any(|clause| clause.lead.is_some_and(|lead| lead.verb == Some(token)))
    }

    fn is_own_name(&self, text: &str) -> bool {
        let route = self.endpoint.route();
        text.strip_suffix(&route.endpoint).is_some_and(|before| {
            before.is_empty() || before.strip_suffix('.') == Some(route.tool.as_str())
        })
    }

    pub(crate) fn is_negated(&self, token: usize) -> bool {
        self.negation_of(token).is_some()
    }

    /// The `not`, `without` or the like that stands before the token, with only small words between.
    fn negation_of(&self, token: usize) -> Option<usize> {
        let before = (token.saturating_sub(3).max(self.tokens.start)..token).rev();
        let is_negation = |at: &usize| english::is_negation(self.request.word(*at));
        let is_small = |word: &str| {
            english::is_determiner(word)
                || english::is_preposition(word)
                || matches!(word, "include" | "be" | "yet" | "need" | "want")
        };
        before
            .take_while(|&at| self.request.tokens[at + 1].gap == crate::request::Gap::Space)
            .find(|at| is_negation(at) || !is_small(self.request.word(*at)))
            .filter(is_negation)
    }
}

/// Sets an argument, or a member inside one.
fn insert(arguments: &mut Arguments, keys: &[String], value: Json) {
    let Some((name, inside)) = keys.split_first() else {
        return;
    };
    if inside.is_empty() {
        arguments.insert(name.clone(), value);
        return;
    }
    let mut members: Arguments = arguments
        .get(name)
        .and_then(Json::members)
        .into_iter()
        .flatten()
        .collect();
    insert(&mut members, inside, value);
    arguments.insert(name.clone(), Json::object(members));
}
