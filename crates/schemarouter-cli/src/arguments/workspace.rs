//! The arguments of `agent` and `console`.

#[derive(Debug, clap::Subcommand)]
pub(crate) enum WorkspaceCommand {}
