use schemarouter_core::{Call, CallResult, Json, Payload, Tool};
use schemarouter_executor::RunOptions;
use serde_json::{Value, json};

use crate::{
    bench::{Bench, call},
    gate::writer,
};

/// Makes `call` to a tool of one endpoint.
pub(crate) async fn made(
    call: Call,
    mut endpoint: Value,
    definitions: &Value,
    payload: Payload,
) -> CallResult {
    endpoint["name"] = "free".into();
    let spec = json!({"name": "t", "endpoints": [endpoint], "definitions": definitions});
    let bench = Bench::new([Ok(payload.into())]);
    bench.current.lock().tool = Tool::new(Json::from(spec).read().unwrap()).unwrap();
    bench.run(&writer(), call, &RunOptions::default()).await
}

pub(crate) fn reference(name: &str) -> Value {
    json!({"$ref": format!("#/$defs/{name}")})
}

/// A node is one of four alternatives, told apart by a tag or only by a required member.
fn trees() -> [Value; 2] {
    let members =
        |kind: Value| json!({"kind": kind, "v": {"type": "integer"}, "child": reference("Node")});
    let tagged = ["a", "b", "c", "d"]
        .map(|tag| json!({"type": "object", "properties": members(json!({"enum": [tag]}))}));
    let untagged = ["a", "kind", "c", "d"]
        .map(|key| json!({"required": [key], "properties": members(json!({}))}));
    [
        json!({"Node": {"oneOf": tagged}}),
        json!({"Node": {"properties": {"child": reference("Node")}, "anyOf": untagged}}),
    ]
}

/// Too deep to finish if every alternative were explained at every level.
const DEPTH: usize = 40;

fn tree() -> Value {
    (0..DEPTH).fold(
        json!({"kind": "b", "v": null}),
        |child, _| json!({"kind": "b", "v": 1, "child": child}),
    )
}

#[tokio::test]
async fn a_fault_deep_in_a_recursive_union_is_found() {
    for definitions in trees() {
        let endpoint = json!({"effect": "read_only", "output": reference("Node")});
        let result = made(
            call("free", &["kind"]),
            endpoint,
            &definitions,
            Payload::Json(tree().to_string()),
        )
        .await;
        assert_eq!(result.error, None);
        assert!(
            matches!(&result.warnings[..], [only] if only.contains("`child.child.") && only.ends_with("is null")),
            "{result:?}"
        );

        let endpoint = json!({"effect": "read_only", "parameters": [{"name": "node", "schema": reference("Node")}]});
        let result = made(
            call("free", &[]).argument("node", tree()),
            endpoint,
            &definitions,
            Payload::Empty,
        )
        .await;
        let message = result.error.unwrap().message;
        assert!(message.starts_with("the argument `node"), "{message}");
    }
}

#[tokio::test]
async fn an_argument_hears_from_the_alternative_of_its_type() {
    let short = json!({"anyOf": [{"type": "null"}, {"type": "string", "maxLength": 1}]});
    let twice = json!({"oneOf": [{"type": "string"}, {"minLength": 1}]});
    for (schema, expected) in [(short, "longer than 1"), (twice, "more than one")] {
        let endpoint =
            json!({"effect": "read_only", "parameters": [{"name": "q", "schema": schema}]});
        let result = made(
            call("free", &[]).argument("q", "abc"),
            endpoint,
            &json!({}),
            Payload::Empty,
        )
        .await;
        let message = result.error.unwrap().message;
        assert!(message.contains(expected), "{message}");
    }
}

