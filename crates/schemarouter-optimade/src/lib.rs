//! OPTIMADE materials databases as tools.
//!
//! Each entry type that `/info` lists becomes `search_TYPE` and `get_TYPE`. A result is flat: `id`,
//! `type` and the entry's properties side by side. The server is asked only for the planned fields.
//!
//! ```no_run
//! use schemarouter_core::{Host, Json, SourceAdapter};
//! use schemarouter_optimade::{OptimadeAdapter, OptimadeSource};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> schemarouter_core::Result<()> {
//! let source = Json::of(&OptimadeSource::new("http://127.0.0.1:5000"))?;
//! let imported = OptimadeAdapter.read(&source, &Host::default()).await?;
//! assert!(imported.spec.endpoints.iter().any(|endpoint| endpoint.name == "search_structures"));
//! # Ok(()) }
//! ```

mod adapter;
mod describe;
mod discover;
mod invoker;

pub use adapter::{OptimadeAdapter, OptimadeSource};
