//! The view of a running router.

use schemarouter_core::{Json, Result, ToolKey};
use schemarouter_inspect::{ExecutionView, PlannerView, PolicyView, RouterView, inspect_registry};

use super::Router;

impl Router {
    /// Its tools, planner, policy, bindings and health as they are now. Nothing is called.
    pub fn inspect(&self) -> Result<RouterView> {
        let (shared, models, policy) = (&self.0, &self.0.models, self.policy());
        let registry = inspect_registry(self.registry(), &policy.routes)?;
        let bound_tools: Vec<ToolKey> = {
            let local = shared.local.read();
            let bound = registry
                .tools
                .iter()
                .filter(|tool| match local.get(&tool.key) {
                    Some(bound) => bound.tool_fingerprint == tool.fingerprint,
                    None => {
                        tool.provenance.execution_bound
                            && shared.adapter(&tool.provenance.adapter).is_ok()
                    }
                });
            bound.map(|tool| tool.key.clone()).collect()
        };
        Ok(RouterView {
            registry,
            planner: PlannerView {
                analyzer: models
                    .analyzer
                    .as_ref()
                    .map_or("KeywordAnalyzer", |_| "ModelQueryAnalyzer")
                    .to_owned(),
                decision_backend: models
                    .decision
                    .as_ref()
                    .map(|backend| backend.info().backend),
                decision_policy: models.policy,
                embedder: models
                    .embedder
                    .as_ref()
                    .and_then(|embedder| embedder.info().model),
            },
            execution: ExecutionView {
                policy: PolicyView {
                    allow_mutations: policy.allow_mutations,
                    allow_destructive: policy.allow_destructive,
                    allow_unclassified_remote: policy.allow_unclassified,
                    approval_mode: Json::of(&policy.approval)?.plain().into_owned(),
                    allow: policy.allow.clone(),
                    deny: policy.deny.clone(),
                },
                bound_tools,
                unavailable_access_paths: shared.executor.health().unavailable(),
                health_monitor_running: shared.probes.is_monitored(),
                health_probes: shared.probes.views(),
            },
        })
    }
}
