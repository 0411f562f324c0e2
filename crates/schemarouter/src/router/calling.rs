//! Running requests, plans and single calls. Every way leads through the one executor.

use std::collections::BTreeMap;

use schemarouter_core::{
    Arguments, Call, CallResult, Error, ErrorCode, Json, Plan, PlanRequest, PlanStatus,
    PlannedCall, Result, Route, Run, listed, read_as,
};
use schemarouter_executor::{ApprovalMode, RunOptions};

use super::{Router, snapshot::Routes};

impl Router {
    /// Plans a request and runs it with default options: the shortest way from words to data.
    pub async fn invoke(&self, request: impl Into<PlanRequest>) -> Result<Vec<CallResult>> {
        self.run(&self.plan(&request.into())?, &RunOptions::default())
            .await?
            .into_results()
    }

    /// Runs a plan that nobody has looked at. Words can be misread, so each write waits for approval.
    pub async fn run(&self, plan: &Plan, options: &RunOptions) -> Result<Run> {
        self.execute(
            plan,
            &RunOptions {
                approval: options.approval.max(ApprovalMode::NonReadOnly),
                ..options.clone()
            },
        )
        .await
    }

    /// Runs a plan that the caller has reviewed. The error is for a plan that is not `ready`; any other
    /// failure is in the [`Run`], beside what was done before it.
    pub async fn execute(&self, plan: &Plan, options: &RunOptions) -> Result<Run> {
        check_ready(plan)?;
        let calls: Vec<Call> = plan.calls.iter().map(Call::from).collect();
        let options = RunOptions {
            query: Some(plan.query.clone()),
            ..options.clone()
        };
        let mut run = self.0.executor.run(&Routes(self), &calls, &options).await;
        if let Some(first) = run.results.first_mut() {
            first.warnings.splice(0..0, plan.warnings.iter().cloned());
        }
        Ok(run)
    }

    /// Makes one call by its exact route.
    pub async fn call(&self, call: Call, options: &RunOptions) -> Run {
        self.0.executor.run(&Routes(self), &[call], options).await
    }

    /// Reads typed text as a route's arguments, each by its parameter's declared type.
    pub fn read_arguments(
        &self,
        route: &Route,
        texts: &BTreeMap<String, String>,
    ) -> Result<Arguments> {
        let endpoint = self.with_snapshot(|snapshot| Ok(snapshot.endpoint(&self.0, route)?.1))?;
        let (parameters, others) = (
            endpoint.parameters(),
            endpoint.spread_body().and_then(|body| body.other_members()),
        );
        let read = |(name, text): (&String, &String)| {
            let shape = parameters
                .iter()
                .find(|parameter| parameter.name == *name)
                .map(|parameter| &parameter.shape)
                .or(others.as_ref());
            (
                name.clone(),
                shape.map_or_else(|| Json::from(text.as_str()), |shape| read_as(shape, text)),
            )
        };
        Ok(texts.iter().map(read).collect())
    }
}

fn check_ready(plan: &Plan) -> Result<()> {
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
        _ if plan.calls.len() > schemarouter_planner::MAX_CALLS => (
            format!(
                "a plan has at most {} calls",
                schemarouter_planner::MAX_CALLS
            ),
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
                "give it as `name=value`, or leave it out; describing `{route}` lists its arguments"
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
