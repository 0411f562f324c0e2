//! Which of the planner's choices a model may make.

use serde::{Deserialize, Serialize};

/// The choices that a decision backend is asked about. By default there are none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DecisionPolicy {
    /// Whether the other switches count.
    pub enabled: bool,
    /// Among the tools of the best routes.
    pub tool_selection: bool,
    /// Among the best routes.
    pub endpoint_selection: bool,
    /// Among the fields of the chosen route.
    pub field_selection: bool,
    /// Whether the chosen route and fields answer the request.
    pub evidence_sufficiency: bool,
    /// What happens when the backend gives no usable answer.
    pub fallback: DecisionFallback,
}

/// What happens when a model gives no usable answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecisionFallback {
    /// The planner's own choice stands, with a warning.
    #[default]
    Deterministic,
    /// Planning fails.
    Error,
}
