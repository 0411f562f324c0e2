//! Stored runs. A view shows payloads only where the run was told to keep them.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemarouter_core::{
    Error, ErrorCode, Json, Result, Route, RunEvent, RunFilter, RunId, RunSummary, ToolKey,
    TraceStore,
};
use serde::Serialize;

/// One page of runs, newest first.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TracePage {
    /// The runs.
    pub traces: Vec<TraceView>,
    /// If there are more, the run after which the next page starts.
    pub next: Option<RunId>,
}

/// One run in a line.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TraceView {
    /// Its id.
    pub run_id: RunId,
    /// Whether it ended. One that did not is still running, or its process died.
    pub complete: bool,
    /// How many events it has.
    pub event_count: u32,
    /// When it began.
    pub started_at: Timestamp,
    /// When it ended.
    pub ended_at: Option<Timestamp>,
    /// The name of the event that ended it.
    pub terminal_event: Option<&'static str>,
    /// The tools of its routes.
    pub tools: BTreeSet<ToolKey>,
    /// The routes that it meant to call, or fell back to.
    pub endpoints: Vec<Route>,
    /// How many of its calls failed; at least one if the run did.
    pub error_count: u32,
    /// Why it failed.
    pub error: Option<ErrorCode>,
}

/// One run with its events.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct TraceDetail {
    /// The run.
    #[serde(flatten)]
    pub run: TraceView,
    /// Its events, in order.
    pub events: Vec<EventView>,
}

/// One event, in the same shape whatever its kind.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EventView {
    /// Its name, such as `tool.start`.
    pub event: &'static str,
    /// Its run.
    pub run_id: RunId,
    /// Its place in the run, from 0.
    pub sequence: u32,
    /// When it happened.
    pub timestamp: Timestamp,
    /// The tool that it is about.
    pub tool: Option<ToolKey>,
    /// The endpoint that it is about.
    pub endpoint: Option<String>,
    /// The object of its other members.
    pub data: Json,
}

/// The runs that pass `filter`.
pub fn inspect_traces(store: &dyn TraceStore, filter: &RunFilter) -> Result<TracePage> {
    let limit = filter.limit.unwrap_or(usize::MAX);
    let mut runs = store.runs(&RunFilter {
        limit: Some(limit.saturating_add(1)),
        ..filter.clone()
    })?;
    let has_more = runs.len() > limit;
    runs.truncate(limit);
    Ok(TracePage {
        next: runs
            .last()
            .filter(|_| has_more)
            .map(|last| last.run_id.clone()),
        traces: runs.into_iter().map(TraceView::from).collect(),
    })
}

/// One run with its events.
pub fn inspect_trace(store: &dyn TraceStore, run: &RunId) -> Result<TraceDetail> {
    let events = store.events(run)?;
    Ok(TraceDetail {
        run: RunSummary::of(&events)
            .ok_or_else(|| Error::unknown_run(run))?
            .into(),
        events: events.iter().map(EventView::new).collect::<Result<_>>()?,
    })
}

impl TraceView {
    /// How long it took, in microseconds.
    pub fn microseconds(&self) -> Option<u64> {
        u64::try_from(self.ended_at?.duration_since(self.started_at).as_micros()).ok()
    }
}

impl From<RunSummary> for TraceView {
    fn from(run: RunSummary) -> Self {
        Self {
            complete: run.finished_at.is_some(),
            event_count: run.event_count,
            started_at: run.started_at,
            ended_at: run.finished_at,
            terminal_event: run.finished_at.map(|_| {
                if run.error.is_some() {
                    "run.error"
                } else {
                    "run.end"
                }
            }),
            tools: run.routes.iter().map(|route| route.tool.clone()).collect(),
            endpoints: run.routes,
            error_count: run.error_count,
            error: run.error,
            run_id: run.run_id,
        }
    }
}

impl EventView {
    /// The view of `event`.
    pub fn new(
        RunEvent {
            run_id,
            sequence,
            at,
            event,
        }: &RunEvent,
    ) -> Result<Self> {
        let tagged = Json::of(event)?.members().unwrap_or_default();
        let members = tagged.values().filter_map(Json::members).flatten();
        Ok(Self {
            event: event.name(),
            run_id: run_id.clone(),
            sequence: *sequence,
            timestamp: *at,
            tool: event.route().map(|route| route.tool.clone()),
            endpoint: event.route().map(|route| route.endpoint.clone()),
            data: Json::object(members.filter(|(name, _)| name != "route")),
        })
    }
}
