//! A router as an MCP server, on standard input and output or over HTTP on loopback, for clients with
//! the old handshake or the new. It lists the few tools of [`schemarouter::agent`], whatever the catalog holds.
//!
//! ```no_run
//! use schemarouter::{Router, agent::{Budget, Toolbox}};
//! use schemarouter_gateway::Gateway;
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> schemarouter::Result<()> {
//! Gateway::new(Toolbox::new(Router::new(), Budget::default())).serve_stdio().await
//! # }
//! ```
//!
//! `rmcp` holds numbers as `serde_json::Value`. Turn on `serde_json`'s `arbitrary_precision` and
//! `preserve_order` in your program, as the command does, so that every digit and key order survive.

mod approval;
mod handler;
mod http;

pub use handler::Gateway;
pub use http::HttpServer;
pub use schemarouter_loopback::{MAX_CONNECTIONS, new_token};
