//! From ranked candidates to a plan: choose, ground, pick fields, and say how far it can be relied on.

use std::{ops::Range, sync::Arc};

use schemarouter_core::{
    Candidate, Endpoint, Error, ErrorCode, MAX_CALLS, Origin, Plan, PlanRequest, PlanStatus,
    PlannedCall, Result, Route, listed,
};

use crate::{
    Advised, Catalog,
    arguments::Grounder,
    evidence,
    index::EntryId,
    model::Judgement,
    profile::Profile,
    rank::{Blended, Ranked, Ranker, Scored},
    step::{CLEAR, Step},
};

/// Below this probability that anything fits, there is no route.
const LEAST_IN_SCOPE: f32 = 0.3;
const ALTERNATIVES: usize = 4;
/// How many candidates are tried for one that meets the caller's demands.
const MAX_TRIED: usize = 12;

/// Gives the endpoint of a route, annotated with the rules that its segment was made with.
pub type Loader<'a> = dyn Fn(&Route) -> Result<Endpoint> + 'a;

impl Advised<'_> {
    /// As [`Catalog::plan`].
    pub fn plan(&self, wanted: &PlanRequest, load: &Loader<'_>) -> Result<Plan> {
        let max_calls = wanted.max_calls.unwrap_or(1);
        if !(1..=MAX_CALLS).contains(&max_calls) {
            return Err(Error::new(
                ErrorCode::Usage,
                format!("a plan has from 1 to {MAX_CALLS} calls, not {max_calls}"),
            ));
        }
        let request = self.catalog.read(wanted)?;
        let plan = Plan {
            query: wanted.query.clone(),
            registry_version: self.catalog.version,
            status: PlanStatus::NoRoute,
            calls: Vec::new(),
            warnings: Vec::new(),
            alternatives: Vec::new(),
        };
        Planner {
            ranker: Ranker::new(self, wanted, &request),
            load,
            plan,
        }
        .finish(max_calls)
    }

    /// The routes that fit a request, each with the call that the request would make of it.
    pub fn sketch(
        &self,
        wanted: &PlanRequest,
        limit: usize,
        load: &Loader<'_>,
    ) -> Result<Vec<(Candidate, PlannedCall)>> {
        let request = self.catalog.read(wanted)?;
        let ranker = Ranker::new(self, wanted, &request);
        let sketch = |found: Blended| {
            let scored = found
                .scored
                .clone()
                .unwrap_or_else(|| Scored::unranked(found.id));
            let call = ranker
                .draft(
                    &scored,
                    &*self.catalog.profile(found.id, load)?,
                    0..request.tokens.len(),
                )
                .call;
            Ok((
                ranker.candidate(found.scored.as_ref(), found.id, found.share),
                call,
            ))
        };
        ranker.best(limit)?.into_iter().map(sketch).collect()
    }
}

impl Catalog {
    pub(crate) fn profile(&self, id: EntryId, load: &Loader<'_>) -> Result<Arc<Profile>> {
        let read = || Ok(Arc::new(Profile::new(load(&self.route(id))?)));
        self.prepared().profiles.get_or_insert_with(&id, read)
    }
}

struct Planner<'r> {
    ranker: Ranker<'r>,
    load: &'r Loader<'r>,
    plan: Plan,
}

