//! Inspection views as one read-only HTML file. It loads nothing, can run nothing and shows no payload,
//! and its content security policy admits only its own script and style.
//!
//! ```
//! use schemarouter_core::*;
//! use schemarouter_inspect::{inspect_activity, inspect_registry};
//!
//! let (registry, traces) = (MemoryRegistry::default(), MemoryTraces::default());
//! let tool = Tool::new(Json::parse(r#"{"name": "lab", "endpoints": [{"name": "weigh"}]}"#)?.read()?)?;
//! let no_index = Index { stamp: tool.fingerprint(), bytes: [].into() };
//! registry.put(&tool, Registration::default(), &no_index, Expected::Absent)?;
//!
//! let (tools, runs) = (inspect_registry(&registry, &[])?, inspect_activity(&traces)?);
//! assert!(schemarouter_dashboard::render_dashboard(&tools, Some(&runs))?.contains("weigh"));
//! # Ok::<(), Error>(())
//! ```

mod charts;
mod file;
mod page;

pub use file::write_dashboard;
pub use page::render_dashboard;
