//! Keeping and finding the events of runs.

use std::collections::BTreeMap;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::{BoxFuture, ErrorCode, Event, Result, Route, RoutePattern, RunEvent, RunId};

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

    /// Forgets the runs that started before `time`, and says how many.
    fn prune(&self, time: Timestamp) -> Result<usize>;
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
    /// The routes that it meant to call.
    pub routes: Vec<Route>,
    /// How many events it has.
    pub event_count: u32,
    /// Why it failed.
    pub error: Option<ErrorCode>,
}

impl RunSummary {
    /// The summary of one run's events, if there are any.
    pub fn of(events: &[RunEvent]) -> Option<Self> {
        let (first, last) = (events.first()?, events.last()?);
        let (finished_at, error) = match last.event {
            Event::RunFinished { error } => (Some(last.at), error),
            _ => (None, None),
        };
        let routes = match &first.event {
            Event::RunStarted { routes, .. } => routes.clone(),
            _ => Vec::new(),
        };
        let (run_id, started_at) = (first.run_id.clone(), first.at);
        Some(Self {
            run_id,
            started_at,
            finished_at,
            routes,
            event_count: last.sequence + 1,
            error,
        })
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

/// A [`TraceStore`] that lasts as long as the process.
#[derive(Debug, Default)]
pub struct MemoryTraces(Mutex<BTreeMap<RunId, Vec<RunEvent>>>);

impl TraceStore for MemoryTraces {
    fn append(&self, event: RunEvent) {
        self.0
            .lock()
            .entry(event.run_id.clone())
            .or_default()
            .push(event);
    }

    fn flush(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(std::future::ready(Ok(())))
    }

    fn runs(&self, filter: &RunFilter) -> Result<Vec<RunSummary>> {
        let mut runs: Vec<_> = self
            .0
            .lock()
            .values()
            .filter_map(|events| RunSummary::of(events))
            .collect();
        runs.sort_by(|left, right| {
            (right.started_at, &right.run_id).cmp(&(left.started_at, &left.run_id))
        });
        let skipped = filter.after.as_ref().map_or(0, |after| {
            runs.iter()
                .position(|run| run.run_id == *after)
                .map_or(runs.len(), |place| place + 1)
        });
        let passing = runs
            .into_iter()
            .skip(skipped)
            .filter(|run| filter.admits(run));
        Ok(passing.take(filter.limit.unwrap_or(usize::MAX)).collect())
    }

    fn events(&self, run: &RunId) -> Result<Vec<RunEvent>> {
        Ok(self.0.lock().get(run).cloned().unwrap_or_default())
    }

    fn prune(&self, time: Timestamp) -> Result<usize> {
        let mut runs = self.0.lock();
        let before = runs.len();
        runs.retain(|_, events| events.first().is_some_and(|first| first.at >= time));
        Ok(before - runs.len())
    }
}
