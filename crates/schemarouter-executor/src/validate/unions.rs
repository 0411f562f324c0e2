//! Finding out why a value is invalid, one union at a time.
//!
//! A validator that explains a failed union explains every alternative, which through a recursive
//! schema takes exponential time. So for explaining, each union only says that it failed, and its
//! alternatives are parts of the schema that can be asked one by one.

use jsonschema::{ValidationError, error::ValidationErrorKind, json::JsonText};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::compile::Validator;

/// The part that is the schema itself.
pub(super) const WHOLE: &str = "whole";
const MARK: &str = "x-failed-union";

/// An `anyOf` or `oneOf` that a value does not satisfy.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Union {
    pub(super) keyword: String,
    /// Its alternatives, as parts.
    pub(super) parts: Vec<String>,
}

impl Union {
    pub(super) fn of(error: &ValidationError<'_>) -> Option<Self> {
        match error.kind() {
            ValidationErrorKind::Not { schema } => Self::deserialize(schema.get(MARK)?).ok(),
            _ => None,
        }
    }
}

/// What one part of a [`split`] schema has against the JSON text `value`. Each path starts with the
/// name of the part.
pub(super) fn complaints(
    validator: &Validator,
    part: &str,
    value: &str,
    limit: usize,
) -> Vec<ValidationError<'static>> {
    let text = format!("{{\"{part}\":{value}}}");
    let Ok(document) = JsonText::parse(text.as_bytes()) else {
        return Vec::new();
    };
    let errors = validator.iter_errors(document.root()).take(limit);
    errors.map(ValidationError::to_owned).collect()
}

/// Whether a complaint is about the value that the part was asked about, not one inside it.
pub(super) fn is_at_top(error: &ValidationError<'_>) -> bool {
    error.instance_path().segments().count() == 1
}

/// `root` as an object whose members are its parts.
pub(super) fn split(mut root: Value) -> Value {
    let mut parts = Map::new();
    lift(&mut root, &mut parts);
    let definitions = root.as_object_mut().and_then(|root| root.remove("$defs"));
    parts.insert(WHOLE.to_owned(), root);
    json!({"properties": parts, "$defs": definitions})
}

fn lift(schema: &mut Value, parts: &mut Map<String, Value>) {
    let Value::Object(keywords) = schema else {
        return;
    };
    for (keyword, value) in keywords.iter_mut() {
        match (keyword.as_str(), value) {
            ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(schemas)) => {
                schemas.iter_mut().for_each(|schema| lift(schema, parts));
            }
            (
                "properties" | "patternProperties" | "dependentSchemas" | "$defs",
                Value::Object(schemas),
            ) => {
                schemas.values_mut().for_each(|schema| lift(schema, parts));
            }
            (
                "items"
                | "additionalProperties"
                | "unevaluatedItems"
                | "unevaluatedProperties"
                | "then"
                | "else",
                schema,
            ) => lift(schema, parts),
            _ => {}
        }
    }
    for keyword in ["anyOf", "oneOf"] {
        let Some(Value::Array(alternatives)) = keywords.remove(keyword) else {
            continue;
        };
        let mut union = Union {
            keyword: keyword.to_owned(),
            parts: Vec::new(),
        };
        let mut references = Vec::new();
        for alternative in alternatives {
            let name = format!("part{}", parts.len());
            references.push(json!({"$ref": format!("#/properties/{name}")}));
            parts.insert(name.clone(), alternative);
            union.parts.push(name);
        }
        if let Value::Array(all) = keywords.entry("allOf").or_insert(json!([])) {
            all.push(json!({"if": {keyword: references}, "else": {"not": {MARK: union}}}));
        }
    }
}
