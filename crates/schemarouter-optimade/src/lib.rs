//! OPTIMADE materials databases as tools.
//!
//! Each entry type that `/info` lists becomes `search_TYPE` and `get_TYPE`. A result is flat: `id`,
//! `type` and the entry's properties side by side. The server is asked only for the planned fields.
//!
//! ```
//! use schemarouter_core::{Host, Json, SourceAdapter, Tool};
//! use schemarouter_optimade::{OptimadeAdapter, OptimadeSource};
//! # use wiremock::{Mock, MockServer, ResponseTemplate, matchers::path};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let server = MockServer::start().await;
//! # for (at, data) in [
//! #     ("/v1/info", r#"{"attributes": {"api_version": "1.2.0", "entry_types_by_format": {"json": ["structures"]}}}"#),
//! #     ("/v1/info/structures", r#"{"properties": {"_lab_band_gap": {"type": "float", "unit": "eV"}}}"#),
//! # ] {
//! #     let reply = ResponseTemplate::new(200).set_body_raw(format!(r#"{{"data": {data}}}"#), "application/json");
//! #     Mock::given(path(at)).respond_with(reply).mount(&server).await;
//! # }
//! let source = Json::of(&OptimadeSource::new(server.uri()))?;
//! let tool = Tool::new(OptimadeAdapter.read(&source, &Host::default()).await?.spec)?;
//! let search = tool.endpoint("search_structures").ok_or("it has no structures")?;
//! assert_eq!(search.field(&"_lab_band_gap".parse()?)?.unit(), Some("eV"));
//! # Ok(()) }
//! ```

mod adapter;
mod describe;
mod discover;
mod invoker;

pub use adapter::{OptimadeAdapter, OptimadeSource};
