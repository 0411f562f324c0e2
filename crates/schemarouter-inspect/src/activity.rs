//! What the stored runs add up to. It holds counts, sizes and times, and never a payload.

use std::{cmp::Reverse, collections::HashMap};

use jiff::Timestamp;
use schemarouter_core::{CallRecord, ErrorCode, Result, Route, RunFilter, RunTotals, TraceStore};
use serde::Serialize;

use crate::{TraceView, inspect_traces};

/// The figures by route cover this many of the latest calls, so they cost the same however old a store is.
const MAX_CALLS: usize = 100_000;
const RECENT_RUNS: usize = 25;

/// The runs of a trace store, summed up.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ActivityView {
    /// How many runs are stored.
    pub totals: RunTotals,
    /// The latest runs.
    pub recent: Vec<TraceView>,
    /// The latest runs that failed.
    pub recent_failures: Vec<TraceView>,
    /// When the first call ended that `routes` and `errors` cover.
    pub since: Option<Timestamp>,
    /// Each route's calls, the busiest first.
    pub routes: Vec<RouteActivity>,
    /// How many calls ended with each error, the commonest first.
    pub errors: Vec<(ErrorCode, u64)>,
}

/// The calls to one route.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RouteActivity {
    /// The route.
    pub route: Route,
    /// How many there were.
    pub calls: u64,
    /// How many failed or were refused.
    pub errors: u64,
    /// The median time of those that were sent.
    pub median_microseconds: Option<u64>,
    /// The time within which 95 in 100 of those ended.
    pub p95_microseconds: Option<u64>,
    /// The size of the replies to those that succeeded.
    pub response_bytes: u64,
    /// How much smaller their results were.
    pub saved_bytes: u64,
}

/// Sums up a trace store.
pub fn inspect_activity(store: &dyn TraceStore) -> Result<ActivityView> {
    let latest = |failed| {
        let filter = RunFilter {
            failed,
            limit: Some(RECENT_RUNS),
            ..RunFilter::default()
        };
        inspect_traces(store, &filter).map(|page| page.traces)
    };
    let calls = store.calls(MAX_CALLS)?;
    let (mut by_route, mut errors) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
    for call in &calls {
        by_route.entry(&call.route).or_default().push(call);
        call.error
            .into_iter()
            .for_each(|code| *errors.entry(code).or_default() += 1);
    }
    let mut routes: Vec<_> = by_route
        .into_iter()
        .map(|(route, calls)| RouteActivity::new(route, &calls))
        .collect();
    routes.sort_by(|left, right| (right.calls, &left.route).cmp(&(left.calls, &right.route)));
    let mut errors: Vec<(ErrorCode, u64)> = errors.into_iter().collect();
    errors.sort_by_cached_key(|(code, count)| (Reverse(*count), code.to_string()));
    Ok(ActivityView {
        totals: store.totals()?,
        recent: latest(None)?,
        recent_failures: latest(Some(true))?,
        since: calls.last().map(|call| call.at),
        routes,
        errors,
    })
}

impl RouteActivity {
    fn new(route: &Route, calls: &[&CallRecord]) -> Self {
        let mut times: Vec<u64> = calls
            .iter()
            .filter(|call| call.was_sent)
            .map(|call| call.microseconds)
            .collect();
        times.sort_unstable();
        let percentile = |share: usize| {
            times
                .get((times.len() * share).div_ceil(100).checked_sub(1)?)
                .copied()
        };
        let answered = || calls.iter().filter(|call| call.error.is_none());
        Self {
            route: route.clone(),
            calls: calls.len() as u64,
            errors: (calls.len() - answered().count()) as u64,
            median_microseconds: percentile(50),
            p95_microseconds: percentile(95),
            response_bytes: answered()
                .map(|call| call.response_bytes)
                .fold(0, u64::saturating_add),
            saved_bytes: answered()
                .map(|call| call.response_bytes.saturating_sub(call.result_bytes))
                .fold(0, u64::saturating_add),
        }
    }
}
