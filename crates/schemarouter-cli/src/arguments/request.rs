//! The arguments of `search`, `plan`, `run` and `call`.

use std::{
    collections::BTreeMap,
    net::{AddrParseError, SocketAddr},
    path::PathBuf,
};

use clap::{Args, ValueEnum};
use schemarouter::{
    Error, ErrorCode, FieldPath, PlanRequest, Policy, Result, Route, ToolKey,
    core::EvidenceRequirements,
};

use super::pair;

#[derive(Debug, Args)]
pub(crate) struct Search {
    /// The request in words
    #[arg(required_unless_present = "batch")]
    pub(crate) query: Option<String>,
    /// How many routes to list
    #[arg(short = 'k', long, default_value_t = 5, value_name = "N")]
    pub(crate) limit: usize,
    /// Answer one JSON request a line, from a file or `-`
    #[arg(long, value_name = "FILE|-", conflicts_with = "query")]
    pub(crate) batch: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) scope: Scope,
}

#[derive(Debug, Args)]
pub(crate) struct Plan {
    /// The request in words
    #[arg(required_unless_present = "batch")]
    pub(crate) query: Option<String>,
    /// Answer one JSON request a line, from a file or `-`
    #[arg(long, value_name = "FILE|-", conflicts_with = "query")]
    pub(crate) batch: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) details: Details,
}

#[derive(Debug, Args)]
pub(crate) struct Run {
    /// The request in words
    #[arg(required_unless_present = "plan")]
    pub(crate) query: Option<String>,
    /// Run a plan that `plan --json` printed, from a file or `-`
    #[arg(long, value_name = "FILE|-", conflicts_with_all = ["query", "arguments", "fields", "max_calls", "tools", "require", "source_type"])]
    pub(crate) plan: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) details: Details,
    #[command(flatten)]
    pub(crate) flags: RunFlags,
}

#[derive(Debug, Args)]
pub(crate) struct Call {
    pub(crate) route: Route,
    /// An argument, read by its parameter's declared type
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = pair)]
    pub(crate) arguments: Vec<(String, String)>,
    /// Upload a file as this argument
    #[arg(long = "file", value_name = "NAME=PATH", value_parser = pair)]
    pub(crate) files: Vec<(String, String)>,
    /// A field to return, such as `items.owner.login` [default: all]
    #[arg(long = "field", value_name = "PATH")]
    pub(crate) fields: Vec<FieldPath>,
    #[command(flatten)]
    pub(crate) flags: RunFlags,
}

#[derive(Debug, Args)]
pub(crate) struct Serve {
    /// Listen on this loopback address or port, not on standard input. The bearer token is
    /// SCHEMAROUTER_TOKEN, or a new one that is printed
    #[arg(long, value_name = "ADDRESS", value_parser = address)]
    pub(crate) http: Option<SocketAddr>,
    /// Let the agent cite parts of results, which are then retained in this workspace
    #[arg(long, value_name = "DIR")]
    pub(crate) workspace: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) allowances: Allowances,
}

fn address(text: &str) -> Result<SocketAddr, AddrParseError> {
    format!("127.0.0.1:{}", text.trim_start_matches("localhost:"))
        .parse()
        .or_else(|_| text.parse())
}

/// Where to look.
#[derive(Debug, Args)]
pub(crate) struct Scope {
    /// Look only in this tool or namespace
    #[arg(long = "tool", value_name = "TOOL")]
    tools: Vec<ToolKey>,
    /// Let this tool or namespace win a close call
    #[arg(long, value_name = "TOOL")]
    prefer: Vec<ToolKey>,
    /// Further words for what is wanted; no argument is taken from them
    #[arg(long = "concept", value_name = "WORDS")]
    concepts: Vec<String>,
    /// Show why each route ranked where it did, and where each argument came from
    #[arg(long)]
    explain: bool,
}

/// What the caller knows beside the words.
#[derive(Debug, Args)]
pub(crate) struct Details {
    /// An argument, which wins over any in the words
    #[arg(long = "arg", value_name = "NAME=VALUE", value_parser = pair)]
    arguments: Vec<(String, String)>,
    /// A field to return, in place of those that the words suggest
    #[arg(long = "field", value_name = "PATH")]
    fields: Vec<FieldPath>,
    /// The most calls for a request with several parts [default: 1]
    #[arg(long, value_name = "N")]
    max_calls: Option<usize>,
    /// Choose only a route that declares this about its data
    #[arg(long, value_name = "EVIDENCE", value_delimiter = ',')]
    require: Vec<Evidence>,
    /// Choose only a route whose data is of this kind
    #[arg(long, value_name = "TYPE")]
    source_type: Option<String>,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Evidence {
    Provenance,
    #[value(alias = "licence")]
    License,
    Units,
}

/// What may run beside reads.
#[derive(Debug, Args)]
pub(crate) struct Allowances {
    /// Allow calls that create or change something
    #[arg(long)]
    allow_mutations: bool,
    /// Allow calls that remove something
    #[arg(long)]
    allow_destructive: bool,
    /// Allow calls whose effect nobody trusted has stated
    #[arg(long)]
    allow_unclassified: bool,
}

#[derive(Debug, Args)]
pub(crate) struct RunFlags {
    #[command(flatten)]
    pub(crate) allowances: Allowances,
    /// Approve each call that policy allows, without asking
    #[arg(long, short)]
    pub(crate) yes: bool,
    /// Follow a read's next pages, up to this many in all
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    pub(crate) max_pages: u16,
    /// Keep the request, arguments and results in the trace
    #[arg(long)]
    pub(crate) include_payloads: bool,
    /// Retain the results, with a receipt, in this workspace
    #[arg(long, value_name = "DIR")]
    pub(crate) keep: Option<PathBuf>,
}

impl Scope {
    pub(crate) fn request(self, query: Option<String>) -> PlanRequest {
        PlanRequest {
            tools: self.tools,
            preferred_tools: self.prefer,
            concepts: self.concepts,
            explain: self.explain,
            ..PlanRequest::new(query.unwrap_or_default())
        }
    }
}

impl Details {
    pub(crate) fn request(self, query: Option<String>) -> Result<PlanRequest> {
        let evidence = EvidenceRequirements {
            provenance: self.require.contains(&Evidence::Provenance),
            license: self.require.contains(&Evidence::License),
            units: self.require.contains(&Evidence::Units),
            source_type: self.source_type,
        };
        Ok(PlanRequest {
            text_arguments: unique(self.arguments)?,
            fields: self.fields,
            max_calls: self.max_calls,
            evidence,
            ..self.scope.request(query)
        })
    }
}

impl Allowances {
    pub(crate) fn add_to(&self, policy: &mut Policy) {
        policy.allow_mutations |= self.allow_mutations;
        policy.allow_destructive |= self.allow_destructive;
        policy.allow_unclassified |= self.allow_unclassified;
    }
}

/// Pairs by name. A name given twice is refused, since one of its values would be lost.
pub(crate) fn unique(pairs: Vec<(String, String)>) -> Result<BTreeMap<String, String>> {
    let mut named = BTreeMap::new();
    for (name, value) in pairs {
        if named.insert(name.clone(), value).is_some() {
            return Err(
                Error::new(ErrorCode::Usage, format!("`{name}` is given twice"))
                    .with_hint(format!("write a list as `{name}=a,b` or in JSON")),
            );
        }
    }
    Ok(named)
}
