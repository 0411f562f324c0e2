//! A sentence model's vectors for a set. Those of its tools are kept under `target/`, as they take long.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use schemarouter_core::{Tool, model::Embedder};
use schemarouter_models::LocalModel;
use schemarouter_planner::{Draft, Meanings};

use crate::{sets::Set, shell};

/// The model of a home.
pub(crate) fn model(home: &Path) -> Result<LocalModel> {
    LocalModel::installed(&home.join("model"))?
        .context("that home has no model; `schemarouter --home DIR model install` fetches one")
}

impl Set {
    /// Embeds its tools and cases. `source` is the set that it was cut from.
    pub(crate) fn embed(&mut self, model: &LocalModel, source: Option<&Set>) -> Result<()> {
        let mut tools: Vec<&Tool> = self.tools.iter().collect();
        tools.sort_by_key(|tool| tool.key());
        let folder = shell::target().join("meanings").join(model.identity());
        fs_err::create_dir_all(&folder)?;
        let embed = |tool: &Tool| {
            let path = folder.join(format!("{}-{}", self.name, tool.key().name()));
            let stored = std::fs::read(&path)
                .ok()
                .and_then(|bytes| Meanings::from_bytes(&bytes));
            let mut draft = Draft::new(tool, &[], model.identity(), stored.as_ref());
            let vectors = model.encode(draft.missing())?;
            draft.take(&vectors);
            let meanings = draft.finish()?;
            if source.is_none() && !vectors.is_empty() {
                fs_err::write(path, meanings.to_bytes())?;
            }
            Ok(Arc::new(meanings))
        };
        self.meanings = tools.into_iter().map(embed).collect::<Result<_>>()?;
        for labelled in &mut self.cases {
            let phrases = self.catalog.phrases(&labelled.case.query.as_str().into())?;
            if phrases != labelled.phrases {
                (labelled.vectors, labelled.phrases) = (model.encode(&phrases)?, phrases);
            }
        }
        Ok(())
    }
}
