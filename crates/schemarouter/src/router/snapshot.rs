//! The registry as of one version. Indexes, endpoints and invokers are loaded when first needed, and
//! pass to the next snapshot for every tool that did not change.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, OnceLock},
};

use schemarouter_core::{Endpoint, Error, ErrorCode, Result, Route, ToolKey, ToolRecord};
use schemarouter_executor::{Bound, Resolver, Target};
use schemarouter_planner::{Catalog, Listing, Meanings, Segment};
use tokio::sync::OnceCell;

use super::{Router, Shared};

/// How often work starts again because the registry changed under it.
pub(super) const MAX_ATTEMPTS: usize = 8;

/// From this many tools on, loading their indexes is worth a second thread.
const MANY_TOOLS: usize = 100;

pub(super) struct Snapshot {
    pub(super) version: u64,
    pub(super) tools: BTreeMap<ToolKey, Arc<Loaded>>,
    catalog: OnceLock<Catalog>,
    /// Each tool's vectors, in order.
    pub(super) meanings: OnceCell<Vec<Arc<Meanings>>>,
}

pub(super) struct Loaded {
    pub(super) record: ToolRecord,
    segment: OnceLock<Arc<Segment>>,

    bound: OnceLock<Bound>,
    pub(super) meanings: OnceCell<Arc<Meanings>>,
}

impl Router {
    /// Does `work` on the current snapshot, and again if it failed because that became outdated.
    pub(super) fn with_snapshot<T>(&self, work: impl Fn(&Snapshot) -> Result<T>) -> Result<T> {
        let mut snapshot = self.snapshot()?;
        for _ in 1..MAX_ATTEMPTS {
            let outcome = work(&snapshot);
            if outcome.is_ok() || self.0.registry.version()? == snapshot.version {
                return outcome;
            }
            snapshot = self.snapshot()?;
        }
        work(&snapshot)
    }

    pub(super) fn snapshot(&self) -> Result<Arc<Snapshot>> {
        let (version, before) = (self.0.registry.version()?, self.0.snapshot.load_full());
        if let Some(current) = before.as_ref().filter(|before| before.version == version) {
            return Ok(current.clone());
        }
        let (version, records) = self.0.registry.records()?;
        let load = |record: ToolRecord| {
            let kept = before
                .as_ref()
                .and_then(|before| before.tools.get(&record.key))
                .filter(|kept| kept.record.revision == record.revision);
            let key = record.key.clone();
            (
                key,
                kept.cloned().unwrap_or_else(|| {
                    Arc::new(Loaded {
                        record,
                        segment: OnceLock::new(),

                        bound: OnceLock::new(),
                        meanings: OnceCell::new(),
                    })
                }),
            )
        };
        let fresh = Arc::new(Snapshot {
            version,
            tools: records.into_iter().map(load).collect(),
            catalog: OnceLock::new(),
            meanings: OnceCell::new(),
        });
        self.0.endpoints.retain(|(revision, route), _| {
            (fresh.tools.get(&route.tool)).is_some_and(|tool| tool.record.revision == *revision)
        });
        // Of two threads that got here at once, both go on with the first one's, so that a tool has one invoker.
        self.0.snapshot.rcu(|now| {
            now.clone()
                .filter(|now| now.version >= version)
                .or(Some(fresh.clone()))
        });
        Ok(self.0.snapshot.load_full().unwrap_or(fresh))
    }
}

impl Snapshot {
    pub(super) fn tool(&self, key: &ToolKey) -> Result<&Loaded> {
        self.tools
            .get(key)
            .map(|tool| &**tool)
            .ok_or_else(|| Error::unknown_tool(key, self.tools.keys()))
    }

    pub(super) fn catalog(&self, shared: &Shared) -> Result<&Catalog> {
        if let Some(catalog) = self.catalog.get() {
            return Ok(catalog);
        }
        if self.tools.len() >= MANY_TOOLS {
            // A second thread loads from the other end. What fails there fails again below.
            let unloaded = |tool: &&Arc<Loaded>| tool.segment.get().is_none();
            let load = |tool: &Arc<Loaded>| tool.segment(shared).map(drop);
            std::thread::scope(|scope| {
                let from_the_end = || {
                    self.tools
                        .values()
                        .rev()
                        .take_while(unloaded)
                        .try_for_each(load)
                };
                std::thread::Builder::new()
                    .spawn_scoped(scope, from_the_end)
                    .ok();
                self.tools.values().try_for_each(load)
            })?;
        }
        let list = |tool: &Arc<Loaded>| {
            Ok(Listing {
                key: tool.record.key.clone(),
                provenance: tool.record.provenance.clone(),
                segment: tool.segment(shared)?,
            })
        };
        let catalog = Catalog::new(
            self.version,
            self.tools.values().map(list).collect::<Result<Vec<_>>>()?,
        );
        let trust: HashMap<_, _> = self
            .tools
            .iter()
            .map(|(key, tool)| (key.clone(), tool.record.registration.trust))
            .collect();
        let policy = shared.executor.policy().clone();
        Ok(self.catalog.get_or_init(|| {
            catalog.with_standing(move |route, claimed| {
                policy.standing(route, claimed, *trust.get(&route.tool)?)
            })
        }))
    }

