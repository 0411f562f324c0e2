//! Finding out why a value is invalid, one union at a time.
//!
//! A validator that explains a failed union explains every alternative, which through a recursive
//! schema takes exponential time. So for explaining, each union only says that it failed, and its
//! alternatives are parts of the schema that can be asked one by one. A reference to a junction does
//! the same, and is asked once for each value however many ways lead there.

use std::collections::BTreeSet;

use jsonschema::{
    ValidationError, error::ValidationErrorKind, json::JsonText, paths::LocationSegment,
};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{
    compile::Validator,
    references::guard,
    subschemas::{each_schema, require},
};

/// The part that is the schema itself.
pub(super) const WHOLE: &str = "whole";
const UNION_MARK: &str = "x-failed-union";
const REFERENCE_MARK: &str = "x-failed-reference";

/// An `anyOf` or `oneOf` that a value does not satisfy.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Union {
    pub(super) keyword: String,
    /// Its alternatives, as parts.
    pub(super) parts: Vec<String>,
}

/// One thing that a part of the schema has against a value.
pub(super) struct Complaint {
    /// From the value that the part was asked about to the one at fault.
    pub(super) path: Vec<Step>,
    pub(super) error: ValidationError<'static>,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Step {
    Member(String),
    Item(usize),
}

impl Complaint {
    pub(super) fn union(&self) -> Option<Union> {
        Union::deserialize(self.mark(UNION_MARK)?).ok()
    }

    fn mark(&self, name: &str) -> Option<&Value> {
        match self.error.kind() {
            ValidationErrorKind::Not { schema } => schema.get(name),
            _ => None,
        }
    }
}

/// What one part of a [`split`] schema has against the JSON text `value`.
pub(super) fn complaints(
    validator: &Validator,
    part: &str,
    value: &str,
    limit: usize,
) -> Vec<Complaint> {
    let (mut found, mut asked) = (Vec::new(), BTreeSet::new());
    let mut pending = ask(validator, part, value, &[]);
    while let Some(complaint) = pending.pop().filter(|_| found.len() < limit) {
        match complaint.mark(REFERENCE_MARK).and_then(Value::as_str) {
            Some(part) if asked.insert((part.to_owned(), complaint.path.clone())) => {
                let value = complaint.error.instance().to_string();
                pending.extend(ask(validator, part, &value, &complaint.path));
            }
            Some(_) => {}
            None => found.push(complaint),
        }
    }
    found
}

/// The last complaint comes first.
fn ask(validator: &Validator, part: &str, value: &str, path: &[Step]) -> Vec<Complaint> {
    let text = format!("{{\"{part}\":{value}}}");
    let Ok(document) = JsonText::parse(text.as_bytes()) else {
        return Vec::new();
    };
    let located = validator.iter_errors(document.root()).map(|error| {
        let inside = error.instance_path().segments().skip(1);
        let inside = inside.map(|segment| match segment {
            LocationSegment::Property(key) => Step::Member(key.into_owned()),
            LocationSegment::Index(index) => Step::Item(index),
        });
        Complaint {
            path: path.iter().cloned().chain(inside).collect(),
            error: error.to_owned(),
        }
    });
    let mut all: Vec<_> = located.collect();
    all.reverse();
    all
}

/// `root` as an object whose members are its parts.
pub(super) fn split(mut root: Value) -> Value {
    let (mut parts, mut junctions) = (Map::new(), FxHashMap::default());
    guard(&mut root, |reference, guarded| {
        let name = junctions
            .entry(reference.to_owned())
            .or_insert_with(|| add_part(&mut parts, json!({"$ref": reference})));
        json!({"if": guarded, "else": {"not": {REFERENCE_MARK: name}}})
    });
    each_schema(&mut root, &mut |keywords| lift(keywords, &mut parts));
    let definitions = root.as_object_mut().and_then(|root| root.remove("$defs"));
    parts.insert(WHOLE.to_owned(), root);
    json!({"properties": parts, "$defs": definitions})
}

fn lift(keywords: &mut Map<String, Value>, parts: &mut Map<String, Value>) {
    for keyword in ["anyOf", "oneOf"] {
        let Some(Value::Array(alternatives)) = keywords.remove(keyword) else {
            continue;
        };
        let names = alternatives.into_iter().map(|one| add_part(parts, one));
        let union = Union {
            keyword: keyword.to_owned(),
            parts: names.collect(),
        };
        let references: Vec<_> = (union.parts.iter())
            .map(|name| json!({"$ref": format!("#/properties/{name}")}))
            .collect();
        require(
            keywords,
            json!({"if": {keyword: references}, "else": {"not": {UNION_MARK: union}}}),
        );
    }
}

fn add_part(parts: &mut Map<String, Value>, schema: Value) -> String {
    let name = format!("part{}", parts.len());
    parts.insert(name.clone(), schema);
    name
}

impl std::fmt::Display for Step {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Member(key) => key.fmt(formatter),
            Self::Item(index) => index.fmt(formatter),
        }
    }
}
