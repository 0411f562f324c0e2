//! An evidence workspace for programs and for people. One table of methods is served as JSON lines by
//! [`Service::serve_lines`], and to the built-in web page by [`Console`].
//!
//! ```
//! use schemarouter::{Router, evidence::{Limits, Workspace}};
//! use schemarouter_console::Service;
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> schemarouter::Result<()> {
//! # let folder = tempfile::tempdir().unwrap();
//! let service = Service::new(Router::new(), Workspace::open(folder.path(), Limits::default())?);
//! service.reply(br#"{"id": 1, "method": "load_fixtures"}"#).await;
//! let snapshots = service.reply(br#"{"id": 2, "method": "inspection_resources"}"#).await;
//! assert!(snapshots.text().contains(r#""kind":"table""#));
//! # Ok(()) }
//! ```

mod methods;
mod request;
mod samples;
mod service;
mod web;

pub use service::Service;
pub use web::Console;
