//! Why a plan cannot run as it is.

use schemarouter_core::{
    Error, ErrorCode, MAX_CALLS, Plan, PlanStatus, PlannedCall, Result, listed,
};

pub(crate) fn check_ready(plan: &Plan) -> Result<()> {
    let is_incomplete = |call: &&PlannedCall| {
        !call.missing_required_arguments.is_empty() || !call.unused_constraints.is_empty()
    };
    let routes = || {
        plan.calls
            .iter()
            .map(PlannedCall::route)
            .chain(plan.alternatives.iter().map(|other| other.route.clone()))
    };
    let (message, hint) = match (plan.status, plan.calls.iter().find(is_incomplete)) {
        _ if plan.calls.len() > MAX_CALLS => (
            format!("a plan has at most {MAX_CALLS} calls"),
            "split it".to_owned(),
        ),
        (PlanStatus::Ready, _) if !plan.calls.is_empty() => return Ok(()),
        (PlanStatus::NeedsArguments, Some(call)) => shortfall(call),
        (PlanStatus::Ambiguous, _) => (
            format!("several routes fit: {}", listed(routes())),
            "say more, or name one of them".to_owned(),
        ),
        (PlanStatus::NoRoute, _) => (
            "no registered route does this".to_owned(),
            "a search lists the nearest ones".to_owned(),
        ),
        _ => ("the plan is not ready".to_owned(), "plan again".to_owned()),
    };
    Err(Error::new(ErrorCode::NotReady, message)
        .with_hint(plan.warnings.first().cloned().unwrap_or(hint)))
}

fn shortfall(call: &PlannedCall) -> (String, String) {
    let route = call.route();
    let Some(first) = call.missing_required_arguments.first() else {
        let message = format!(
            "`{route}` would ignore {}",
            listed(&call.unused_constraints)
        );
        return (
            message,
            format!(
                "give it as `name=value`, or leave it out; describing `{route}` lists its \
                 arguments"
            ),
        );
    };
    let source = call
        .argument_sources
        .get(first)
        .map(|source| format!("; `{source}` returns it"))
        .unwrap_or_default();
    (
        format!(
            "`{route}` needs {}",
            listed(&call.missing_required_arguments)
        ),
        format!("give it as `{first}=VALUE`{source}"),
    )
}
