//! Registered tools in the forms that Python shows: as a `ToolSpec`, and as tools for a model.

use schemarouter::{
    Effect, Error, ErrorCode, Json, Result, Route, Router, ToolKey,
    core::{Definitions, Endpoint, Parameter, Schema, Slot, Tool, ToolRecord, Trust},
};
use serde::Serialize;

/// How many references and combinations are followed to find the schema of a body's member.
const MAX_NESTING: usize = 8;

pub(crate) fn record(router: &Router, key: &ToolKey) -> Result<ToolRecord> {
    let records = router.tools()?;
    let found = records.iter().find(|record| record.key == *key).cloned();
    found.ok_or_else(|| Error::unknown_tool(key, records.iter().map(|record| &record.key)))
}

/// A tool as Python's `ToolSpec`. Its schemas refer to its `definitions`.
pub(crate) fn document(router: &Router, key: &ToolKey) -> Result<Json> {
    let (tool, trust) = load(router, key)?;
    let header = tool.header();
    let endpoints = tool.endpoints().iter().map(|one| endpoint(one, trust));
    let mut metadata = header.metadata.clone();
    metadata.remove("endpoints");
    object([
        ("name", Json::of(key.name())),
        ("namespace", Json::of(&key.namespace())),
        ("description", Json::of(&header.description)),
        ("source_type", Json::of(&header.provenance.source_type)),
        ("license", Json::of(&header.provenance.license)),
        ("metadata", Json::of(&metadata)),
        ("definitions", Json::of(tool.definitions())),
        ("compatibility", Json::of(&header.compatibility)),
        ("fingerprint", Json::of(&tool.fingerprint())),
        ("endpoints", array(endpoints)),
    ])
}

/// One endpoint, or all that are neither denied nor unsupported, each with a schema that stands alone.
pub(crate) fn offers(router: &Router, key: &ToolKey, name: Option<String>) -> Result<Json> {
    if let Some(name) = &name {
        router.describe(&Route::new(key, name), &Default::default())?;
    }
    let (tool, _) = load(router, key)?;
    let is_offered = |endpoint: &&Endpoint| match &name {
        Some(name) => endpoint.spec().name == *name,
        None => {
            let denial = router.policy().denial(&endpoint.route().to_string());
            denial.is_none() && endpoint.spec().unsupported.is_none()
        }
    };
    let offer = |endpoint: &Endpoint| {
        let spec = endpoint.spec();
        let texts = [
            &spec.description,
            spec.headline(),
            &tool.header().description,
        ];
        let description = texts.into_iter().find(|text| !text.is_empty());
        let input = input_schema(endpoint, &endpoint.parameters());
        object([
            ("route", Json::of(endpoint.route())),
            ("description", Json::of(description.unwrap_or(&spec.name))),
            ("fingerprint", Json::of(&endpoint.fingerprint())),
            ("schema", standalone(input, tool.definitions())),
        ])
    };
    array(tool.endpoints().iter().filter(is_offered).map(offer))
}

fn load(router: &Router, key: &ToolKey) -> Result<(Tool, Trust)> {
    loop {
        let record = record(router, key)?;
        match router.registry().tool(&record)? {
            Some(tool) => return Ok((tool, record.registration.trust)),
            None if record != self::record(router, key)? => {}
            None => {
                let message = format!("the registry lists `{key}`, and does not hold it");
                return Err(Error::new(ErrorCode::Store, message));
            }
        }
    }
}

#[derive(Serialize)]
struct ParameterDocument<'a> {
    name: &'a str,
    description: &'a str,
    required: bool,
    location: String,
    json_schema: Json,
    aliases: &'a [&'a str],
}

#[derive(Serialize)]
struct FieldDocument<'a> {
    name: &'a str,
    description: &'a str,
    aliases: Vec<&'a str>,
    unit: Option<&'a str>,
    identifier: bool,
    source_type: Option<&'a str>,
    license: Option<&'a str>,
}

