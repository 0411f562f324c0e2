//! A run's events as spans: one for the run, and inside it one for each call.

use jiff::Timestamp;
use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceRequest,
    common::v1::{AnyValue, InstrumentationScope, KeyValue, any_value::Value},
    resource::v1::Resource,
    trace::v1::{ResourceSpans, ScopeSpans, Span, Status, span, status::StatusCode},
};
use schemarouter_core::{Event, Fingerprint, Route, RunEvent, excerpt};

/// The error of a span whose run was dropped before it ended.
const ABANDONED: &str = "abandoned";

pub(crate) fn request(service_name: &str, spans: Vec<Span>) -> ExportTraceServiceRequest {
    let scope = InstrumentationScope {
        name: "schemarouter".to_owned(),
        version: env!("CARGO_PKG_VERSION").to_owned(),
        ..InstrumentationScope::default()
    };
    ExportTraceServiceRequest {
        resource_spans: vec![ResourceSpans {
            resource: Some(Resource {
                attributes: vec![text("service.name", service_name)],
                ..Resource::default()
            }),
            scope_spans: vec![ScopeSpans {
                scope: Some(scope),
                spans,
                ..ScopeSpans::default()
            }],
            ..ResourceSpans::default()
        }],
    }
}

pub(crate) fn spans(events: &[RunEvent]) -> Vec<Span> {
    let Some(first) = events.first() else {
        return Vec::new();
    };
    let mut run = open(first, "schemarouter.run".to_owned());
    run.attributes
        .push(text("schemarouter.run_id", &first.run_id));
    let (mut spans, mut call) = (Vec::new(), None::<Span>);
    for event in events {
        match &event.event {
            Event::Planned { status, .. } => run
                .attributes
                .push(text("schemarouter.plan.status", status)),
            Event::CallStarted {
                route,
                fingerprint,
                effect,
                argument_names,
                fields,
                ..
            } => {
                call.insert(open_call(event, route, &run))
                    .attributes
                    .extend(
                        [
                            text("schemarouter.effect", effect),
                            number("schemarouter.argument_count", argument_names.len()),
                            number("schemarouter.field_count", fields.len()),
                        ]
                        .into_iter()
                        .chain(
                            fingerprint
                                .map(|fingerprint| text("schemarouter.fingerprint", fingerprint)),
                        ),
                    );
            }
            Event::Retrying {
                attempt,
                error,
                wait_microseconds,
                ..
            } => call.as_mut().unwrap_or(&mut run).events.push(moment(
                event,
                vec![
                    text("error.type", error),
                    number("schemarouter.attempt", *attempt),
                    number("schemarouter.wait_microseconds", *wait_microseconds),
                ],
            )),
            Event::FellBack { from, route } => run.events.push(moment(
                event,
                vec![
                    text("schemarouter.from", from),
                    text("schemarouter.to", route),
                ],
            )),
            Event::CallFinished {
                route,
                outcome,
                response_bytes,
                result_bytes,
                warnings,
                error,
                ..
            } => {
                let mut span = call.take().unwrap_or_else(|| open_call(event, route, &run));
                span.attributes.extend([
                    text("schemarouter.outcome", outcome),
                    number("schemarouter.response_bytes", *response_bytes),
                    number("schemarouter.result_bytes", *result_bytes),
                    number("schemarouter.warning_count", *warnings),
                ]);
                spans.push(close(span, event.at, *error));
            }
            Event::RunFinished { error, .. } => {
                spans.push(close(run, event.at, *error));
                return spans;
            }
            _ => {}
        }
    }
    spans.extend(
        call.into_iter()
            .chain([run])
            .map(|span| close(span, Timestamp::now(), Some(ABANDONED))),
    );
    spans
}

/// Ids follow from the run's id, so that a batch which is sent twice holds the same spans.
fn open(event: &RunEvent, name: String) -> Span {
    let run = event.run_id.0.as_bytes();
    Span {
        trace_id: Fingerprint::of([run]).0[..16].to_vec(),
        span_id: Fingerprint::of([run, &event.sequence.to_le_bytes()]).0[..8].to_vec(),
        name,
        kind: span::SpanKind::Internal.into(),
        start_time_unix_nano: nanoseconds(event.at),
        ..Span::default()
    }
}

fn open_call(event: &RunEvent, route: &Route, run: &Span) -> Span {
    let route = route.to_string();
    let route = excerpt(&route, 400);
    Span {
        parent_span_id: run.span_id.clone(),
        attributes: vec![
            text("gen_ai.operation.name", "execute_tool"),
            text("gen_ai.tool.name", &route),
        ],
        ..open(event, format!("execute_tool {route}"))
    }
}

fn close(mut span: Span, at: Timestamp, error: Option<impl ToString>) -> Span {
    span.end_time_unix_nano = nanoseconds(at);
    if let Some(error) = error.map(|error| error.to_string()) {
        span.attributes.push(text("error.type", &error));
        span.status = Some(Status {
            code: StatusCode::Error.into(),
            message: error,
        });
    }
    span
}

fn moment(event: &RunEvent, attributes: Vec<KeyValue>) -> span::Event {
    span::Event {
        time_unix_nano: nanoseconds(event.at),
        name: event.event.name().to_owned(),
        attributes,
        ..span::Event::default()
    }
}

fn text(key: &str, value: impl ToString) -> KeyValue {
    attribute(key, Value::StringValue(value.to_string()))
}

fn number(key: &str, value: impl TryInto<i64>) -> KeyValue {
    attribute(key, Value::IntValue(value.try_into().unwrap_or(i64::MAX)))
}

fn attribute(key: &str, value: Value) -> KeyValue {
    KeyValue {
        key: key.to_owned(),
        value: Some(AnyValue { value: Some(value) }),
        ..KeyValue::default()
    }
}

fn nanoseconds(time: Timestamp) -> u64 {
    time.as_nanosecond().try_into().unwrap_or_default()
}
