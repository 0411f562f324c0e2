//! Adding, binding, trusting, refreshing and removing tools.

use std::sync::Arc;

use schemarouter_core::{
    CompatibilityNote, Error, ErrorCode, Expected, Invoker, Registration, Result, Source,
    SourceSettings, Tool, ToolKey, ToolRecord, ToolSpec, Trust, schema::Bundler,
};
use schemarouter_executor::Bound;
use schemarouter_inspect::Drift;
use schemarouter_planner::Segment;
use serde::Serialize;

use super::{Router, snapshot::unbound};
use crate::Function;

/// The adapter named for tools that a program registers itself.
pub(crate) const NATIVE: &str = "native";

/// What to do when a tool of the same name is registered already.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfExists {
    /// Fail, and change nothing.
    Refuse,
    /// Put the new one in its place, with its own binding and trust.
    Replace,
}

impl IfExists {
    /// The meaning of a `replace` flag.
    pub fn replace_if(replace: bool) -> Self {
        if replace { Self::Replace } else { Self::Refuse }
    }

    fn expected(self) -> Expected {
        match self {
            Self::Refuse => Expected::Absent,
            Self::Replace => Expected::Any,
        }
    }
}

/// A tool that was just added.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Added {
    /// Its key.
    pub tool: ToolKey,
    /// How many endpoints it has.
    pub endpoint_count: usize,
    /// Whether its calls have somewhere to go.
    pub bound: bool,
    /// Where they go.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound_to: Option<String>,
    /// How to bind it, if it is not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// What its source declares and cannot be honoured in full.
    pub compatibility: Vec<CompatibilityNote>,
}

impl Added {
    pub(crate) fn new(record: ToolRecord, tool: &Tool) -> Self {
        let bound_to = record
            .registration
            .binding
            .as_ref()
            .map(|binding| binding.target.clone());
        Self {
            endpoint_count: record.endpoint_count,
            bound: bound_to.is_some(),
            hint: unbound(&record).hint.filter(|_| bound_to.is_none()),
            bound_to,
            tool: record.key,
            compatibility: tool.header().compatibility.clone(),
        }
    }
}

/// A source as it is now, beside its registered tool. Nothing changes until it is accepted.
#[derive(Debug)]
pub struct Refresh {
    /// The differences.
    pub drift: Drift,
    tool: Tool,
    /// The trust that the source has without the user's word.
    own_trust: Trust,
    before: ToolRecord,
}

impl Router {
    /// Reads a source and registers its tool, unless the name is taken.
    pub async fn add(&self, source: &impl SourceSettings) -> Result<Added> {
        self.add_source(&source.to_source()?, IfExists::Refuse)
            .await
    }

    /// Reads a source and registers its tool. After a failure the registry is as it was.
    pub async fn add_source(&self, source: &Source, if_exists: IfExists) -> Result<Added> {
        let imported = self
            .0
            .adapter(&source.adapter)?
            .read(&source.settings, &self.0.host)
            .await?;
        let registration = Registration {
            adapter: source.adapter.clone(),
            trust: imported.trust,
            binding: imported.binding,
            refresh: imported.refresh,
        };
        let tool = Tool::new(imported.spec)?;
        let added = self.register(&tool, registration, if_exists.expected())?;
        // The tool is added either way, and a plan that cannot get its vectors says so.
        if self.0.models.embedder.is_some()
            && let Ok(snapshot) = self.snapshot()
            && let Ok(loaded) = snapshot.tool(&added.tool)
        {
            self.meanings_of(loaded).await.ok();
        }
        Ok(added)
    }

    /// Registers a Rust function as a tool, and binds it.
    pub fn add_function(&self, function: Function) -> Result<()> {
        let (spec, invoker) = function.into_tool()?;
        self.add_tool(spec, invoker)
    }

    /// Registers a tool that this program describes and carries itself, so its effects are trusted. It
    /// takes the place of what an earlier run of the program stored under that name.
    pub fn add_tool(&self, spec: ToolSpec, invoker: Arc<dyn Invoker>) -> Result<()> {
        self.declare(spec, Some(invoker), IfExists::Refuse)
    }

    /// Does as [`add_tool`](Self::add_tool), and can replace any tool. Without an invoker the tool waits
    /// to be [bound](Self::bind), and a stored tool of its name counts as existing.
    pub fn declare(
        &self,
        spec: ToolSpec,
        invoker: Option<Arc<dyn Invoker>>,
        if_exists: IfExists,
    ) -> Result<()> {
        let tool = Tool::new(Bundler::normalize_spec(spec)?)?;
        let key = tool.key();
        let stored = self.with_snapshot(|snapshot| {
            Ok(snapshot.tool(key).ok().map(|tool| tool.record.clone()))
        })?;
        let earlier = stored.filter(|record| {
            record.registration.adapter == NATIVE
                && invoker.is_some()
                && !self.0.local.read().contains_key(key)
        });
        if earlier.as_ref().is_none_or(|record| {
            record.fingerprint != tool.fingerprint()
                || record.provenance != tool.header().provenance
        }) {
            let registration = Registration {
                adapter: NATIVE.to_owned(),
                trust: Trust::Trusted,
                ..Registration::default()
            };
            let expected = earlier.map_or(if_exists.expected(), |record| {
                Expected::Revision(record.revision)
            });
            self.put(&tool, registration, expected)?;
        }
        let (mut local, tool_fingerprint) = (self.0.local.write(), tool.fingerprint());
        local.remove(key);
        local.extend(invoker.map(|invoker| {
            (
                key.clone(),
                Bound {
                    tool_fingerprint,
                    invoker,
                },
            )
        }));
        Ok(())
    }

