//! Walking and adding to the schemas inside a schema.

use serde_json::{Map, Value, json};

/// Adds `schema` to those that a value must satisfy.
pub(super) fn require(keywords: &mut Map<String, Value>, schema: Value) {
    if let Value::Array(all) = keywords.entry("allOf").or_insert(json!([])) {
        all.push(schema);
    }
}

/// Visits `schema` and every schema in it, the inner ones first.
pub(super) fn each_schema(schema: &mut Value, visit: &mut impl FnMut(&mut Map<String, Value>)) {
    let Value::Object(keywords) = schema else {
        return;
    };
    for (keyword, value) in keywords.iter_mut() {
        match (keyword.as_str(), value) {
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(schemas)) => {
                schemas.iter_mut().for_each(|one| each_schema(one, visit));
            }
            (
                "properties" | "patternProperties" | "dependentSchemas" | "$defs",
                Value::Object(schemas),
            ) => schemas.values_mut().for_each(|one| each_schema(one, visit)),
            (
                "items"
                | "additionalProperties"
                | "unevaluatedItems"
                | "unevaluatedProperties"
                | "contains"
                | "propertyNames"
                | "not"
                | "if"
                | "then"
                | "else",
                one,
            ) => each_schema(one, visit),
            _ => {}
        }
    }
    visit(keywords);
}
