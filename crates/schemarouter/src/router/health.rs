//! Probes, and the monitor that runs them in the background.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use futures_util::future::join_all;
use jiff::Timestamp;
use parking_lot::Mutex;
use schemarouter_core::{
    Arguments, BoxFuture, Call, Error, ErrorCode, Json, Outcome, Result, Route, RoutePattern,
};
use schemarouter_inspect::{ProbeStatus, ProbeView};
use serde::Deserialize;
use tokio::task::JoinHandle;

use super::{Router, snapshot::Routes};

/// A shorter interval would only hammer the tool.
const MIN_PROBE_INTERVAL: Duration = Duration::from_millis(100);

/// A read whose success shows that some routes work. In a file this is a `[[probe]]` table.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CallProbe {
    /// The read.
    pub call: Route,
    /// Its arguments.
    #[serde(default, deserialize_with = "plain_arguments")]
    pub arguments: Arguments,
    /// The routes that it speaks for; all of its tool's where unset.
    #[serde(default)]
    pub covers: Option<RoutePattern>,
}

type CheckFn = dyn Fn() -> BoxFuture<'static, Result<()>> + Send + Sync;

#[derive(Clone)]
enum Check {
    Call(Arc<Call>),
    Function(Arc<CheckFn>),
}

#[derive(Default)]
pub(super) struct Probes {
    by_name: Mutex<BTreeMap<String, (Check, ProbeView)>>,
    monitor: Mutex<Option<JoinHandle<()>>>,
}

impl Probes {
    fn add(&self, name: String, covers: RoutePattern, check: Check) {
        let view = ProbeView {
            name: name.clone(),
            covers,
            status: ProbeStatus::Unknown,
            checked_at: None,
            error: None,
        };
        self.by_name.lock().insert(name, (check, view));
    }

    pub(super) fn views(&self) -> Vec<ProbeView> {
        self.by_name
            .lock()
            .values()
            .map(|(_, view)| view.clone())
            .collect()
    }

    pub(super) fn is_monitored(&self) -> bool {
        self.monitor
            .lock()
            .as_ref()
            .is_some_and(|task| !task.is_finished())
    }
}

impl Router {
    /// Registers a read as a probe. It is named after its route, with a number if that name is taken.
    pub(super) fn add_call_probe(
        &self,
        CallProbe {
            call,
            arguments,
            covers,
        }: CallProbe,
    ) {
        let covers = covers.unwrap_or_else(|| format!("{}.*", call.tool).into());
        let taken = self
            .0
            .probes
            .by_name
            .lock()
            .values()
            .filter(|(check, _)| matches!(check, Check::Call(other) if other.route == call))
            .count();
        self.0.probes.add(
            if taken == 0 {
                call.to_string()
            } else {
                format!("{call} ({})", taken + 1)
            },
            covers,
            Check::Call(Arc::new(Call {
                arguments,
                ..Call::new(call)
            })),
        );
    }

    /// Registers a function as a probe, in place of any other of that name. While it fails, the routes
    /// that it `covers` cool down.
    pub fn add_probe<F>(
        &self,
        name: &str,
        covers: impl Into<RoutePattern>,
        check: impl Fn() -> F + Send + Sync + 'static,
    ) where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.0.probes.add(
            name.to_owned(),
            covers.into(),
            Check::Function(Arc::new(move || Box::pin(check()))),
        );
    }

    /// Runs every probe now, and gives each with its error.
    pub async fn check_health(&self) -> Vec<(ProbeView, Option<Error>)> {
        let probes: Vec<_> = self.0.probes.by_name.lock().values().cloned().collect();
        join_all(
            probes
                .into_iter()
                .map(|(check, view)| self.probe(check, view)),
        )
        .await
    }

    /// Runs the probes now and at every interval, until the monitor is stopped or the router is dropped.
    /// It must be called inside a Tokio runtime.
    pub fn start_health_monitor(&self) {
        let (shared, interval) = (Arc::downgrade(&self.0), self.probe_interval());
        let monitor = tokio::spawn(async move {
            let mut ticks = tokio::time::interval(interval);
            ticks.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
            while let (_, Some(shared)) = (ticks.tick().await, shared.upgrade()) {
                Router(shared).check_health().await;
            }
        });
        self.0
            .probes
            .monitor
            .lock()
            .replace(monitor)
            .inspect(JoinHandle::abort);
    }

    /// Stops the monitor.
    pub fn stop_health_monitor(&self) {
        self.0
            .probes
            .monitor
            .lock()
            .take()
            .inspect(JoinHandle::abort);
    }

    fn probe_interval(&self) -> Duration {
        self.0
            .executor
            .health()
            .policy()
            .probe_interval
            .max(MIN_PROBE_INTERVAL)
    }

    async fn probe(&self, check: Check, mut view: ProbeView) -> (ProbeView, Option<Error>) {
        let interval = self.probe_interval();
        let late = || {
            Error::new(
                ErrorCode::Timeout,
                format!("the probe did not end within {interval:?}"),
            )
        };
        let failure = match check {
            Check::Function(function) => tokio::time::timeout(interval, function())
                .await
                .unwrap_or_else(|_| Err(late()))
                .err()
                .map(|error| (ProbeStatus::Unhealthy, error)),
            Check::Call(call) => {
                let result = self.0.executor.probe(&Routes(self), &call, interval).await;
                result
                    .error
                    .map(|error| match (result.outcome, error.code) {
                        (Outcome::Unknown, ErrorCode::BudgetExceeded) => {
                            (ProbeStatus::Unhealthy, late())
                        }
                        (_, ErrorCode::Unreachable) => (ProbeStatus::Unhealthy, error),
                        (Outcome::NotSent, _)
                        | (_, ErrorCode::PolicyDenied | ErrorCode::BudgetExceeded) => {
                            (ProbeStatus::Refused, error)
                        }
                        _ => (ProbeStatus::Unhealthy, error),
                    })
            }
        };
        let (status, error) = failure.unzip();
        view.status = status.unwrap_or(ProbeStatus::Healthy);
        (view.checked_at, view.error) = (
            Some(Timestamp::now()),
            error.as_ref().map(|error| error.code),
        );
        if view.status != ProbeStatus::Refused {
            self.0.executor.health().probed(
                &view.name,
                &view.covers,
                view.status == ProbeStatus::Healthy,
            );
        }
        if let Some((_, stored)) = self.0.probes.by_name.lock().get_mut(&view.name) {
            stored.clone_from(&view);
        }
        (view, error)
    }
}

/// [`Json`] reads only from JSON, and these come from TOML.
fn plain_arguments<'de, D: serde::Deserializer<'de>>(
    deserializer: D,
) -> Result<Arguments, D::Error> {
    let values = BTreeMap::<String, serde_json::Value>::deserialize(deserializer)?;
    Ok(values
        .into_iter()
        .map(|(name, value)| (name, Json::from(value)))
        .collect())
}