    /// Takes over the invokers that the program bound on another router, each for the tool as it was then.
    pub fn adopt_bindings(&self, other: &Self) {
        let bindings = other.0.local.read().clone();
        self.0.local.write().extend(bindings);
    }

    /// Sends a registered tool's calls to `invoker`, for as long as the tool stays as it is now.
    pub fn bind(&self, key: &ToolKey, invoker: Arc<dyn Invoker>) -> Result<()> {
        let tool_fingerprint =
            self.with_snapshot(|snapshot| Ok(snapshot.tool(key)?.record.fingerprint))?;
        self.0.local.write().insert(
            key.clone(),
            Bound {
                tool_fingerprint,
                invoker,
            },
        );
        Ok(())
    }

    /// Accepts the effects that a tool's source claims, as they stand now.
    pub fn trust(&self, key: &ToolKey) -> Result<()> {
        let (record, tool) = self.stored(key)?;
        self.put(
            &tool,
            Registration {
                trust: Trust::Trusted,
                ..record.registration
            },
            Expected::Revision(record.revision),
        )
        .map(drop)
    }

    /// Forgets a tool. Its traces stay.
    pub fn remove(&self, key: &ToolKey) -> Result<()> {
        self.0.local.write().remove(key);
        match self.0.registry.remove(key)? {
            true => Ok(()),
            false => Err(Error::unknown_tool(
                key,
                self.tools()?.iter().map(|record| &record.key),
            )),
        }
    }

    /// Reads a tool's source again, and says what changed.
    pub async fn refresh(&self, key: &ToolKey) -> Result<Refresh> {
        let (before, old) = self.stored(key)?;
        let Registration {
            adapter, refresh, ..
        } = &before.registration;
        let settings = refresh.as_ref().ok_or_else(|| {
            Error::new(
                ErrorCode::Usage,
                format!(
                    "no source is stored for `{key}`: it came from a program, or from a URL with \
                     a secret in it"
                ),
            )
            .with_hint("add it again with `--replace`")
        })?;
        let imported = self
            .0
            .adapter(adapter)?
            .read(settings, &self.0.host)
            .await?;
        let tool = Tool::new(ToolSpec {
            name: key.clone(),
            ..imported.spec
        })?;
        Ok(Refresh {
            drift: Drift::between(&old, &tool),
            tool,
            own_trust: imported.trust,
            before,
        })
    }

    /// Registers what a refresh found. The tool's binding stays as it was. Trust that the user gave
    /// ends if the source claims new effects, by adding an endpoint or changing one's effect.
    pub fn accept(&self, refresh: &Refresh) -> Result<()> {
        let Refresh {
            tool,
            own_trust,
            before,
            drift,
        } = refresh;
        if drift.is_empty() && before.provenance == tool.header().provenance {
            return Ok(());
        }
        let mut registration = before.registration.clone();
        let claims_anew =
            !drift.added.is_empty() || drift.changed.iter().any(|change| change.effect_changed);
        if claims_anew && *own_trust == Trust::Untrusted {
            registration.trust = Trust::Untrusted;
        }
        self.put(tool, registration, Expected::Revision(before.revision))
            .map(drop)
    }

    fn stored(&self, key: &ToolKey) -> Result<(ToolRecord, Tool)> {
        self.with_snapshot(|snapshot| {
            snapshot
                .tool(key)
                .and_then(|tool| Ok((tool.record.clone(), tool.whole(&self.0)?)))
        })
    }

    /// Stores a tool in the place of any earlier one, whose invoker goes with it.
    pub(crate) fn register(
        &self,
        tool: &Tool,
        registration: Registration,
        expected: Expected,
    ) -> Result<Added> {
        let record = self.put(tool, registration, expected)?;
        self.0.local.write().remove(&record.key);
        Ok(Added::new(record, tool))
    }

    fn put(
        &self,
        tool: &Tool,
        registration: Registration,
        expected: Expected,
    ) -> Result<ToolRecord> {
        let rules = &self.policy().routes;
        (self.0.host.progress)(&format!("indexing {} endpoints", tool.endpoints().len()));
        let index = Segment::new(tool, rules).to_index(Segment::stamp(
            tool.key(),
            tool.fingerprint(),
            rules,
        ));
        (self.0.host.progress)("storing the tool");
        self.0.registry.put(tool, registration, &index, expected)
    }
}
