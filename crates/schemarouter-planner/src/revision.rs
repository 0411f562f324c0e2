//! The plan that follows from a model's word. A model fills gaps: it takes back nothing that the planner
//! read from the request, and settles nothing that would be costly to get wrong.

use schemarouter_core::{
    Arguments, Effect, Json, JsonKind, Origin, Plan, PlanRequest, PlanStatus, PlannedCall, Result,
};

use crate::{Advised, Loader, request::Request, words::english};

/// A plan with a model's arguments.
#[derive(Debug, Clone)]
pub struct Revision {
    /// The plan.
    pub plan: Plan,
    /// For each argument that was not taken, why.
    pub refusals: Vec<String>,
}

impl Advised<'_> {
    /// Plans with the advice and a model's `arguments`. `own` is the call that was planned without either.
    pub fn revise(
        &self,
        wanted: &PlanRequest,
        own: &PlannedCall,
        arguments: &Arguments,
        load: &Loader<'_>,
    ) -> Result<Revision> {
        let (mut plan, request) = (self.plan(wanted, load)?, self.catalog.read(wanted)?);
        let (mut taken, mut refusals) = (Arguments::new(), Vec::new());
        for (call, (name, value)) in plan.calls.first().into_iter().cycle().zip(arguments) {
            match call.arguments.get(name) {
                Some(read) if read.plain() == value.plain() => {}
                Some(_) => refusals.push(format!("`{name}` is read otherwise from the request")),
                None => match self.objection(&request, call, value) {
                    Some(cause) => refusals.push(format!("`{name}` {cause}")),
                    None => drop(taken.insert(name.clone(), value.clone())),
                },
            }
        }
        if !taken.is_empty() {
            let mut filled = wanted.clone();
            filled.arguments.extend(taken.clone());
            let before = std::mem::replace(&mut plan, self.plan(&filled, load)?);
            for (call, before) in plan.calls.iter_mut().zip(before.calls) {
                // Given an argument, the planner may read the words around it anew.
                call.arguments.extend(before.arguments);
                call.argument_origins.extend(before.argument_origins);
                call.argument_origins
                    .extend(taken.keys().map(|name| (name.clone(), Origin::Model)));
                call.missing_required_arguments
                    .retain(|name| !call.arguments.contains_key(name));
                if call.effect != Effect::ReadOnly && before.score < f64::from(crate::step::CLEAR) {
                    (plan.status, call.score) = (PlanStatus::Ambiguous, before.score);
                }
            }
        }
        if let [call] = &mut plan.calls[..] {
            let dropped = dropped_words(own, call);
            if !dropped.is_empty() {
                plan.status = plan.status.max(PlanStatus::NeedsArguments);
            }
            call.unused_constraints.extend(dropped);
        }
        Ok(Revision { plan, refusals })
    }

    fn objection(
        &self,
        request: &Request<'_>,
        call: &PlannedCall,
        value: &Json,
    ) -> Option<&'static str> {
        let is_negated = request
            .tokens
            .iter()
            .any(|token| english::is_negation(&token.word));
        match call.effect {
            _ if is_negated && !call.unused_constraints.is_empty() => {
                Some("may be what the request rules out")
            }
            Effect::ReadOnly => None,
            _ if self.catalog.removes(&call.route()) => Some("would say what is removed"),
            _ if is_left_over(value, request.query, &call.unused_constraints) => None,
            _ => Some("of a call that may write does not stand in the request"),
        }
    }
}

/// Whether a value is whole words of the query, some of which nothing else took. A description that tells
/// a model what to write can then add nothing.
fn is_left_over(value: &Json, query: &str, unused: &[String]) -> bool {
    if let Some(items) = value.items() {
        return !items.is_empty() && items.iter().all(|item| is_left_over(item, query, unused));
    }
    let words = |text: &str| -> Vec<String> {
        let bare = text
            .split_whitespace()
            .map(|word| word.trim_matches(|mark: char| ",.;:!?\"'()#".contains(mark)));
        bare.map(str::to_owned).collect()
    };
    let own = words(&value.plain());
    matches!(value.kind(), JsonKind::String | JsonKind::Number)
        && query.contains(&*value.plain())
        && unused
            .iter()
            .flat_map(|constraint| words(constraint))
            .any(|word| own.contains(&word))
        && words(query).windows(own.len()).any(|run| run == own)
}

/// The words that gave the planner's own call an argument, and give the new one none.
fn dropped_words(own: &PlannedCall, new: &PlannedCall) -> Vec<String> {
    let mut dropped = Vec::new();
    for origin in own.argument_origins.values() {
        let Origin::Request { text, start, end } = origin else {
            continue;
        };
        let overlaps = |other: &Origin| match other {
            Origin::Request {
                start: from,
                end: to,
                ..
            } => from < end && start < to,
            _ => false,
        };
        let is_said = |said: &str| said.to_lowercase().contains(&text.to_lowercase());
        let is_kept = new.argument_origins.values().any(overlaps)
            || is_said(&new.endpoint)
            || new.arguments.values().any(|value| is_said(&value.plain()))
            || new
                .unused_constraints
                .iter()
                .chain(&dropped)
                .any(|listed: &String| is_said(listed));
        dropped.extend((!is_kept).then(|| text.clone()));
    }
    dropped
}
