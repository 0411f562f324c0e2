//! Whether and when a failed attempt is made again.

use std::time::Duration;

use schemarouter_core::{Effect, Failure, Route, RoutePattern};
use serde::{Deserialize, Serialize};

/// How transient failures are retried. The waits are exact: there is no jitter.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Retry {
    /// How often one request is sent in all.
    pub max_attempts: u32,
    /// The wait after the first attempt.
    #[serde(rename = "initial_backoff_seconds", with = "crate::amounts::seconds")]
    pub initial_backoff: Duration,
    /// How many times longer each wait is than the one before.
    #[serde(deserialize_with = "crate::amounts::quantity")]
    pub backoff_multiplier: f64,
    /// The longest wait. A server that asks for a longer one is not tried again.
    #[serde(rename = "max_backoff_seconds", with = "crate::amounts::seconds")]
    pub max_backoff: Duration,
    /// Routes that are not read-only, and do no harm when they are sent twice.
    pub repeatable: Vec<RoutePattern>,
}

impl Default for Retry {
    fn default() -> Self {
        Self {
            max_attempts: 3,
            initial_backoff: Duration::from_millis(200),
            backoff_multiplier: 2.0,
            max_backoff: Duration::from_secs(30),
            repeatable: Vec::new(),
        }
    }
}

impl Retry {
    /// One attempt, whatever comes of it.
    pub fn never() -> Self {
        Self {
            max_attempts: 1,
            ..Self::default()
        }
    }

    /// How long to wait after attempt number `attempt`, if another is to follow.
    pub(crate) fn wait(
        &self,
        attempt: u32,
        failure: &Failure,
        route: &Route,
        effect: Effect,
    ) -> Option<Duration> {
        let asked = failure
            .retry_after
            .filter(|asked| *asked <= self.max_backoff)?;
        let is_repeatable = || {
            self.repeatable
                .iter()
                .any(|pattern| pattern.matches(&route.to_string()))
        };
        if attempt >= self.max_attempts || !(effect == Effect::ReadOnly || is_repeatable()) {
            return None;
        }
        let growth = self.backoff_multiplier.powf((attempt - 1).into());
        let own = Duration::try_from_secs_f64(self.initial_backoff.as_secs_f64() * growth);
        Some(own.map_or(self.max_backoff, |own| own.clamp(asked, self.max_backoff)))
    }
}
