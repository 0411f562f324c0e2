//! The models that a router may ask.

use std::sync::Arc;

use schemarouter_core::model::{
    DecisionBackend, DecisionFallback, DecisionPolicy, Embedder, ModelInfo, QueryAnalyzer,
};

use super::Router;

#[derive(Default)]
pub(super) struct Models {
    pub(super) embedder: Option<Arc<dyn Embedder>>,
    /// Whether the user could install a sentence model.
    pub(super) is_suggested: bool,
    pub(super) decision: Option<Arc<dyn DecisionBackend>>,
    pub(super) policy: DecisionPolicy,
    pub(super) analyzer: Option<Arc<dyn QueryAnalyzer>>,
    pub(super) analyzer_fallback: DecisionFallback,
}

#[cfg(feature = "models")]
impl Models {
    pub(super) fn configured(
        mut self,
        config: &crate::Config,
        host: &schemarouter_core::Host,
    ) -> Self {
        if let Some(service) = &config.embeddings {
            self.embedder = Some(Arc::new(crate::models::RemoteEmbedder::new(
                service.clone(),
                host.clone(),
            )));
        }
        if let Some(settings) = config.decision.as_ref().filter(|_| self.decision.is_none()) {
            (self.decision, self.policy) = (Some(settings.backend(host.clone())), settings.policy);
        }
        if let Some(settings) = config
            .analyzer
            .as_ref()
            .filter(|settings| settings.enabled && self.analyzer.is_none())
        {
            self.analyzer = Some(Arc::new(crate::models::ModelQueryAnalyzer::new(
                settings.chat(host.clone()),
            )));
            self.analyzer_fallback = settings.fallback;
        }
        self
    }
}

impl Router {
    /// Its models, each with its role: `embedder`, `decision` or `analyzer`.
    pub fn models(&self) -> Vec<(&'static str, ModelInfo)> {
        let Models {
            embedder,
            decision,
            analyzer,
            ..
        } = &self.0.models;
        let all = [
            embedder.as_ref().map(|model| ("embedder", model.info())),
            decision.as_ref().map(|model| ("decision", model.info())),
            analyzer.as_ref().map(|model| ("analyzer", model.info())),
        ];
        all.into_iter().flatten().collect()
    }
}
