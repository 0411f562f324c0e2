//! The arguments of `agent`, `console` and `verify`.

use std::path::PathBuf;

use clap::Subcommand;

use super::Allowances;

#[derive(Debug, Subcommand)]
pub(crate) enum WorkspaceCommand {
    /// Serve an evidence workspace as JSON lines on standard input and output
    #[command(
        after_help = "Example:\n  echo '{\"id\":1,\"method\":\"methods\"}' | schemarouter agent \
                      --workspace ./evidence"
    )]
    Agent {
        /// The workspace, which is made if need be
        #[arg(long, value_name = "DIR")]
        workspace: PathBuf,
        #[command(flatten)]
        allowances: Allowances,
    },
    /// Inspect and cite evidence in a browser; prints the URL
    #[command(after_help = "Example:\n  schemarouter console --workspace ./evidence")]
    Console {
        /// The workspace, which is made if need be
        #[arg(long, value_name = "DIR")]
        workspace: PathBuf,
        /// The port on loopback [default: a free one]
        #[arg(long, value_name = "PORT")]
        port: Option<u16>,
        /// Serve it to a browser, which is also the default
        #[arg(long)]
        web: bool,
        #[command(flatten)]
        allowances: Allowances,
    },
    /// Recheck a workspace's evidence against its digests, and call no tool
    #[command(after_help = "Example:\n  schemarouter verify --workspace ./evidence refA")]
    Verify {
        /// A reference, snapshot, run or result [default: everything]
        id: Option<String>,
        /// The workspace, which another process may be using
        #[arg(long, value_name = "DIR")]
        workspace: PathBuf,
    },
}
