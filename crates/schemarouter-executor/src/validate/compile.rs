//! Validators, compiled on first use and kept by fingerprint.

use std::{collections::BTreeSet, sync::Arc};

use jsonschema::{Draft, json::JsonText};
use quick_cache::sync::Cache;
use schemarouter_core::{
    Definitions, Endpoint, Error, ErrorCode, Fingerprint, Result, Schema, Shape, excerpt,
};
use serde_json::{Map, Value, json};

use super::{
    references::{guard, require},
    stack::{HAS_ROOM, HasRoom},
    unevaluated, unions,
};

/// Past this many the cache starts again, so that a long-lived process stays flat.
const MAX_CACHED_VALIDATORS: usize = 2048;

pub(crate) type Validator = jsonschema::Validator<JsonText>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    /// Validates `{"parameters": {…}, "body": …}`.
    Input,
    Output,
}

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
    let mut adapter = Adapter {
        direction,
        definitions,
        variants: Vec::new(),
    };
    let mut adapt = |schema: &Schema| adapter.adapted(schema, &Names::new());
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

/// Bends a schema to one direction: nobody is required to send what only the other side sets, and
/// a reply may fit several alternatives of a `oneOf`.
struct Adapter<'a> {
    direction: Direction,
    definitions: &'a Definitions,
    /// Definitions that some reference needs a copy of, in which these members are not required.
    variants: Vec<(String, Names)>,
}

type Names = BTreeSet<String>;

impl Adapter<'_> {
    fn adapted(&mut self, schema: &Schema, waived: &Names) -> Result<Value> {
        let mut value = schema.json().read()?;
        let waived = waived | &self.waived_by(schema);
        self.adapt(&mut value, &waived);
        Ok(value)
    }

    fn adapted_variants(&mut self) -> Result<Vec<(String, Value)>> {
        let mut done = Vec::new();
        while let Some((name, waived)) = self.variants.get(done.len()).cloned() {
            let schema = self.definitions.get(&name).cloned().unwrap_or_default();
            done.push((
                variant_name(&name, done.len()),
                self.adapted(&schema, &waived)?,
            ));
        }
        Ok(done)
    }

    /// The members that `schema` requires although only the other side sets them.
    fn waived_by(&self, schema: &Schema) -> Names {
        let shape = Shape::of(schema, self.definitions);
        let is_foreign = |name: &&str| {
            shape
                .property(name)
                .is_some_and(|member| self.is_foreign(&member))
        };
        shape
            .required()
            .filter(is_foreign)
            .map(str::to_owned)
            .collect()
    }

    /// Adapts a schema that may waive members of its own, beside those of the schemas around it.
    fn adapt_inner(&mut self, schema: &mut Value, waived: &Names) {
        let has = |keyword: &str| schema.get(keyword).is_some();
        let may_waive = has("required") || has("allOf") || (has("$ref") && has("properties"));
        let own = may_waive
            .then(|| Schema::new(schema.clone()).ok())
            .flatten();
        let own = own.map(|own| self.waived_by(&own)).unwrap_or_default();
        self.adapt(schema, &(waived | &own));
    }

    /// What to refer to in place of a definition that would go on requiring a waived member.
    fn variant(&mut self, reference: &str, waived: &Names) -> Option<String> {
        let name = reference
            .strip_prefix("#/$defs/")
            .filter(|_| !waived.is_empty())?;
        let schema = self.definitions.get(name)?;
        let required = Shape::of(schema, self.definitions)
            .required()
            .map(str::to_owned)
            .collect();
        let wanted = (name.to_owned(), waived & &required);
        if wanted.1.is_subset(&self.waived_by(schema)) {
            return None;
        }
        let known = self.variants.iter().position(|known| *known == wanted);
        let place = known.unwrap_or_else(|| {
            self.variants.push(wanted);
            self.variants.len() - 1
        });
        Some(variant_name(reference, place))
    }

    fn adapt(&mut self, schema: &mut Value, waived: &Names) {
        let Value::Object(keywords) = schema else {
            return;
        };
        let none = &Names::new();
        for (keyword, value) in keywords.iter_mut() {
            match (keyword.as_str(), value) {
                ("required", Value::Array(names)) => {
                    names.retain(|name| !name.as_str().is_some_and(|name| waived.contains(name)));
                }
                ("$ref", Value::String(reference)) => {
                    if let Some(variant) = self.variant(reference, waived) {
                        *reference = variant;
                    }
                }
                ("allOf", Value::Array(parts)) => {
                    parts.iter_mut().for_each(|part| self.adapt(part, waived));
                }
                ("anyOf" | "oneOf", Value::Array(schemas)) => {
                    schemas
                        .iter_mut()
                        .for_each(|schema| self.adapt_inner(schema, waived));
                }
                ("prefixItems", Value::Array(schemas)) => {
                    schemas
                        .iter_mut()
                        .for_each(|schema| self.adapt_inner(schema, none));
                }
                ("properties" | "patternProperties", Value::Object(schemas)) => {
                    schemas
                        .values_mut()
                        .for_each(|schema| self.adapt_inner(schema, none));
                }
                ("then" | "else", schema) => self.adapt_inner(schema, waived),
                ("items" | "additionalProperties", schema) => self.adapt_inner(schema, none),
                _ => {}
            }
        }
        if self.direction == Direction::Output
            && let Some(alternatives) = keywords.remove("oneOf")
        {
            require(keywords, json!({"anyOf": alternatives}));
        }
    }

    fn is_foreign(&self, member: &Shape<'_>) -> bool {
        match self.direction {
            Direction::Input => member.is_read_only(),
            Direction::Output => member.is_write_only(),
        }
    }
}

fn variant_name(definition: &str, place: usize) -> String {
    format!("{definition}!variant{place}")
}
