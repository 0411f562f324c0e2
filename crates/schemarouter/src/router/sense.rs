//! The sentence model's part: each tool's vectors, computed once and stored, and those of a request.

use std::sync::Arc;

use schemarouter_core::{Error, ErrorCode, PlanRequest, Result, model::Embedder};
use schemarouter_planner::{Draft, Meanings, Segment, Sense};

use super::{
    Router,
    snapshot::{Loaded, Snapshot},
};

/// How many sentences are embedded between two reports of progress.
const BATCH_SENTENCES: usize = 512;

/// A request's phrases, and their vectors.
pub(super) struct Heard {
    phrases: Vec<String>,
    vectors: Vec<Vec<f32>>,
}

impl Heard {
    pub(super) fn sense<'a>(&'a self, snapshot: &'a Snapshot) -> Option<Sense<'a>> {
        Some(Sense {
            tools: snapshot.meanings.get()?,
            phrases: &self.phrases,
            vectors: &self.vectors,
        })
    }
}

impl Router {
    /// Computes and stores the vectors that any tool lacks, which the next plan would otherwise wait for.
    pub async fn embed_tools(&self) -> Result<()> {
        self.meanings(&*self.snapshot()?).await.map(drop)
    }

    pub(super) async fn hear(
        &self,
        snapshot: &Snapshot,
        request: &PlanRequest,
    ) -> Result<Option<Heard>> {
        let Some(embedder) = self
            .0
            .models
            .embedder
            .as_deref()
            .filter(|_| !snapshot.tools.is_empty())
        else {
            return Ok(None);
        };
        let phrases = snapshot.catalog(&self.0)?.phrases(request)?;
        let vectors = embed(embedder, &phrases).await?;
        let lengths = self
            .meanings(snapshot)
            .await?
            .iter()
            .map(|tool| tool.dimensions());
        if lengths
            .chain(vectors.iter().map(Vec::len))
            .any(|length| Some(length) != vectors.first().map(Vec::len))
        {
            return Err(Error::new(
                ErrorCode::Model,
                "its vectors are not as long as the stored ones, so it is another model under the \
                 same name",
            ));
        }
        Ok(Some(Heard { phrases, vectors }))
    }

    async fn meanings<'a>(&self, snapshot: &'a Snapshot) -> Result<&'a [Arc<Meanings>]> {
        let load = async || {
            let mut all = Vec::new();
            for tool in snapshot.tools.values() {
                all.extend(self.meanings_of(tool).await?);
            }
            Ok::<_, Error>(all)
        };
        Ok(snapshot.meanings.get_or_try_init(load).await?)
    }

    pub(super) async fn meanings_of(&self, tool: &Loaded) -> Result<Option<Arc<Meanings>>> {
        let Some(embedder) = self.0.models.embedder.as_deref() else {
            return Ok(None);
        };
        let meanings = tool
            .meanings
            .get_or_try_init(|| self.load_meanings(tool, embedder))
            .await?;
        Ok(Some(meanings.clone()))
    }

    async fn load_meanings(&self, tool: &Loaded, embedder: &dyn Embedder) -> Result<Arc<Meanings>> {
        let (shared, key, rules) = (&self.0, &tool.record.key, &self.policy().routes);
        let stamp = Meanings::stamp(
            Segment::stamp(key, tool.record.fingerprint, rules),
            embedder.identity(),
        );
        let earlier = match shared
            .registry
            .vectors(key)?
            .and_then(|bytes| Meanings::from_bytes(&bytes))
        {
            Some(stored) if stored.is_current(stamp) => return Ok(Arc::new(stored)),
            earlier => earlier,
        };
        let mut draft = Draft::new(
            &tool.whole(shared)?,
            rules,
            embedder.identity(),
            earlier.as_ref(),
        );
        let total = draft.missing().len();
        while let Some(batch) = draft.missing().rchunks(BATCH_SENTENCES).next() {
            (shared.host.progress)(&format!(
                "embedding `{key}`: {} of {total} sentences",
                total - draft.missing().len()
            ));
            let vectors = embed(embedder, batch).await?;
            draft.take(&vectors);
        }
        let meanings = draft.finish()?;
        // A registry that cannot be written only costs the next process the same work.
        shared
            .registry
            .put_vectors(key, &meanings.to_bytes())
            .unwrap_or_default();
        Ok(Arc::new(meanings))
    }
}

async fn embed(embedder: &dyn Embedder, texts: &[String]) -> Result<Vec<Vec<f32>>> {
    let vectors = embedder.embed(texts).await?;
    let is_sound = |vector: &Vec<f32>| {
        !vector.is_empty() && vector.iter().all(|component| component.is_finite())
    };
    match vectors.len() == texts.len() && vectors.iter().all(is_sound) {
        true => Ok(vectors),
        false => Err(Error::new(
            ErrorCode::Model,
            "it did not give one vector of finite numbers for each text",
        )),
    }
}
