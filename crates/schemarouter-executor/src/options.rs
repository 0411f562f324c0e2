//! The bounds on every call, and what one run may set for itself.

use std::{sync::Arc, time::Duration};

use schemarouter_core::{
    BoxFuture, Call, CallResult, Effect, Endpoint, Labels, ProgressSink, Result, RunEvent,
};
use serde::{Deserialize, Serialize};

use crate::{ApprovalMode, Retry, RunBudget};

/// The bounds on every call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// How long one exchange with a tool may take.
    #[serde(rename = "timeout_seconds", with = "crate::amounts::seconds")]
    pub timeout: Duration,
    /// The most bytes read for one call, over all of its pages and after decompression.
    pub max_response_bytes: usize,
    /// Whether every violation of the output schema fails a read, not only those that matter to it.
    pub strict_output: bool,
    /// How many runs of a batch are under way at once.
    pub max_concurrency: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(60),
            max_response_bytes: 64 << 20,
            strict_output: false,
            max_concurrency: 8,
        }
    }
}

/// What one run may set for itself. None of it allows more than policy does.
#[derive(Clone, Default)]
pub struct RunOptions {
    /// What the trace says about the run.
    pub labels: Labels,
    /// How it retries, in place of the executor's way.
    pub retry: Option<Retry>,
    /// What it may use. The executor's budget holds as well.
    pub budget: RunBudget,
    /// How many runs of a batch are under way at once, in place of the number in [`Limits`].
    pub max_concurrency: Option<usize>,
    /// Whether the trace keeps the request, the arguments and the results.
    pub include_payloads: bool,
    /// How many pages a read may follow; one where unset.
    pub max_pages: Option<usize>,
    /// Calls that wait for approval even where policy does not ask for it.
    pub approval: ApprovalMode,
    /// Whether to refuse every call that is not read-only, whatever policy allows.
    pub read_only: bool,
    /// Who is asked. Without one, a call that needs approval is refused.
    pub approver: Option<Arc<dyn Approver>>,
    /// Hears how far a long call has got.
    pub progress: Option<Arc<ProgressSink>>,
    /// Hears each step of the run as it happens. It must not block.
    pub listener: Option<Arc<dyn Fn(Update) + Send + Sync>>,
}

/// A step of a run.
#[derive(Debug, Clone, PartialEq)]
pub enum Update {
    /// An event, as its trace has it.
    Event(RunEvent),
    /// The result of one call.
    Result(CallResult),
}

/// A call that passed every check and waits for a decision.
#[derive(Debug, Clone, Copy)]
pub struct Pending<'a> {
    /// The call.
    pub call: &'a Call,
    /// Its endpoint.
    pub endpoint: &'a Endpoint,
    /// Its effect under local policy.
    pub effect: Effect,
}

/// Asks a person about one exact call.
pub trait Approver: Send + Sync {
    /// Whether the call may go ahead. An error refuses it too, in the approver's own words.
    fn approve<'a>(&'a self, pending: Pending<'a>) -> BoxFuture<'a, Result<bool>>;
}

impl<F: Fn(Pending<'_>) -> bool + Send + Sync> Approver for F {
    fn approve<'a>(&'a self, pending: Pending<'a>) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move { Ok(self(pending)) })
    }
}

impl RunOptions {
    /// Sets a plain function as the approver.
    #[must_use]
    pub fn approving(
        mut self,
        decide: impl Fn(Pending<'_>) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.approver = Some(Arc::new(decide));
        self
    }
}
