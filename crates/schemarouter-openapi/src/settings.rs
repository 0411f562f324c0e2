//! What the user says when adding a description.

use std::path::PathBuf;

use schemarouter_core::{SourceSettings, ToolKey};
use serde::{Deserialize, Serialize};

/// An OpenAPI description, and what the user approves about it. Credentials appear by the names of
/// their variables.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct OpenApiSource {
    /// A file's path or a URL.
    pub location: String,
    /// The tool's key; made from the description's title where unset.
    pub name: Option<ToolKey>,
    /// Where calls go, in place of the description's whole server URL. Without it, only a description
    /// that names the origin that served it is bound.
    pub base_url: Option<String>,
    /// Security schemes and their variables. No scheme means the description's only one.
    pub credentials: Vec<(Option<String>, String)>,
    /// Headers that go with every call, and their variables.
    pub headers: Vec<(String, String)>,
    /// Query parameters that go with every call, and their variables.
    pub query: Vec<(String, String)>,
    /// Where an OAuth2 scheme trades `client_id:client_secret` for tokens.
    pub token_url: Option<String>,
    /// Headers for fetching the description, and their variables. They never go with a call.
    pub source_headers: Vec<(String, String)>,
    /// The folder under which a file's references may lead; its own where unset.
    pub ref_root: Option<PathBuf>,
    /// Whether a description from a URL may refer to other documents of its origin.
    pub remote_refs: bool,
}

impl OpenApiSource {
    /// The description at a path or URL.
    pub fn new(location: impl Into<String>) -> Self {
        Self {
            location: location.into(),
            ..Self::default()
        }
    }

    /// Sets the tool's key.
    #[must_use]
    pub fn name(mut self, name: ToolKey) -> Self {
        self.name = Some(name);
        self
    }

    /// Approves the URL that calls go to.
    #[must_use]
    pub fn base_url(mut self, url: impl Into<String>) -> Self {
        self.base_url = Some(url.into());
        self
    }

    /// Sends this variable's value by the description's only security scheme, or as a bearer token.
    #[must_use]
    pub fn credential(mut self, variable: impl Into<String>) -> Self {
        self.credentials.push((None, variable.into()));
        self
    }
}

impl SourceSettings for OpenApiSource {
    const ADAPTER: &'static str = "openapi";
}
