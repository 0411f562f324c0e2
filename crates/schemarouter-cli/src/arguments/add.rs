//! The arguments of `add`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use schemarouter::{
    Error, ErrorCode, OpenApiSource, Result, ToolKey,
    mcp::{McpSource, Server, Template},
};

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
    /// An MCP server, by its command or URL
    #[command(
        after_help = "Example:\n  schemarouter add mcp --name files --trust-annotations -- npx -y \
                      @modelcontextprotocol/server-filesystem /srv/notes"
    )]
    Mcp(Mcp),
    /// Every server of a Claude, Cursor or VS Code file
    #[command(after_help = "Example:\n  schemarouter add mcp-config ~/.cursor/mcp.json")]
    McpConfig(McpConfig),
    /// An OPTIMADE materials database
    #[command(
        after_help = "Example:\n  schemarouter add optimade https://optimade.example.org --name \
                      materials"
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

#[derive(Debug, Args)]
pub(crate) struct Mcp {
    /// Its Streamable HTTP endpoint
    #[arg(long, required_unless_present = "command", conflicts_with_all = ["command", "env"])]
    url: Option<String>,
    /// Send this header with every request, from an environment variable
    #[arg(long, value_name = "HEADER=VAR", value_parser = pair, conflicts_with = "command")]
    header_env: Vec<(String, String)>,
    /// Give the program this variable, from ours of the same or another name
    #[arg(long, value_name = "NAME[=VAR]")]
    env: Vec<String>,
    /// Let the server's annotations say which of its tools only read
    #[arg(long)]
    trust_annotations: bool,
    /// The program and its arguments
    #[arg(last = true)]
    command: Vec<String>,
}

#[derive(Debug, Args)]
pub(crate) struct McpConfig {
    pub(crate) file: PathBuf,
    /// Let every server's annotations say which of its tools only read
    #[arg(long)]
    pub(crate) trust_annotations: bool,
    /// Start the servers without asking
    #[arg(long, short)]
    pub(crate) yes: bool,
}

impl Mcp {
    pub(crate) fn into_source(self, name: Option<ToolKey>) -> Result<McpSource> {
        let name = name.ok_or_else(|| {
            Error::new(ErrorCode::Usage, "an MCP server needs a name")
                .with_hint("pass `--name NAME`")
        })?;
        let by_name =
            |(name, variable): (String, String)| Ok((name, Template::variable(&variable)?));
        let env = self
            .env
            .into_iter()
            .map(|text| pair(&text).unwrap_or((text.clone(), text)));
        let server = match self.url {
            Some(url) => Server::Http {
                url: Template(url),
                headers: self
                    .header_env
                    .into_iter()
                    .map(by_name)
                    .collect::<Result<_>>()?,
            },
            None => Server::Command {
                words: self.command.into_iter().map(Template).collect(),
                env: env.map(by_name).collect::<Result<_>>()?,
                folder: std::env::current_dir().unwrap_or_default(),
            },
        };
        Ok(McpSource {
            name,
            server,
            trust_annotations: self.trust_annotations,
        })
    }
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
