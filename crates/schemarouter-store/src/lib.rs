//! The registry and the trace store in SQLite, which is bundled: there is nothing to start.
//!
//! Each file carries its kind and format number. One that is foreign, damaged or newer is refused
//! and left untouched.
//!
//! ```
//! use schemarouter_core::Registry;
//! use schemarouter_store::SqliteRegistry;
//!
//! let folder = tempfile::tempdir()?;
//! let registry = SqliteRegistry::open(folder.path().join("registry.sqlite3"))?;
//! assert_eq!(registry.records()?, (0, Vec::new()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod database;
mod python;
mod registry;
mod traces;

pub use python::{PythonFile, PythonKind};
pub use registry::SqliteRegistry;
pub use traces::SqliteTraces;