fn endpoint(endpoint: &Endpoint, trust: Trust) -> Result<Json> {
    let (spec, parameters) = (endpoint.spec(), endpoint.parameters());
    let effect = Some(endpoint.effect(trust)).filter(|effect| *effect != Effect::Unclassified);
    let is = |wanted| Json::of(&effect.map(|effect| effect == wanted));
    let listed = parameters.iter().map(|parameter| {
        Json::of(&ParameterDocument {
            name: &parameter.name,
            description: parameter.description,
            required: parameter.required,
            location: parameter.location.to_string(),
            json_schema: parameter_schema(endpoint, parameter),
            aliases: &parameter.aliases,
        })
    });
    let fields = endpoint.fields_in(&endpoint.root_field());
    let fields = fields.iter().map(|field| {
        Json::of(&FieldDocument {
            name: field.path.name(),
            description: field.description(),
            aliases: field.aliases().collect(),
            unit: field.unit(),
            identifier: field.is_identifier(),
            source_type: field.source_type(),
            license: field.license(),
        })
    });
    let output = spec.output.as_ref().map(Schema::json);
    let description = Some(spec.description.as_str()).filter(|text| !text.is_empty());
    object([
        ("name", Json::of(&spec.name)),
        (
            "description",
            Json::of(description.unwrap_or(spec.headline())),
        ),
        ("method", Json::of(&spec.method)),
        ("path", Json::of(&spec.path)),
        ("read_only", is(Effect::ReadOnly)),
        ("destructive", is(Effect::Destructive)),
        ("parameters", array(listed)),
        ("output_fields", array(fields)),
        ("input_schema", Ok(input_schema(endpoint, &parameters))),
        ("output_schema", Ok(as_object(output.cloned()))),
        ("fingerprint", Json::of(&endpoint.fingerprint())),
    ])
}

/// The arguments as one object. It informs; the executor checks a call against the endpoint itself.
fn input_schema(endpoint: &Endpoint, parameters: &[Parameter<'_>]) -> Json {
    let properties = parameters.iter().map(|parameter| {
        let mut members = parameter_schema(endpoint, parameter)
            .members()
            .unwrap_or_default();
        if !parameter.description.is_empty() {
            members.insert("description".to_owned(), parameter.description.into());
        }
        (&parameter.name, Json::object(members))
    });
    let required = parameters.iter().filter(|parameter| parameter.required);
    let is_open = endpoint
        .spread_body()
        .is_some_and(|body| body.other_members().is_some() || body.is_free_form());
    Json::object([
        ("type", "object".into()),
        ("properties", Json::object(properties)),
        (
            "required",
            Json::array(required.map(|one| (*one.name).into())),
        ),
        ("additionalProperties", is_open.into()),
    ])
}

fn parameter_schema(endpoint: &Endpoint, parameter: &Parameter<'_>) -> Json {
    let spec = endpoint.spec();
    let body = spec.body.as_ref().map(|body| body.schema.json());
    as_object(match parameter.slot {
        Slot::Declared(index) => spec
            .parameters
            .get(index)
            .map(|one| one.schema.json().clone()),
        Slot::Body => body.cloned(),
        Slot::Member(name) => {
            body.and_then(|body| member(body, name, endpoint.definitions(), MAX_NESTING))
        }
    })
}

/// What an object's schema says of one member, through references and combinations.
fn member(schema: &Json, name: &str, definitions: &Definitions, depth: usize) -> Option<Json> {
    let (members, depth) = (schema.members()?, depth.checked_sub(1)?);
    let inside = |schema: &Json| member(schema, name, definitions, depth);
    let combined = |keyword: &str| {
        let branches = members.get(keyword)?.items()?;
        let mut found: Vec<_> = branches.iter().filter_map(inside).collect();
        found.dedup();
        let keyword = if keyword == "allOf" { keyword } else { "anyOf" };
        match found.len() {
            0 | 1 => found.pop(),
            _ => Some(Json::object([(keyword, Json::array(found))])),
        }
    };
    let referred = || {
        let reference = members.get("$ref")?.as_str()?;
        inside(definitions.get(reference.strip_prefix("#/$defs/")?)?.json())
    };
    let own = members.get("properties").and_then(|all| all.get(name));
    own.or_else(referred)
        .or_else(|| ["allOf", "anyOf", "oneOf"].into_iter().find_map(combined))
}

fn standalone(schema: Json, definitions: &Definitions) -> Result<Json> {
    let root = Schema::new(schema.clone())?;
    let reached = Definitions::reachable([&root], |name| {
        Ok::<_, Error>(definitions.get(name).cloned())
    })?;
    let mut members = schema.members().unwrap_or_default();
    if !reached.is_empty() {
        members.insert("$defs".to_owned(), Json::of(&reached)?);
    }
    Ok(Json::object(members))
}

/// Python's schemas are dictionaries, so `true` and `false` need another form.
fn as_object(schema: Option<Json>) -> Json {
    let anything = || Json::object::<&str>([]);
    match schema {
        Some(schema) if schema == false.into() => Json::object([("not", anything())]),
        Some(schema) if schema != true.into() => schema,
        _ => anything(),
    }
}

fn object<const N: usize>(members: [(&str, Result<Json>); N]) -> Result<Json> {
    let members = members.into_iter().map(|(name, value)| Ok((name, value?)));
    Ok(Json::object(members.collect::<Result<Vec<_>>>()?))
}

fn array(items: impl Iterator<Item = Result<Json>>) -> Result<Json> {
    Ok(Json::array(items.collect::<Result<Vec<_>>>()?))
}
