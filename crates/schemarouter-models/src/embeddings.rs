//! An OpenAI-compatible embeddings endpoint.

use schemarouter_core::{
    BoxFuture, Host, Result,
    model::{Embedder, ModelInfo},
};
use serde::Deserialize;
use serde_json::json;

use crate::{
    Service,
    service::{Line, unusable},
};

/// The default limit of common self-hosted servers.
const MAX_BATCH_TEXTS: usize = 32;

/// An [`Embedder`] on `POST /embeddings`. It is sent the catalog's descriptions, and each request's words.
#[derive(Debug)]
pub struct RemoteEmbedder {
    line: Line,
    identity: String,
}

#[derive(Deserialize)]
struct Embeddings {
    data: Vec<Embedding>,
}

#[derive(Deserialize)]
struct Embedding {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl RemoteEmbedder {
    /// The model of `service`, whose credential is looked up through `host`.
    pub fn new(service: Service, host: Host) -> Self {
        Self {
            identity: format!("{} {}", service.url, service.model),
            line: Line::new(service, host),
        }
    }
}

impl Embedder for RemoteEmbedder {
    fn info(&self) -> ModelInfo {
        self.line.info("openai")
    }

    fn identity(&self) -> &str {
        &self.identity
    }

    fn embed<'a>(&'a self, texts: &'a [String]) -> BoxFuture<'a, Result<Vec<Vec<f32>>>> {
        Box::pin(async move {
            let mut vectors = Vec::with_capacity(texts.len());
            for batch in texts.chunks(MAX_BATCH_TEXTS) {
                let body = json!({"model": self.line.service.model, "input": batch});
                let Embeddings { mut data } = self.line.post("/embeddings", &body).await?;
                if data.len() != batch.len() {
                    return Err(unusable(format!(
                        "it gave {} vectors for {} texts",
                        data.len(),
                        batch.len()
                    )));
                }
                data.sort_by_key(|one| one.index);
                vectors.extend(data.into_iter().map(|one| one.embedding));
            }
            Ok(vectors)
        })
    }
}
