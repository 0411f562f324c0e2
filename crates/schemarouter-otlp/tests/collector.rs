//! What reaches a collector, read back with the protocol's own types.
#![cfg(test)]

use std::sync::Arc;

use opentelemetry_proto::tonic::{
    collector::trace::v1::{
        ExportTracePartialSuccess, ExportTraceServiceRequest, ExportTraceServiceResponse,
    },
    trace::v1::Span,
};
use prost::Message;
use schemarouter_core::{Exporter, Host, Json, RunEvent};
use schemarouter_otlp::{Collector, OtlpExporter};
use wiremock::{
    Mock, MockServer, ResponseTemplate,
    matchers::{header, path},
};

const RUN: [&str; 5] = [
    r#"{"run_started": {"routes": ["lab.get"]}}"#,
    r#"{"call_started": {"route": "lab.get", "fingerprint": null, "effect": "read_only", "argument_names": ["id"]}}"#,
    r#"{"retrying": {"route": "lab.get", "attempt": 1, "error": "timeout", "wait_microseconds": 5}}"#,
    r#"{"call_finished": {"route": "lab.get", "outcome": "done", "microseconds": 9, "response_bytes": 3, "result_bytes": 2, "warnings": 0}}"#,
    r#"{"run_finished": {}}"#,
];

fn events(count: usize) -> Vec<RunEvent> {
    let event = |(place, event)| {
        format!(
            r#"{{"run_id": "r{count}", "sequence": {place}, "at": "2020-01-01T00:00:0{place}Z", "event": {event}}}"#
        )
    };
    RUN[..count]
        .iter()
        .enumerate()
        .map(|numbered| Json::parse(&event(numbered)).unwrap().read().unwrap())
        .collect()
}

async fn collector(answers: Vec<ResponseTemplate>) -> (MockServer, OtlpExporter) {
    let server = MockServer::start().await;
    for answer in answers {
        let mock = Mock::given(path("/otel/v1/traces"))
            .and(header("x-key", "sesame"))
            .and(header("content-type", "application/x-protobuf"));
        mock.respond_with(answer)
            .up_to_n_times(1)
            .mount(&server)
            .await;
    }
    let collector = Collector::new(&format!("{}/otel/", server.uri()))
        .unwrap()
        .header_env("x-key", "KEY")
        .unwrap();
    let host = Host {
        credentials: Arc::new(|_| Some("sesame".to_owned())),
        ..Host::default()
    };
    (server, OtlpExporter::new(collector, host))
}

async fn last_spans(server: &MockServer) -> Vec<Span> {
    let body = server
        .received_requests()
        .await
        .unwrap()
        .pop()
        .unwrap()
        .body;
    ExportTraceServiceRequest::decode(&*body)
        .unwrap()
        .resource_spans
        .remove(0)
        .scope_spans
        .remove(0)
        .spans
}

#[tokio::test]
async fn a_call_is_a_span_inside_its_run_and_a_busy_collector_is_asked_again() {
    let (server, exporter) =
        collector(vec![ResponseTemplate::new(503), ResponseTemplate::new(200)]).await;
    exporter.export(&events(5));
    exporter.flush().await.unwrap();
    let [call, run] = &last_spans(&server).await[..] else {
        panic!()
    };
    assert_eq!(
        (&*call.name, &*run.name),
        ("execute_tool lab.get", "schemarouter.run")
    );
    assert_eq!(
        (&call.trace_id, &call.parent_span_id),
        (&run.trace_id, &run.span_id)
    );
    assert_eq!(
        (call.trace_id.len(), call.span_id.len(), &call.status),
        (16, 8, &None)
    );
    assert_eq!(
        call.end_time_unix_nano - call.start_time_unix_nano,
        2_000_000_000
    );
    assert_eq!(call.events[0].name, "tool.retry");
}

#[tokio::test]
async fn an_abandoned_run_is_sent_on_drop_as_a_failure() {
    let (server, exporter) = collector(vec![ResponseTemplate::new(200)]).await;
    exporter.export(&events(2));
    drop(exporter);
    let statuses: Vec<_> = last_spans(&server)
        .await
        .into_iter()
        .map(|span| span.status.unwrap().message)
        .collect();
    assert_eq!(statuses, ["abandoned"; 2]);
}

#[tokio::test]
async fn each_loss_is_reported_once() {
    let partial_success = Some(ExportTracePartialSuccess {
        rejected_spans: 1,
        error_message: String::new(),
    });
    let partly = ResponseTemplate::new(200).set_body_raw(
        ExportTraceServiceResponse { partial_success }.encode_to_vec(),
        "application/x-protobuf",
    );
    let (_server, exporter) = collector(vec![ResponseTemplate::new(400), partly]).await;
    for start in ["2 spans did not reach", "1 spans did not reach"] {
        exporter.export(&events(5));
        assert!(
            exporter
                .flush()
                .await
                .unwrap_err()
                .message
                .starts_with(start)
        );
        exporter.flush().await.unwrap();
    }
}
