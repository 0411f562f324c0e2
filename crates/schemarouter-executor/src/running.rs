//! One run on its way: its calls in order, each through the gate and the hooks, with fallbacks.

use std::sync::atomic::{AtomicBool, Ordering};

use schemarouter_core::{
    Call, CallResult, Effect, Endpoint, Error, ErrorCode, Event, Json, Result, Run,
};
use tokio::time::Instant;

use crate::{
    Executor, Resolver, RunOptions, Update,
    budget::Ledger,
    exchange::Exchange,
    gate::{Cleared, Gate},
    recorder::Recorder,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Answer,
    Probe,
}

pub(crate) struct Running<'a> {
    pub(crate) executor: &'a Executor,
    pub(crate) resolver: &'a dyn Resolver,
    pub(crate) options: &'a RunOptions,
    pub(crate) recorder: Recorder<'a>,
    pub(crate) ledger: Ledger<'a>,
    pub(crate) purpose: Purpose,
    has_written: AtomicBool,
}

/// What came of sending a call to one route.
struct Tried {
    result: CallResult,
    /// The endpoint, if it is a read that gave nothing for a cause that another route may not share.
    unavailable: Option<Endpoint>,
}

impl<'a> Running<'a> {
    pub(crate) fn new(
        executor: &'a Executor,
        resolver: &'a dyn Resolver,
        options: &'a RunOptions,
        recorder: Recorder<'a>,
        purpose: Purpose,
    ) -> Self {
        let ledger = Ledger::open([&executor.budget, &options.budget]);
        Self {
            executor,
            resolver,
            options,
            recorder,
            ledger,
            purpose,
            has_written: AtomicBool::new(false),
        }
    }

    /// Makes `calls`. The first result begins with `warnings`.
    pub(crate) async fn run(&self, calls: &[Call], mut warnings: &[String]) -> Run {
        let mut results = Vec::with_capacity(calls.len());
        // The first call is checked as it starts.
        let refused = calls
            .iter()
            .skip(1)
            .find_map(|call| Some((call, Gate::new(self, call).check().err()?)));
        for call in refused
            .as_ref()
            .map_or(calls, |(call, _)| std::slice::from_ref(call))
        {
            let mut result = match &refused {
                Some((_, refusal)) => self.refuse(call, refusal.clone()),
                None => self.call(call).await,
            };
            result
                .warnings
                .splice(0..0, std::mem::take(&mut warnings).iter().cloned());
            if let Some(listener) = &self.options.listener {
                listener(Update::Result(result.clone()));
            }
            let has_failed = result.error.is_some();
            results.push(result);
            if has_failed {
                break;
            }
        }
        let error = results.last().and_then(|last| last.error.clone());
        self.recorder.run_finished(error.as_ref());
        if self.has_written.load(Ordering::Relaxed)
            && let (Err(lost), Some(last)) = (self.recorder.flush().await, results.last_mut())
        {
            last.warnings
                .push(format!("the end of this run is not in its trace: {lost}"));
        }
        Run {
            run_id: self.recorder.run_id.clone(),
            results,
            error,
        }
    }

    fn refuse(&self, call: &Call, refusal: Error) -> CallResult {
        let result = CallResult {
            error: Some(refusal),
            ..CallResult::not_sent(call)
        };
        self.recorder
            .call_finished(call, &result, std::time::Duration::ZERO);
        result
    }

    pub(crate) async fn call(&self, call: &Call) -> CallResult {
        if let Err(refusal) = self.ledger.call() {
            return self.refuse(call, refusal);
        }
        match self.try_route(&Gate::new(self, call)).await {
            Tried {
                result,
                unavailable: Some(endpoint),
            } if self.purpose == Purpose::Answer => {
                // Boxed, so that this rare path adds nothing to the size of every run's future.
                Box::pin(self.fall_back(call, &endpoint, result)).await
            }
            tried => tried.result,
        }
    }

