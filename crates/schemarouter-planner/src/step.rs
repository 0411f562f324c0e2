//! The call for one ask, and how far it can be relied on.

use std::ops::Range;

use schemarouter_core::{PlanStatus, PlannedCall};

use crate::{
    arguments::{Grounded, Grounder},
    doubts::Doubts,
    fields::{Chooser, Chosen},
    index::EntryId,
    model::{flag, rounded},
    profile::Profile,
    rank::{CertaintySignals, Ranked, Ranker, Scored, certainty},
    request::Role,
};

/// From this certainty a route is clear.
pub(crate) const CLEAR: f32 = 0.72;

/// The call for one ask.
pub(crate) struct Step {
    pub(crate) id: EntryId,
    pub(crate) call: PlannedCall,
    pub(crate) status: PlanStatus,
    pub(crate) warnings: Vec<String>,
    /// The share of the ask's words that the route, an argument or a field accounts for.
    accounted: f32,
    doubts: Doubts,
}

impl Step {
    /// Adds what the drafted call shows about its route.
    pub(crate) fn completes(&self, signals: CertaintySignals) -> CertaintySignals {
        let count = |count: usize| (count as f32).ln_1p();
        let call = &self.call;
        CertaintySignals {
            words_accounted_for: self.accounted,
            all_accounted_for: self.accounted.powi(6)
                * flag(
                    call.unused_constraints.is_empty()
                        && call.missing_required_arguments.is_empty(),
                ),
            constraints_unused: count(call.unused_constraints.len()),
            arguments_missing: count(call.missing_required_arguments.len()),
            arguments_found: count(call.arguments.len()),
            field_named: flag(call.fields.len() > call.supporting_fields.len()),
            ..signals
        }
    }

    /// `lead` is how far the route's score is above the next one's. However well a route fits, it is not
    /// clear while another fits about as well.
    pub(crate) fn judge(&mut self, certainty: f32, lead: f32) {
        let certainty = certainty.min(0.5 + lead.max(0.0) / 2.0);
        let certainty = if self.doubts.is_contrary {
            certainty.min(0.5)
        } else {
            certainty
        };
        self.call.score = rounded(certainty);
        for words in std::mem::take(&mut self.doubts.unheard) {
            if !self.call.unused_constraints.contains(&words) {
                self.call.unused_constraints.push(words);
            }
        }
        let is_whole = self.call.missing_required_arguments.is_empty()
            && self.call.unused_constraints.is_empty();
        self.status = match (certainty >= CLEAR, is_whole) {
            (true, true) => PlanStatus::Ready,
            (true, false) => PlanStatus::NeedsArguments,
            (false, _) => PlanStatus::Ambiguous,
        };
    }
}

