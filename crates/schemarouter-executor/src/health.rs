//! Which routes are not worth calling right now. This is the state of one process, and is never stored.

use std::{
    collections::BTreeMap,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use schemarouter_core::{Error, ErrorCode, Invoker, Result, Route, RoutePattern};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::amounts::MAX_WAIT;

/// A server cannot take a route away for longer than this by asking for it.
const MAX_ASKED_COOLDOWN: Duration = Duration::from_secs(60 * 60);

/// When a failing route is left alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HealthPolicy {
    /// How many calls in a row must end in a transient failure.
    pub failures: u32,
    /// How long the route then rests; zero switches cooldowns off.
    #[serde(rename = "cooldown_seconds", with = "crate::amounts::seconds")]
    pub cooldown: Duration,
    /// How often the monitor runs the probes, and how long each may take.
    #[serde(rename = "probe_interval_seconds", with = "crate::amounts::seconds")]
    pub probe_interval: Duration,
}

impl Default for HealthPolicy {
    fn default() -> Self {
        Self {
            failures: 3,
            cooldown: Duration::from_secs(30),
            probe_interval: Duration::from_secs(15),
        }
    }
}

/// The routes that failed lately, and those that a probe found to be down.
#[derive(Default)]
pub struct Health {
    policy: HealthPolicy,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    failing: BTreeMap<Route, Failing>,
    /// By probe.
    down: BTreeMap<String, (RoutePattern, Instant)>,
}

struct Failing {
    /// Failures say nothing about a tool that was bound anew since.
    invoker: Weak<dyn Invoker>,
    failures: u32,
    until: Instant,
    /// The server's own word, which no probe overrules.
    asked_until: Instant,
}

impl Failing {
    fn is_about(&self, invoker: &Arc<dyn Invoker>) -> bool {
        self.invoker.ptr_eq(&Arc::downgrade(invoker))
    }

    fn rests_until(&self) -> Instant {
        self.until.max(self.asked_until)
    }
}

impl Health {
    pub(crate) fn new(policy: HealthPolicy) -> Self {
        Self {
            policy,
            state: Mutex::default(),
        }
    }

    /// Its policy.
    pub fn policy(&self) -> &HealthPolicy {
        &self.policy
    }

    /// The routes, and patterns of routes, that are cooling down.
    pub fn unavailable(&self) -> Vec<String> {
        let (state, now) = (self.state.lock(), Instant::now());
        let routes = state
            .failing
            .iter()
            .filter(|(_, failing)| failing.rests_until() > now);
        let patterns = state.down.values().filter(|(_, until)| *until > now);
        routes
            .map(|(route, _)| route.to_string())
            .chain(patterns.map(|(pattern, _)| pattern.to_string()))
            .collect()
    }

    /// Takes a probe's word on the routes that it `covers`: their cooldowns start or end.
    pub fn probed(&self, probe: &str, covers: &RoutePattern, is_healthy: bool) {
        let (mut state, now) = (self.state.lock(), Instant::now());
        if !is_healthy {
            // The verdict holds until the next one is overdue.
            let until = self
                .end_of_cooldown()
                .max(now + self.policy.probe_interval.min(MAX_WAIT) * 2);
            state.down.extend(
                (!self.policy.cooldown.is_zero())
                    .then(|| (probe.to_owned(), (covers.clone(), until))),
            );
            return;
        }
        state.down.remove(probe);
        state.failing.retain(|route, failing| {
            failing.asked_until > now || !covers.matches(&route.to_string())
        });
    }

    /// Refuses a route that is cooling down.
    pub(crate) fn check(&self, route: &Route, invoker: &Arc<dyn Invoker>) -> Result<()> {
        let (state, now) = (self.state.lock(), Instant::now());
        let own = state
            .failing
            .get(route)
            .filter(|failing| failing.is_about(invoker))
            .map(Failing::rests_until);
        let probed = state
            .down
            .values()
            .filter(|(covers, _)| covers.matches(&route.to_string()))
            .map(|(_, until)| *until);
        let Some(until) = probed.chain(own).max().filter(|until| *until > now) else {
            return Ok(());
        };
        Err(Error::new(
            ErrorCode::Unavailable,
            format!("`{route}` is failing, and cools down before it is called again"),
        )
        .with_hint(format!(
            "try again in {} s",
            (until - now).as_secs_f64().ceil()
        )))
    }

    pub(crate) fn answered(&self, route: &Route) {
        self.state.lock().failing.remove(route);
    }

    /// Notes a call that ended in a transient failure, after which the server `asked` for a pause.
    pub(crate) fn failed(&self, route: &Route, invoker: &Arc<dyn Invoker>, asked: Duration) {
        if self.policy.cooldown.is_zero() {
            return;
        }
        let (mut state, now) = (self.state.lock(), Instant::now());
        let earlier = state
            .failing
            .get(route)
            .filter(|failing| failing.is_about(invoker));
        let failures = earlier.map_or(1, |failing| failing.failures.saturating_add(1));
        let failing = Failing {
            invoker: Arc::downgrade(invoker),
            failures,
            until: if failures >= self.policy.failures {
                self.end_of_cooldown()
            } else {
                now
            },
            asked_until: earlier
                .map_or(now, |failing| failing.asked_until)
                .max(now + asked.min(MAX_ASKED_COOLDOWN)),
        };
        state.failing.insert(route.clone(), failing);
    }

    fn end_of_cooldown(&self) -> Instant {
        Instant::now() + self.policy.cooldown.min(MAX_WAIT)
    }
}
