//! Putting a router together.

use std::sync::Arc;

use schemarouter_core::{
    Exporter, Host, MemoryRegistry, Registry, SourceAdapter, TraceStore,
    model::{DecisionBackend, DecisionFallback, DecisionPolicy, Embedder, QueryAnalyzer},
};
use schemarouter_executor::{Executor, Hook, Policy};

use super::{Models, Router, Shared};
use crate::{Config, tool_file::ToolFileAdapter};

/// The parts of a [`Router`]. The built-in adapters of the enabled features are there from the start.
pub struct RouterBuilder {
    config: Config,
    registry: Arc<dyn Registry>,
    traces: Option<Arc<dyn TraceStore>>,
    adapters: Vec<Arc<dyn SourceAdapter>>,
    host: Host,
    hooks: Vec<Arc<dyn Hook>>,
    exporters: Vec<Arc<dyn Exporter>>,
    models: Models,
}

impl Default for RouterBuilder {
    fn default() -> Self {
        let adapters: Vec<Arc<dyn SourceAdapter>> = vec![
            Arc::new(ToolFileAdapter),
            #[cfg(feature = "mcp")]
            Arc::new(schemarouter_mcp::McpAdapter),
            #[cfg(feature = "openapi")]
            Arc::new(schemarouter_openapi::OpenApiAdapter),
            #[cfg(feature = "optimade")]
            Arc::new(schemarouter_optimade::OptimadeAdapter),
        ];
        Self {
            config: Config::default(),
            registry: Arc::new(MemoryRegistry::default()),
            traces: None,
            adapters,
            host: Host::default(),
            hooks: Vec::new(),
            exporters: Vec::new(),
            models: Models::default(),
        }
    }
}

impl RouterBuilder {
    /// Replaces every setting.
    #[must_use]
    pub fn config(mut self, config: Config) -> Self {
        self.config = config;
        self
    }

    /// Changes the policy.
    #[must_use]
    pub fn policy(mut self, change: impl FnOnce(&mut Policy)) -> Self {
        change(&mut self.config.policy);
        self
    }

    /// Keeps tools in `registry`.
    #[must_use]
    pub fn registry(mut self, registry: Arc<dyn Registry>) -> Self {
        self.registry = registry;
        self
    }

    /// Keeps the events of runs in `traces`.
    #[must_use]
    pub fn traces(mut self, traces: Arc<dyn TraceStore>) -> Self {
        self.traces = Some(traces);
        self
    }

    /// Adds an adapter, in place of any other of its kind.
    #[must_use]
    pub fn adapter(mut self, adapter: impl SourceAdapter + 'static) -> Self {
        self.adapters.push(Arc::new(adapter));
        self
    }

    /// Adds a hook, after those of the configuration and those added before.
    #[must_use]
    pub fn hook(mut self, hook: impl Hook + 'static) -> Self {
        self.hooks.push(Arc::new(hook));
        self
    }

    /// Sends the structure of every run to `exporter`, beside any collector of the configuration.
    #[must_use]
    pub fn exporter(mut self, exporter: impl Exporter + 'static) -> Self {
        self.exporters.push(Arc::new(exporter));
        self
    }

    /// Ranks with a sentence model too, unless the configuration names an embeddings endpoint.
    #[must_use]
    pub fn embedder(mut self, embedder: Arc<dyn Embedder>) -> Self {
        self.models.embedder = Some(embedder);
        self
    }

    /// Has a weak plan say that `schemarouter model install` would help, if there is no embedder.
    #[cfg(feature = "sqlite")]
    pub(crate) fn suggesting_model(mut self) -> Self {
        self.models.is_suggested = true;
        self
    }

    /// Asks `backend` about the choices that `policy` switches on, in place of any that is configured.
    #[must_use]
    pub fn decision_backend(
        mut self,
        backend: impl DecisionBackend + 'static,
        policy: DecisionPolicy,
    ) -> Self {
        self.models.decision = Some(Arc::new(backend));
        self.models.policy = policy;
        self
    }

    /// Has `analyzer` fill in each planned call, in place of any that is configured.
    #[must_use]
    pub fn analyzer(
        mut self,
        analyzer: impl QueryAnalyzer + 'static,
        fallback: DecisionFallback,
    ) -> Self {
        self.models.analyzer = Some(Arc::new(analyzer));
        self.models.analyzer_fallback = fallback;
        self
    }

    /// Looks credentials up by name through `lookup`, not in the environment.
    #[must_use]
    pub fn credentials(
        mut self,
        lookup: impl Fn(&str) -> Option<String> + Send + Sync + 'static,
    ) -> Self {
        self.host.credentials = Arc::new(lookup);
        self
    }

    /// Tells `report` what a long import is doing.
    #[must_use]
    pub fn progress(mut self, report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.host.progress = Arc::new(report);
        self
    }

    /// The router.
    pub fn build(self) -> Router {
        let Self {
            mut config,
            registry,
            traces,
            adapters,
            host,
            hooks,
            exporters,
            models,
        } = self;
        config.policy.routes.append(&mut config.route);
        let guards = config.guards();
        #[cfg(feature = "models")]
        let models = models.configured(&config, &host);
        let mut executor = Executor::new(config.policy, config.limits)
            .with_retry(config.retry)
            .with_budget(config.budget)
            .with_health(config.health);
        let programs = config
            .hooks
            .into_iter()
            .map(|hook| Arc::new(hook) as Arc<dyn Hook>);
        executor = programs.chain(hooks).fold(executor, Executor::with_hook);
        executor = exporters
            .into_iter()
            .fold(executor, Executor::with_exporter);
        #[cfg(feature = "otlp")]
        if let Some(collector) = config.telemetry {
            executor = executor.with_exporter(Arc::new(schemarouter_otlp::OtlpExporter::new(
                collector,
                host.clone(),
            )));
        }
        if let Some(traces) = traces {
            executor = executor.with_traces(traces);
        }
        let router = Router(Arc::new(Shared {
            registry,
            executor,
            adapters,
            host,
            snapshot: Default::default(),
            endpoints: quick_cache::sync::Cache::new(schemarouter_planner::MAX_LOADED_ENDPOINTS),
            local: Default::default(),
            probes: Default::default(),
            guards,
            models,
        }));
        config
            .probes
            .into_iter()
            .for_each(|probe| router.add_call_probe(probe));
        router
    }
}
