//! What a job says to the Python code that drives it, and how it asks that code a question.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicU64, Ordering},
};

use parking_lot::Mutex;
use pyo3::{prelude::*, types::PyBytes};
use schemarouter::Json;
use serde::Deserialize;
use tokio::sync::{mpsc, oneshot};

use crate::bell::Ringer;

tokio::task_local! {
    /// Whose work is being polled. A router's hooks and invokers are shared by all of its callers.
    static LINE: Line;
}

/// One thing that a job says.
#[pyclass(frozen, module = "schemarouter._native")]
pub(crate) struct Message {
    /// `value`, `item`, `error`, `withdrawn`, or the name of a question.
    #[pyo3(get)]
    kind: &'static str,
    /// The place in its batch of the run that speaks.
    #[pyo3(get)]
    place: usize,
    /// Which question it is, or withdraws.
    #[pyo3(get)]
    number: u64,
    content: Content,
    asker: Mutex<Option<oneshot::Sender<Reply>>>,
}

/// A document, and the data of the results in it. Data travels apart, so that Python parses it once.
#[derive(Default)]
pub(crate) struct Content {
    pub(crate) document: Json,
    pub(crate) data: Vec<Json>,
}

impl From<Json> for Content {
    fn from(document: Json) -> Self {
        Self {
            document,
            data: Vec::new(),
        }
    }
}

/// What came of the user's code.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reply {
    /// It returned this JSON.
    #[serde(skip)]
    Returned(String),
    /// Its own types refused the arguments, so it was not called.
    Rejected(String),
    /// It returned something that cannot be used.
    Unusable(String),
    /// It raised an exception.
    Raised(String),
    /// It raised one that may pass by itself.
    Transient(String),
}

#[pymethods]
impl Message {
    #[getter]
    fn document<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, self.content.document.text().as_bytes())
    }

    #[getter]
    fn data(&self) -> Vec<&[u8]> {
        let texts = self.content.data.iter().map(Json::text);
        texts.map(str::as_bytes).collect()
    }

    /// Answers a question with JSON. Only the first answer or failure counts.
    fn answer(&self, json: &[u8]) {
        self.settle(match str::from_utf8(json) {
            Ok(text) => Reply::Returned(text.to_owned()),
            Err(cause) => Reply::Unusable(cause.to_string()),
        });
    }

    /// Says why a question has no answer: `rejected`, `unusable`, `raised` or `transient`.
    fn fail(&self, how: &str, words: &str) -> PyResult<()> {
        let reply = Json::object([(how, words.into())]).read();
        self.settle(reply.map_err(crate::refusal)?);
        Ok(())
    }
}

impl Message {
    fn settle(&self, reply: Reply) {
        if let Some(asker) = self.asker.lock().take() {
            asker.send(reply).unwrap_or_default();
        }
    }
}

/// The speaking end of one job.
#[derive(Clone)]
pub(crate) struct Line {
    sender: mpsc::UnboundedSender<Message>,
    /// Set where an event loop listens.
    pub(crate) bell: Arc<OnceLock<Ringer>>,
    place: usize,
}

impl Line {
    pub(crate) fn open() -> (Self, mpsc::UnboundedReceiver<Message>) {
        let (sender, receiver) = mpsc::unbounded_channel();
        let line = Self {
            sender,
            bell: Arc::default(),
            place: 0,
        };
        (line, receiver)
    }

    /// The line of one run of a batch.
    pub(crate) fn at(&self, place: usize) -> Self {
        Self {
            place,
            ..self.clone()
        }
    }

    /// Has the questions of `work` go through this line.
    pub(crate) fn serve<F: Future>(&self, work: F) -> impl Future<Output = F::Output> + use<F> {
        LINE.scope(self.clone(), work)
    }

    pub(crate) fn say(&self, kind: &'static str, content: Content) {
        self.send(kind, 0, content, None);
    }

    fn send(
        &self,
        kind: &'static str,
        number: u64,
        content: Content,
        asker: Option<oneshot::Sender<Reply>>,
    ) {
        let message = Message {
            kind,
            place: self.place,
            number,
            content,
            asker: Mutex::new(asker),
        };
        self.sender.send(message).unwrap_or_default();
        if let Some(bell) = self.bell.get() {
            bell.ring();
        }
    }
}

/// Asks the Python code that drives the current job. Dropping the future withdraws the question.
pub(crate) async fn ask(kind: &'static str, content: Content) -> Reply {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    let unanswered = || Reply::Raised("its caller is gone".to_owned());
    let Ok(line) = LINE.try_with(Line::clone) else {
        return unanswered();
    };
    let (number, (asker, reply)) = (NEXT.fetch_add(1, Ordering::Relaxed), oneshot::channel());
    line.send(kind, number, content, Some(asker));
    let mut waiting = Waiting(Some((line, number)));
    let reply = reply.await.unwrap_or_else(|_| unanswered());
    waiting.0 = None;
    reply
}

struct Waiting(Option<(Line, u64)>);

impl Drop for Waiting {
    fn drop(&mut self) {
        if let Some((line, number)) = &self.0 {
            line.send("withdrawn", *number, Content::default(), None);
        }
    }
}
