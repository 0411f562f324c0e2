//! What happens during a run. Events hold no request text, argument values or data unless asked to.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Arguments, Effect, ErrorCode, Fingerprint, Json, Outcome, Route, RunId};

/// One step of a run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RunEvent {
    /// The run.
    pub run_id: RunId,
    /// Its place in the run, from 0.
    pub sequence: u32,
    /// When it happened.
    pub at: Timestamp,
    /// What happened.
    pub event: Event,
}

/// The kinds of [`RunEvent`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// The run began.
    RunStarted {
        /// The routes that it means to call.
        routes: Vec<Route>,
        /// The request's words, with payloads on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        query: Option<String>,
    },
    /// A call passed every check and is about to be sent.
    CallStarted {
        /// Where it goes.
        route: Route,
        /// The endpoint's fingerprint.
        fingerprint: Fingerprint,
        /// Its effect under local policy.
        effect: Effect,
        /// The names of its arguments.
        argument_names: Vec<String>,
        /// Their values, with payloads on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        arguments: Option<Arguments>,
    },
    /// A call ended, sent or not.
    CallFinished {
        /// Where it went.
        route: Route,
        /// How far it got.
        outcome: Outcome,
        /// How long it took.
        microseconds: u64,
        /// The size of the reply.
        response_bytes: usize,
        /// The size of the result.
        result_bytes: usize,
        /// How many warnings the result has.
        warnings: usize,
        /// Why it failed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<ErrorCode>,
        /// The error's message, with payloads on: a server's explanation may quote arguments.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        message: Option<String>,
        /// The result, with payloads on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        data: Option<Json>,
    },
    /// The run ended. A trace without this event is incomplete.
    RunFinished {
        /// Why it failed.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        error: Option<ErrorCode>,
    },
}
