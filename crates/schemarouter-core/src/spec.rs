//! What a tool offers, as plain data. Adapters produce it, and it is the ToolSpec file format.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::{Definitions, FieldPath, Json, Schema, ToolKey};

/// A tool and all of its endpoints.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ToolSpec {
    /// The tool's key: `name`, or `namespace/name`.
    pub name: ToolKey,
    /// What the tool is for.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Where its data comes from, and on what terms.
    #[serde(default)]
    pub provenance: Provenance,
    /// Its operations.
    #[serde(default)]
    pub endpoints: Vec<EndpointSpec>,
    /// The schemas that its endpoints share.
    #[serde(default, skip_serializing_if = "Definitions::is_empty")]
    pub definitions: Definitions,
    /// What its source declares and the adapter could not honour in full.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub compatibility: Vec<CompatibilityNote>,
    /// The application's own data. It is outside fingerprints and inspection.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub metadata: BTreeMap<String, Json>,
}

impl ToolSpec {
    /// A tool with no endpoints yet.
    pub fn new(name: ToolKey) -> Self {
        Self {
            name,
            description: String::new(),
            provenance: Provenance::default(),
            endpoints: Vec::new(),
            definitions: Definitions::default(),
            compatibility: Vec::new(),
            metadata: BTreeMap::new(),
        }
    }
}

/// Where a tool's data comes from. Everything here may be shown, so URLs carry no secrets.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Provenance {
    /// Who provides the data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
    /// The licence of the data, by name or URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
    /// The kind of data, such as `measured` or `calculated`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_type: Option<String>,
    /// Where the description was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_url: Option<String>,
    /// The server that the description names. Naming it binds nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub declared_url: Option<String>,
    /// The version of the protocol or description format.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol_version: Option<String>,
    /// The version of the API itself.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
    /// How many further documents references brought in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_documents: Option<usize>,
}

/// One operation of a tool.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EndpointSpec {
    /// Its name within the tool.
    pub name: String,
    /// What it does, in a line.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub summary: String,
    /// What it does, in full.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The groups that it belongs to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    /// Other ways to ask for it: short phrases or whole example requests.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The effect that the source claims. It counts only while the tool is trusted.
    pub effect: Effect,
    /// The HTTP method.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub method: Option<String>,
    /// The HTTP path, as the description writes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Arguments that are declared one by one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<ParameterSpec>,
    /// Arguments that are declared by one schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<BodySpec>,
    /// The schema of a successful reply. Its field tree is derived from this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<Schema>,
    /// Facts about output fields that the schema does not hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldSpec>,
    /// Whether the source discourages its use.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deprecated: bool,
    /// Why it cannot run, if it cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
    /// What else the adapter's invoker needs to know to send a call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wire: Option<Json>,
}

impl EndpointSpec {
    /// Every schema that the endpoint holds.
    pub fn schemas(&self) -> impl Iterator<Item = &Schema> {
        self.input_schemas().chain(&self.output)
    }

    /// The schemas of the parameters and the body.
    pub fn input_schemas(&self) -> impl Iterator<Item = &Schema> {
        let parameters = self.parameters.iter().map(|parameter| &parameter.schema);
        parameters.chain(self.body.iter().map(|body| &body.schema))
    }

    /// The summary, or else the first sentence of the description.
    pub fn headline(&self) -> &str {
        crate::first_sentence(if self.summary.trim().is_empty() {
            &self.description
        } else {
            &self.summary
        })
    }
}

/// What a call does to the world.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It changes nothing.
    ReadOnly,
    /// It creates or changes something.
    Mutating,
    /// It removes something.
    Destructive,
    /// Nobody who is trusted has said.
    #[default]
    Unclassified,
}

impl fmt::Display for Effect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::ReadOnly => "read-only",
            Self::Mutating => "mutating",
            Self::Destructive => "destructive",
            Self::Unclassified => "unclassified",
        })
    }
}

/// One declared argument.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ParameterSpec {
    /// The argument's name, unique within the endpoint.
    pub name: String,
    /// Where the value travels.
    pub location: Location,
    /// Whether every call must give it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    /// What it means.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// The values that it accepts.
    pub schema: Schema,
    /// Other words for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The unit of its value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// The expression language in which the planner may write its value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub language: Option<FilterLanguage>,
}

/// A language for conditions on an endpoint's output fields.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FilterLanguage {
    /// The filter language of OPTIMADE 1.
    Optimade,
}

/// Where an argument travels.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Location {
    /// In the request's body, or among a function's arguments.
    #[default]
    Body,
    /// In a segment of the URL's path.
    Path,
    /// In the URL's query.
    Query,
    /// In a header.
    Header,
    /// In a cookie.
    Cookie,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// A request body, or a tool's whole input.
///
/// The members of an object are arguments under their own names, or `body.NAME` where a parameter has
/// the name. Any other body is the one argument `body`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BodySpec {
    /// The values that it accepts.
    pub schema: Schema,
    /// What a call without any of its arguments sends.
    #[serde(default)]
    pub presence: BodyPresence,
}

/// Whether a body is always sent, and in which form it is given.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BodyPresence {
    /// It is the object of a function's arguments, even where it declares none.
    #[default]
    Arguments,
    /// It is always sent.
    Required,
    /// It is sent only when an argument belongs in it.
    Optional,
}

/// Facts about one output field.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FieldSpec {
    /// The field. It need not be in the output schema.
    pub path: FieldPath,
    /// What it means, in place of the schema's description.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// Other words for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// The unit of its value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    /// Whether it identifies its record, so that every plan keeps it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub identifier: bool,
    /// The kind of data, where it differs from the tool's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub source_type: Option<String>,
    /// The licence, where it differs from the tool's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub license: Option<String>,
}

/// Something that a source declares and its adapter cannot honour in full.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct CompatibilityNote {
    /// The endpoint concerned, or the first that reaches a shared schema.
    pub endpoint: Option<String>,
    /// Where in the source it stands.
    pub location: String,
    /// Whether the endpoint still runs.
    pub severity: Severity,
    /// What is wrong, and what is done about it.
    pub message: String,
}

/// How much a [`CompatibilityNote`] costs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The endpoint runs, with less checking or fewer options than declared.
    Degraded,
    /// The endpoint is listed and cannot run.
    Unsupported,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
