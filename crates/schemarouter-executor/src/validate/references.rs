//! The references at which checking stops to look around.
//!
//! Followed blindly, references can lead deeper than the stack, and to one definition and value by
//! exponentially many ways. So some definitions are junctions: every cycle has one, and only a few
//! references lie between two of them. Most endpoints have none.

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{
    stack::HAS_ROOM,
    subschemas::{each_schema, require},
};

/// How many references can be followed from one definition without meeting a junction.
const MAX_REFERENCES_BETWEEN: usize = 32;

/// Replaces each reference to a junction of `root`. `wrap` is given the reference, and a schema that
/// follows it while the stack has room.
pub(super) fn guard(root: &mut Value, mut wrap: impl FnMut(&str, Value) -> Value) {
    let graph = root["$defs"].as_object_mut().into_iter().flatten();
    let graph = graph.map(|(name, schema)| {
        let mut targets = Vec::new();
        each_schema(schema, &mut |keywords| {
            targets.extend(keywords.get("$ref").and_then(Value::as_str).map(From::from));
        });
        (format!("#/$defs/{name}"), targets)
    });
    let graph: Vec<(String, Vec<String>)> = graph.collect();
    let mut junctions = junctions(&graph);
    if junctions.is_empty() {
        return;
    }
    junctions.sort_unstable();
    each_schema(root, &mut |keywords| {
        let reference = keywords.get("$ref").and_then(Value::as_str);
        if let Some(reference) = reference.filter(|named| junctions.binary_search(named).is_ok()) {
            let guarded = json!({"if": {HAS_ROOM: true}, "then": {"$ref": reference}});
            let wrapped = wrap(reference, guarded);
            keywords.remove("$ref");
            require(keywords, wrapped);
        }
    });
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Entered,
    /// So many references can be followed from it before a junction.
    Left(usize),
    Junction,
}

/// A depth-first search with a stack of its own, since a chain of references may have any length.
fn junctions(graph: &[(String, Vec<String>)]) -> Vec<&str> {
    let targets: FxHashMap<&str, &[String]> = graph
        .iter()
        .map(|(name, targets)| (name.as_str(), targets.as_slice()))
        .collect();
    let mut states = FxHashMap::default();
    let mut pending: Vec<_> = graph.iter().map(|(name, _)| (&**name, false)).collect();
    while let Some((name, is_leaving)) = pending.pop() {
        let own = targets.get(name).copied().unwrap_or_default().iter();
        let state = match states.get(name) {
            None => {
                pending.push((name, true));
                pending.extend(own.map(|target| (target.as_str(), false)));
                State::Entered
            }
            Some(State::Entered) if is_leaving => {
                let beyond = own.map(|target| match states.get(target.as_str()) {
                    Some(State::Left(count)) => 1 + count,
                    _ => 1,
                });
                match beyond.sum() {
                    count @ ..=MAX_REFERENCES_BETWEEN => State::Left(count),
                    _ => State::Junction,
                }
            }
            Some(State::Entered) => State::Junction,
            Some(_) => continue,
        };
        states.insert(name, state);
    }
    states.retain(|_, state| *state == State::Junction);
    states.into_keys().collect()
}
