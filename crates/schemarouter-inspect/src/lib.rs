//! Read-only views of a registry, its traces and a live router. The command line, the dashboard and
//! library users share them, and none of them runs a tool.
//!
//! [`inspect_registry`] and [`inspect_tool`] show what is registered, [`inspect_traces`], [`inspect_trace`] and
//! [`inspect_activity`] what ran, and [`Drift`] how two editions of a tool differ.
//!
//! ```
//! use schemarouter_core::{Json, Tool};
//! use schemarouter_inspect::Drift;
//!
//! let edition = |parameters: &str| {
//!     let spec = format!(r#"{{"name": "lab", "endpoints": [{{"name": "list", "parameters": [{parameters}]}}]}}"#);
//!     Tool::new(Json::parse(&spec)?.read()?)
//! };
//! let drift = Drift::between(&edition("")?, &edition(r#"{"name": "site", "required": true}"#)?);
//! assert!(drift.changed[0].breaking);
//! assert!(drift.changed[0].details[0].contains("site"));
//! # Ok::<(), schemarouter_core::Error>(())
//! ```

mod activity;
mod drift;
mod endpoint;
mod live;
mod registry;
mod traces;
pub mod units;

pub use activity::{ActivityView, RouteActivity, inspect_activity};
pub use drift::{Addition, Change, Drift};
pub use endpoint::{EndpointDetail, FieldView, ParameterView};
pub use live::{ExecutionView, PlannerView, PolicyView, ProbeStatus, ProbeView, RouterView};
pub use registry::{
    EndpointView, ProvenanceView, RegistryView, ToolDetail, ToolView, inspect_registry,
    inspect_tool,
};
pub use traces::{EventView, TraceDetail, TracePage, TraceView, inspect_trace, inspect_traces};
