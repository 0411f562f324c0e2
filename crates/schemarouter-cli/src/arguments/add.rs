//! The arguments of `add`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use schemarouter::{OpenApiSource, ToolKey};

use super::pair;

#[derive(Debug, Args)]
pub(crate) struct Add {
    #[command(flatten)]
    pub(crate) naming: Naming,
    #[command(subcommand)]
    pub(crate) kind: AddKind,
}

#[derive(Debug, Args)]
pub(crate) struct Naming {
    /// The tool's name, or `namespace/name` [default: taken from the source]
    #[arg(long, global = true)]
    pub(crate) name: Option<ToolKey>,
    /// Take the place of a tool of the same name
    #[arg(long, global = true)]
    pub(crate) replace: bool,
}

#[derive(Debug, Subcommand)]
pub(crate) enum AddKind {
    /// A Swagger 2.0 or OpenAPI 3 description, in JSON or YAML
    #[command(
        after_help = "Example:\n  schemarouter add openapi api.github.com.json --name github --base-url https://api.github.com --credential GITHUB_TOKEN"
    )]
    Openapi(Box<OpenApi>),
    /// An OPTIMADE materials database
    #[command(
        after_help = "Example:\n  schemarouter add optimade https://optimade.example.org --name materials"
    )]
    Optimade {
        url: String,
        /// Send this header with every request, from an environment variable
        #[arg(long, value_name = "HEADER=VAR", value_parser = pair)]
        header_env: Vec<(String, String)>,
    },
    /// A saved MCP tools/list result, or a ToolSpec; it can be planned but not run
    #[command(after_help = "Example:\n  schemarouter add tools tools.json --name files")]
    Tools { file: PathBuf },
}

#[derive(Debug, Args)]
pub(crate) struct OpenApi {
    #[arg(value_name = "FILE|URL")]
    location: String,
    /// Where calls go, with any base path. Without it only a description that names its own origin is bound
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// The environment variable with the secret of a security scheme
    #[arg(long, value_name = "[SCHEME=]VAR")]
    credential: Vec<String>,
    /// Send this header with every call, from an environment variable
    #[arg(long, value_name = "HEADER=VAR", value_parser = pair)]
    header_env: Vec<(String, String)>,
    /// Send this query parameter with every call, from an environment variable
    #[arg(long, value_name = "NAME=VAR", value_parser = pair)]
    query_env: Vec<(String, String)>,
    /// Where OAuth2 trades the credential, given as `client_id:client_secret`, for tokens
    #[arg(long, value_name = "URL")]
    token_url: Option<String>,
    /// Send this header when fetching the description, and never with a call
    #[arg(long, value_name = "HEADER=VAR", value_parser = pair)]
    source_header_env: Vec<(String, String)>,
    /// Let a file's references lead anywhere under this folder [default: the file's own]
    #[arg(long, value_name = "DIR")]
    ref_root: Option<PathBuf>,
    /// Follow a remote description's references to other documents of its origin
    #[arg(long)]
    remote_refs: bool,
}

impl OpenApi {
    pub(crate) fn into_source(self, name: Option<ToolKey>) -> OpenApiSource {
        let by_scheme = |text: String| {
            text.rsplit_once('=')
                .map_or((None, text.clone()), |(scheme, variable)| {
                    (Some(scheme.to_owned()), variable.to_owned())
                })
        };
        OpenApiSource {
            location: self.location,
            name,
            base_url: self.base_url,
            credentials: self.credential.into_iter().map(by_scheme).collect(),
            headers: self.header_env,
            query: self.query_env,
            token_url: self.token_url,
            source_headers: self.source_header_env,
            ref_root: self.ref_root,
            remote_refs: self.remote_refs,
        }
    }
}
