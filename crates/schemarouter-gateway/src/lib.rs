//! A router as an MCP server, on standard input and output or over HTTP on loopback, for clients with
//! the old handshake or the new. It lists the few tools of [`schemarouter::agent`], whatever the catalog holds.
//!
//! ```
//! use schemarouter::{Router, agent::{Budget, Toolbox}};
//! use schemarouter_gateway::{Gateway, HttpServer, new_token};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let gateway = Gateway::new(Toolbox::new(Router::new(), Budget::default()));
//! // `gateway.serve_stdio().await` would serve the client that started this program.
//! let (server, token) = (HttpServer::bind(([127, 0, 0, 1], 0).into()).await?, new_token()?);
//! let url = server.url();
//! tokio::spawn(server.serve(gateway, token.clone()));
//!
//! let greeting = r#"{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
//!     "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "me", "version": "1"}
//! }}"#;
//! let request = reqwest::Client::builder().no_proxy().build()?.post(url).bearer_auth(token)
//!     .header("accept", "application/json, text/event-stream")
//!     .header("content-type", "application/json");
//! assert!(request.body(greeting).send().await?.text().await?.contains("search_tools"));
//! # Ok(()) }
//! ```
//!
//! `rmcp` holds numbers as `serde_json::Value`. Turn on `serde_json`'s `arbitrary_precision` and
//! `preserve_order` in your program, as the command does, so that every digit and key order survive.

mod approval;
mod handler;
mod http;
mod unreadable;

pub use handler::Gateway;
pub use http::HttpServer;
pub use schemarouter_loopback::{MAX_CONNECTIONS, new_token};
