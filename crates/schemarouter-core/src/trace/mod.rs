//! Keeping and finding the events of runs.

mod memory;

use jiff::Timestamp;
pub use memory::MemoryTraces;
use serde::{Deserialize, Serialize};

use crate::{
    BoxFuture, Error, ErrorCode, Event, Outcome, Result, Route, RoutePattern, RunEvent, RunId,
};

/// A place where run events are kept.
pub trait TraceStore: Send + Sync {
    /// Takes an event without waiting. It may be written a moment later, with others.
    fn append(&self, event: RunEvent);

    /// Resolves once every event taken so far is durable, or reports that some were lost.
    fn flush(&self) -> BoxFuture<'_, Result<()>>;

    /// The runs that pass `filter`, newest first.
    fn runs(&self, filter: &RunFilter) -> Result<Vec<RunSummary>>;

    /// The events of one run, in order; none for an unknown run.
    fn events(&self, run: &RunId) -> Result<Vec<RunEvent>>;

    /// How many runs there are.
    fn totals(&self) -> Result<RunTotals>;

    /// The latest calls, at most `limit`, newest first.
    fn calls(&self, limit: usize) -> Result<Vec<CallRecord>>;

    /// Forgets the runs that started before `time`, and says how many.
    fn prune(&self, time: Timestamp) -> Result<usize>;
}

/// Sends runs somewhere else, such as to a tracing service. No call waits for it or fails by it.
pub trait Exporter: Send + Sync {
    /// Takes a run that ended or was abandoned, without waiting. Its events hold no payloads.
    fn export(&self, events: &[RunEvent]);

    /// Resolves once every run taken so far is sent, or reports that some were lost.
    fn flush(&self) -> BoxFuture<'_, Result<()>>;
}

/// A run in one line.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunSummary {
    /// Its id.
    pub run_id: RunId,
    /// When it began.
    pub started_at: Timestamp,
    /// When it ended, if it did.
    pub finished_at: Option<Timestamp>,
    /// The routes that it meant to call, or fell back to.
    pub routes: Vec<Route>,
    /// How many events it has.
    pub event_count: u32,
    /// How many of its calls failed; at least one if the run did.
    pub error_count: u32,
    /// Why it failed.
    pub error: Option<ErrorCode>,
}

impl RunSummary {
    /// The summary of one run's events, if there are any.
    pub fn of(events: &[RunEvent]) -> Option<Self> {
        let mut summary = Self::before(events.first()?);
        events.iter().for_each(|event| summary.add(event));
        Some(summary)
    }

    /// The summary of a run just before its first event.
    pub fn before(first: &RunEvent) -> Self {
        Self {
            run_id: first.run_id.clone(),
            started_at: first.at,
            finished_at: None,
            routes: Vec::new(),
            event_count: 0,
            error_count: 0,
            error: None,
        }
    }

    /// Takes the run's next event into account.
    pub fn add(
        &mut self,
        RunEvent {
            sequence,
            at,
            event,
            ..
        }: &RunEvent,
    ) {
        self.event_count = sequence + 1;
        match event {
            Event::RunStarted { routes, .. } => self.routes.clone_from(routes),
            Event::CallFinished { error, .. } => self.error_count += u32::from(error.is_some()),
            Event::RunFinished { error, .. } => {
                (self.finished_at, self.error) = (Some(*at), *error);
                self.error_count = self.error_count.max(error.is_some().into());
            }
            _ => {}
        }
        let unplanned = event.route().filter(|route| !self.routes.contains(route));
        self.routes.extend(unplanned.cloned());
    }
}

/// How many runs a store holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize)]
pub struct RunTotals {
    /// All of them.
    pub runs: u64,
    /// Those that ended with an error.
    pub failed: u64,
    /// Those that have not ended, or whose process died.
    pub incomplete: u64,
}

/// The measurements of one call that ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CallRecord {
    /// When it ended.
    pub at: Timestamp,
    /// Where it went.
    pub route: Route,
    /// Whether it may have reached its tool.
    pub was_sent: bool,
    /// How long it took.
    pub microseconds: u64,
    /// The size of the reply.
    pub response_bytes: u64,
    /// The size of the result.
    pub result_bytes: u64,
    /// Why it failed.
    pub error: Option<ErrorCode>,
}

impl CallRecord {
    /// The record of the call that `event` ends, if it ends one.
    pub fn of(event: &RunEvent) -> Option<Self> {
        let Event::CallFinished {
            route,
            outcome,
            microseconds,
            response_bytes,
            result_bytes,
            error,
            ..
        } = &event.event
        else {
            return None;
        };
        Some(Self {
            at: event.at,
            route: route.clone(),
            was_sent: *outcome != Outcome::NotSent,
            microseconds: *microseconds,
            response_bytes: *response_bytes as u64,
            result_bytes: *result_bytes as u64,
            error: *error,
        })
    }
}

impl Error {
    /// No stored run has this id.
    pub fn unknown_run(run: &RunId) -> Self {
        Self::new(
            ErrorCode::UnknownRun,
            format!("no stored run has the id `{}`", crate::excerpt(&run.0, 80)),
        )
        .with_hint("`schemarouter inspect traces` lists the runs")
    }
}

/// Which runs to list. The default is all of them.
#[derive(Debug, Clone, Default)]
pub struct RunFilter {
    /// Only those that ended, or only those that did not.
    pub complete: Option<bool>,
    /// Only those that failed, or only those that did not.
    pub failed: Option<bool>,
    /// Only those that meant to call such a route.
    pub route: Option<RoutePattern>,
    /// Only those that began at or after this time.
    pub since: Option<Timestamp>,
    /// Only those that began before this time.
    pub until: Option<Timestamp>,
    /// Only those listed after this run: the last one of the page before.
    pub after: Option<RunId>,
    /// At most this many.
    pub limit: Option<usize>,
}

impl RunFilter {
    /// Whether a run passes, leaving `after` and `limit` aside.
    pub fn admits(&self, run: &RunSummary) -> bool {
        let has_route = |pattern: &RoutePattern| {
            run.routes
                .iter()
                .any(|route| pattern.matches(&route.to_string()))
        };
        self.complete
            .is_none_or(|complete| complete == run.finished_at.is_some())
            && self
                .failed
                .is_none_or(|failed| failed == run.error.is_some())
            && self.since.is_none_or(|since| run.started_at >= since)
            && self.until.is_none_or(|until| run.started_at < until)
            && self.route.as_ref().is_none_or(has_route)
    }
}
