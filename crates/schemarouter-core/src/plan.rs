//! Requests, and the plans that answer them. A plan is a request too: it grants nothing.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use crate::{Effect, FieldPath, Fingerprint, Json, Route, ToolKey};

/// The most calls of one plan.
pub const MAX_CALLS: usize = 32;

/// Argument values by name.
pub type Arguments = BTreeMap<String, Json>;

/// What a caller wants, in words and as far as it knows in detail.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlanRequest {
    /// The request in words.
    pub query: String,
    /// Arguments that win over any found in the words.
    pub arguments: Arguments,
    /// Arguments as typed text, each read by the type of the parameter that takes it.
    pub text_arguments: BTreeMap<String, String>,
    /// The fields to return, in place of those that the words suggest.
    pub fields: Vec<FieldPath>,
    /// The only tools or namespaces to look in; all where empty.
    pub tools: Vec<ToolKey>,
    /// Tools or namespaces that win a close call.
    pub preferred_tools: Vec<ToolKey>,
    /// Further words that describe what is wanted. No argument is taken from them.
    pub concepts: Vec<String>,
    /// What a route must declare about its data to be chosen.
    pub evidence: EvidenceRequirements,
    /// The most calls that the plan may hold; one where unset.
    pub max_calls: Option<usize>,
    /// Whether the plan says why each route ranked where it did.
    pub explain: bool,
}

impl PlanRequest {
    /// A request in words.
    pub fn new(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            ..Self::default()
        }
    }

    /// Adds an explicit argument.
    #[must_use]
    pub fn argument(mut self, name: impl Into<String>, value: impl Into<Json>) -> Self {
        self.arguments.insert(name.into(), value.into());
        self
    }
}

impl From<&str> for PlanRequest {
    fn from(query: &str) -> Self {
        Self::new(query)
    }
}

/// What a route must declare about its data.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct EvidenceRequirements {
    /// The tool names its provider or source.
    pub provenance: bool,
    /// The tool, or each chosen field, has a licence.
    pub license: bool,
    /// Each chosen measurement has a unit.
    pub units: bool,
    /// The tool, or each chosen field, has this source type.
    pub source_type: Option<String>,
}

/// How far a plan can be relied on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PlanStatus {
    /// The route is clear and nothing required is missing. Only such a plan runs.
    Ready,
    /// The route is clear, but an argument is missing or a stated filter went unused.
    NeedsArguments,
    /// Several routes fit; the call is the best guess.
    Ambiguous,
    /// Nothing registered does this.
    NoRoute,
}

impl fmt::Display for PlanStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// The calls that answer a request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    /// The request's words.
    #[serde(default)]
    pub query: String,
    /// The version of the registry that it was planned on.
    #[serde(default)]
    pub registry_version: u64,
    /// How far it can be relied on.
    pub status: PlanStatus,
    /// The calls, in order.
    pub calls: Vec<PlannedCall>,
    /// What the caller should know.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// The next best routes.
    #[serde(default)]
    pub alternatives: Vec<Candidate>,
}

/// One call of a plan.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PlannedCall {
    /// The tool.
    pub tool: ToolKey,
    /// The endpoint.
    pub endpoint: String,
    /// The HTTP method.
    #[serde(default)]
    pub method: Option<String>,
    /// The HTTP path, as the description writes it.
    #[serde(default)]
    pub path: Option<String>,
    /// Its effect when it was planned. The executor looks again.
    #[serde(default)]
    pub effect: Effect,
    /// The arguments.
    #[serde(default)]
    pub arguments: Arguments,
    /// The fields to return; all where empty.
    #[serde(default)]
    pub fields: Vec<FieldPath>,
    /// Those of `fields` that nobody named: identifiers and likely companions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub supporting_fields: Vec<FieldPath>,
    /// The endpoint's fingerprint. A call is refused once it has changed.
    pub schema_fingerprint: Fingerprint,
    /// Required arguments that have no value.
    #[serde(default)]
    pub missing_required_arguments: Vec<String>,
    /// Values and conditions of the request that no argument took.
    #[serde(default)]
    pub unused_constraints: Vec<String>,
    /// For a missing argument, the route whose result holds it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub argument_sources: BTreeMap<String, Route>,
    /// Where each argument came from.
    #[serde(default)]
    pub argument_origins: BTreeMap<String, Origin>,
    /// How likely it is that this is the route meant, from 0 to 1.
    #[serde(default)]
    pub score: f64,
    /// Why it ranked where it did, if the request asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explanation: Vec<Signal>,
}

impl PlannedCall {
    /// The call's route.
    pub fn route(&self) -> Route {
        Route::new(&self.tool, &self.endpoint)
    }
}

/// Where an argument came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The caller gave it.
    Caller,
    /// An analyzer gave it, and it fits its schema.
    Model,
    /// It was read from the request's words.
    Request {
        /// The words.
        text: String,
        /// Where they start in the query, in bytes.
        start: usize,
        /// Where they end.
        end: usize,
    },
}

/// A route that fits a request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    /// The route.
    pub route: Route,
    /// Its tool.
    pub tool: ToolKey,
    /// Its endpoint.
    pub endpoint: String,
    /// The HTTP method.
    pub method: Option<String>,
    /// The HTTP path, as the description writes it.
    pub path: Option<String>,
    /// What it does, in a line.
    #[serde(default)]
    pub summary: String,
    /// Its effect under local policy.
    #[serde(default)]
    pub effect: Effect,
    /// Its share of the evidence among the routes considered, from 0 to 1.
    pub score: f64,
    /// Why it ranked where it did, if the request asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub explanation: Vec<Signal>,
}

/// One term of a route's rank.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Signal {
    /// What was measured.
    pub name: String,
    /// The measurement.
    pub value: f64,
    /// The measurement times its weight.
    pub contribution: f64,
}
