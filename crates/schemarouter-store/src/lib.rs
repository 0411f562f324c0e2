//! The registry and the trace store in SQLite, which is bundled: there is nothing to start.
//!
//! Each file carries its kind and format number. One that is foreign, damaged or newer is refused
//! and left untouched.
//!
//! ```
//! use schemarouter_core::{Expected, Index, Json, Registration, Registry, Tool};
//! use schemarouter_store::SqliteRegistry;
//!
//! # let folder = tempfile::tempdir()?;
//! # let file = folder.path().join("registry.sqlite3");
//! let tool = Tool::new(Json::parse(r#"{"name": "lab", "endpoints": [{"name": "weigh"}]}"#)?.read()?)?;
//! let no_index = Index { stamp: tool.fingerprint(), bytes: [].into() };
//! SqliteRegistry::open(&file)?.put(&tool, Registration::default(), &no_index, Expected::Absent)?;
//!
//! let reader = SqliteRegistry::open_read_only(&file)?;
//! let (version, records) = reader.records()?;
//! assert_eq!((version, records[0].fingerprint), (1, tool.fingerprint()));
//! assert!(reader.endpoint(&records[0], "weigh")?.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod database;
mod python;
mod registry;
mod traces;

pub use python::PythonFile;
pub use registry::SqliteRegistry;
pub use traces::SqliteTraces;