impl Ranker<'_> {
    pub(crate) fn draft(&self, scored: &Scored, profile: &Profile, tokens: Range<usize>) -> Step {
        let Ranker {
            catalog,
            wanted,
            request,
            ..
        } = *self;
        let (endpoint, (part, entry)) = (&profile.endpoint, catalog.index().entry(scored.id));
        let mut grounder = Grounder::new(request, tokens.clone(), profile);
        let mut grounded = grounder.ground(wanted, self.weights);
        // What a write returns is its receipt, which is kept whole.
        let chosen =
            if wanted.fields.is_empty() && !entry.action.is_some_and(|action| action.is_write()) {
                let own = self
                    .chooser(scored.id, profile, tokens.clone(), &grounder, &grounded)
                    .choose(self.weights, &mut grounded.is_taken);
                match self.advice.fields {
                    [] => own,
                    fields => own.advised(profile.outputs(), fields),
                }
            } else {
                Chosen {
                    fields: wanted.fields.clone(),
                    ..Chosen::default()
                }
            };
        let missing: Vec<String> = profile
            .required
            .iter()
            .filter(|name| !grounded.arguments.contains_key(*name))
            .cloned()
            .collect();
        let sources = entry
            .needs
            .iter()
            .filter(|need| missing.iter().any(|name| *name == need.name))
            .filter_map(|need| {
                let producer =
                    Some(part.first + need.producer?).filter(|&producer| self.admits(producer))?;
                Some((need.name.to_string(), catalog.route(producer)))
            });
        let words = request
            .words_of(tokens.clone())
            .iter()
            .filter(|word| word.role == Role::Plain && !grounder.is_verb(word.token));
        let (accounted, total) = words.fold((0.0, 0.0), |(accounted, total), word| {
            let (weight, by_field) = (
                request.stems[word.stem].weight,
                chosen.accounted.get(word.stem).copied().unwrap_or(0.0),
            );
            (
                accounted
                    + weight
                        * grounder
                            .explained(word.token)
                            .max(flag(grounded.is_taken[word.token]))
                            .max(by_field),
                total + weight,
            )
        });
        let effect = catalog.effect(scored.id).unwrap_or_default();
        let doubts = self.doubts(scored, profile, &grounder, &grounded, tokens);
        let call = PlannedCall {
            tool: endpoint.route().tool.clone(),
            endpoint: entry.name.clone(),
            method: entry.method.clone().map(Into::into),
            path: entry.path.clone(),
            effect,
            fields: chosen.fields,
            supporting_fields: chosen.supporting,
            schema_fingerprint: endpoint.fingerprint(),
            unused_constraints: grounder.unused_constraints(&grounded),
            argument_sources: sources.collect(),
            missing_required_arguments: missing,
            arguments: grounded.arguments,
            argument_origins: grounded.origins,
            score: 0.0,
            explanation: self.explain(scored),
        };
        let warnings = endpoint
            .spec()
            .unsupported
            .iter()
            .map(|cause| format!("`{}` cannot run: {cause}", endpoint.route()))
            .collect();
        Step {
            id: scored.id,
            doubts,
            call,
            status: PlanStatus::Ambiguous,
            warnings,
            accounted: if total > 0.0 { accounted / total } else { 1.0 },
        }
    }

    pub(crate) fn chooser<'a>(
        &'a self,
        id: EntryId,
        profile: &'a Profile,
        tokens: Range<usize>,
        grounder: &Grounder<'_>,
        grounded: &Grounded,
    ) -> Chooser<'a> {
        let nearness = self
            .heard(&tokens)
            .map(|heard| heard.fields(self.catalog.index(), id, profile.field_sentences()));
        Chooser::new(
            self.request,
            tokens,
            profile.outputs(),
            grounder,
            grounded,
            nearness.unwrap_or_default(),
        )
    }

    pub(crate) fn certainty(&self, ranked: &Ranked<'_>, scored: &Scored) -> CertaintySignals {
        self.certainty_among(
            ranked,
            scored,
            &ranked.candidates.iter().collect::<Vec<_>>(),
        )
    }

    /// `rivals` are the candidates that the caller's demands have not ruled out.
    pub(crate) fn certainty_among(
        &self,
        ranked: &Ranked<'_>,
        scored: &Scored,
        rivals: &[&Scored],
    ) -> CertaintySignals {
        let total: f32 = rivals.iter().map(|rival| rival.share).sum();
        let best = Scored {
            share: scored.share / total.max(f32::MIN_POSITIVE),
            ..scored.clone()
        };
        certainty(
            &ranked.ask,
            &best,
            rivals.iter().copied().find(|rival| rival.id != scored.id),
            self.catalog.index().len(),
        )
    }

    /// Whether the ask only asks, and the endpoint is a write by policy, by its source's claim or by its verb.
    pub(crate) fn is_write_for_question(&self, ranked: &Ranked<'_>, scored: &Scored) -> bool {
        self.catalog.writes(scored.id) && ranked.ask.lead.is_some_and(|lead| lead.is_question)
    }
}
