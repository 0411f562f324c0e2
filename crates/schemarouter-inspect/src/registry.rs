//! What a registry holds. Metadata, credentials and adapter settings stay out of every view.

use schemarouter_core::{
    CompatibilityNote, Effect, Endpoint, Error, ErrorCode, Fingerprint, Provenance, Registry,
    Result, RouteRule, Severity, Tool, ToolKey, ToolRecord, ToolSpec, Trust,
};
use serde::Serialize;

use crate::EndpointDetail;

/// How often to start again when another process changes the registry meanwhile.
const MAX_ATTEMPTS: usize = 16;

/// Every tool of a registry.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RegistryView {
    /// The number of changes so far.
    pub version: u64,
    /// How many tools there are.
    pub tool_count: usize,
    /// How many endpoints they have.
    pub endpoint_count: usize,
    /// How many of those change nothing.
    pub read_only_endpoints: usize,
    /// How many change something, the destructive ones included.
    pub mutating_endpoints: usize,
    /// How many remove something.
    pub destructive_endpoints: usize,
    /// How many have no trusted effect.
    pub unclassified_endpoints: usize,
    /// The tools, sorted by key.
    pub tools: Vec<ToolView<EndpointView>>,
}

/// One tool, with its endpoints in brief or in detail.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ToolView<E> {
    /// Its key.
    pub key: ToolKey,
    /// What it is for.
    pub description: String,
    /// Its fingerprint.
    pub fingerprint: Fingerprint,
    /// Whether the effects that its source claims count.
    pub trust: Trust,
    /// Where it came from and where its calls go.
    pub provenance: ProvenanceView,
    /// How many endpoints it has.
    pub endpoint_count: usize,
    /// Its endpoints, sorted by name.
    pub endpoints: Vec<E>,
    /// What its source declares and cannot be honoured in full.
    pub compatibility: Vec<CompatibilityNote>,
}

/// The facts about a tool's origin that may be shown.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ProvenanceView {
    /// The kind of adapter that read it.
    pub adapter: String,
    /// Whether a place for its calls is stored.
    pub execution_bound: bool,
    /// That place: a base URL or a program.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound_to: Option<String>,
    /// What its source says.
    #[serde(flatten)]
    pub source: Provenance,
}

/// One endpoint in a line.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct EndpointView {
    /// Its name.
    pub name: String,
    /// What it does, in a line.
    pub summary: String,
    /// The HTTP method.
    pub method: Option<String>,
    /// The HTTP path.
    pub path: Option<String>,
    /// The effect that counts.
    pub effect: Effect,
    /// How many arguments it takes.
    pub parameter_count: usize,
    /// How many fields stand at the top of its output.
    pub output_field_count: usize,
    /// Its fingerprint.
    pub fingerprint: Fingerprint,
    /// Why it cannot run, if it cannot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<String>,
}

/// One tool in detail, with the document that is stored for it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ToolDetail {
    /// The tool.
    #[serde(flatten)]
    pub tool: ToolView<EndpointDetail>,
    /// Its spec, without metadata.
    pub spec: ToolSpec,
}

/// Every tool, with effects as `rules` reclassify them.
pub fn inspect_registry(registry: &dyn Registry, rules: &[RouteRule]) -> Result<RegistryView> {
    consistently(|| {
        let (version, records) = registry.records()?;
        let view = |record: &ToolRecord| {
            Ok(registry
                .tool(record)?
                .map(|tool| ToolView::new(record, &tool, rules, EndpointView::new)))
        };
        let Some(tools) = records
            .iter()
            .map(view)
            .collect::<Result<Option<Vec<_>>>>()?
        else {
            return Ok(None);
        };
        let count = |effects: &[Effect]| {
            tools
                .iter()
                .flat_map(|tool| &tool.endpoints)
                .filter(|endpoint| effects.contains(&endpoint.effect))
                .count()
        };
        Ok(Some(RegistryView {
            version,
            tool_count: tools.len(),
            endpoint_count: tools.iter().map(|tool| tool.endpoint_count).sum(),
            read_only_endpoints: count(&[Effect::ReadOnly]),
            mutating_endpoints: count(&[Effect::Mutating, Effect::Destructive]),
            destructive_endpoints: count(&[Effect::Destructive]),
            unclassified_endpoints: count(&[Effect::Unclassified]),
            tools,
        }))
    })
}

/// One tool in detail.
pub fn inspect_tool(
    registry: &dyn Registry,
    key: &ToolKey,
    rules: &[RouteRule],
) -> Result<ToolDetail> {
    consistently(|| {
        let (_, records) = registry.records()?;
        let record = records.iter().find(|record| record.key == *key);
        let record = record
            .ok_or_else(|| Error::unknown_tool(key, records.iter().map(|record| &record.key)))?;
        Ok(registry.tool(record)?.map(|tool| ToolDetail {
            tool: ToolView::new(record, &tool, rules, EndpointDetail::new),
            spec: ToolSpec {
                metadata: Default::default(),
                ..tool.to_spec()
            },
        }))
    })
}

fn consistently<T>(read: impl Fn() -> Result<Option<T>>) -> Result<T> {
    let found = (0..MAX_ATTEMPTS).find_map(|_| read().transpose());
    found.unwrap_or_else(|| {
        Err(Error::new(
            ErrorCode::Store,
            "the registry kept changing while it was read",
        ))
    })
}

impl<E> ToolView<E> {
    fn new(
        record: &ToolRecord,
        tool: &Tool,
        rules: &[RouteRule],
        view: fn(&Endpoint, Trust) -> E,
    ) -> Self {
        let (registration, header) = (&record.registration, tool.header());
        Self {
            key: record.key.clone(),
            description: header.description.clone(),
            fingerprint: record.fingerprint,
            trust: registration.trust,
            provenance: ProvenanceView {
                adapter: registration.adapter.clone(),
                execution_bound: registration.binding.is_some(),
                bound_to: registration
                    .binding
                    .as_ref()
                    .map(|binding| binding.target.clone()),
                source: record.provenance.clone(),
            },
            endpoint_count: record.endpoint_count,
            endpoints: tool
                .endpoints()
                .iter()
                .map(|endpoint| view(&endpoint.clone().annotated(rules), registration.trust))
                .collect(),
            compatibility: header.compatibility.clone(),
        }
    }

    /// How many notes of its compatibility report have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.compatibility
            .iter()
            .filter(|note| note.severity == severity)
            .count()
    }
}

impl EndpointView {
    pub(crate) fn new(endpoint: &Endpoint, trust: Trust) -> Self {
        let spec = endpoint.spec();
        Self {
            name: spec.name.clone(),
            summary: schemarouter_core::excerpt(spec.headline(), 200).into_owned(),
            method: spec.method.clone(),
            path: spec.path.clone(),
            effect: endpoint.effect(trust),
            parameter_count: endpoint.parameters().len(),
            output_field_count: endpoint.fields_in(&endpoint.root_field()).len(),
            fingerprint: endpoint.fingerprint(),
            unsupported: spec.unsupported.clone(),
        }
    }
}
