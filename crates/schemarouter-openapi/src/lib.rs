//! Swagger 2.0 and OpenAPI 3.0 to 3.2 descriptions, in JSON or YAML, as tools.
//!
//! Every operation becomes one endpoint. What cannot be honoured is listed in the tool's
//! compatibility report, and costs no other operation anything.
//!
//! ```
//! use schemarouter_core::{Effect, Host, Json, SourceAdapter};
//! use schemarouter_openapi::{OpenApiAdapter, OpenApiSource};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let file = tempfile::NamedTempFile::new()?;
//! std::fs::write(&file, "openapi: 3.1.0\npaths: {/samples: {get: {operationId: list}}}")?;
//! let source = OpenApiSource::new(file.path().to_string_lossy()).base_url("http://127.0.0.1:8000");
//! let imported = OpenApiAdapter.read(&Json::of(&source)?, &Host::default()).await?;
//! assert_eq!(imported.spec.endpoints[0].effect, Effect::ReadOnly);
//! # Ok(()) }
//! ```

mod adapter;
mod bind;
mod import;
mod load;
mod model;
mod send;
mod settings;
mod wire;

pub use adapter::OpenApiAdapter;
pub use load::MAX_DESCRIPTION_BYTES;
pub use settings::OpenApiSource;
