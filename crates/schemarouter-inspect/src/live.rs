//! A running router: what is stored, and what only its process knows. No invoker, credential or payload
//! is in it.

use jiff::Timestamp;
use schemarouter_core::{ErrorCode, RoutePattern, ToolKey, model::DecisionPolicy};
use serde::Serialize;

use crate::RegistryView;

/// A router at one moment.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct RouterView {
    /// Its tools.
    pub registry: RegistryView,
    /// How it plans.
    pub planner: PlannerView,
    /// What it may run, and what it can.
    pub execution: ExecutionView,
}

/// How a router plans.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PlannerView {
    /// What reads requests.
    pub analyzer: String,
    /// What is asked to choose among candidates.
    pub decision_backend: Option<String>,
    /// The choices that it is asked about.
    pub decision_policy: DecisionPolicy,
    /// What turns sentences into vectors.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub embedder: Option<String>,
}

/// What a router may run, and what it can.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ExecutionView {
    /// Its policy.
    pub policy: PolicyView,
    /// The tools whose calls have somewhere to go.
    pub bound_tools: Vec<ToolKey>,
    /// The routes, and patterns of routes, that are cooling down.
    pub unavailable_access_paths: Vec<String>,
    /// Whether the probes run by themselves.
    pub health_monitor_running: bool,
    /// The probes.
    pub health_probes: Vec<ProbeView>,
}

/// What may run beside reads.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PolicyView {
    /// Calls that create or change something.
    pub allow_mutations: bool,
    /// Calls that remove something.
    pub allow_destructive: bool,
    /// Calls whose effect nobody trusted has stated.
    pub allow_unclassified_remote: bool,
    /// Which calls wait for a person.
    pub approval_mode: String,
    /// Routes that may run, whatever their effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allow: Vec<RoutePattern>,
    /// Routes that never run.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub deny: Vec<RoutePattern>,
}

/// One probe, and what it last found.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ProbeView {
    /// Its name.
    pub name: String,
    /// The routes that it speaks for.
    pub covers: RoutePattern,
    /// What it found.
    pub status: ProbeStatus,
    /// When.
    pub checked_at: Option<Timestamp>,
    /// Why it failed.
    pub error: Option<ErrorCode>,
}

/// What a probe found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ProbeStatus {
    /// It has not run.
    Unknown,
    /// Its routes work.
    Healthy,
    /// They do not, and cool down.
    Unhealthy,
    /// Its own call was refused here, which says nothing about its routes.
    Refused,
}

impl std::fmt::Display for ProbeStatus {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
