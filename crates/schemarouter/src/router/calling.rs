//! Running requests, plans and single calls. Every way leads through the one executor.

use std::collections::BTreeMap;

use schemarouter_core::{
    Arguments, Call, CallResult, Json, Plan, PlanRequest, Result, Route, Run, read_as,
};
use schemarouter_executor::{ApprovalMode, RunOptions};

use super::{Router, snapshot::Routes};

impl Router {
    /// Plans a request and runs it with default options: the shortest way from words to data.
    pub async fn invoke(&self, request: impl Into<PlanRequest>) -> Result<Vec<CallResult>> {
        self.answer(&request.into(), &RunOptions::default())
            .await?
            .into_results()
    }

    /// Plans a request and [runs](Self::run) the plan.
    pub async fn answer(&self, request: &PlanRequest, options: &RunOptions) -> Result<Run> {
        self.run(&self.plan(request).await?, options).await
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
        self.0.executor.run_plan(&Routes(self), plan, options).await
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
