//! A Python tool document as a tool.

use std::collections::BTreeMap;

use schemarouter_core::{
    BodyPresence, BodySpec, Definitions, Effect, EndpointSpec, FieldSpec, Json, Location,
    ParameterSpec, Provenance, Result, Schema, ToolSpec, public_url,
};
use serde::Deserialize;

/// An input schema with only these says nothing that a list of parameters cannot.
const PLAIN_KEYWORDS: [&str; 8] = [
    "$schema",
    "additionalProperties",
    "components",
    "description",
    "properties",
    "required",
    "title",
    "type",
];

type Members = BTreeMap<String, Json>;

#[derive(Deserialize)]
struct ToolDocument {
    name: String,
    namespace: Option<String>,
    description: String,
    endpoints: Vec<EndpointDocument>,
    source_type: Option<String>,
    license: Option<String>,
    metadata: Members,
    /// Python 0.6 has none; the `schemarouter-rs` package shares schemas through them.
    #[serde(default)]
    definitions: Definitions,
}

#[derive(Deserialize)]
struct EndpointDocument {
    name: String,
    description: String,
    parameters: Vec<ParameterDocument>,
    output_fields: Vec<FieldDocument>,
    input_schema: Members,
    output_schema: Members,
    method: Option<String>,
    path: Option<String>,
    read_only: Option<bool>,
    destructive: Option<bool>,
    metadata: Members,
}

#[derive(Deserialize)]
struct ParameterDocument {
    name: String,
    description: String,
    required: bool,
    location: String,
    json_schema: Members,
    aliases: Vec<String>,
}

#[derive(Deserialize)]
struct FieldDocument {
    name: String,
    description: String,
    json_schema: Members,
    aliases: Vec<String>,
    #[serde(default)]
    path: Vec<String>,
    unit: Option<String>,
    identifier: bool,
    source_type: Option<String>,
    license: Option<String>,
}

/// The tool, and the kind of adapter that read it.
pub(super) fn read(document: &str) -> Result<(ToolSpec, String)> {
    let ToolDocument {
        name,
        namespace,
        description,
        endpoints,
        source_type,
        license,
        mut metadata,
        definitions,
    } = super::parse(document)?;
    for (_, value) in metadata.iter_mut().filter(|(key, _)| key.ends_with("_url")) {
        *value = value
            .plain()
            .parse()
            .map_or(Json::null(), |url| public_url(&url).into());
    }
    let fact = |keys: &[&str]| {
        keys.iter()
            .find_map(|key| Some(metadata.get(*key)?.as_str()?.into_owned()))
    };
    let mut spec = ToolSpec::new(super::tool_key(
        &namespace.map_or(name.clone(), |namespace| format!("{namespace}.{name}")),
    ));
    spec.description = description;
    spec.provenance = Provenance {
        license,
        source_type,
        source_url: fact(&["source_url"]),
        declared_url: fact(&[
            "approved_base_url",
            "versioned_base_url",
            "suggested_base_url",
        ]),
        protocol_version: fact(&["protocol_version", "openapi"]),
        api_version: fact(&["api_version"]),
        external_documents: metadata
            .get("external_ref_documents_resolved")
            .and_then(|count| count.read().ok()),
        ..Provenance::default()
    };
    let adapter = fact(&["adapter"])
        .filter(|adapter| adapter != "python")
        .unwrap_or(crate::router::NATIVE.to_owned());
    let own = endpoints
        .iter()
        .filter(|endpoint| !endpoint.metadata.is_empty());
    metadata.insert(
        "endpoints".to_owned(),
        Json::object(own.map(|endpoint| (&endpoint.name, Json::object(endpoint.metadata.clone())))),
    );
    spec.metadata = metadata;
    let mut schemas = Schemas {
        definitions,
        taken: None,
    };
    spec.endpoints = endpoints
        .into_iter()
        .map(|endpoint| schemas.endpoint(endpoint))
        .collect::<Result<_>>()?;
    spec.definitions = schemas.definitions;
    Ok((spec, adapter))
}

/// Python copies a description's components into every schema. Here they are shared again.
struct Schemas {
    definitions: Definitions,
    /// The components that were last taken.
    taken: Option<Json>,
}

