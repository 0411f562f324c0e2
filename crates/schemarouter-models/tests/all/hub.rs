use std::sync::Arc;

use schemarouter_core::Host;
use schemarouter_models::Hub;
use serde_json::json;
use wiremock::{
    Mock, MockServer, ResponseTemplate,
    matchers::{any, path_regex},
};

/// The SHA-256 of `abc`.
const DIGEST: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

#[tokio::test]
async fn weights_are_checked_and_cached_and_the_token_stays_with_the_hub() {
    let (server, files, cache) = (
        MockServer::start().await,
        MockServer::start().await,
        tempfile::tempdir().unwrap(),
    );
    let revision = json!({"sha": "a".repeat(40), "siblings": [{"rfilename": "model.safetensors", "lfs": {"sha256": DIGEST}}]});
    let config = json!({"model_type": "bert", "vocab_size": 9, "hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1,
        "max_position_embeddings": 9, "type_vocab_size": 1, "layer_norm_eps": 1e-9, "hidden_act": "gelu"});
    for (pattern, answer) in [
        (
            "^/api/models/",
            ResponseTemplate::new(200).set_body_json(revision),
        ),
        (
            "^/lab/gpt/",
            ResponseTemplate::new(200).set_body_json(json!({"model_type": "gpt2"})),
        ),
        (
            "a/(config|tokenizer).json$",
            ResponseTemplate::new(200).set_body_json(config),
        ),
        (
            "safetensors$",
            ResponseTemplate::new(302).insert_header("location", files.uri()),
        ),
    ] {
        Mock::given(path_regex(pattern))
            .respond_with(answer)
            .mount(&server)
            .await;
    }
    for body in ["abd", "abc"] {
        Mock::given(any())
            .respond_with(ResponseTemplate::new(200).set_body_string(body))
            .up_to_n_times(1)
            .mount(&files)
            .await;
    }
    let hub = |offline: &str| {
        let settings = [
            ("HF_ENDPOINT", server.uri()),
            ("HF_HOME", cache.path().display().to_string()),
            ("HF_TOKEN", "sesame".into()),
            ("HF_HUB_OFFLINE", offline.into()),
        ];
        let credentials = Arc::new(move |name: &str| {
            settings
                .iter()
                .find(|(own, _)| *own == name)
                .map(|(_, value)| value.clone())
        });
        Hub::new(Host {
            credentials,
            ..Host::default()
        })
        .unwrap()
    };
    for (offline, name, cause) in [
        ("1", "lab/mini", "HF_HUB_OFFLINE"),
        ("0", "../mini", "neither a folder"),
        ("0", "lab/gpt", "is `gpt2`"),
        ("0", "lab/mini", "SHA-256"),
    ] {
        let error = hub(offline).fetch(name).await.unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
    for offline in ["0", "0", "1"] {
        let (_, folder) = hub(offline).fetch("lab/mini").await.unwrap();
        assert_eq!(
            std::fs::read(folder.join("model.safetensors")).unwrap(),
            b"abc"
        );
    }
    let has_token = async |server: &MockServer| {
        server
            .received_requests()
            .await
            .unwrap()
            .iter()
            .map(|request| request.headers.contains_key("authorization"))
            .collect::<Vec<_>>()
    };
    assert_eq!(has_token(&files).await, [false, false]);
    assert!(!has_token(&server).await.contains(&false));
}
