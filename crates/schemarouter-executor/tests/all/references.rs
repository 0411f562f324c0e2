//! Schemas whose references lead very deep, or to one value by very many ways. Without the bounds that
//! these test, each would overflow the stack or never end.

use schemarouter_core::{CallResult, ErrorCode, Payload};
use serde_json::{Value, json};

use crate::{
    bench::call,
    schemas::{made, reference},
};

/// `value` against the definition `d0`: as a reply, and as an argument.
async fn judged(definitions: &Value, value: &Value) -> [CallResult; 2] {
    let reading = json!({"effect": "read_only", "output": reference("d0")});
    let parameters = json!([{"name": "q", "schema": reference("d0")}]);
    let taking = json!({"effect": "read_only", "parameters": parameters});
    let (reply, bare) = (Payload::Json(value.to_string()), call("free", &[]));
    let given = bare.clone().argument("q", value.clone());
    [
        made(bare, reading, definitions, reply).await,
        made(given, taking, definitions, Payload::Empty).await,
    ]
}

/// Definitions that each lead to the next, and end in an integer.
fn chain(length: usize, link: impl Fn(Value) -> Value) -> Value {
    let links = (0..length).map(|place| link(reference(&format!("d{}", place + 1))));
    let all = links.chain([json!({"type": "integer"})]).enumerate();
    all.map(|(place, one)| (format!("d{place}"), one)).collect()
}

fn nested(depth: usize, leaf: Value) -> Value {
    (0..depth).fold(leaf, |inner, _| json!({"c": inner}))
}

fn node() -> Value {
    json!({"properties": {"c": reference("d0"), "v": {"type": "integer"}}})
}

#[tokio::test]
async fn a_fault_that_every_level_reaches_twice_is_reported_once() {
    let mut patterned = node();
    patterned["patternProperties"] = json!({"c": reference("d0")});
    for definitions in [
        json!({"d0": {"allOf": [node(), node()]}}),
        json!({"d0": {"allOf": [reference("base"), node()]}, "base": node()}),
        json!({"d0": {"dependentSchemas": {"c": node(), "v": node()}, "allOf": [node()]}}),
        json!({"d0": patterned}),
    ] {
        let [reply, argument] = judged(&definitions, &nested(60, json!({"v": null}))).await;
        let path = "c.".repeat(60) + "v`";
        assert_eq!(reply.warnings, [format!("in the reply, `{path} is null")]);
        assert!(argument.error.unwrap().message.contains(&path));
    }
}

#[tokio::test]
async fn definitions_that_each_name_the_next_twice_are_explained() {
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let definitions = chain(60, |next| json!({keyword: [next, next]}));
        let [reply, argument] = judged(&definitions, &json!("x")).await;
        let message = reply.error.unwrap().message;
        assert!(message.ends_with("is not of type integer"), "{message}");
        assert_eq!(argument.error.unwrap().code, ErrorCode::InvalidArguments);
    }
}

#[tokio::test]
async fn references_that_lead_past_the_stack_are_refused() {
    let long = chain(
        5_000,
        |next| json!({"not": {"not": {"not": {"not": next}}}}),
    );
    let mut at_each_level = chain(500, |next| json!({"not": {"not": next}}));
    at_each_level["d500"] = node();
    for (definitions, value) in [(long, json!(1)), (at_each_level, nested(120, json!({})))] {
        for result in judged(&definitions, &value).await {
            assert_eq!(result.error.unwrap().code, ErrorCode::LimitExceeded);
        }
    }
}

#[tokio::test]
async fn the_deepest_value_is_checked_against_an_ordinary_recursive_schema() {
    let inherits = json!({"allOf": [reference("base"), {"required": ["c"]}]});
    let definitions = json!({"d0": {"anyOf": [inherits, {"type": "null"}]}, "base": node()});
    for result in judged(&definitions, &nested(124, json!(null))).await {
        assert_eq!((result.error, result.warnings), (None, Vec::new()));
    }
    let [reply, _] = judged(&definitions, &nested(124, json!({"v": "x"}))).await;
    assert_eq!(reply.error.unwrap().code, ErrorCode::InvalidOutput);
}

#[tokio::test]
async fn unevaluated_members_are_looked_for_through_a_hundred_levels() {
    let too_deep = Some(ErrorCode::LimitExceeded);
    for (links, expected) in [(99, None), (100, too_deep), (2_000, too_deep)] {
        let mut definitions = chain(links, |next| next);
        definitions["d0"]["unevaluatedProperties"] = false.into();
        for result in judged(&definitions, &json!(1)).await {
            assert_eq!(result.error.map(|error| error.code), expected);
        }
    }
    let closed = |next| json!({"anyOf": [next, next], "unevaluatedItems": false});
    let [reply, _] = judged(&chain(40, closed), &json!([1])).await;
    assert_eq!(reply.error.unwrap().code, ErrorCode::InvalidOutput);
}