impl Planner<'_> {
    fn finish(mut self, max_calls: usize) -> Result<Plan> {
        let (whole, parts) = (self.ranker.whole(0), self.ranker.parts());
        let mut steps = self.steps(&parts, &whole)?;
        if steps.len() < 2 {
            let advised = self.ranker.narrowed();
            steps = Vec::from_iter(
                self.step(advised.as_ref().unwrap_or(&whole), whole.ask.tokens.clone())?,
            );
        }
        for left_out in steps.split_off(max_calls.min(steps.len())) {
            let call = left_out.call;
            self.plan.warnings.push(format!(
                "the request also asks for `{}`; `--max-calls` allows more calls",
                call.route()
            ));
            for step in &mut steps {
                step.call
                    .unused_constraints
                    .push(format!("the part for `{}`", call.route()));
                step.status = step.status.max(PlanStatus::NeedsArguments);
            }
        }
        self.check_arguments_are_used(&mut steps);
        let others = self
            .ranker
            .blend(&whole, &parts)
            .into_iter()
            .filter(|found| steps.iter().all(|step| step.id != found.id));
        self.plan.alternatives = others
            .take(ALTERNATIVES)
            .map(|found| {
                self.ranker
                    .candidate(found.scored.as_ref(), found.id, found.share)
            })
            .collect();
        self.plan.status = steps
            .iter()
            .map(|step| step.status)
            .max()
            .unwrap_or(PlanStatus::NoRoute);
        for step in steps {
            self.plan.warnings.extend(step.warnings);
            self.plan.calls.push(step.call);
        }
        if self.ranker.catalog.listings.is_empty() {
            self.plan
                .warnings
                .push("no tool is registered; `schemarouter add` registers one".to_owned());
        }
        Ok(self.plan)
    }

    /// One step for each part that clearly asks for a route of its own. Any other part belongs to the one
    /// before it, as `, give the title` does.
    fn steps(&mut self, parts: &[Ranked<'_>], whole: &Ranked<'_>) -> Result<Vec<Step>> {
        let mut groups: Vec<(&Ranked<'_>, Range<usize>)> = Vec::new();
        for part in parts {
            let drafted = part.candidates.first().map(|best| {
                self.ranker
                    .catalog
                    .profile(best.id, self.load)
                    .map(|profile| {
                        (
                            best,
                            self.ranker.draft(best, &profile, part.ask.tokens.clone()),
                        )
                    })
            });
            let stands_alone = drafted.transpose()?.is_some_and(|(best, step)| {
                let is_write = self
                    .ranker
                    .catalog
                    .entry(best.id)
                    .action
                    .is_some_and(|action| action.is_write());
                let has_values = self.ranker.request.tokens[part.ask.tokens.clone()]
                    .iter()
                    .any(|token| token.form.is_some());
                let is_repeat = groups
                    .last()
                    .is_some_and(|(last, _)| last.candidates[0].id == best.id && !has_values);
                let least = if is_write && part.ask.action().is_some_and(|action| action.is_write())
                {
                    CLEAR / 2.0
                } else {
                    CLEAR
                };
                !is_repeat
                    && (best.is_named
                        || self.ranker.weights.probability(
                            Judgement::Certainty,
                            &step.completes(self.ranker.certainty(part, best)).values(),
                        ) >= least)
            });
            match groups.last_mut() {
                _ if stands_alone => groups.push((
                    part,
                    if groups.is_empty() {
                        0
                    } else {
                        part.ask.tokens.start
                    }..part.ask.tokens.end,
                )),
                Some((_, tokens)) => tokens.end = part.ask.tokens.end,
                None => {}
            }
        }
        let mut steps: Vec<Step> = Vec::new();
        for (part, tokens) in groups.iter().filter(|_| groups.len() > 1) {
            let mut step = self.step(part, tokens.clone())?;
            if let Some(step) = step.as_mut().filter(|_| !steps.is_empty()) {
                self.check_link(step, part)?;
            }
            steps.extend(step);
        }
        self.share_values(&mut steps, whole)?;
        Ok(steps)
    }

    /// `its orders` are not all orders, and a route that requires nothing cannot be told whose they are.
    fn check_link(&self, step: &mut Step, part: &Ranked<'_>) -> Result<()> {
        let request = self.ranker.request;
        let mut before_values = part
            .ask
            .tokens
            .clone()
            .take_while(|&at| request.tokens[at].form.is_none());
        let owner =
            before_values.find(|&at| matches!(request.word(at), "its" | "their" | "his" | "her"));
        if let Some(owner) = owner
            && self
                .ranker
                .catalog
                .profile(step.id, self.load)?
                .required
                .is_empty()
        {
            step.call
                .unused_constraints
                .push(request.word(owner).to_owned());
            step.status = step.status.max(PlanStatus::NeedsArguments);
        }
        Ok(())
    }

    /// A part that lacks a required value may mean one that another part states: `… in acme/app, then its tags`.
    fn share_values(&self, steps: &mut [Step], whole: &Ranked<'_>) -> Result<()> {
        let catalog = self.ranker.catalog;
        for step in steps
            .iter_mut()
            .filter(|step| !step.call.missing_required_arguments.is_empty())
        {
            let profile = catalog.profile(step.id, self.load)?;
            let mut grounder =
                Grounder::new(self.ranker.request, whole.ask.tokens.clone(), &profile);
            let mut grounded = grounder.ground(self.ranker.wanted, self.ranker.weights);
            let call = &mut step.call;
            call.missing_required_arguments.retain(|name| {
                let Some((value, origin)) = grounded
                    .arguments
                    .remove(name)
                    .zip(grounded.origins.remove(name))
                else {
                    return true;
                };
                call.arguments.insert(name.clone(), value);
                call.argument_origins.insert(name.clone(), origin);
                call.argument_sources.remove(name);
                false
            });
            if step.status == PlanStatus::NeedsArguments
                && call.missing_required_arguments.is_empty()
                && call.unused_constraints.is_empty()
            {
                step.status = PlanStatus::Ready;
            }
        }
        Ok(())
    }

    fn check_arguments_are_used(&mut self, steps: &mut [Step]) {
        let wanted = self.ranker.wanted;
        let is_used = |name: &String| {
            steps
                .iter()
                .any(|step| step.call.argument_origins.get(name) == Some(&Origin::Caller))
        };
        let unused: Vec<&String> = wanted
            .arguments
            .keys()
            .chain(wanted.text_arguments.keys())
            .filter(|name| !is_used(name))
            .collect();
        if let Some(step) = steps.first_mut().filter(|_| !unused.is_empty()) {
            step.warnings.push(format!(
                "`{}` has no argument {}",
                step.call.route(),
                listed(&unused)
            ));
            step.call
                .unused_constraints
                .extend(unused.into_iter().cloned());
            step.status = step.status.max(PlanStatus::NeedsArguments);
        }
    }

    fn step(&mut self, ranked: &Ranked<'_>, tokens: Range<usize>) -> Result<Option<Step>> {
        let (catalog, wanted) = (self.ranker.catalog, self.ranker.wanted);
        let Some(first) = ranked.candidates.first() else {
            return Ok(None);
        };
        let in_scope = self.ranker.weights.probability(
            Judgement::Scope,
            &self.ranker.certainty(ranked, first).values(),
        );
        if in_scope < LEAST_IN_SCOPE
            && !first.is_named
            && self.ranker.advice.routes.is_empty()
            && wanted.arguments.is_empty()
            && wanted.text_arguments.is_empty()
        {
            return Ok(None);
        }
        let mut rivals: Vec<&Scored> = ranked.candidates.iter().collect();
        let mut fallback = None;
        for scored in ranked.candidates.iter().take(MAX_TRIED) {
            if self.ranker.is_write_for_question(ranked, scored) {
                let route = catalog.route(scored.id);
                self.plan.warnings.extend((scored.id == first.id).then(|| {
                    format!(
                        "`{route}` fits, but a question never plans a write; say it as an order"
                    )
                }));
                continue;
            }
            let profile = &*catalog.profile(scored.id, self.load)?;
            let mut step = self.ranker.draft(scored, profile, tokens.clone());
            let asked: Vec<_> = step
                .call
                .fields
                .iter()
                .filter(|path| !step.call.supporting_fields.contains(path))
                .collect();
            if let Some(shortfall) = evidence::shortfall(
                &wanted.evidence,
                &catalog.listing(scored.id).provenance,
                &profile.endpoint,
                &asked,
            ) {
                self.plan
                    .warnings
                    .extend((scored.share > 0.1).then_some(shortfall));
                rivals.retain(|rival| rival.id != scored.id);
                continue;
            }
            // A route that lacks the caller's arguments or fields is not the one meant, if another has them.
            let takes_all = wanted
                .arguments
                .keys()
                .chain(wanted.text_arguments.keys())
                .all(|name| step.call.argument_origins.contains_key(name));
            let has_fields = wanted
                .fields
                .iter()
                .all(|path| profile.endpoint.field(path).is_ok());
            let certainty = step.completes(self.ranker.certainty_among(ranked, scored, &rivals));
            let sure = self
                .ranker
                .weights
                .probability(Judgement::Certainty, &certainty.values());
            match scored.is_named {
                true => step.judge(scored.share, f32::INFINITY),
                false if self.ranker.is_confirmed(scored.id) => {
                    step.judge(sure.max(CLEAR), f32::INFINITY)
                }
                false => step.judge(sure, certainty.lead_over_next),
            }
            if (takes_all && has_fields)
                || scored.is_named
                || ranked.ask.tokens.len() < self.ranker.request.tokens.len()
            {
                let is_worse_than_fallback = fallback.as_ref().is_some_and(|first: &Step| {
                    step.status == PlanStatus::Ambiguous && first.status != PlanStatus::Ambiguous
                });
                fallback = if is_worse_than_fallback {
                    fallback
                } else {
                    Some(step)
                };
                break;
            }
            fallback.get_or_insert(step);
            rivals.retain(|rival| rival.id != scored.id);
        }
        if let Some(step) = &fallback {
            let endpoint = &catalog.profile(step.id, self.load)?.endpoint;
            wanted
                .fields
                .iter()
                .try_for_each(|path| endpoint.field(path).map(drop))?;
        }
        Ok(fallback)
    }
}
