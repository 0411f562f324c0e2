//! Running calls in order, with a trace.

use std::sync::Arc;

use schemarouter_core::{Call, CallResult, Effect, Error, Event, Result, Run, TraceStore};
use tokio::time::Instant;

use crate::{
    Limits, Policy, Resolver, RunOptions, exchange::Exchange, gate::Gate, recorder::Recorder,
    validate::Validators,
};

/// The one path to an invoker.
#[derive(Default)]
pub struct Executor {
    pub(crate) policy: Policy,
    pub(crate) limits: Limits,
    pub(crate) validators: Validators,
    traces: Option<Arc<dyn TraceStore>>,
}

impl Executor {
    /// An executor that keeps no traces.
    pub fn new(policy: Policy, limits: Limits) -> Self {
        Self {
            policy,
            limits,
            ..Self::default()
        }
    }

    /// Sends the events of every run to `traces`.
    #[must_use]
    pub fn with_traces(mut self, traces: Arc<dyn TraceStore>) -> Self {
        self.traces = Some(traces);
        self
    }

    /// Its policy.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Its trace store.
    pub fn traces(&self) -> Option<&Arc<dyn TraceStore>> {
        self.traces.as_ref()
    }

    /// Makes `calls` in order, and stops at the first failure. If any of them would be refused, none
    /// is sent.
    pub async fn run(&self, resolver: &dyn Resolver, calls: &[Call], options: &RunOptions) -> Run {
        let recorder = Recorder::start(self.traces.as_deref(), calls, options);
        let gates: Vec<_> = calls
            .iter()
            .map(|call| Gate {
                executor: self,
                resolver,
                options,
                call,
            })
            .collect();
        let mut results = Vec::with_capacity(calls.len());
        let mut has_written = false;
        // The first call is checked as it starts.
        if let Some((gate, refusal)) = gates
            .iter()
            .skip(1)
            .find_map(|gate| Some((gate, gate.check().err()?)))
        {
            let result = CallResult {
                error: Some(refusal),
                ..CallResult::not_sent(gate.call)
            };
            recorder.call_finished(gate.call, &result, std::time::Duration::ZERO);
            results.push(result);
        }
        for gate in &gates {
            if failure(&results).is_some() {
                break;
            }
            let (started, mut result) = (Instant::now(), CallResult::not_sent(gate.call));
            result.error = self
                .call(gate, &recorder, &mut result, &mut has_written)
                .await
                .err();
            recorder.call_finished(gate.call, &result, started.elapsed());
            results.push(result);
        }
        let error = failure(&results).cloned();
        recorder.record(|| Event::RunFinished {
            error: error.as_ref().map(|error| error.code),
        });
        if has_written && let (Err(lost), Some(last)) = (recorder.flush().await, results.last_mut())
        {
            last.warnings
                .push(format!("the end of this run is not in its trace: {lost}"));
        }
        Run {
            run_id: recorder.run_id,
            results,
            error,
        }
    }

    async fn call(
        &self,
        gate: &Gate<'_>,
        recorder: &Recorder<'_>,
        result: &mut CallResult,
        has_written: &mut bool,
    ) -> Result<()> {
        let cleared = gate.check()?;
        let mut has_waited = gate.approve(&cleared).await?;
        recorder.call_started(gate.call, &cleared.endpoint, cleared.effect);
        if cleared.effect != Effect::ReadOnly {
            recorder
                .flush()
                .await
                .map_err(|error| error.about("a write is not sent unless its trace is kept"))?;
            (has_waited, *has_written) = (true, true);
        }
        if has_waited {
            gate.recheck(&cleared)?;
        }
        Exchange::new(gate, &cleared, result).run().await
    }
}

fn failure(results: &[CallResult]) -> Option<&Error> {
    results.last()?.error.as_ref()
}
