//! The types that every SchemaRouter crate shares, and the traits that they implement. No I/O.
//!
//! An adapter makes a [`ToolSpec`]; [`Tool`] checks and fingerprints it; a [`Registry`] keeps it. The
//! planner turns a [`PlanRequest`] into a [`Plan`], and the executor turns each [`Call`] into a
//! [`CallResult`] through an [`Invoker`], telling a [`TraceStore`] as it goes.
//!
//! ```
//! use schemarouter_core::{Json, Tool, ToolSpec};
//!
//! let spec: ToolSpec = Json::parse(r#"{"name": "lab/samples", "endpoints": [{
//!     "name": "get",
//!     "parameters": [{"name": "id", "required": true, "schema": {"type": "integer"}}],
//!     "output": {"properties": {"mass": {"type": "number", "x-unit": "g"}}}
//! }]}"#)?.read()?;
//! let tool = Tool::new(spec)?;
//! let endpoint = &tool.endpoints()[0];
//! assert_eq!(endpoint.route().to_string(), "lab/samples.get");
//! assert_eq!(endpoint.field(&"mass".parse()?)?.unit(), Some("g"));
//! # Ok::<(), schemarouter_core::Error>(())
//! ```

mod decode;
mod endpoint;
mod error;
mod event;
mod field_path;
mod fields;
mod fingerprint;
mod invoke;
pub mod json;
pub mod model;
mod name;
mod plan;
mod registry;
mod rule;
mod run;
pub mod schema;
mod source;
mod spec;
mod tool;
mod trace;
mod wording;

pub use decode::{read_text, reserve_within};
pub use endpoint::{Endpoint, Parameter, Slot, read_as};
pub use error::{Error, ErrorCode, Result};
pub use event::{Event, Labels, RunEvent};
pub use field_path::FieldPath;
pub use fields::Field;
pub use fingerprint::Fingerprint;
pub use invoke::{BoxFuture, Failure, Invocation, Invoker, Payload, Progress, ProgressSink, Reply};
pub use json::{Json, JsonKind, Tree};
pub use name::{Route, RoutePattern, ToolKey};
pub use plan::{
    Arguments, Candidate, EvidenceRequirements, MAX_CALLS, Origin, Plan, PlanRequest, PlanStatus,
    PlannedCall, Signal,
};
pub use registry::{Expected, Index, MemoryRegistry, Registration, Registry, ToolRecord, Trust};
pub use rule::{ParameterRule, RouteRule};
pub use run::{Call, CallResult, NextPage, Outcome, Run, RunId, Upload};
pub use schema::{Definitions, Schema, Shape, Types};
pub use source::{Binding, Host, Imported, Source, SourceAdapter, SourceSettings};
pub use spec::{
    BodyPresence, BodySpec, CompatibilityNote, Effect, EndpointSpec, FieldSpec, FilterLanguage,
    Location, ParameterSpec, Provenance, Severity, ToolSpec,
};
pub use tool::Tool;
pub use trace::{CallRecord, Exporter, MemoryTraces, RunFilter, RunSummary, RunTotals, TraceStore};
pub use wording::{excerpt, first_sentence, identifier_words, inert, listed, nearest, public_url};
