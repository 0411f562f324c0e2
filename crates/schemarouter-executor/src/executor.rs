//! The executor's parts, and the ways to start a run.

use std::{sync::Arc, time::Duration};

use schemarouter_core::{
    Arguments, Call, CallResult, Endpoint, Exporter, Plan, Result, Run, TraceStore,
};

use crate::{
    Health, HealthPolicy, Hook, Limits, Policy, Resolver, Retry, RunBudget, RunOptions,
    ready::check_ready,
    recorder::Recorder,
    running::{Purpose, Running},
    validate::{Completeness, Validators, check_input},
};

/// The one path to an invoker.
#[derive(Default)]
pub struct Executor {
    pub(crate) policy: Policy,
    pub(crate) limits: Limits,
    pub(crate) retry: Retry,
    pub(crate) budget: RunBudget,
    pub(crate) health: Health,
    pub(crate) hooks: Vec<Arc<dyn Hook>>,
    pub(crate) validators: Validators,
    traces: Option<Arc<dyn TraceStore>>,
    exporters: Vec<Arc<dyn Exporter>>,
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

    /// Sends the structure of every run to `exporter` as well.
    #[must_use]
    pub fn with_exporter(mut self, exporter: Arc<dyn Exporter>) -> Self {
        self.exporters.push(exporter);
        self
    }

    /// Retries like this in every run that does not say otherwise.
    #[must_use]
    pub fn with_retry(mut self, retry: Retry) -> Self {
        self.retry = retry;
        self
    }

    /// Holds every run to `budget`.
    #[must_use]
    pub fn with_budget(mut self, budget: RunBudget) -> Self {
        self.budget = budget;
        self
    }

    /// Cools failing routes down like this.
    #[must_use]
    pub fn with_health(mut self, policy: HealthPolicy) -> Self {
        self.health = Health::new(policy);
        self
    }

    /// Adds a hook after those that it has.
    #[must_use]
    pub fn with_hook(mut self, hook: Arc<dyn Hook>) -> Self {
        self.hooks.push(hook);
        self
    }

    /// Its policy.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Its limits.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// What it knows of failing routes.
    pub fn health(&self) -> &Health {
        &self.health
    }

    /// Its trace store.
    pub fn traces(&self) -> Option<&Arc<dyn TraceStore>> {
        self.traces.as_ref()
    }

    /// Waits until every run so far is stored and exported.
    pub async fn flush(&self) -> Result<()> {
        let mut outcome = match &self.traces {
            Some(traces) => traces
                .flush()
                .await
                .map_err(|error| error.about("the latest runs are not in the traces")),
            None => Ok(()),
        };
        for exporter in &self.exporters {
            outcome = outcome.and(exporter.flush().await);
        }
        outcome
    }

    /// Whether some arguments are declared by an endpoint and fit their schemas. Required ones may be missing.
    pub fn check_arguments(&self, endpoint: &Endpoint, arguments: &Arguments) -> Result<()> {
        let call = Call {
            arguments: arguments.clone(),
            ..Call::new(endpoint.route().clone())
        };
        check_input(&call, endpoint, &self.validators, Completeness::Partial).map(drop)
    }

    /// Makes `calls` in order, and stops at the first failure. If any of them would be refused, none
    /// is sent.
    pub async fn run(&self, resolver: &dyn Resolver, calls: &[Call], options: &RunOptions) -> Run {
        let running = self.start(resolver, options);
        running.recorder.run_started(calls, None);
        running.run(calls, &[]).await
    }

    /// Makes a plan's calls. The error is for a plan that is not `ready`; any other failure is in the
    /// [`Run`], beside what was done before it.
    pub async fn run_plan(
        &self,
        resolver: &dyn Resolver,
        plan: &Plan,
        options: &RunOptions,
    ) -> Result<Run> {
        let calls: Vec<Call> = plan.calls.iter().map(Call::from).collect();
        let running = self.start(resolver, options);
        running.recorder.run_started(&calls, Some(plan));
        check_ready(plan).inspect_err(|error| running.recorder.run_finished(Some(error)))?;
        Ok(running.run(&calls, &plan.warnings).await)
    }

    /// Sends a read once, to learn whether its route works. It passes the gate and the hooks like any
    /// call, ignores cooldowns and fallbacks, and leaves no trace.
    pub async fn probe(&self, resolver: &dyn Resolver, call: &Call, time: Duration) -> CallResult {
        let options = RunOptions {
            budget: RunBudget {
                max_elapsed: Some(time),
                ..RunBudget::default()
            },
            read_only: true,
            retry: Some(Retry::never()),
            ..RunOptions::default()
        };
        let recorder = Recorder::new(None, &[], &options);
        Running::new(self, resolver, &options, recorder, Purpose::Probe)
            .call(call)
            .await
    }

    fn start<'a>(&'a self, resolver: &'a dyn Resolver, options: &'a RunOptions) -> Running<'a> {
        let recorder = Recorder::new(self.traces.as_deref(), &self.exporters, options);
        Running::new(self, resolver, options, recorder, Purpose::Answer)
    }
}
