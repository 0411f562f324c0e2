//! What one run may use, and what it has used.

use std::{collections::BTreeMap, time::Duration};

use parking_lot::Mutex;
use schemarouter_core::{Error, ErrorCode, Result, Route, RoutePattern, ToolKey};
use serde::Deserialize;
use tokio::time::Instant;

use crate::amounts::MAX_WAIT;

/// What one run may use. Whatever is unset is unbounded.
#[derive(Debug, Clone, PartialEq, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct RunBudget {
    /// Calls, however many attempts each takes.
    pub max_tool_calls: Option<u32>,
    /// Requests to tools: every retry, page and fallback is one.
    pub max_attempts: Option<u32>,
    /// Those attempts that leave this process.
    pub max_remote_attempts: Option<u32>,
    /// Time, including waits for approval, hooks and backoff.
    #[serde(
        rename = "max_elapsed_seconds",
        deserialize_with = "crate::amounts::optional_seconds"
    )]
    pub max_elapsed: Option<Duration>,
    /// The cost of all attempts.
    pub max_cost_units: Option<Cost>,
    /// Calls to one tool, fallbacks to it included.
    pub per_tool_calls: BTreeMap<ToolKey, u32>,
    /// The cost of one attempt, by route, else by tool, else by the longest pattern that fits; otherwise nothing.
    pub cost_units: BTreeMap<String, Cost>,
}

/// A cost, exact to a billionth of a unit, so that three times 0.1 fits into 0.3.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub struct Cost(u128);

impl From<f64> for Cost {
    fn from(units: f64) -> Self {
        Self((units * 1e9).round() as u128)
    }
}

impl<'de> Deserialize<'de> for Cost {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        crate::amounts::quantity(deserializer).map(Self::from)
    }
}

impl std::fmt::Display for Cost {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        (self.0 as f64 / 1e9).fmt(formatter)
    }
}

impl RunBudget {
    /// The routes that its keys name.
    pub fn patterns(&self) -> impl Iterator<Item = RoutePattern> {
        let keys = self
            .per_tool_calls
            .keys()
            .map(ToolKey::as_str)
            .chain(self.cost_units.keys().map(String::as_str));
        keys.map(RoutePattern::or_tool)
    }

    fn cost(&self, route: &Route) -> Cost {
        if self.cost_units.is_empty() {
            return Cost::default();
        }
        let written = route.to_string();
        let named = [&written, route.tool.as_str()]
            .into_iter()
            .find_map(|key| self.cost_units.get(key));
        let fitting = self
            .cost_units
            .iter()
            .filter(|(key, _)| RoutePattern::from(key.as_str()).matches(&written));
        named
            .or_else(|| Some(fitting.max_by_key(|(key, _)| key.len())?.1))
            .copied()
            .unwrap_or_default()
    }
}

#[derive(Default)]
struct Spent {
    calls: u32,
    per_tool: BTreeMap<ToolKey, u32>,
    attempts: Attempts,
}

#[derive(Default)]
struct Attempts {
    all: u32,
    remote: u32,
    /// By budget, since each has its own prices.
    costs: [Cost; 2],
}

/// One run's account with the executor's budget and its own. Both hold.
pub(crate) struct Ledger<'a> {
    budgets: [&'a RunBudget; 2],
    started: Instant,
    spent: Mutex<Spent>,
}

impl<'a> Ledger<'a> {
    pub(crate) fn open(budgets: [&'a RunBudget; 2]) -> Self {
        Self {
            budgets,
            started: Instant::now(),
            spent: Mutex::default(),
        }
    }

    /// Counts a call of the run.
    pub(crate) fn call(&self) -> Result<()> {
        let mut spent = self.spent.lock();
        spent.calls += 1;
        self.budgets
            .iter()
            .try_for_each(|budget| within("max_tool_calls", spent.calls, budget.max_tool_calls))
    }

    /// Counts a call or a fallback against its tool.
    pub(crate) fn visit(&self, tool: &ToolKey) -> Result<()> {
        let limits = self
            .budgets
            .iter()
            .filter_map(|budget| budget.per_tool_calls.get(tool));
        let Some(limit) = limits.min() else {
            return Ok(());
        };
        let mut spent = self.spent.lock();
        let count = spent.per_tool.entry(tool.clone()).or_default();
        *count += 1;
        within(&format!("per_tool_calls.{tool}"), *count, Some(*limit))
    }

    /// Whether an attempt could be paid for now.
    pub(crate) fn affords(&self, route: &Route, is_remote: bool) -> Result<()> {
        self.after_attempt(
            &self.spent.lock().attempts,
            route,
            is_remote,
            Duration::ZERO,
        )
        .map(drop)
    }

    /// Pays for an attempt that starts after `wait`, or pays nothing and says why it cannot be made.
    pub(crate) fn attempt(&self, route: &Route, is_remote: bool, wait: Duration) -> Result<()> {
        let mut spent = self.spent.lock();
        spent.attempts = self.after_attempt(&spent.attempts, route, is_remote, wait)?;
        Ok(())
    }

    fn after_attempt(
        &self,
        before: &Attempts,
        route: &Route,
        is_remote: bool,
        wait: Duration,
    ) -> Result<Attempts> {
        if self.remaining().is_some_and(|remaining| remaining <= wait) {
            return Err(self.out_of_time());
        }
        let (all, remote, mut costs) = (
            before.all + 1,
            before.remote + u32::from(is_remote),
            before.costs,
        );
        for (budget, cost) in self.budgets.iter().zip(&mut costs) {
            cost.0 = cost.0.saturating_add(budget.cost(route).0);
            within("max_attempts", all, budget.max_attempts)?;
            within("max_remote_attempts", remote, budget.max_remote_attempts)?;
            within("max_cost_units", *cost, budget.max_cost_units)?;
        }
        Ok(Attempts { all, remote, costs })
    }

    pub(crate) fn allowed_time(&self) -> Option<Duration> {
        self.budgets
            .iter()
            .filter_map(|budget| budget.max_elapsed)
            .min()
    }

    /// The time that is left, if it is bounded.
    pub(crate) fn remaining(&self) -> Option<Duration> {
        Some(
            self.allowed_time()?
                .min(MAX_WAIT)
                .saturating_sub(self.started.elapsed()),
        )
    }

    pub(crate) fn out_of_time(&self) -> Error {
        exceeded(
            "max_elapsed_seconds",
            self.allowed_time().unwrap_or_default().as_secs_f64(),
        )
    }

    /// Waits for `work`, but not past the run's time.
    pub(crate) async fn in_time<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        match self.remaining() {
            Some(remaining) => tokio::time::timeout(remaining, work)
                .await
                .map_err(|_| self.out_of_time())?,
            None => work.await,
        }
    }
}

fn within<T: Ord + std::fmt::Display>(name: &str, used: T, limit: Option<T>) -> Result<()> {
    limit
        .filter(|limit| used > *limit)
        .map_or(Ok(()), |limit| Err(exceeded(name, limit)))
}

fn exceeded(name: &str, limit: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorCode::BudgetExceeded,
        format!("the run would go past its budget of `{name} = {limit}`"),
    )
    .with_hint("ask for less, or raise it under [budget] in config.toml or in the run's options")
}