    /// The endpoint of a route as local rules annotate it, and its tool.
    pub(super) fn endpoint(&self, shared: &Shared, route: &Route) -> Result<(&Loaded, Endpoint)> {
        let tool = self.tool(&route.tool)?;
        let key = (tool.record.revision, route.clone());
        if let Some(endpoint) = shared.endpoints.get(&key) {
            return Ok((tool, endpoint));
        }
        let policy = shared.executor.policy();
        let Some(endpoint) = shared.registry.endpoint(&tool.record, &route.endpoint)? else {
            let is_offered = |name: &&str| {
                policy
                    .denial(&Route::new(&route.tool, *name).to_string())
                    .is_none()
            };
            return Err(Error::unknown_route(
                route,
                tool.segment(shared)?.endpoint_names().filter(is_offered),
            ));
        };
        let endpoint = endpoint.annotated(&policy.routes);
        shared.endpoints.insert(key, endpoint.clone());
        Ok((tool, endpoint))
    }
}

impl Loaded {
    pub(super) fn whole(&self, shared: &Shared) -> Result<schemarouter_core::Tool> {
        let changed = || {
            Error::new(
                ErrorCode::StalePlan,
                format!("`{}` changed while it was read", self.record.key),
            )
        };
        shared.registry.tool(&self.record)?.ok_or_else(changed)
    }

    fn segment(&self, shared: &Shared) -> Result<Arc<Segment>> {
        if let Some(segment) = self.segment.get() {
            return Ok(segment.clone());
        }
        let (key, rules) = (&self.record.key, &shared.executor.policy().routes);
        let stamp = Segment::stamp(key, self.record.fingerprint, rules);
        let segment = match shared
            .registry
            .index(key, stamp)?
            .and_then(|bytes| Segment::from_bytes(&bytes))
        {
            Some(stored) => stored,
            None => {
                let rebuilt = Segment::new(&self.whole(shared)?, rules);
                // A registry that cannot be written only costs the next process the same work.
                shared
                    .registry
                    .put_index(key, &rebuilt.to_index(stamp))
                    .unwrap_or_default();
                rebuilt
            }
        };
        Ok(self.segment.get_or_init(|| Arc::new(segment)).clone())
    }

    fn bound(&self, shared: &Shared) -> Result<Bound> {
        let ToolRecord {
            key,
            registration,
            fingerprint,
            ..
        } = &self.record;
        if let Some(bound) = shared.local.read().get(key).or(self.bound.get()) {
            return Ok(bound.clone());
        }
        let binding = registration
            .binding
            .as_ref()
            .ok_or_else(|| unbound(&self.record))?;
        let invoker = shared
            .adapter(&registration.adapter)?
            .connect(binding, &shared.host)?;
        Ok(self
            .bound
            .get_or_init(|| Bound {
                tool_fingerprint: *fingerprint,
                invoker,
            })
            .clone())
    }
}

/// Says how to bind a tool.
pub(super) fn unbound(record: &ToolRecord) -> Error {
    let key = &record.key;
    let hint = match (
        record.registration.adapter.as_str(),
        &record.provenance.declared_url,
    ) {
        (kind @ ("mcp" | "optimade"), _) => {
            format!("add its server again with `add {kind} --name {key} --replace`")
        }
        ("openapi", declared) => {
            let named = declared
                .as_ref()
                .map(|url| format!("; its description names `{url}`"))
                .unwrap_or_default();
            format!("add it again with `--name {key} --replace --base-url URL`{named}")
        }
        _ => "a program can run it, once it gives it an invoker with `Router::bind`".to_owned(),
    };
    Error::new(
        ErrorCode::Unbound,
        format!("`{key}` is not bound, so its calls have nowhere to go"),
    )
    .with_hint(hint)
}

/// The router as the executor sees it. It is private, because a target holds the tool's invoker.
pub(super) struct Routes<'a>(pub(super) &'a Router);

impl Resolver for Routes<'_> {
    fn resolve(&self, route: &Route) -> Result<Target> {
        let shared = &self.0.0;
        self.0.with_snapshot(|snapshot| {
            let (tool, endpoint) = snapshot.endpoint(shared, route)?;
            Ok(Target {
                endpoint,
                tool_fingerprint: tool.record.fingerprint,
                trust: tool.record.registration.trust,
                bound: tool.bound(shared),
            })
        })
    }
}
