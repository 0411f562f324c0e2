//! Read-only views of a registry, its traces and a live router. The command line, the dashboard and
//! library users share them, and none of them runs a tool.
//!
//! ```
//! use schemarouter_core::MemoryRegistry;
//!
//! let view = schemarouter_inspect::inspect_registry(&MemoryRegistry::default(), &[])?;
//! assert_eq!((view.tool_count, view.endpoint_count), (0, 0));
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