    /// The answer of the first equivalent route that gives one, or else the `failed` result.
    async fn fall_back(
        &self,
        call: &Call,
        endpoint: &Endpoint,
        mut failed: CallResult,
    ) -> CallResult {
        for route in endpoint.fallbacks() {
            self.recorder.record(|_| Event::FellBack {
                from: call.route.clone(),
                route: route.clone(),
            });
            let other = Call {
                route,
                fingerprint: None,
                in_place_of: Some(call.route.clone()),
                ..call.clone()
            };
            let gate = Gate {
                in_place_of: Some(endpoint),
                ..Gate::new(self, &other)
            };
            let mut result = self.try_route(&gate).await.result;
            let Some(error) = &result.error else {
                let cause = failed.error.map(|error| error.message).unwrap_or_default();
                result.warnings.insert(
                    0,
                    format!(
                        "`{}` answered in place of `{}`: {cause}",
                        other.route, call.route
                    ),
                );
                return result;
            };
            if let Some(first) = &mut failed.error {
                if error.code == ErrorCode::BudgetExceeded {
                    *first = Error {
                        message: format!("{error}, so no fallback answered: {first}"),
                        ..error.clone()
                    };
                    break;
                }
                first.message = format!(
                    "{first}; nor did its fallback `{}` answer: {error}",
                    other.route
                );
            }
        }
        failed
    }

    async fn try_route(&self, gate: &Gate<'_>) -> Tried {
        let (mut started, mut result) = (Instant::now(), CallResult::not_sent(gate.call));
        let mut unavailable = None;
        match gate.check() {
            Err(refusal) => result.error = Some(refusal),
            Ok(cleared) => {
                let is_unavailable = match self.prepare(gate, &cleared).await {
                    Err(refusal) => result.error.insert(refusal).code == ErrorCode::Unavailable,
                    Ok(()) => {
                        // A person's time to think is not the route's latency.
                        started = Instant::now();
                        let is_down = Exchange::new(gate, &cleared, &mut result).run().await;
                        self.show_hooks(gate, &cleared, &mut result).await;
                        is_down
                    }
                };
                unavailable = (is_unavailable && cleared.effect == Effect::ReadOnly)
                    .then_some(cleared.endpoint);
            }
        }
        self.recorder
            .call_finished(gate.call, &result, started.elapsed());
        Tried {
            result,
            unavailable,
        }
    }

    /// Everything between the first check of a call and its first attempt.
    async fn prepare(&self, gate: &Gate<'_>, cleared: &Cleared) -> Result<()> {
        let route = &gate.call.route;
        if self.purpose == Purpose::Answer {
            self.executor.health.check(route, &cleared.invoker)?;
        }
        self.ledger.visit(&route.tool)?;
        self.ledger.affords(route, cleared.invoker.is_remote())?;
        let mut has_waited = self.ledger.in_time(gate.approve(cleared)).await?;
        for hook in &self.executor.hooks {
            self.ledger
                .in_time(hook.before(gate.pending(cleared)))
                .await?;
            has_waited = true;
        }
        self.recorder
            .call_started(gate.call, &cleared.endpoint, cleared.effect);
        if cleared.effect != Effect::ReadOnly {
            let kept = async {
                self.recorder
                    .flush()
                    .await
                    .map_err(|error| error.about("a write is not sent unless its trace is kept"))
            };
            self.ledger.in_time(kept).await?;
            self.has_written.store(true, Ordering::Relaxed);
            has_waited = true;
        }
        if has_waited {
            gate.recheck(cleared)
        } else {
            Ok(())
        }
    }

    async fn show_hooks(&self, gate: &Gate<'_>, cleared: &Cleared, result: &mut CallResult) {
        for hook in &self.executor.hooks {
            let Err(refusal) = self
                .ledger
                .in_time(hook.after(gate.pending(cleared), result))
                .await
            else {
                continue;
            };
            (result.data, result.attachments, result.next_page) = (Json::null(), Vec::new(), None);
            match &mut result.error {
                Some(own) => {
                    own.message = format!(
                        "the call failed with `{}`, and the explanation is kept back: {refusal}",
                        own.code
                    )
                }
                None if cleared.effect == Effect::ReadOnly => result.error = Some(refusal),
                None => result.warnings.push(format!(
                    "the call was carried out, but its reply is kept back: {refusal}"
                )),
            }
            return;
        }
    }
}
