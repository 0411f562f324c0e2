//! Committing events in groups, so that a call never waits for the disk unless it asks to.

use std::{
    sync::{Arc, mpsc},
    thread::JoinHandle,
    time::Duration,
};

use parking_lot::{Condvar, Mutex};

use schemarouter_core::{Effect, Error, ErrorCode, Event, Result, RunEvent};
use tokio::sync::oneshot;

use super::rows::insert;
use crate::database::Database;

/// How long an event waits for company. With the commit itself that stays within 50 ms.
const GROUP_WINDOW: Duration = Duration::from_millis(25);
/// Past this many waiting events, appending waits for the disk: memory stays flat and nothing is lost.
const MAX_WAITING_EVENTS: usize = 65_536;

/// Is told how a commit went, and says whether anybody heard.
type Waiter = Box<dyn FnOnce(Result<()>) -> bool + Send>;

#[derive(Default)]
struct Queue {
    events: Vec<RunEvent>,
    waiters: Vec<Waiter>,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    has_work: Condvar,
    has_room: Condvar,
}

pub(super) struct Writer {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    pub(super) fn start(database: Arc<Database>) -> std::io::Result<Self> {
        let shared = Arc::new(Shared::default());
        let theirs = shared.clone();
        let thread = std::thread::Builder::new()
            .name("traces".into())
            .spawn(move || work(&database, &theirs))?;
        Ok(Self {
            shared,
            thread: Some(thread),
        })
    }

    pub(super) fn append(&self, event: RunEvent) {
        let mut queue = self.shared.queue.lock();
        self.shared
            .has_room
            .wait_while(&mut queue, |queue| queue.events.len() >= MAX_WAITING_EVENTS);
        queue.events.push(event);
        if queue.events.len() == 1 {
            self.shared.has_work.notify_one();
        }
    }

    pub(super) async fn flush(&self) -> Result<()> {
        let (sender, receiver) = oneshot::channel();
        self.after_commit(Box::new(|outcome| sender.send(outcome).is_ok()));
        receiver
            .await
            .unwrap_or_else(|_| Err(Error::new(ErrorCode::Store, "the trace writer has stopped")))
    }

    /// Blocks until what was appended can be read back.
    pub(super) fn catch_up(&self) {
        let (sender, receiver) = mpsc::channel::<()>();
        self.after_commit(Box::new(|_| {
            drop(sender);
            false
        }));
        receiver.recv().unwrap_or_default();
    }

    fn after_commit(&self, waiter: Waiter) {
        self.shared.queue.lock().waiters.push(waiter);
        self.shared.has_work.notify_one();
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.shared.queue.lock().is_closed = true;
        self.shared.has_work.notify_one();
        self.thread.take().map(JoinHandle::join);
    }
}

impl std::fmt::Debug for Writer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Writer").finish_non_exhaustive()
    }
}

fn work(database: &Database, shared: &Shared) {
    // A group that fails is tried again with the next, so every flush fails until it is on disk.
    let mut unwritten = Vec::new();
    // Why events were given up, until a flush has reported it.
    let mut loss = Ok(());
    loop {
        let mut queue = shared.queue.lock();
        let can_wait = |queue: &mut Queue| queue.waiters.is_empty() && !queue.is_closed;
        shared.has_work.wait_while(&mut queue, |queue| {
            queue.events.is_empty() && can_wait(queue)
        });
        shared
            .has_work
            .wait_while_for(&mut queue, can_wait, GROUP_WINDOW);
        let Queue {
            events,
            waiters,
            is_closed,
        } = std::mem::take(&mut *queue);
        drop(queue);
        shared.has_room.notify_all();
        unwritten.extend(events);
        let outcome = match unwritten.is_empty() {
            true => Ok(()),
            false => database.write(|connection| insert(connection, &unwritten)),
        };
        if outcome.is_ok() {
            unwritten.clear();
        } else if unwritten.len() > MAX_WAITING_EVENTS {
            unwritten.retain(starts_write);
            loss = outcome.clone();
        }
        let told = outcome.and(loss.clone());
        for waiter in waiters {
            if waiter(told.clone()) {
                loss = Ok(());
            }
        }
        if is_closed {
            return;
        }
    }
}

/// Such an event is never given up: its write is sent as soon as a flush succeeds.
fn starts_write(event: &RunEvent) -> bool {
    matches!(event.event, Event::CallStarted { effect, .. } if effect != Effect::ReadOnly)
}
