//! Validators, compiled on first use and kept by fingerprint.

use std::sync::Arc;

use jsonschema::{Draft, json::JsonText};
use quick_cache::sync::Cache;
use schemarouter_core::{
    Definitions, Endpoint, Error, ErrorCode, Fingerprint, Result, Schema, excerpt,
};
use serde_json::{Map, Value, json};

use super::{
    direction::{Adapter, Direction},
    references::guard,
    stack::{HAS_ROOM, HasRoom},
    unevaluated, unions,
};

/// Past this many the least used go, so that a long-lived process stays flat.
const MAX_CACHED_VALIDATORS: usize = 2048;

pub(crate) type Validator = jsonschema::Validator<JsonText>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    /// Says whether a value is valid.
    Verdict,
    /// Says why it is not, through [`unions::complaints`].
    Explanation,
}

type Key = (Fingerprint, Direction, Purpose);

pub(crate) struct Validators(Cache<Key, Arc<Validator>>);

impl Default for Validators {
    fn default() -> Self {
        Self(Cache::new(MAX_CACHED_VALIDATORS))
    }
}

impl Validators {
    pub(super) fn get(
        &self,
        endpoint: &Endpoint,
        direction: Direction,
        purpose: Purpose,
    ) -> Result<Arc<Validator>> {
        let key = (endpoint.fingerprint(), direction, purpose);
        self.0
            .get_or_insert_with(&key, || compile(endpoint, direction, purpose).map(Arc::new))
    }
}

/// Compiles an endpoint's validators and throws them away, to learn whether a call could.
pub fn check_schemas(endpoint: &Endpoint) -> Result<()> {
    compile(endpoint, Direction::Input, Purpose::Verdict)?;
    compile(endpoint, Direction::Output, Purpose::Verdict).map(drop)
}

fn compile(endpoint: &Endpoint, direction: Direction, purpose: Purpose) -> Result<Validator> {
    let (spec, definitions) = (endpoint.spec(), endpoint.definitions());
    let mut adapter = Adapter::new(direction, definitions);
    let mut adapt = |schema: &Schema| adapter.adapted(schema);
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
            let output = spec
                .output
                .as_ref()
                .map_or(Ok(Value::Bool(true)), &mut adapt)?;
            (json!({"allOf": [output]}), spec.output.iter().collect())
        }
    };
    let reached =
        Definitions::reachable(roots, |name| Ok::<_, Error>(definitions.get(name).cloned()))?;
    let reached = reached
        .iter()
        .map(|(name, schema)| Ok((name.to_owned(), adapt(schema)?)));
    let mut reached = reached.collect::<Result<Map<_, _>>>()?;
    reached.extend(adapter.adapted_variants()?);
    root["$defs"] = Value::Object(reached);
    if unevaluated::is_too_deep(&mut root) {
        let (route, most) = (endpoint.route(), unevaluated::MAX_LEVELS);
        let message = format!(
            "the schemas of `{route}` have an `unevaluated…` keyword, and more than {most} levels \
             for one value"
        );
        return Err(Error::new(ErrorCode::LimitExceeded, message));
    }
    match purpose {
        Purpose::Verdict => guard(&mut root, |_, guarded| guarded),
        Purpose::Explanation => root = unions::split(root),
    }
    let options = jsonschema::options_for::<JsonText>()
        .with_draft(Draft::Draft202012)
        .with_keyword(HAS_ROOM, |_, _, _| Ok(Box::new(HasRoom)))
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
