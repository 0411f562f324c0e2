//! Local code that watches calls. It sees them by shared reference, so it can refuse and cannot alter.

use schemarouter_core::{BoxFuture, CallResult, Result};

use crate::Pending;

/// Is told of each call before it is sent and after it ended. Hooks run in the order of their
/// registration, and their time counts against the run's.
pub trait Hook: Send + Sync {
    /// The call passed every check and any approval. An error refuses it, and nothing is sent.
    fn before<'a>(&'a self, _call: Pending<'a>) -> BoxFuture<'a, Result<()>> {
        Box::pin(std::future::ready(Ok(())))
    }

    /// The call ended, well or not. An error keeps its data from the caller and the trace: a read
    /// then fails, and a write that was done stays done, with a warning.
    fn after<'a>(
        &'a self,
        _call: Pending<'a>,
        _result: &'a CallResult,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(std::future::ready(Ok(())))
    }
}

/// A plain function as a [`Hook::before`].
pub fn before_call(check: impl Fn(Pending<'_>) -> Result<()> + Send + Sync) -> impl Hook {
    Before(check)
}

/// A plain function as a [`Hook::after`].
pub fn after_call(
    check: impl Fn(Pending<'_>, &CallResult) -> Result<()> + Send + Sync,
) -> impl Hook {
    After(check)
}

struct Before<F>(F);

impl<F: Fn(Pending<'_>) -> Result<()> + Send + Sync> Hook for Before<F> {
    fn before<'a>(&'a self, call: Pending<'a>) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move { self.0(call) })
    }
}

struct After<F>(F);

impl<F: Fn(Pending<'_>, &CallResult) -> Result<()> + Send + Sync> Hook for After<F> {
    fn after<'a>(&'a self, call: Pending<'a>, result: &'a CallResult) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move { self.0(call, result) })
    }
}
