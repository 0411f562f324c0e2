//! Runs as OpenTelemetry spans, sent to a collector as OTLP over HTTP. A span holds structure: routes,
//! outcomes, sizes and error codes, and never a request, an argument or a result.
//!
//! ```
//! use schemarouter_core::Host;
//! use schemarouter_otlp::{Collector, OtlpExporter};
//!
//! let collector = Collector::new("http://127.0.0.1:4318")?;
//! assert_eq!(collector.url().path(), "/v1/traces");
//! // Give it to an executor or a router. Nothing is sent before a run ends.
//! let exporter = OtlpExporter::new(collector, Host::default());
//! # Ok::<(), schemarouter_core::Error>(())
//! ```

mod collector;
mod exporter;
mod spans;

pub use collector::Collector;
pub use exporter::OtlpExporter;
