//! Calls to make, and what came of them.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::{Arguments, Error, FieldPath, Fingerprint, Json, PlannedCall, Route, ToolKey};

/// A call to one route.
#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    /// Where it goes.
    pub route: Route,
    /// Its arguments.
    pub arguments: Arguments,
    /// Files to upload, by argument. Only local code can set these: no plan or model carries a file.
    pub files: BTreeMap<String, Upload>,
    /// The fields to return; all where empty.
    pub fields: Vec<FieldPath>,
    /// Those of `fields` that nobody named, in which a schema violation is forgiven more.
    pub supporting_fields: Vec<FieldPath>,
    /// The fingerprint that the endpoint must still have.
    pub fingerprint: Option<Fingerprint>,
    /// The route that the executor makes it a fallback for. A hook about that route should see it too.
    pub in_place_of: Option<Route>,
}

impl Call {
    /// A call without arguments that returns every field.
    pub fn new(route: Route) -> Self {
        Self {
            route,
            arguments: Arguments::new(),
            files: BTreeMap::new(),
            fields: Vec::new(),
            supporting_fields: Vec::new(),
            fingerprint: None,
            in_place_of: None,
        }
    }

    /// Adds an argument.
    #[must_use]
    pub fn argument(mut self, name: impl Into<String>, value: impl Into<Json>) -> Self {
        self.arguments.insert(name.into(), value.into());
        self
    }

    /// Adds a field to return.
    #[must_use]
    pub fn field(mut self, path: FieldPath) -> Self {
        self.fields.push(path);
        self
    }
}

impl From<&PlannedCall> for Call {
    fn from(planned: &PlannedCall) -> Self {
        Self {
            arguments: planned.arguments.clone(),
            fields: planned.fields.clone(),
            supporting_fields: planned.supporting_fields.clone(),
            fingerprint: Some(planned.schema_fingerprint),
            ..Self::new(planned.route())
        }
    }
}

/// The content of a file that the local user named.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Upload {
    /// The name that the server is told, without folders.
    pub name: String,
    /// The content.
    pub bytes: Arc<[u8]>,
}

/// Identifies one run in its result and its trace.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct RunId(pub Arc<str>);

impl fmt::Display for RunId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// What came of a sequence of calls. It stops at its first failure.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// Its id.
    pub run_id: RunId,
    /// One result for each call that was begun.
    pub results: Vec<CallResult>,
    /// The failure that stopped it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl Run {
    /// Whether any call may have reached its tool.
    pub fn sent_anything(&self) -> bool {
        self.results
            .iter()
            .any(|result| result.outcome != Outcome::NotSent)
    }

    /// The results, or the failure. Read the run itself to learn which calls were done before it.
    pub fn into_results(self) -> Result<Vec<CallResult>, Error> {
        self.error.map_or(Ok(self.results), Err)
    }
}

/// How far a call got.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The tool gave a definite answer: success, or with an error its refusal.
    Done,
    /// The tool never saw the call.
    NotSent,
    /// The call was sent, and no definite answer came.
    Unknown,
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What came of one call.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CallResult {
    /// The tool.
    pub tool: ToolKey,
    /// The endpoint.
    pub endpoint: String,
    /// The arguments.
    pub arguments: Arguments,
    /// How far the call got.
    pub outcome: Outcome,
    /// The projected reply; null where there is none.
    pub data: Json,
    /// Images and other content that came beside the data, as MCP content blocks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Json>,
    /// The fields that were kept; all where empty.
    pub projected_fields: Vec<FieldPath>,
    /// The declared units of the kept fields.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub units: BTreeMap<FieldPath, String>,
    /// The size of the reply before projection.
    #[serde(default)]
    pub response_bytes: usize,
    /// What the caller should know.
    pub warnings: Vec<String>,
    /// Present when the tool has more to give.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_page: Option<NextPage>,
    /// Why the call failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<Error>,
}

impl CallResult {
    /// The result of `call` before anything was sent.
    pub fn not_sent(call: &Call) -> Self {
        Self {
            tool: call.route.tool.clone(),
            endpoint: call.route.endpoint.clone(),
            arguments: call.arguments.clone(),
            outcome: Outcome::NotSent,
            data: Json::null(),
            attachments: Vec::new(),
            projected_fields: call.fields.clone(),
            units: BTreeMap::new(),
            response_bytes: 0,
            warnings: Vec::new(),
            next_page: None,
            error: None,
        }
    }
}

/// How to get the next page of a result.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct NextPage {
    /// The arguments to change in the same call; empty where the server's link has no such form.
    #[serde(default)]
    pub arguments: Arguments,
    /// The server's link, on the bound origin and without credentials.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}
