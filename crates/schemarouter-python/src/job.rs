//! One piece of work, driven by the thread that waits for it or by the runtime.

use std::{
    io::Read,
    os::{fd::AsRawFd, unix::net::UnixStream},
    sync::{Arc, OnceLock},
    time::Duration,
};

use futures_util::{FutureExt, future::Fuse};
use parking_lot::Mutex;
use pyo3::{exceptions::PyRuntimeError, prelude::*};
use schemarouter::{Json, Result, core::BoxFuture};
use tokio::{
    sync::mpsc::{UnboundedReceiver, error::TryRecvError},
    task::JoinSet,
};

use crate::{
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
    bell: Arc<OnceLock<UnixStream>>,
    /// Once the runtime has the work: its task, and the socket that the bell makes readable.
    spawned: Option<(JoinSet<()>, UnixStream)>,
}

impl Job {
    pub(crate) fn new<F>(work: impl FnOnce(Line) -> F) -> Self
    where
        F: Future<Output = Result<Content>> + Send + 'static,
    {
        let (line, inbox) = Line::open();
        let (bell, work) = (line.bell.clone(), line.serve(work(line.clone()).boxed()));
        let reported = async move {
            match work.await {
                Ok(content) => line.say("value", content),
                Err(error) => line.say("error", Json::of(&error).unwrap_or_default().into()),
            }
        };
        Self(Mutex::new(State {
            work: reported.boxed().fuse(),
            inbox,
            bell,
            spawned: None,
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
                Some(message) => return message.ok_or_else(broken),
                None => py.check_signals()?,
            }
        }
    }

    /// Gives the work to the runtime. The descriptor is readable when there are messages to `take`.
    fn spawn(&self) -> PyResult<i32> {
        let (mut state, mut task) = (self.0.lock(), JoinSet::new());
        let (bell, ear) = UnixStream::pair()?;
        bell.set_nonblocking(true)?;
        ear.set_nonblocking(true)?;
        let descriptor = ear.as_raw_fd();
        // With the work as its only owner, the bell closes if the work breaks off.
        std::mem::take(&mut state.bell).get_or_init(|| bell);
        let work = std::mem::replace(&mut state.work, Fuse::terminated());
        task.spawn_on(work, runtime()?.handle());
        state.spawned = Some((task, ear));
        Ok(descriptor)
    }

    /// The next message of spawned work, if there is one yet.
    fn take(&self) -> PyResult<Option<Message>> {
        let State { inbox, spawned, .. } = &mut *self.0.lock();
        if let Some((_, ear)) = spawned {
            // Before the inbox is looked at, so that no ring is lost.
            ear.read(&mut [0; 256]).unwrap_or_default();
        }
        match inbox.try_recv() {
            Ok(message) => Ok(Some(message)),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(broken()),
        }
    }

    /// Abandons whatever is left of the work.
    fn cancel(&self, py: Python<'_>) {
        py.detach(|| {
            let State { work, spawned, .. } = &mut *self.0.lock();
            discard((std::mem::replace(work, Fuse::terminated()), spawned.take()));
        });
    }
}

fn broken() -> PyErr {
    PyRuntimeError::new_err("the engine's work broke off without an answer")
}
