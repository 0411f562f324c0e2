//! Where the router meets the evidence engine: keeping results in a workspace, and verifying them.
//!
//! ```
//! use schemarouter::{Effect, Function, Router, RunOptions, evidence, keep};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Place { city: String }
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> schemarouter::Result<()> {
//! # let folder = tempfile::tempdir().unwrap();
//! let router = Router::new();
//! router.add_function(Function::new("current_temperature", Effect::ReadOnly, |_: Place| 20.5))?;
//! let workspace = evidence::Workspace::open(folder.path(), evidence::Limits::default())?;
//!
//! let plan = router.plan(&"current temperature in Seoul".into()).await?;
//! let intent = keep::Intent::of_plan(&router, &plan);
//! let run = router.run(&plan, &RunOptions::default()).await?;
//! assert!(intent.keep(&router, &run, workspace.runs()).receipt.is_some());
//! assert_eq!(keep::verify(&workspace, &router, None)?.runs, 1);
//! # Ok(()) }
//! ```

mod intent;
mod verify;

use std::path::{Path, PathBuf};

pub use intent::{Intent, Kept};
use schemarouter_core::{Error, ErrorCode, Result, excerpt, listed};
use schemarouter_evidence::Limits;
pub use verify::{Drift, Verification, verify};

/// The `[evidence]` table of `config.toml`.
#[derive(Debug, Clone, PartialEq, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The most bytes of a snapshot's source.
    pub max_bytes: usize,
    /// The most columns of a table.
    pub max_columns: usize,
    /// The most data rows of a table.
    pub max_rows: usize,
    /// The only folders whose files an agent may capture over MCP, as absolute paths.
    pub folders: Vec<PathBuf>,
}

/// The folders of [`Settings`], with links resolved.
#[derive(Debug)]
pub(crate) struct Folders(Vec<PathBuf>);

impl Default for Settings {
    fn default() -> Self {
        let Limits {
            max_bytes,
            max_columns,
            max_rows,
        } = Limits::default();
        Self {
            max_bytes,
            max_columns,
            max_rows,
            folders: Vec::new(),
        }
    }
}

impl Settings {
    /// The bounds on a snapshot.
    pub fn limits(&self) -> Limits {
        Limits {
            max_bytes: self.max_bytes,
            max_columns: self.max_columns,
            max_rows: self.max_rows,
        }
    }

    pub(crate) fn resolved_folders(&self) -> Result<Folders> {
        // A client starts its servers anywhere, so a relative folder could be any folder.
        let resolve = |folder: &PathBuf| {
            let resolved = folder
                .canonicalize()
                .ok()
                .filter(|real| folder.is_absolute() && real.is_dir());
            resolved.ok_or_else(|| {
                let message = format!(
                    "`{}` under `[evidence]` is not the absolute path of a folder",
                    folder.display()
                );
                Error::new(ErrorCode::InvalidConfig, message)
            })
        };
        self.folders
            .iter()
            .map(resolve)
            .collect::<Result<_>>()
            .map(Folders)
    }
}

impl Folders {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The real path of a file inside one of them. The refusal does not tell whether a file exists elsewhere.
    pub(crate) fn admit(&self, file: &Path) -> Result<PathBuf> {
        let mut resolved = self
            .0
            .iter()
            .filter_map(|folder| folder.join(file).canonicalize().ok());
        let inside = resolved.find(|real| self.0.iter().any(|folder| real.starts_with(folder)));
        inside.ok_or_else(|| {
            let name = file.display().to_string();
            let message = format!(
                "`{}` is not a file in a folder that the user allows",
                excerpt(&name, 200)
            );
            Error::new(ErrorCode::PolicyDenied, message).with_hint(match &self.0[..] {
                [] => "the user can list `folders` under `[evidence]` in config.toml".to_owned(),
                all => format!(
                    "those are {}",
                    listed(all.iter().map(|folder| folder.display()))
                ),
            })
        })
    }
}
