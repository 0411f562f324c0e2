use schemarouter_core::{Effect, Severity, Tool, ToolSpec};
use schemarouter_openapi::OpenApiSource;
use serde_json::{Value, json};
use wiremock::{Mock, ResponseTemplate, matchers::any};

use crate::api::{Api, one, read_bytes};

async fn import(paths: Value) -> ToolSpec {
    read_bytes(
        json!({"openapi": "3.0.3", "paths": paths}).to_string(),
        OpenApiSource::default(),
    )
    .await
    .unwrap()
    .spec
}

#[tokio::test]
async fn every_operation_gets_a_name_of_its_own() {
    let spec = import(json!({
        "/a": {"get": {"operationId": "same"}, "put": {"operationId": "dots.and/slashes"}},
        "/a/{id}": {"get": {"operationId": "same"}, "post": {}},
        "/a/id": {"post": {}},
    }))
    .await;
    let names: Vec<_> = spec
        .endpoints
        .iter()
        .map(|endpoint| &*endpoint.name)
        .collect();
    assert_eq!(
        names,
        [
            "same_get_a",
            "dots.and/slashes",
            "post_a_id",
            "same_get_a_id",
            "post_a_id_2"
        ]
    );
}

#[tokio::test]
async fn the_method_decides_the_effect_and_words_only_lower_it() {
    let cases = [
        (
            "get",
            "/users",
            json!({"summary": "List users"}),
            Effect::ReadOnly,
        ),
        ("query", "/users", json!({}), Effect::ReadOnly),
        (
            "post",
            "/search",
            json!({"summary": "Get results; read-only and safe"}),
            Effect::Mutating,
        ),
        ("delete", "/users", json!({}), Effect::Destructive),
        ("get", "/auth.revoke", json!({}), Effect::Unclassified),
        (
            "get",
            "/users/{id}/delete",
            json!({"summary": "Get a user"}),
            Effect::Unclassified,
        ),
        (
            "get",
            "/#Action=DeleteQueue",
            json!({"operationId": "GET_DeleteQueue"}),
            Effect::Unclassified,
        ),
        (
            "get",
            "/vm",
            json!({"summary": "Stops the machine"}),
            Effect::Unclassified,
        ),
        (
            "get",
            "/pulls/{id}/merge",
            json!({"summary": "Check if it is merged"}),
            Effect::ReadOnly,
        ),
        (
            "get",
            "/delete-requests",
            json!({"summary": "List the requests"}),
            Effect::ReadOnly,
        ),
    ];
    for (method, path, operation, effect) in cases {
        let spec = import(json!({path: {method: operation}})).await;
        assert_eq!(spec.endpoints[0].effect, effect, "{method} {path}");
        assert_eq!(
            spec.compatibility
                .iter()
                .any(|note| note.message.contains("unclassified")),
            effect == Effect::Unclassified
        );
    }
}

#[tokio::test]
async fn a_summarys_verb_counts_in_the_third_person() {
    let changes = ["Modifies", "Flushes", "Dismisses", "Dismiss", "Applies"];
    let changes = changes.map(|verb| ("/it", verb, Effect::Unclassified));
    let reads = ["Fetches", "Queries"].map(|verb| ("/merge", verb, Effect::ReadOnly));
    for (path, verb, effect) in changes.into_iter().chain(reads) {
        let spec = import(json!({path: {"get": {"summary": format!("{verb} it")}}})).await;
        assert_eq!(spec.endpoints[0].effect, effect, "{verb}");
    }
}

#[tokio::test]
async fn an_extension_beside_a_lone_default_response_leaves_it_the_reply() {
    let content = json!({"application/json": {"schema": {"type": "object"}}});
    let responses = json!({"default": {"content": content}, "x-note": 1});
    let spec = import(json!({"/it": {"get": {"responses": responses}}})).await;
    assert!(spec.endpoints[0].output.is_some());
}

#[tokio::test]
async fn an_odd_operation_costs_the_others_nothing() {
    let odd = json!([{"name": "q", "in": "query", "style": "matrix", "schema": {"pattern": "(["}}, {"$ref": "#/nowhere"}, {"in": "nowhere"}, 7]);
    let spec = import(json!({"/fine": {"get": {}}, "/odd": {"get": {"parameters": odd, "responses": 3}, "put": "text"}})).await;
    let notes: Vec<_> = spec
        .compatibility
        .iter()
        .map(|note| (note.endpoint.as_deref().unwrap(), note.severity))
        .collect();
    assert_eq!(
        notes,
        [
            [("get_odd", Severity::Degraded); 5].as_slice(),
            &[("put_odd", Severity::Unsupported)]
        ]
        .concat()
    );
    assert!(
        spec.compatibility
            .iter()
            .all(|note| note.location.starts_with("#/paths/~1odd/")),
        "{:?}",
        spec.compatibility
    );
    Tool::new(spec)
        .unwrap()
        .endpoints()
        .iter()
        .for_each(|endpoint| schemarouter_executor::check_schemas(endpoint).unwrap());
}

#[tokio::test]
async fn any_successful_response_may_come() {
    let record = |name: &str| json!({"content": {"application/json": {"schema": {"required": [name, "password"], "properties": {name: {"type": "integer"}, "password": {"writeOnly": true}}}}}});
    let responses = json!({"200": record("done"), "202": record("queued"), "204": {}, "2XX": {"content": {"text/plain": {}}}, "default": record("error")});
    let replies = [
        (
            ResponseTemplate::new(202).set_body_json(json!({"queued": 1})),
            r#"{"queued":1}"#,
        ),
        (ResponseTemplate::new(204), "null"),
        (ResponseTemplate::new(206).set_body_string("a"), r#""a""#),
    ];
    for (reply, data) in replies {
        let api = Api::new(one("get", "/", json!({"responses": responses}))).await;
        Mock::given(any())
            .respond_with(reply)
            .mount(&api.server)
            .await;
        let result = api.run(api.call("{}"), 1).await;
        assert_eq!(
            (result.data.text(), result.warnings, result.error),
            (data, Vec::new(), None)
        );
    }
}
