//! Validators, compiled on first use and kept by fingerprint.

use std::sync::Arc;

use jsonschema::{Draft, json::JsonText};
use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use schemarouter_core::{
    Definitions, Endpoint, Error, ErrorCode, Fingerprint, Result, Schema, Shape, excerpt,
};
use serde_json::{Map, Value, json};

/// Past this many the cache starts again, so that a long-lived process stays flat.
const MAX_CACHED_VALIDATORS: usize = 2048;

pub(crate) type Validator = jsonschema::Validator<JsonText>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    /// Validates `{"parameters": {…}, "body": …}`.
    Input,
    Output,
}

#[derive(Default)]
pub(crate) struct Validators(RwLock<FxHashMap<(Fingerprint, Direction), Arc<Validator>>>);

impl Validators {
    pub(super) fn get(&self, endpoint: &Endpoint, direction: Direction) -> Result<Arc<Validator>> {
        let key = (endpoint.fingerprint(), direction);
        if let Some(validator) = self.0.read().get(&key) {
            return Ok(validator.clone());
        }
        let validator = Arc::new(compile(endpoint, direction)?);
        let mut cache = self.0.write();
        if cache.len() >= MAX_CACHED_VALIDATORS {
            cache.clear();
        }
        cache.insert(key, validator.clone());
        Ok(validator)
    }
}

/// Compiles an endpoint's validators and throws them away, to learn whether a call could.
pub fn check_schemas(endpoint: &Endpoint) -> Result<()> {
    compile(endpoint, Direction::Input)?;
    compile(endpoint, Direction::Output).map(drop)
}

fn compile(endpoint: &Endpoint, direction: Direction) -> Result<Validator> {
    let (spec, definitions) = (endpoint.spec(), endpoint.definitions());
    let adapt = |schema: &Schema| -> Result<Value> {
        let mut value = schema.json().read()?;
        Adapter {
            direction,
            definitions,
        }
        .adapt(&mut value, Some(&Shape::of(schema, definitions)));
        Ok(value)
    };
    let (mut root, roots): (_, Vec<_>) = match direction {
        Direction::Input => {
            let parameters = spec
                .parameters
                .iter()
                .map(|one| Ok((one.name.clone(), adapt(&one.schema)?)));
            let parameters = parameters.collect::<Result<Map<_, _>>>()?;
            let body = spec
                .body
                .as_ref()
                .map_or(Ok(Value::Bool(true)), |body| adapt(&body.schema))?;
            let root =
                json!({"properties": {"parameters": {"properties": parameters}, "body": body}});
            (root, spec.input_schemas().collect())
        }
        Direction::Output => {
            let output = spec.output.as_ref().map_or(Ok(Value::Bool(true)), adapt)?;
            (json!({"allOf": [output]}), spec.output.iter().collect())
        }
    };
    let reached =
        Definitions::reachable(roots, |name| Ok::<_, Error>(definitions.get(name).cloned()))?;
    let reached = reached
        .iter()
        .map(|(name, schema)| Ok((name.to_owned(), adapt(schema)?)));
    root["$defs"] = Value::Object(reached.collect::<Result<_>>()?);
    let options = jsonschema::options_for::<JsonText>()
        .with_draft(Draft::Draft202012)
        .offline();
    options.build(&root).map_err(|error| {
        let cause = excerpt(&error.to_string(), 200).into_owned();
        Error::new(
            ErrorCode::Unsupported,
            format!(
                "a schema of `{}` does not compile: {cause}",
                endpoint.route()
            ),
        )
    })
}

/// Bends a schema to one direction: nobody is required to send what only the other side sets, and
/// a reply may fit several alternatives of a `oneOf`.
struct Adapter<'a> {
    direction: Direction,
    definitions: &'a Definitions,
}

impl Adapter<'_> {
    /// `whole` is the value that `schema` helps to describe, where that is known already.
    fn adapt(&self, schema: &mut Value, whole: Option<&Shape<'_>>) {
        let lists_required = ["required", "allOf"]
            .iter()
            .any(|keyword| schema.get(keyword).is_some());
        let own = (whole.is_none() && lists_required)
            .then(|| Schema::new(schema.clone()).ok())
            .flatten();
        let own = own.as_ref().map(|own| Shape::of(own, self.definitions));
        let whole = whole.or(own.as_ref());
        let Value::Object(keywords) = schema else {
            return;
        };
        if let (Some(Value::Array(required)), Some(whole)) = (keywords.get_mut("required"), whole) {
            required.retain(|name| {
                !name
                    .as_str()
                    .and_then(|name| whole.property(name))
                    .is_some_and(|member| self.is_foreign(&member))
            });
        }
        for (keyword, value) in keywords.iter_mut() {
            match (keyword.as_str(), value) {
                ("allOf", Value::Array(parts)) => {
                    parts.iter_mut().for_each(|part| self.adapt(part, whole))
                }
                ("anyOf" | "oneOf" | "prefixItems", Value::Array(schemas)) => {
                    schemas
                        .iter_mut()
                        .for_each(|schema| self.adapt(schema, None));
                }
                ("properties" | "patternProperties", Value::Object(schemas)) => {
                    schemas
                        .values_mut()
                        .for_each(|schema| self.adapt(schema, None));
                }
                ("items" | "additionalProperties" | "then" | "else", schema) => {
                    self.adapt(schema, None)
                }
                _ => {}
            }
        }
        if self.direction == Direction::Output
            && let Some(alternatives) = keywords.remove("oneOf")
            && let Value::Array(parts) = keywords.entry("allOf").or_insert(json!([]))
        {
            parts.push(json!({"anyOf": alternatives}));
        }
    }

    fn is_foreign(&self, member: &Shape<'_>) -> bool {
        match self.direction {
            Direction::Input => member.is_read_only(),
            Direction::Output => member.is_write_only(),
        }
    }
}
