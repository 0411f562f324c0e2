//! A Python run event as one of ours. Python records no fingerprint, effect or size, so those stay unknown.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemarouter_core::{
    Arguments, Effect, Error, ErrorCode, Event, FieldPath, Json, Labels, Outcome, PlanStatus,
    Result, Route, RunEvent, RunId,
};
use serde::Deserialize;

#[derive(Deserialize)]
struct Document {
    event: Kind,
    run_id: RunId,
    sequence: u32,
    timestamp: Timestamp,
    tags: Vec<String>,
    metadata: BTreeMap<String, Json>,
    tool: Option<String>,
    endpoint: Option<String>,
    data: Data,
}

#[derive(Deserialize, Clone, Copy, PartialEq, Eq)]
enum Kind {
    #[serde(rename = "run.start")]
    RunStart,
    #[serde(rename = "plan.end")]
    PlanEnd,
    #[serde(rename = "tool.start")]
    ToolStart,
    #[serde(rename = "tool.end", alias = "tool.error")]
    ToolEnd,
    #[serde(rename = "run.end", alias = "run.error")]
    RunEnd,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    input: Option<Json>,
    call_count: usize,
    warnings: Vec<String>,
    plan: Option<Json>,
    argument_names: Vec<String>,
    arguments: Option<Arguments>,
    fields: Vec<String>,
    result: Option<Json>,
    error_type: Option<String>,
    message: Option<String>,
}

/// Reads the events of each run in their order.
#[derive(Default)]
pub(super) struct Reader {
    previous: Option<Timestamp>,
}

impl Reader {
    pub(super) fn read(&mut self, document: &str) -> Result<RunEvent> {
        let Document {
            event,
            run_id,
            sequence,
            timestamp: at,
            tags,
            metadata,
            tool,
            endpoint,
            data,
        } = super::parse(document)?;
        let since_previous = at.duration_since(self.previous.replace(at).unwrap_or(at));
        let route = || {
            let named = tool
                .as_deref()
                .zip(endpoint.as_deref().filter(|endpoint| !endpoint.is_empty()));
            let route = named.map(|(tool, endpoint)| Route::new(&super::tool_key(tool), endpoint));
            route.ok_or_else(|| {
                Error::new(
                    ErrorCode::Store,
                    format!("event {sequence} names no tool and endpoint"),
                )
            })
        };
        let (error, outcome) = data.error_type.as_deref().map(cause).unzip();
        let message = data.error_type.map(|name| {
            data.message
                .map_or(name.clone(), |message| format!("{name}: {message}"))
        });
        let event = match event {
            Kind::RunStart => Event::RunStarted {
                routes: Vec::new(),
                query: data
                    .input
                    .map(|input| input.get("query").unwrap_or(input).plain().into_owned()),
                labels: Labels { tags, metadata },
            },
            Kind::PlanEnd => Event::Planned {
                status: if data.call_count == 0 {
                    PlanStatus::NoRoute
                } else {
                    PlanStatus::Ready
                },
                call_count: data.call_count,
                warnings: data.warnings.len(),
                plan: data.plan.or_else(|| {
                    data.warnings
                        .first()
                        .and(Json::of(&BTreeMap::from([("warnings", &data.warnings)])).ok())
                }),
            },
            Kind::ToolStart => Event::CallStarted {
                route: route()?,
                fingerprint: None,
                effect: Effect::Unclassified,
                argument_names: data.argument_names,
                arguments: data.arguments,
                fields: data
                    .fields
                    .into_iter()
                    .map(|name| FieldPath::from_iter([name]))
                    .collect(),
            },
            Kind::ToolEnd => Event::CallFinished {
                route: route()?,
                outcome: outcome.unwrap_or(Outcome::Done),
                microseconds: since_previous.as_micros().try_into().unwrap_or_default(),
                response_bytes: 0,
                result_bytes: 0,
                warnings: 0,
                error,
                message,
                data: data.result.and_then(|result| result.get("data")),
            },
            Kind::RunEnd => Event::RunFinished { error, message },
        };
        Ok(RunEvent {
            run_id,
            sequence,
            at,
            event,
        })
    }
}

/// The code for the name of an exception, and how far its call is known to have got.
fn cause(exception: &str) -> (ErrorCode, Outcome) {
    match exception {
        "PolicyViolationError" => (ErrorCode::PolicyDenied, Outcome::NotSent),
        "ApprovalDeniedError" => (ErrorCode::NotApproved, Outcome::NotSent),
        "SchemaDriftError" => (ErrorCode::StalePlan, Outcome::NotSent),
        "BindingDriftError" => (ErrorCode::StaleBinding, Outcome::NotSent),
        "PlanValidationError" => (ErrorCode::InvalidArguments, Outcome::NotSent),
        "PlanningError" => (ErrorCode::NotReady, Outcome::NotSent),
        "ModelAnalysisError" => (ErrorCode::Model, Outcome::NotSent),
        "ExecutionBudgetExceededError" => (ErrorCode::BudgetExceeded, Outcome::Unknown),
        "ExecutionHookError" => (ErrorCode::PolicyDenied, Outcome::Unknown),
        _ => (ErrorCode::ToolFailed, Outcome::Unknown),
    }
}
