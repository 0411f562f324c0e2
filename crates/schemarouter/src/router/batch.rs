//! Many runs at once, and one run step by step.

use std::sync::Arc;

use futures_util::{Stream, StreamExt, stream};
use schemarouter_core::{Error, ErrorCode, PlanRequest, Result, Run};
use schemarouter_executor::{RunOptions, Update};
use tokio::{sync::mpsc, task::JoinSet};

use super::Router;

impl Router {
    /// Plans and runs each request, a bounded number at a time, and yields each run with its request's
    /// place as it ends. Every run has a budget of its own. Dropping the stream abandons those under way.
    pub fn batch<R>(
        &self,
        requests: R,
        options: &RunOptions,
    ) -> impl Stream<Item = (usize, Result<Run>)> + use<R>
    where
        R: IntoIterator<Item: Into<PlanRequest>>,
    {
        let width = options
            .max_concurrency
            .unwrap_or(self.0.executor.limits().max_concurrency);
        let (router, options) = (self.clone(), Arc::new(options.clone()));
        let start = move |(place, request): (usize, R::Item)| {
            let run = router.spawn(request.into(), options.clone());
            async move { (place, run.await) }
        };
        stream::iter(requests.into_iter().enumerate())
            .map(start)
            .buffer_unordered(width.max(1))
    }

    /// Plans and runs a request, and yields its events and results as they happen. If the run fails,
    /// its error is the last item. Dropping the stream abandons the run.
    pub fn stream<R: Into<PlanRequest>>(
        &self,
        request: R,
        options: &RunOptions,
    ) -> impl Stream<Item = Result<Update>> + use<R> {
        let (sender, mut receiver) = mpsc::unbounded_channel();
        let own_listener = options.listener.clone();
        let listener = move |update: Update| {
            own_listener
                .iter()
                .for_each(|listener| listener(update.clone()));
            sender.send(Ok(update)).unwrap_or_default();
        };
        let options = RunOptions {
            listener: Some(Arc::new(listener)),
            ..options.clone()
        };
        let run = self.spawn(request.into(), Arc::new(options));
        let failure = stream::once(run)
            .filter_map(async |run| run.and_then(Run::into_results).err().map(Err));
        stream::poll_fn(move |context| receiver.poll_recv(context)).chain(failure)
    }

    /// A run in a task of its own, so that a slow reader does not make its calls time out.
    fn spawn(
        &self,
        request: PlanRequest,
        options: Arc<RunOptions>,
    ) -> impl Future<Output = Result<Run>> + use<> {
        let (router, mut task) = (self.clone(), JoinSet::new());
        task.spawn(async move { router.answer(&request, &options).await });
        async move {
            match task.join_next().await {
                Some(Ok(run)) => run,
                Some(Err(cause)) if cause.is_panic() => {
                    std::panic::resume_unwind(cause.into_panic())
                }
                _ => Err(Error::new(
                    ErrorCode::OutcomeUnknown,
                    "the run was abandoned, as its runtime ended",
                )),
            }
        }
    }
}