#[tokio::test]
async fn an_empty_reply_and_a_null_are_reported_once() {
    let output =
        json!({"type": "object", "properties": {"status": {"type": "string", "enum": ["on"]}}});
    for (effect, payload, expected) in [
        (
            "read_only",
            Payload::Json(r#"{"status":null}"#.into()),
            "in the reply, `status` is null",
        ),
        (
            "read_only",
            Payload::Json(String::new()),
            "in the reply, the top level is null",
        ),
        (
            "read_only",
            Payload::Empty,
            "the reply is empty, although `t.free` declares JSON",
        ),
        ("mutating", Payload::Json(String::new()), ""),
        ("mutating", Payload::Empty, ""),
    ] {
        let result = made(
            call("free", &[]),
            json!({"effect": effect, "output": output}),
            &json!({}),
            payload,
        )
        .await;
        assert_eq!(
            (result.warnings.concat().as_str(), result.error),
            (expected, None)
        );
    }
}

#[tokio::test]
async fn a_member_made_read_only_beside_a_reference_is_not_required() {
    let definitions = json!({
        "Base": {"type": "object", "required": ["id", "name"], "properties": {"id": {"type": "string"}, "name": {"type": "string"}}},
        "Derived": {"allOf": [reference("Base")]},
    });
    let marked = json!({"id": {"readOnly": true}});
    for schema in [
        json!({"allOf": [reference("Base"), {"properties": marked}]}),
        json!({"allOf": [reference("Derived"), {"properties": marked}]}),
        json!({"$ref": "#/$defs/Base", "properties": marked}),
    ] {
        let parameters = json!([{"name": "other", "schema": reference("Base")}]);
        let endpoint =
            json!({"effect": "mutating", "parameters": parameters, "body": {"schema": schema}});
        let named = || call("free", &[]).argument("name", "x");
        let result = made(named(), endpoint.clone(), &definitions, Payload::Empty).await;
        assert_eq!(result.error, None, "{schema}");
        // Elsewhere the definition requires what it did.
        let result = made(
            named().argument("other", json!({"name": "x"})),
            endpoint,
            &definitions,
            Payload::Empty,
        )
        .await;
        assert!(
            result
                .error
                .unwrap()
                .message
                .contains("\"id\" is a required")
        );
    }
}

#[tokio::test]
async fn an_alternative_may_refer_back_to_its_own_union() {
    let kind = json!({"allOf": [reference("Pet"), {"properties": {"name": {"type": "string"}}}]});
    let definitions = json!({"Pet": {"type": "object", "oneOf": [reference("Cat"), reference("Dog")]}, "Cat": kind, "Dog": kind});
    let endpoint = json!({"effect": "read_only", "output": reference("Pet")});
    let result = made(
        call("free", &[]),
        endpoint,
        &definitions,
        Payload::Json(r#"{"name":5}"#.into()),
    )
    .await;
    let message = result.error.unwrap().message;
    assert!(
        message.ends_with("`name` is not of type string"),
        "{message}"
    );
}

#[tokio::test]
async fn an_invalid_reply_fails_at_any_depth() {
    for depth in [1, 125, 126] {
        let reply = format!(
            r#"{{"id":"x","d":{}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        );
        let endpoint =
            json!({"effect": "read_only", "output": {"properties": {"id": {"type": "integer"}}}});
        let result = made(
            call("free", &[]),
            endpoint,
            &json!({}),
            Payload::Json(reply),
        )
        .await;
        assert!(result.error.is_some(), "{depth}");
    }
}

#[tokio::test]
async fn a_reply_may_fit_several_alternatives_wherever_they_stand() {
    let either = json!({"oneOf": [{"type": "integer"}, {"type": "number"}]});
    for (output, reply) in [
        (json!({"unevaluatedProperties": either}), r#"{"a":1}"#),
        (
            json!({"dependentSchemas": {"a": {"properties": {"a": either}}}}),
            r#"{"a":1}"#,
        ),
        (json!({"unevaluatedItems": either}), "[1]"),
        (json!({"contains": either}), "[1]"),
    ] {
        let endpoint = json!({"effect": "read_only", "output": output});
        let result = made(
            call("free", &[]),
            endpoint,
            &json!({}),
            Payload::Json(reply.into()),
        )
        .await;
        assert_eq!(
            (result.warnings, result.error),
            (Vec::new(), None),
            "{output}"
        );
    }
}
