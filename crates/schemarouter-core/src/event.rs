//! What happens during a run. Events hold no request text, argument values or data unless asked to.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Arguments, Effect, ErrorCode, FieldPath, Fingerprint, Json, Outcome, PlanStatus, Route, RunId,
};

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
        /// What its caller said about it.
        #[serde(default, skip_serializing_if = "Labels::is_empty")]
        labels: Labels,
    },
    /// The run comes from a plan.
    Planned {
        /// How far the plan could be relied on.
        status: PlanStatus,
        /// How many calls it has.
        call_count: usize,
        /// How many warnings it has.
        warnings: usize,
        /// The plan, with payloads on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        plan: Option<Json>,
    },
    /// A call passed every check and is about to be sent.
    CallStarted {
        /// Where it goes.
        route: Route,
        /// The endpoint's fingerprint, which an imported trace lacks.
        fingerprint: Option<Fingerprint>,
        /// Its effect under local policy.
        effect: Effect,
        /// The names of its arguments.
        argument_names: Vec<String>,
        /// Their values, with payloads on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        arguments: Option<Arguments>,
        /// The fields to return; all where empty.
        #[serde(default)]
        fields: Vec<FieldPath>,
    },
    /// An attempt failed, and another follows.
    Retrying {
        /// Where it went.
        route: Route,
        /// Which attempt failed, from 1.
        attempt: u32,
        /// Why.
        error: ErrorCode,
        /// How long the wait before the next one is.
        wait_microseconds: u64,
    },
    /// A read failed, and goes to a route that was declared equivalent.
    FellBack {
        /// The route that failed.
        from: Route,
        /// The one that is tried in its place.
        route: Route,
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
        /// The error's message, with payloads on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
}

/// What a caller says about its run, for finding it again. It is always kept in the trace.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Labels {
    /// Words.
    pub tags: Vec<String>,
    /// Named values.
    pub metadata: BTreeMap<String, Json>,
}

impl Labels {
    fn is_empty(&self) -> bool {
        self.tags.is_empty() && self.metadata.is_empty()
    }
}

impl Event {
    /// The route that it is about.
    pub fn route(&self) -> Option<&Route> {
        match self {
            Self::CallStarted { route, .. }
            | Self::Retrying { route, .. }
            | Self::FellBack { route, .. }
            | Self::CallFinished { route, .. } => Some(route),
            Self::RunStarted { .. } | Self::Planned { .. } | Self::RunFinished { .. } => None,
        }
    }

    /// The name under which people see it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::RunStarted { .. } => "run.start",
            Self::Planned { .. } => "plan.end",
            Self::CallStarted { .. } => "tool.start",
            Self::Retrying { .. } => "tool.retry",
            Self::FellBack { .. } => "tool.fallback",
            Self::CallFinished { error: None, .. } => "tool.end",
            Self::CallFinished { .. } => "tool.error",
            Self::RunFinished { error: None, .. } => "run.end",
            Self::RunFinished { .. } => "run.error",
        }
    }
}
