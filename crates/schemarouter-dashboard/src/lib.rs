//! Inspection views as one read-only HTML file. It loads nothing, can run nothing and shows no payload,
//! and its content security policy admits only its own script and style.
//!
//! ```
//! use schemarouter_core::{MemoryRegistry, MemoryTraces};
//! use schemarouter_inspect::{inspect_activity, inspect_registry};
//!
//! let registry = inspect_registry(&MemoryRegistry::default(), &[])?;
//! let activity = inspect_activity(&MemoryTraces::default())?;
//! let html = schemarouter_dashboard::render_dashboard(&registry, Some(&activity))?;
//! assert!(html.contains("No tool is registered"));
//! # Ok::<(), schemarouter_core::Error>(())
//! ```

mod charts;
mod file;
mod page;

pub use file::write_dashboard;
pub use page::render_dashboard;
