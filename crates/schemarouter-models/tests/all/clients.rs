use std::{sync::Arc, time::Duration};

use schemarouter_core::{
    ErrorCode, Host,
    model::{DecisionBackend, DecisionOption, DecisionRequest, Embedder, Question},
};
use schemarouter_models::{Chat, ChatApi, ChatDecider, RemoteEmbedder, Service, SystemOne};
use serde_json::json;
use wiremock::{
    Mock, MockServer, ResponseTemplate,
    matchers::{header, path},
};

const KEY: &str = "planted-key-77aa";

async fn serving(base: &str, at: &str, answer: ResponseTemplate) -> (MockServer, Service, Host) {
    let server = MockServer::start().await;
    Mock::given(path(at))
        .and(header("authorization", format!("Bearer {KEY}")))
        .respond_with(answer)
        .mount(&server)
        .await;
    let service = Service::new(&format!("{}{base}", server.uri()), "small")
        .unwrap()
        .credential("KEY")
        .unwrap();
    (
        server,
        service,
        Host {
            credentials: Arc::new(|_| Some(KEY.to_owned())),
            ..Host::default()
        },
    )
}

fn ok(body: serde_json::Value) -> ResponseTemplate {
    ResponseTemplate::new(200).set_body_json(body)
}

fn request(max_selections: usize) -> DecisionRequest {
    let option = |id: &str| DecisionOption {
        id: id.into(),
        label: String::new(),
        description: String::new(),
    };
    DecisionRequest {
        question: Question::Fields,
        query: "q".into(),
        context: String::new(),
        options: vec![option("a"), option("b")],
        max_selections,
    }
}

#[tokio::test]
async fn system_one_is_found_under_any_start_of_its_path_and_may_abstain() {
    let answers = json!({"answers": {"choice": {"choice": "b", "confidence": 0.6}, "a": {"noul": 0.9}, "b": {"noul": 0.2}}});
    for base in ["", "/", "/v1", "/v1/systemone"] {
        let (_server, service, host) = serving(base, "/v1/systemone", ok(answers.clone())).await;
        let backend = SystemOne::new(service, host);
        assert_eq!(backend.decide(&request(1)).await.unwrap(), ["b"]);
        assert_eq!(backend.decide(&request(2)).await.unwrap(), ["a"]);
        assert!(
            backend
                .min_confidence(0.7)
                .decide(&request(1))
                .await
                .unwrap()
                .is_empty()
        );
    }
}

#[tokio::test]
async fn a_chat_answer_is_json_or_a_clear_error_without_the_key() {
    let saying = |content: &str| ok(json!({"choices": [{"message": {"content": content}}]}));
    for (answer, expected) in [
        (saying("```json\n{\"choices\": [\"b\"]}\n```"), "[\"b\"]"),
        (saying("I would pick b."), "not the JSON that was asked for"),
        (
            saying(r#"{"choices": ["b"], "run": "rm"}"#),
            "unknown field",
        ),
        (ok(json!({"choices": []})), "its answer is empty"),
        (
            ResponseTemplate::new(401).set_body_string(format!("bad key {KEY}")),
            "401 Unauthorized: bad key [redacted]",
        ),
        (
            saying("{}").set_delay(Duration::from_secs(60)),
            "no answer within",
        ),
    ] {
        let (_server, mut service, host) = serving("/v1", "/v1/chat/completions", answer).await;
        if expected == "no answer within" {
            service.timeout = Duration::from_millis(20);
        }
        let told = match ChatDecider::new(Chat::new(ChatApi::Openai, service, host))
            .decide(&request(1))
            .await
        {
            Ok(ids) => format!("{ids:?}"),
            Err(error) => {
                Some(error)
                    .filter(|error| error.code == ErrorCode::Model)
                    .unwrap()
                    .message
            }
        };
        assert!(told.contains(expected), "{told}");
    }
}

#[tokio::test]
async fn embeddings_come_back_in_the_order_of_their_texts() {
    let data = json!({"data": [{"index": 1, "embedding": [0.0, 1.0]}, {"index": 0, "embedding": [1.0, 0.0]}]});
    let (_server, service, host) = serving("/v1", "/v1/embeddings", ok(data)).await;
    let (embedder, texts) = (
        RemoteEmbedder::new(service, host),
        ["a".to_owned(), "b".to_owned()],
    );
    assert_eq!(
        embedder.embed(&texts).await.unwrap(),
        [[1.0, 0.0], [0.0, 1.0]]
    );
    assert!(
        embedder
            .embed(&texts[..1])
            .await
            .unwrap_err()
            .message
            .contains("2 vectors for 1")
    );
}
