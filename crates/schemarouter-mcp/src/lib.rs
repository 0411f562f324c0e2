//! MCP servers as tools: over stdio or Streamable HTTP, with the old handshake or the new. A saved tool
//! list can be read without its server, and that is all that is left without the default feature `client`.
//!
//! ```
//! use schemarouter_core::{Effect, Json};
//!
//! let listed = Json::parse(r#"{"name": "now", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}}"#)?;
//! let spec = schemarouter_mcp::read_tool_list("clock".parse()?, &[listed])?;
//! assert_eq!(spec.endpoints[0].effect, Effect::ReadOnly);
//! # Ok::<(), schemarouter_core::Error>(())
//! ```

#[cfg(feature = "client")]
mod client;
mod tool_list;

#[cfg(feature = "client")]
pub use client::{
    ClientEntry, McpAdapter, McpSource, Server, Template, Variable, read_client_file,
};
pub use tool_list::read_tool_list;
