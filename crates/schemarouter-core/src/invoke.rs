//! The boundary between the executor and whatever carries a call.

use std::{
    collections::BTreeMap,
    future::Future,
    pin::Pin,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    Arguments, Effect, Endpoint, Error, ErrorCode, FieldPath, Json, NextPage, Outcome, Upload,
};

/// The future that the asynchronous traits return.
pub type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// Carries checked calls to one tool. Only the executor calls it.
pub trait Invoker: Send + Sync {
    /// Sends one call. Dropping the future abandons it.
    fn invoke<'a>(&'a self, call: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>>;

    /// Whether its calls leave this process, and so count against a budget of remote attempts.
    fn is_remote(&self) -> bool {
        true
    }
}

/// A call that passed every check.
#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    /// Where it goes.
    pub endpoint: &'a Endpoint,
    /// The effect that it was cleared with, which policy may have set over the endpoint's own.
    pub effect: Effect,
    /// When this attempt times out. It is abandoned shortly after.
    pub deadline: Instant,
    /// Every argument, by its name.
    pub arguments: &'a Arguments,
    /// The body that the arguments add up to, if one is to be sent.
    pub body: Option<&'a Json>,
    /// Files, by the body member that each fills; by the empty name for the whole body.
    pub files: &'a BTreeMap<String, Upload>,
    /// The fields that will be kept, for a tool that can send fewer; all where empty.
    pub fields: &'a [FieldPath],
    /// The link to follow in place of the endpoint's own URL, from the reply before.
    pub page_url: Option<&'a str>,
    /// The most bytes to read.
    pub max_response_bytes: usize,
    /// Hears how far a long call has got.
    pub progress: Option<&'a Arc<ProgressSink>>,
}

/// How far a long call has got.
#[derive(Debug, Clone, PartialEq)]
pub struct Progress {
    /// How much is done.
    pub done: f64,
    /// How much there is, if that is known.
    pub total: Option<f64>,
    /// What is being done.
    pub message: Option<String>,
}

/// Hears [`Progress`].
pub type ProgressSink = dyn Fn(Progress) + Send + Sync;

/// A tool's successful answer.
#[derive(Debug, Clone, Default)]
pub struct Reply {
    /// What it sent.
    pub payload: Payload,
    /// Images and other content that came beside it, as MCP content blocks.
    pub attachments: Vec<Json>,
    /// What it, or the invoker, wants the caller to know.
    pub warnings: Vec<String>,
    /// Present when it has more to give.
    pub next_page: Option<NextPage>,
}

impl From<Payload> for Reply {
    fn from(payload: Payload) -> Self {
        Self {
            payload,
            ..Self::default()
        }
    }
}

/// The content of a [`Reply`].
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub enum Payload {
    /// Nothing.
    #[default]
    Empty,
    /// Text that is said to be JSON. The executor checks that it is.
    Json(String),
    /// Any other text.
    Text(String),
    /// Anything else.
    Binary {
        /// What it is.
        media_type: String,
        /// The content.
        bytes: Vec<u8>,
    },
    /// The tool reported success, and its content could not be read.
    Unreadable(Error),
}

impl Payload {
    /// Content that was given up on because it is larger than `limit` bytes.
    pub fn too_large(limit: usize) -> Self {
        let error = Error::new(
            ErrorCode::LimitExceeded,
            format!("the reply is larger than {limit} bytes"),
        );
        Self::Unreadable(
            error.with_hint(
                "ask for less, or raise `max_response_bytes` under [limits] in config.toml",
            ),
        )
    }

    /// Its size in bytes.
    pub fn size(&self) -> usize {
        match self {
            Self::Empty | Self::Unreadable(_) => 0,
            Self::Json(text) | Self::Text(text) => text.len(),
            Self::Binary { bytes, .. } => bytes.len(),
        }
    }
}

/// Why a call brought no [`Reply`].
#[derive(Debug, Clone)]
pub struct Failure {
    /// The cause.
    pub error: Error,
    /// How far the call got.
    pub outcome: Outcome,
    /// The tool's own words, of which the executor shows a bounded part.
    pub explanation: String,
    /// Present when trying again may help: the least time to wait first.
    pub retry_after: Option<Duration>,
}

impl Failure {
    /// The tool never saw the call.
    pub fn not_sent(error: Error) -> Self {
        Self {
            error,
            outcome: Outcome::NotSent,
            explanation: String::new(),
            retry_after: None,
        }
    }

    /// The tool answered that it did not do it.
    pub fn refused(error: Error) -> Self {
        Self {
            outcome: Outcome::Done,
            ..Self::not_sent(error)
        }
    }

    /// The call was sent, and may or may not have taken effect.
    pub fn unknown(error: Error) -> Self {
        Self {
            outcome: Outcome::Unknown,
            ..Self::not_sent(error)
        }
    }

    /// Marks the failure as one that may pass by itself.
    #[must_use]
    pub fn transient(self) -> Self {
        Self {
            retry_after: Some(Duration::ZERO),
            ..self
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::not_sent(error)
    }
}
