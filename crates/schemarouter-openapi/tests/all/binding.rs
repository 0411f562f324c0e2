use schemarouter_openapi::OpenApiSource;
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, ResponseTemplate, matchers::header};

use crate::api::{Api, one, read, read_bytes, target};

#[tokio::test]
async fn a_description_binds_only_to_the_origin_that_served_it() {
    let variable = json!({"url": "/{version}", "variables": {"version": {"default": 2}}});
    for (server, bound) in [
        (json!({"url": "https://example.com/api"}), None),
        (json!({"url": "//example.com"}), None),
        (variable, Some("/2")),
    ] {
        let (origin, description) = (
            MockServer::start().await,
            json!({"openapi": "3.0.3", "servers": [server], "paths": {}}),
        );
        Mock::given(header("x-docs", "value-of-DOCS"))
            .respond_with(ResponseTemplate::new(200).set_body_json(&description))
            .mount(&origin)
            .await;
        let source = OpenApiSource {
            source_headers: vec![("X-Docs".into(), "DOCS".into())],
            ..OpenApiSource::new(format!("{}/spec?token=SECRET", origin.uri())).credential("API")
        };
        let imported = read(&source).await.unwrap();
        assert_eq!(
            imported
                .binding
                .as_ref()
                .map(|binding| binding.target.clone()),
            bound.map(|path| format!("{}{path}", origin.uri()))
        );
        assert!(
            ["SECRET", "DOCS"]
                .iter()
                .all(|kept_out| !format!("{imported:?}").contains(kept_out)),
            "{imported:?}"
        );
        assert!(
            !origin.received_requests().await.unwrap()[0]
                .headers
                .contains_key("authorization")
        );
        assert_eq!(
            read_bytes(description.to_string(), OpenApiSource::default())
                .await
                .unwrap()
                .binding,
            None
        );
    }
}

fn secured(security: Value) -> Value {
    let mut description = one(
        "get",
        "/",
        json!({"security": security, "parameters": [{"name": "key", "in": "query", "required": true, "schema": {}}]}),
    );
    description["components"] = json!({"securitySchemes": {
        "query": {"type": "apiKey", "in": "query", "name": "key"},
        "token": {"type": "http", "scheme": "Bearer"},
        "machine": {"type": "oauth2", "flows": {"clientCredentials": {"tokenUrl": "https://login.example.com/token"}}},
    }});
    description
}

#[tokio::test]
async fn an_operation_gets_the_credentials_that_it_names() {
    let cases = [
        (
            json!([{"machine": []}, {"query": []}]),
            "/?key=value-of-A",
            false,
        ),
        (json!([{}, {"token": []}]), "/", true),
        (
            json!([{"query": [], "token": []}]),
            "/?key=value-of-A",
            true,
        ),
        (json!([]), "/", false),
    ];
    for (security, expected, has_token) in cases {
        let credentials = vec![
            (Some("query".into()), "A".into()),
            (Some("token".into()), "B".into()),
        ];
        let request = Api::with(
            secured(security),
            OpenApiSource {
                credentials,
                ..OpenApiSource::default()
            },
        )
        .await
        .send("{}")
        .await
        .unwrap();
        assert_eq!(
            (
                &*target(&request),
                request.headers.contains_key("authorization")
            ),
            (expected, has_token)
        );
    }
}

#[tokio::test]
async fn nothing_about_credentials_is_guessed() {
    for (scheme, expected) in [
        (None, "--credential SCHEME=A"),
        (Some("tokn"), "`token`"),
        (
            Some("machine"),
            "--token-url https://login.example.com/token",
        ),
    ] {
        let source = OpenApiSource {
            credentials: vec![(scheme.map(str::to_owned), "A".into())],
            ..OpenApiSource::default()
        };
        let error = read_bytes(secured(json!([])).to_string(), source)
            .await
            .unwrap_err();
        assert!(error.hint.as_ref().unwrap().contains(expected), "{error:?}");
    }
}
