//! MCP tool lists as tools.
//!
//! ```
//! use schemarouter_core::{Effect, Json};
//!
//! let listed = Json::parse(r#"{"name": "now", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": true}}"#)?;
//! let spec = schemarouter_mcp::read_tool_list("clock".parse()?, &[listed])?;
//! assert_eq!(spec.endpoints[0].effect, Effect::ReadOnly);
//! # Ok::<(), schemarouter_core::Error>(())
//! ```

mod tool_list;

pub use tool_list::read_tool_list;
