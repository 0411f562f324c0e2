//! Read-only views of what SchemaRouter has stored. The command line and library users share them,
//! and none of them runs a tool.
//!
//! ```
//! use schemarouter_core::MemoryRegistry;
//!
//! let view = schemarouter_inspect::inspect_registry(&MemoryRegistry::default(), &[])?;
//! assert_eq!((view.tool_count, view.endpoint_count), (0, 0));
//! # Ok::<(), schemarouter_core::Error>(())
//! ```

mod drift;
mod endpoint;
mod registry;

pub use drift::{Addition, Change, Drift};
pub use endpoint::{EndpointDetail, FieldView, ParameterView};
pub use registry::{
    EndpointView, ProvenanceView, RegistryView, ToolDetail, ToolView, inspect_registry,
    inspect_tool,
};
