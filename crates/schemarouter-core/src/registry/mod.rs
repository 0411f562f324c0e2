//! Where tools are kept.

mod memory;

use std::sync::Arc;

pub use memory::MemoryRegistry;
use serde::{Deserialize, Serialize};

use crate::{
    Binding, Effect, Endpoint, Error, ErrorCode, Fingerprint, Json, Provenance, Result, Route,
    Tool, ToolKey,
};

/// A place where tools are kept. Each change is atomic and raises its version by one.
pub trait Registry: Send + Sync {
    /// The number of changes so far. It is asked before every call, so it must be cheap.
    fn version(&self) -> Result<u64>;

    /// The version and every tool's record, sorted by key, as of one moment.
    fn records(&self) -> Result<(u64, Vec<ToolRecord>)>;

    /// A whole tool, if it is still as `record` says.
    fn tool(&self, record: &ToolRecord) -> Result<Option<Tool>>;

    /// One endpoint, if it exists and its tool is still as `record` says.
    fn endpoint(&self, record: &ToolRecord, name: &str) -> Result<Option<Endpoint>>;

    /// Stores a tool with its index, and returns its record.
    fn put(
        &self,
        tool: &Tool,
        registration: Registration,
        index: &Index,
        expected: Expected,
    ) -> Result<ToolRecord>;

    /// Forgets a tool, and says whether it was there.
    fn remove(&self, key: &ToolKey) -> Result<bool>;

    /// The stored index of a tool, if its stamp is `stamp`.
    fn index(&self, key: &ToolKey, stamp: Fingerprint) -> Result<Option<Arc<[u8]>>>;

    /// Replaces the stored index of a tool. This is no change of the registry.
    fn put_index(&self, key: &ToolKey, index: &Index) -> Result<()>;

    /// The vectors that were last stored for a tool. They outlast its replacement, so that those of
    /// unchanged endpoints are used again.
    fn vectors(&self, _key: &ToolKey) -> Result<Option<Vec<u8>>> {
        Ok(None)
    }

    /// Replaces the stored vectors of a tool, if the registry keeps any. This is no change of the registry.
    fn put_vectors(&self, _key: &ToolKey, _bytes: &[u8]) -> Result<()> {
        Ok(())
    }
}

/// The planner's index of one tool. It can always be rebuilt, and is when its stamp is not the one wanted.
#[derive(Debug, Clone)]
pub struct Index {
    /// Covers the tool, the index format and the local rules that went into it.
    pub stamp: Fingerprint,
    /// The index.
    pub bytes: Arc<[u8]>,
}

/// Whether the effects that a tool's source claims count.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// They are only claims, so every endpoint is unclassified.
    #[default]
    Untrusted,
    /// They follow from the protocol, or the user accepted them.
    Trusted,
}

impl Trust {
    /// The effect that counts, given the one claimed.
    pub fn effect(self, claimed: Effect) -> Effect {
        match self {
            Self::Trusted => claimed,
            Self::Untrusted => Effect::Unclassified,
        }
    }
}

/// What the local user decided about a tool.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
pub struct Registration {
    /// The kind of adapter that read it.
    pub adapter: String,
    /// Whether its claimed effects count.
    pub trust: Trust,
    /// Where its calls go.
    pub binding: Option<Binding>,
    /// The adapter's settings for reading it again.
    pub refresh: Option<Json>,
}

/// A registered tool without its endpoints and schemas.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolRecord {
    /// Its key.
    pub key: ToolKey,
    /// The registry's version when it was last written.
    pub revision: u64,
    /// Its fingerprint.
    pub fingerprint: Fingerprint,
    /// How many endpoints it has.
    pub endpoint_count: usize,
    /// Where its data comes from.
    pub provenance: Provenance,
    /// What the local user decided about it.
    pub registration: Registration,
}

impl ToolRecord {
    /// The record of `tool`, written at `revision`.
    pub fn new(tool: &Tool, registration: Registration, revision: u64) -> Self {
        Self {
            key: tool.key().clone(),
            revision,
            fingerprint: tool.fingerprint(),
            endpoint_count: tool.endpoints().len(),
            provenance: tool.header().provenance.clone(),
            registration,
        }
    }
}

/// What must be under a key for a [`Registry::put`] to go ahead.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    /// Nothing.
    Absent,
    /// Anything or nothing.
    Any,
    /// The tool as it was written at this revision.
    Revision(u64),
}

impl Expected {
    /// Checks the revision found under `key`.
    pub fn check(self, key: &ToolKey, found: Option<u64>) -> Result<()> {
        match self {
            Self::Absent if found.is_some() => Err(Error::new(
                ErrorCode::ToolExists,
                format!("a tool named `{key}` is registered already"),
            )
            .with_hint("choose another `--name`, or pass `--replace`")),
            Self::Revision(revision) if found != Some(revision) => Err(Error::new(
                ErrorCode::StalePlan,
                format!("`{key}` was changed by someone else meanwhile"),
            )
            .with_hint("look at it again, then repeat the command")),
            _ => Ok(()),
        }
    }
}

impl Error {
    /// No tool is called `key`.
    pub fn unknown_tool<S: AsRef<str>>(key: &ToolKey, known: impl IntoIterator<Item = S>) -> Self {
        Self::new(ErrorCode::UnknownTool, format!("no tool is named `{key}`"))
            .with_hint("`schemarouter inspect registry` lists the tools")
            .suggesting(key.as_str(), known)
    }

    /// The tool of `route` has no such endpoint.
    pub fn unknown_route<S: AsRef<str>>(
        route: &Route,
        endpoints: impl IntoIterator<Item = S>,
    ) -> Self {
        let name = crate::excerpt(&route.endpoint, 120);
        let hint = crate::nearest(&route.endpoint, endpoints)
            .map_or("a search lists the routes".to_owned(), |near| {
                format!("did you mean `{}.{near}`?", route.tool)
            });
        Self::new(
            ErrorCode::UnknownRoute,
            format!("`{}` has no endpoint `{name}`", route.tool),
        )
        .with_hint(hint)
    }
}
