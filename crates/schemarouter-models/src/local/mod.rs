//! A sentence model that runs in this process, on the CPU.

mod bert;
mod hub;
mod install;
mod layers;
mod weights;

use std::{
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use bert::Bert;
pub use hub::Hub;
pub use install::Manifest;
use schemarouter_core::{
    BoxFuture, Result,
    model::{Embedder, ModelInfo},
};

use crate::service::unusable;

/// An [`Embedder`] around an installed model of the BERT family. Its weights are read on first use.
#[derive(Clone)]
pub struct LocalModel(Arc<Installed>);

struct Installed {
    folder: PathBuf,
    manifest: Manifest,
    bert: OnceLock<Result<Bert>>,
}

impl LocalModel {
    /// The model that was installed into `folder`, if one was.
    pub fn installed(folder: &Path) -> Result<Option<Self>> {
        let installed = |manifest: Manifest| Installed {
            folder: manifest.files(folder),
            manifest,
            bert: OnceLock::new(),
        };
        Ok(Manifest::read(folder)?.map(|manifest| Self(Arc::new(installed(manifest)))))
    }

    /// What was installed.
    pub fn manifest(&self) -> &Manifest {
        &self.0.manifest
    }

    /// One vector for each text, computed on every core. Text past 256 tokens is ignored.
    pub fn encode(&self, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let bert = self
            .0
            .bert
            .get_or_init(|| Bert::load(&self.0.folder))
            .as_ref();
        bert.map_err(|error| {
            error
                .clone()
                .with_hint("`schemarouter model install` fetches it again")
        })?
        .encode(texts)
    }
}

impl Embedder for LocalModel {
    fn info(&self) -> ModelInfo {
        ModelInfo {
            model: Some(self.0.manifest.name.clone()),
            device: Some("cpu".to_owned()),
            ..ModelInfo::new("local")
        }
    }

    fn identity(&self) -> &str {
        &self.0.manifest.sha256
    }

    fn embed<'a>(&'a self, texts: &'a [String]) -> BoxFuture<'a, Result<Vec<Vec<f32>>>> {
        let (model, texts) = (self.clone(), texts.to_vec());
        Box::pin(async {
            tokio::task::spawn_blocking(move || model.encode(&texts))
                .await
                .map_err(|cause| unusable(cause.to_string()))?
        })
    }
}

impl std::fmt::Debug for LocalModel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_tuple("LocalModel")
            .field(&self.0.manifest)
            .finish()
    }
}
