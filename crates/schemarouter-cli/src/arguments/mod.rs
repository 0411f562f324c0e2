//! The command line, as clap reads it. Help and completions come from these definitions.

mod add;
mod model;
mod operate;
mod request;
mod workspace;

use std::path::PathBuf;

pub(crate) use add::{Add, AddKind, McpConfig, Naming};
use clap::{Parser, Subcommand};
pub(crate) use model::{Model, Propose};
pub(crate) use operate::{Dashboard, Inspect, Prune};
pub(crate) use request::{Allowances, Call, Plan, Run, RunFlags, Search, Serve, unique};
use schemarouter::{FieldPath, Route, ToolKey};
pub(crate) use workspace::WorkspaceCommand;

/// Turns a request in words into a small typed plan, checks it against schema and local policy, runs
/// it, and returns only what was needed.
#[derive(Debug, Parser)]
#[command(
    name = "schemarouter",
    version,
    after_help = "Start with `schemarouter demo`."
)]
pub(crate) struct Cli {
    /// The folder of the registry, traces and config.toml [default: the user's data folder]
    #[arg(long, global = true, env = "SCHEMAROUTER_HOME", value_name = "DIR")]
    pub(crate) home: Option<PathBuf>,
    /// Print data and errors as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, Subcommand)]
pub(crate) enum Command {
    /// Show the product on a small built-in API; needs no network or key
    #[command(after_help = "Example:\n  schemarouter demo --output ./demo")]
    Demo {
        /// Keep the demo's registry, traces and dashboard in this folder
        #[arg(long, value_name = "DIR")]
        output: Option<PathBuf>,
    },
    /// Register a tool
    Add(Add),
    /// Accept the effects that a tool's source claims, as they stand now
    #[command(after_help = "Example:\n  schemarouter trust files")]
    Trust { tool: ToolKey },
    /// Forget a tool
    #[command(after_help = "Example:\n  schemarouter remove github")]
    Remove { tool: ToolKey },
    /// Read sources again and show what changed
    #[command(after_help = "Example:\n  schemarouter refresh github --accept")]
    Refresh {
        /// The tool [default: all]
        tool: Option<ToolKey>,
        /// Register the changes; bindings stay as they are
        #[arg(long)]
        accept: bool,
    },
    /// List the routes that fit a request
    #[command(after_help = "Example:\n  schemarouter search \"comments on an issue\" -k 3")]
    Search(Search),
    /// Show a route's arguments and fields
    #[command(after_help = "Example:\n  schemarouter describe github.issues/get --field user")]
    Describe {
        route: Route,
        /// Show the fields inside this one
        #[arg(long, value_name = "PATH")]
        field: Option<FieldPath>,
    },
    /// Show the calls that would answer a request, and send nothing
    #[command(
        after_help = "Example:\n  schemarouter plan \"titles of open issues in acme/app\" \
                      --explain"
    )]
    Plan(Plan),
    /// Plan a request and run it, or run a saved plan
    #[command(
        after_help = "Example:\n  schemarouter run \"titles and authors of open issues in \
                      rust-lang/rust\""
    )]
    Run(Run),
    /// Call one route with exact arguments
    #[command(
        after_help = "Example:\n  schemarouter call github.repos/get --arg owner=acme --arg \
                      repo=app --field stargazers_count"
    )]
    Call(Call),
    /// Serve every tool to an MCP client, through six small ones
    #[command(
        after_help = "Example:\n  schemarouter serve --http 127.0.0.1:8700 --allow-mutations"
    )]
    Serve(Serve),
    #[command(flatten)]
    Workspace(WorkspaceCommand),
    /// Score the planner on your own labelled requests
    #[command(
        after_help = "Example:\n  schemarouter eval cases.jsonl\n\nEach line of CASES is one \
                      case:\n  {\"query\": \"open issues in acme/app\", \"expect\": [{\"tool\": \
                      \"github\", \"endpoint\": \"issues/list-for-repo\"}]}"
    )]
    Eval { cases: PathBuf },
    /// Install or remove a sentence model, which understands everyday wording
    #[command(subcommand, after_help = "Example:\n  schemarouter model install")]
    Model(Model),
    /// Have a chat model propose a tool from a page of documentation
    #[command(
        after_help = "Example:\n  schemarouter propose https://example.com/docs/api --name shop"
    )]
    Propose(Propose),
    /// Show what is stored, and run nothing
    Inspect {
        /// The database to read [default: the home's]
        #[arg(long, global = true, value_name = "FILE")]
        db: Option<PathBuf>,
        #[command(subcommand)]
        subject: Inspect,
    },
    /// Write the registry and its runs as one read-only HTML file
    #[command(after_help = "Example:\n  schemarouter dashboard --output dashboard.html")]
    Dashboard(Dashboard),
    /// Run the probes of config.toml once
    #[command(after_help = "Example:\n  schemarouter health --json")]
    Health,
    /// Print a shell's completions
    #[command(after_help = "Example:\n  schemarouter completions bash > \
                            ~/.local/share/bash-completion/completions/schemarouter")]
    Completions { shell: clap_complete::Shell },
    /// Forget old runs
    #[command(after_help = "Example:\n  schemarouter prune --before 30d")]
    Prune(Prune),
    /// Copy a registry or trace store of Python schemarouter 0.6 into the home
    #[command(after_help = "Example:\n  schemarouter import ./schemarouter-registry.sqlite3")]
    Import {
        file: PathBuf,
        /// Put its tools in place of different ones of the same name
        #[arg(long)]
        replace: bool,
    },
}

impl Command {
    /// Whether it spends its time waiting for servers. The others compute, and a signal ends them at once.
    pub(crate) fn may_wait_for_servers(&self) -> bool {
        match self {
            Self::Add(add) => matches!(add.kind, AddKind::Mcp(_) | AddKind::McpConfig(_)),
            Self::Run(run) => run.plan.as_ref().is_none_or(|path| path.as_os_str() != "-"),
            other => matches!(
                other,
                Self::Call(_)
                    | Self::Serve(_)
                    | Self::Refresh { .. }
                    | Self::Health
                    | Self::Model(_)
                    | Self::Propose(_)
                    | Self::Workspace(_)
            ),
        }
    }
}

/// Splits `NAME=VALUE` at its first `=`.
fn pair(text: &str) -> Result<(String, String), String> {
    let split = text.split_once('=').filter(|(name, _)| !name.is_empty());
    split
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or_else(|| "write it as NAME=VALUE".to_owned())
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::Cli;

    /// The words of the example's own command, without what a shell would take.
    fn words(example: &str) -> Vec<&str> {
        let (_, command) = example.split_once("schemarouter ").unwrap();
        let parts = command
            .split(['\n', '>'])
            .next()
            .unwrap()
            .split(['"', '\'']);
        let split = parts.enumerate().flat_map(|(place, part)| match place % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        ["schemarouter"].into_iter().chain(split).collect()
    }

    #[test]
    fn every_example_in_the_help_parses() {
        let cli = Cli::command();
        let mut commands: Vec<_> = cli.get_subcommands().collect();
        while let Some(command) = commands.pop() {
            commands.extend(command.get_subcommands());
            if let Some(example) = command.get_after_help().map(ToString::to_string) {
                let parsed = Cli::try_parse_from(words(&example));
                assert!(parsed.is_ok(), "{example}: {parsed:?}");
            }
        }
    }
}
