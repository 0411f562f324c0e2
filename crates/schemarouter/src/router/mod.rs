//! The router: a registry, a planner and an executor as one value.

mod batch;
mod builder;
mod calling;
mod consult;
mod health;
mod live;
mod offers;
mod planning;
mod sense;
mod snapshot;
mod tools;

use std::{collections::HashMap, sync::Arc};

use arc_swap::ArcSwapOption;
pub use builder::RouterBuilder;
pub use health::CallProbe;
use parking_lot::RwLock;
use planning::Models;
pub use planning::{FELL_BACK, Found};
use quick_cache::sync::Cache;
use schemarouter_core::{
    Endpoint, Error, ErrorCode, FieldPath, Host, Registry, Result, Route, RoutePattern,
    SourceAdapter, ToolKey, ToolRecord, TraceStore,
};
use schemarouter_executor::{Bound, Executor, Policy};
use schemarouter_inspect::EndpointDetail;
use snapshot::Snapshot;
#[cfg(feature = "sqlite")]
pub(crate) use tools::NATIVE;
pub use tools::{Added, IfExists, Refresh};

/// Plans requests over registered tools, and runs plans through the executor. Clones share everything,
/// and changes that other processes make to the registry show at once.
#[derive(Clone)]
pub struct Router(Arc<Shared>);

struct Shared {
    registry: Arc<dyn Registry>,
    executor: Executor,
    adapters: Vec<Arc<dyn SourceAdapter>>,
    host: Host,
    snapshot: ArcSwapOption<Snapshot>,
    /// The endpoints in use lately, by their tool's revision.
    endpoints: Cache<(u64, Route), Endpoint>,
    /// Invokers that this program bound itself. They win over stored bindings.
    local: RwLock<HashMap<ToolKey, Bound>>,
    probes: health::Probes,
    guards: Vec<RoutePattern>,
    models: Models,
}

impl Router {
    /// A router in memory that allows only reads and keeps no traces.
    pub fn new() -> Self {
        Self::builder().build()
    }

    /// Starts a router with other settings.
    pub fn builder() -> RouterBuilder {
        RouterBuilder::default()
    }

    /// The patterns of denials, withheld fields, hooks, budgets and fallbacks that fit no route, so that they guard nothing.
    pub fn idle_guards(&self) -> Result<Vec<&RoutePattern>> {
        let mut idle = Vec::new();
        for pattern in &self.0.guards {
            let is_used =
                self.with_snapshot(|snapshot| Ok(snapshot.catalog(&self.0)?.has_match(pattern)))?;
            idle.extend((!is_used).then_some(pattern));
        }
        Ok(idle)
    }

    /// An endpoint's arguments, and the fields inside `field`; the empty path is the top of its output.
    pub fn describe(&self, route: &Route, field: &FieldPath) -> Result<EndpointDetail> {
        if self.policy().denial(&route.to_string()).is_some() {
            self.policy().check(route, Default::default())?;
        }
        self.with_snapshot(|snapshot| {
            let (tool, endpoint) = snapshot.endpoint(&self.0, route)?;
            EndpointDetail::at(&endpoint, tool.record.registration.trust, field)
        })
    }

    /// The registered tools, sorted by key.
    pub fn tools(&self) -> Result<Vec<ToolRecord>> {
        Ok(self.0.registry.records()?.1)
    }

    pub(crate) fn first_keys(&self, most: usize) -> Result<Vec<String>> {
        Ok(self
            .snapshot()?
            .tools
            .keys()
            .take(most)
            .map(ToolKey::to_string)
            .collect())
    }

    /// Its registry.
    pub fn registry(&self) -> &dyn Registry {
        &*self.0.registry
    }

    /// Its trace store.
    pub fn traces(&self) -> Option<&dyn TraceStore> {
        self.0.executor.traces().map(|traces| &**traces)
    }

    /// Waits until the events of every run so far are stored and exported.
    pub async fn flush(&self) -> Result<()> {
        self.0.executor.flush().await
    }

    /// Its policy.
    pub fn policy(&self) -> &Policy {
        self.0.executor.policy()
    }
}

impl Shared {
    fn adapter(&self, kind: &str) -> Result<&dyn SourceAdapter> {
        let found = self
            .adapters
            .iter()
            .rev()
            .find(|adapter| adapter.kind() == kind);
        found.map(|adapter| &**adapter).ok_or_else(|| {
            Error::new(
                ErrorCode::Unbound,
                format!("this program has no `{kind}` adapter"),
            )
            .with_hint("give it to the router's builder")
        })
    }
}

impl Default for Router {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Router {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Router")
            .field("policy", self.policy())
            .finish_non_exhaustive()
    }
}
