//! The folder that holds a registry, its traces and its configuration.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use schemarouter_core::Result;
use schemarouter_store::{SqliteRegistry, SqliteTraces};

use crate::{Config, RouterBuilder};

/// A folder with `registry.sqlite3`, `traces.sqlite3` and an optional `config.toml`. Any number of
/// processes can use one at once.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// The home in `folder`, which is made when it is first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The folder.
    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// The registry's file.
    pub fn registry_path(&self) -> PathBuf {
        self.0.join("registry.sqlite3")
    }

    /// The trace store's file.
    pub fn traces_path(&self) -> PathBuf {
        self.0.join("traces.sqlite3")
    }

    /// The folder of its sentence model.
    pub fn model_path(&self) -> PathBuf {
        self.0.join("model")
    }

    /// What `config.toml` says.
    pub fn config(&self) -> Result<Config> {
        Config::load(&self.0.join("config.toml"))
    }

    /// A builder with this home's configuration, registry and model, for a router that makes no calls.
    pub fn untraced(&self) -> Result<RouterBuilder> {
        let builder = RouterBuilder::default()
            .config(self.config()?)
            .registry(Arc::new(SqliteRegistry::open(self.registry_path())?))
            .suggesting_model();
        #[cfg(feature = "sentence-model")]
        if let Some(model) = crate::models::LocalModel::installed(&self.model_path())? {
            return Ok(builder.embedder(Arc::new(model)));
        }
        Ok(builder)
    }

    /// A builder with this home's configuration, registry and traces.
    pub fn builder(&self) -> Result<RouterBuilder> {
        Ok(self
            .untraced()?
            .traces(Arc::new(SqliteTraces::open(self.traces_path())?)))
    }
}
