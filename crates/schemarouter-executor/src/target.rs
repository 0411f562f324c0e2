//! What a route leads to right now.

use std::sync::Arc;

use schemarouter_core::{
    Endpoint, Error, ErrorCode, Fingerprint, Invoker, Result, Route, Tool, Trust,
};

/// Looks routes up. The executor asks before every call, and again after any wait.
pub trait Resolver: Send + Sync {
    /// What `route` leads to at this moment.
    fn resolve(&self, route: &Route) -> Result<Target>;
}

/// An endpoint, and the way to reach it.
#[derive(Debug, Clone)]
pub struct Target {
    /// The endpoint.
    pub endpoint: Endpoint,
    /// The fingerprint of its tool.
    pub tool_fingerprint: Fingerprint,
    /// Whether its claimed effect counts.
    pub trust: Trust,
    /// Its tool's invoker, or why there is none.
    pub bound: Result<Bound>,
}

/// An invoker, and the tool that it was made for.
#[derive(Clone)]
pub struct Bound {
    /// The fingerprint that the tool had.
    pub tool_fingerprint: Fingerprint,
    /// The invoker.
    pub invoker: Arc<dyn Invoker>,
}

impl std::fmt::Debug for Bound {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_tuple("Bound")
            .field(&self.tool_fingerprint)
            .finish()
    }
}

impl Target {
    pub(crate) fn invoker(&self) -> Result<Arc<dyn Invoker>> {
        let bound = self.bound.clone()?;
        if bound.tool_fingerprint == self.tool_fingerprint {
            return Ok(bound.invoker);
        }
        let tool = &self.endpoint.route().tool;
        Err(Error::new(
            ErrorCode::StaleBinding,
            format!("`{tool}` changed after its invoker was bound"),
        )
        .with_hint("review the tool, then bind it again"))
    }
}

/// A [`Resolver`] of one trusted tool, for using the executor without a registry.
pub struct SingleTool {
    /// The tool.
    pub tool: Tool,
    /// Its invoker.
    pub invoker: Arc<dyn Invoker>,
}

impl Resolver for SingleTool {
    fn resolve(&self, route: &Route) -> Result<Target> {
        if route.tool != *self.tool.key() {
            return Err(Error::unknown_tool(&route.tool, [self.tool.key()]));
        }
        let names = self
            .tool
            .endpoints()
            .iter()
            .map(|endpoint| &endpoint.spec().name);
        let endpoint = self
            .tool
            .endpoint(&route.endpoint)
            .ok_or_else(|| Error::unknown_route(route, names))?;
        let tool_fingerprint = self.tool.fingerprint();
        let bound = Ok(Bound {
            tool_fingerprint,
            invoker: self.invoker.clone(),
        });
        Ok(Target {
            endpoint: endpoint.clone(),
            tool_fingerprint,
            trust: Trust::Trusted,
            bound,
        })
    }
}
