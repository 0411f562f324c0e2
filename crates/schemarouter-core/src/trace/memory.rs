//! Traces in memory.

use std::{cmp::Reverse, collections::BTreeMap};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::{CallRecord, RunFilter, RunSummary, RunTotals, TraceStore};
use crate::{BoxFuture, Error, Result, RunEvent, RunId};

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
        let skipped = match &filter.after {
            Some(after) => {
                1 + runs
                    .iter()
                    .position(|run| run.run_id == *after)
                    .ok_or_else(|| Error::unknown_run(after))?
            }
            None => 0,
        };
        let passing = runs
            .into_iter()
            .skip(skipped)
            .filter(|run| filter.admits(run));
        Ok(passing.take(filter.limit.unwrap_or(usize::MAX)).collect())
    }

    fn events(&self, run: &RunId) -> Result<Vec<RunEvent>> {
        Ok(self.0.lock().get(run).cloned().unwrap_or_default())
    }

    fn totals(&self) -> Result<RunTotals> {
        let runs = self.runs(&RunFilter::default())?;
        let count = |test: fn(&&RunSummary) -> bool| runs.iter().filter(test).count() as u64;
        Ok(RunTotals {
            runs: runs.len() as u64,
            failed: count(|run| run.error.is_some()),
            incomplete: count(|run| run.finished_at.is_none()),
        })
    }

    fn calls(&self, limit: usize) -> Result<Vec<CallRecord>> {
        let mut calls: Vec<_> = self
            .0
            .lock()
            .values()
            .flatten()
            .filter_map(CallRecord::of)
            .collect();
        calls.sort_by_key(|call| Reverse(call.at));
        calls.truncate(limit);
        Ok(calls)
    }

    fn prune(&self, time: Timestamp) -> Result<usize> {
        let mut runs = self.0.lock();
        let before = runs.len();
        runs.retain(|_, events| events.first().is_some_and(|first| first.at >= time));
        Ok(before - runs.len())
    }
}
