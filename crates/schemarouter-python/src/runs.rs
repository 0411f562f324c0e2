//! Runs, streams and batches.
//!
//! The router's own `batch` and `stream` spawn tasks that would not know whose Python code to ask, so
//! these start each run themselves.

use std::sync::Arc;

use parking_lot::Mutex;
use schemarouter::{
    Call, CallResult, Error, ErrorCode, FieldPath, Json, Plan, PlanRequest, Result, Retry, Route,
    Router, RunBudget, RunOptions, Update,
    core::{Arguments, Event, Fingerprint, Labels, RunEvent},
    inspect::EventView,
};
use serde::Deserialize;
use tokio::task::JoinSet;

use crate::{
    callbacks::PythonApprover,
    engine::Parts,
    line::{Content, Line},
};

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RunConfig {
    labels: Labels,
    retry: Option<Retry>,
    budget: RunBudget,
    max_concurrency: Option<usize>,
    max_pages: Option<usize>,
    include_payloads: bool,
}

/// What a run is to do.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Task {
    /// Words, which nobody has seen the plan for.
    Request(PlanRequest),
    /// A plan that the caller has reviewed.
    Plan(Plan),
    /// One call by its exact route.
    Call(Route, Arguments, Vec<FieldPath>, Option<Fingerprint>),
}

pub(crate) fn options(parts: &Parts, config: Option<RunConfig>) -> RunOptions {
    let config = config.unwrap_or_default();
    RunOptions {
        labels: config.labels,
        retry: config.retry,
        budget: config.budget,
        max_concurrency: config.max_concurrency,
        max_pages: config.max_pages,
        include_payloads: config.include_payloads,
        approver: parts
            .has_approver
            .then(|| Arc::new(PythonApprover::default()) as _),
        ..RunOptions::default()
    }
}

/// The run; or an error with the plan that was not ready.
pub(crate) async fn run(router: &Router, task: Task, options: &RunOptions) -> Result<Content> {
    let mut run = match task {
        Task::Request(request) => {
            let plan = router.plan(&request).await?;
            match router.run(&plan, options).await {
                Ok(run) => run,
                Err(error) => {
                    let members = [("error", Json::of(&error)?), ("plan", Json::of(&plan)?)];
                    return Ok(Json::object(members).into());
                }
            }
        }
        Task::Plan(plan) => router.execute(&plan, options).await?,
        Task::Call(route, arguments, fields, fingerprint) => {
            let call = Call {
                arguments,
                fields,
                fingerprint,
                ..Call::new(route)
            };
            router.call(call, options).await
        }
    };
    let data = apart(&mut run.results);
    let document = Json::of(&run)?;
    Ok(Content { document, data })
}

/// Says each event and result as it happens.
pub(crate) async fn stream(
    parts: &Parts,
    request: PlanRequest,
    config: Option<RunConfig>,
    line: &Line,
) -> Result<Content> {
    let (line, labels) = (line.clone(), Mutex::default());
    let listener = move |update| {
        let (name, shown, data) = match update {
            Update::Event(own) => ("event", event(&own, &mut labels.lock()), Vec::new()),
            Update::Result(mut result) => {
                let data = apart(std::slice::from_mut(&mut result));
                ("result", Json::of(&result), data)
            }
        };
        let document = Json::object([(name, shown.unwrap_or_default())]);
        line.say("item", Content { document, data });
    };
    let options = RunOptions {
        listener: Some(Arc::new(listener)),
        ..options(parts, config)
    };
    run(&parts.router, Task::Request(request), &options).await
}

/// Says each run as it ends, from its place. Dropping the future abandons those under way.
pub(crate) async fn batch(
    parts: &Parts,
    requests: Vec<PlanRequest>,
    stops_at_failure: bool,
    config: Option<RunConfig>,
    line: &Line,
) -> Result<Content> {
    let options = Arc::new(options(parts, config));
    let width = options.max_concurrency.unwrap_or(parts.max_concurrency);
    let (mut waiting, mut running) = (requests.into_iter().enumerate(), JoinSet::new());
    loop {
        for (place, request) in waiting.by_ref().take(width.max(1) - running.len()) {
            let (router, options, line) = (parts.router.clone(), options.clone(), line.at(place));
            running.spawn(async move {
                let ended = line.serve(run(&router, Task::Request(request), &options));
                let ended = ended.await.unwrap_or_else(|error| failed(&error));
                let has_failed = ended.document.get("error").is_some();
                line.say("item", ended);
                has_failed
            });
        }
        let has_failed = match running.join_next().await {
            None => return Ok(Content::default()),
            Some(ended) => ended.map_err(|cause| {
                Error::new(
                    ErrorCode::OutcomeUnknown,
                    format!("a run broke off: {cause}"),
                )
            })?,
        };
        if has_failed && stops_at_failure {
            waiting.by_ref().for_each(drop);
        }
    }
}

/// An event's view with its run's labels, which the first event brings, and with its stored form.
pub(crate) fn event(event: &RunEvent, labels: &mut Labels) -> Result<Json> {
    if let Event::RunStarted { labels: own, .. } = &event.event {
        labels.clone_from(own);
    }
    let parts = [Json::of(&EventView::new(event)?)?, Json::of(labels)?];
    let members = parts.iter().filter_map(Json::members).flatten();
    let stored = ("stored".to_owned(), Json::of(event)?.text().into());
    Ok(Json::object(members.chain([stored])))
}

/// A failure as a value, for Python to raise or return in its own way.
pub(crate) fn failed(error: &Error) -> Content {
    Json::object([("error", Json::of(error).unwrap_or_default())]).into()
}

/// Takes the data out of results.
pub(crate) fn apart(results: &mut [CallResult]) -> Vec<Json> {
    let take = |result: &mut CallResult| std::mem::take(&mut result.data);
    results.iter_mut().map(take).collect()
}