impl Schemas {
    fn schema(&mut self, mut members: Members) -> Result<Schema> {
        let shared = |json: &Json| {
            Schema::new(Json::parse(&json.text().replace(
                "\"$ref\":\"#/components/schemas/",
                "\"$ref\":\"#/$defs/",
            ))?)
        };
        if let Some(components) = members
            .remove("components")
            .filter(|components| self.taken.as_ref() != Some(components))
        {
            for (name, schema) in components
                .get("schemas")
                .and_then(|schemas| schemas.members())
                .unwrap_or_default()
            {
                self.definitions.insert(name, shared(&schema)?);
            }
            self.taken = Some(components);
        }
        shared(&Json::object(members))
    }

    fn endpoint(&mut self, document: EndpointDocument) -> Result<EndpointSpec> {
        let mut spec = EndpointSpec {
            effect: match (document.read_only, document.destructive) {
                (_, Some(true)) => Effect::Destructive,
                (Some(true), _) => Effect::ReadOnly,
                (Some(false), _) => Effect::Mutating,
                (None, _) => Effect::Unclassified,
            },
            tags: document
                .metadata
                .get("tags")
                .and_then(|tags| tags.read().ok())
                .unwrap_or_default(),
            deprecated: document.metadata.get("deprecated") == Some(&true.into()),
            name: document.name,
            description: document.description,
            method: document.method,
            path: document.path,
            ..EndpointSpec::default()
        };
        // Python checks arguments against this schema, whatever the parameters say.
        let (input, mut parameters) = (document.input_schema, document.parameters);
        let properties = input
            .get("properties")
            .and_then(Json::members)
            .unwrap_or_default();
        let required: Vec<String> = input
            .get("required")
            .and_then(|names| names.read().ok())
            .unwrap_or_default();
        let says_more = input
            .keys()
            .any(|key| !PLAIN_KEYWORDS.contains(&key.as_str()))
            || properties
                .keys()
                .any(|name| parameters.iter().all(|parameter| parameter.name != *name));
        let schema = self.schema(input)?;
        if says_more && spec.method.is_none() {
            spec.body = Some(BodySpec {
                schema,
                presence: BodyPresence::Arguments,
            });
        } else {
            for parameter in &mut parameters {
                parameter.required |= required.contains(&parameter.name);
                if let Some(own) = properties
                    .get(&parameter.name)
                    .and_then(|schema| schema.read().ok())
                {
                    parameter.json_schema = own;
                }
            }
            spec.parameters = parameters
                .into_iter()
                .map(|parameter| self.parameter(parameter))
                .collect::<Result<_>>()?;
        }
        let mut output = document.output_schema;
        let flat = document
            .output_fields
            .iter()
            .filter(|field| field.path.len() <= 1);
        let flat: Vec<_> = flat
            .map(|field| {
                (
                    field.path.first().unwrap_or(&field.name),
                    Json::object(field.json_schema.clone()),
                )
            })
            .collect();
        if output.is_empty() && !flat.is_empty() {
            output.insert("properties".to_owned(), Json::object(flat));
        }
        spec.output = (!output.is_empty())
            .then(|| self.schema(output))
            .transpose()?;
        spec.fields = document
            .output_fields
            .into_iter()
            .filter_map(field)
            .collect();
        Ok(spec)
    }

    fn parameter(&mut self, document: ParameterDocument) -> Result<ParameterSpec> {
        Ok(ParameterSpec {
            location: Json::from(document.location)
                .read()
                .unwrap_or(Location::Body),
            schema: self.schema(document.json_schema)?,
            name: document.name,
            required: document.required,
            description: document.description,
            aliases: document.aliases,
            ..ParameterSpec::default()
        })
    }
}

/// What a field says that its schema does not, if anything.
fn field(document: FieldDocument) -> Option<FieldSpec> {
    let FieldDocument {
        name,
        mut description,
        json_schema,
        mut aliases,
        mut path,
        unit,
        identifier,
        source_type,
        license,
    } = document;
    aliases.retain(|alias| *alias != name.replace('_', " "));
    match path.last() {
        None => path.push(name),
        Some(key) => aliases.extend((*key != name).then_some(name)),
    }
    if json_schema
        .get("description")
        .is_some_and(|own| own.plain() == description)
    {
        description.clear();
    }
    let is_nested = path.len() > 1;
    let spec = FieldSpec {
        path: path.into_iter().collect(),
        description,
        aliases,
        unit,
        identifier,
        source_type,
        license,
    };
    (is_nested
        || spec
            != FieldSpec {
                path: spec.path.clone(),
                ..FieldSpec::default()
            })
    .then_some(spec)
}
