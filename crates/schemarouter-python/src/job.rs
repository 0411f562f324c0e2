//! One piece of work, driven by the thread that waits for it or by the runtime.

use std::{
    panic::AssertUnwindSafe,
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures_util::{FutureExt, future::Fuse};
use parking_lot::Mutex;
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use schemarouter::{Error, ErrorCode, Json, Result, core::BoxFuture};
use tokio::{sync::mpsc::UnboundedReceiver, task::JoinSet};

use crate::{
    bell::{Bell, Ringer},
    line::{Content, Line, Message},
    runtime::{discard, runtime},
};

/// How long Ctrl-C can go unnoticed.
const SIGNAL_INTERVAL: Duration = Duration::from_millis(50);

/// Work under way. Its last message is a `value` or an `error`.
#[pyclass(frozen, module = "schemarouter._native")]
pub(crate) struct Job(Mutex<State>);

struct State {
    work: Fuse<BoxFuture<'static, ()>>,
    inbox: UnboundedReceiver<Message>,
    bell: Arc<OnceLock<Ringer>>,
    /// Has the work once it is spawned.
    task: JoinSet<()>,
}

impl Job {
    pub(crate) fn new<F>(work: impl FnOnce(Line) -> F) -> Self
    where
        F: Future<Output = Result<Content>> + Send + 'static,
    {
        let (line, inbox) = Line::open();
        let (bell, work) = (line.bell.clone(), line.serve(work(line.clone()).boxed()));
        let reported = async move {
            // Its caller must hear of a bug too, or it would wait for ever.
            let ended = AssertUnwindSafe(work).catch_unwind().await;
            let broken = |_| {
                Err(Error::new(
                    ErrorCode::OutcomeUnknown,
                    "the engine's work broke off",
                ))
            };
            match ended.unwrap_or_else(broken) {
                Ok(content) => line.say("value", content),
                Err(error) => line.say("error", Json::of(&error).unwrap_or_default().into()),
            }
        };
        Self(Mutex::new(State {
            work: reported.boxed().fuse(),
            inbox,
            bell,
            task: JoinSet::new(),
        }))
    }
}

#[pymethods]
impl Job {
    /// Does the work on this thread, without the interpreter's lock, until there is a message.
    fn wait(&self, py: Python<'_>) -> PyResult<Message> {
        loop {
            let heard = py.detach(|| {
                let State { work, inbox, .. } = &mut *self.0.lock();
                let listen = async {
                    loop {
                        tokio::select! {
                            biased;
                            () = &mut *work => {}
                            message = inbox.recv() => break Some(message),
                            () = tokio::time::sleep(SIGNAL_INTERVAL) => break None,
                        }
                    }
                };
                runtime().map(|runtime| runtime.block_on(listen))
            });
            match heard? {
                Some(message) => {
                    return message.ok_or_else(|| PyRuntimeError::new_err("the job has ended"));
                }
                None => py.check_signals()?,
            }
        }
    }

    /// Gives the work to the runtime. It rings `bell` under `number` for each message to `take`.
    fn spawn(&self, bell: &Bell, number: u64) -> PyResult<()> {
        let mut state = self.0.lock();
        state.bell.get_or_init(|| bell.ringer(number));
        let work = std::mem::replace(&mut state.work, Fuse::terminated());
        state.task.spawn_on(work, runtime()?.handle());
        Ok(())
    }

    /// The next message of spawned work, if there is one yet.
    fn take(&self) -> Option<Message> {
        self.0.lock().inbox.try_recv().ok()
    }

    /// Abandons whatever is left of the work.
    fn cancel(&self, py: Python<'_>) {
        py.detach(|| {
            let State { work, task, .. } = &mut *self.0.lock();
            task.abort_all();
            discard(std::mem::replace(work, Fuse::terminated()));
        });
    }
}
