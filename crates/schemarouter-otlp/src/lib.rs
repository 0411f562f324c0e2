//! Runs as OpenTelemetry spans, sent to a collector as OTLP over HTTP. A span holds structure: routes,
//! outcomes, sizes and error codes, and never a request, an argument or a result.
//!
//! ```
//! use schemarouter_core::{Exporter, Host, Json, RunEvent};
//! use schemarouter_otlp::{Collector, OtlpExporter};
//! # use wiremock::{Mock, MockServer, ResponseTemplate, matchers::path};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let server = MockServer::start().await;
//! # Mock::given(path("/v1/traces")).respond_with(ResponseTemplate::new(200)).expect(1).mount(&server).await;
//! let exporter = OtlpExporter::new(Collector::new(&server.uri())?.service_name("lab"), Host::default());
//! // An executor or a router that is given the exporter does this as each run ends.
//! let run: Vec<RunEvent> = Json::parse(r#"[
//!     {"run_id": "r1", "sequence": 0, "at": "2027-01-31T14:00:00Z", "event": {"run_started": {"routes": []}}},
//!     {"run_id": "r1", "sequence": 1, "at": "2027-01-31T14:00:01Z", "event": {"run_finished": {}}}
//! ]"#)?.read()?;
//! exporter.export(&run);
//! exporter.flush().await?;
//! # Ok(()) }
//! ```

mod collector;
mod exporter;
mod spans;

pub use collector::Collector;
pub use exporter::OtlpExporter;
