//! Where tools come from. An adapter takes part only when the program hands it to the router.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{BoxFuture, Error, ErrorCode, Invoker, Json, Result, ToolSpec, Trust};

/// Reads one kind of source as a tool, and connects to it.
pub trait SourceAdapter: Send + Sync {
    /// The name under which its sources and bindings are stored, such as `openapi`.
    fn kind(&self) -> &str;

    /// Reads the source that `settings` describes. It calls none of the tool's endpoints.
    fn read<'a>(&'a self, settings: &'a Json, host: &'a Host) -> BoxFuture<'a, Result<Imported>>;

    /// Makes the invoker for a binding that [`read`](Self::read) gave. It should not block: connect
    /// on the first call.
    fn connect(&self, binding: &Binding, host: &Host) -> Result<Arc<dyn Invoker>>;
}

/// A source, in the terms of the adapter that reads it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// The adapter's [`kind`](SourceAdapter::kind).
    pub adapter: String,
    /// What the adapter needs to read it.
    pub settings: Json,
}

/// Typed settings of one adapter, which the router accepts as a source.
pub trait SourceSettings: Serialize {
    /// The adapter's [`kind`](SourceAdapter::kind).
    const ADAPTER: &'static str;

    /// The settings as a [`Source`].
    fn to_source(&self) -> Result<Source> {
        Ok(Source {
            adapter: Self::ADAPTER.to_owned(),
            settings: Json::of(self)?,
        })
    }
}

/// Where a tool's calls go. It is stored, so it names credentials and never holds them.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Binding {
    /// The base URL or program, fit to be shown.
    pub target: String,
    /// What the adapter needs to connect.
    pub settings: Json,
}

/// What an adapter made of a source.
#[derive(Debug, Clone)]
pub struct Imported {
    /// The tool.
    pub spec: ToolSpec,
    /// Whether its effects follow from the protocol or the user's word, or are only claimed.
    pub trust: Trust,
    /// Where its calls go, if the user approved a place.
    pub binding: Option<Binding>,
    /// The settings with which to read it again, if they can be stored without a secret.
    pub refresh: Option<Json>,
}

type Lookup = dyn Fn(&str) -> Option<String> + Send + Sync;
type Report = dyn Fn(&str) + Send + Sync;

/// What the embedding program lends to adapters.
#[derive(Clone)]
pub struct Host {
    /// Gives the value of a credential by name. The default reads the environment.
    pub credentials: Arc<Lookup>,
    /// Hears what long work is doing. The default ignores it.
    pub progress: Arc<Report>,
}

impl Host {
    /// The value of the credential called `name`, without white space around it.
    pub fn credential(&self, name: &str) -> Result<String> {
        let value = (self.credentials)(name).map(|value| value.trim().to_owned());
        value.filter(|value| !value.is_empty()).ok_or_else(|| {
            Error::new(
                ErrorCode::MissingCredential,
                format!("the credential `{name}` is not set"),
            )
            .with_hint(format!("set the environment variable `{name}`"))
        })
    }
}

impl Default for Host {
    fn default() -> Self {
        Self {
            credentials: Arc::new(|name| std::env::var(name).ok()),
            progress: Arc::new(|_| {}),
        }
    }
}

impl std::fmt::Debug for Host {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Host").finish_non_exhaustive()
    }
}
