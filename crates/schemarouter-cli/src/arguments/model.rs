//! The arguments of `model` and `propose`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use schemarouter::ToolKey;

#[derive(Debug, Subcommand)]
pub(crate) enum Model {
    /// Fetch a sentence model, and plan with it from now on
    #[command(after_help = "Example:\n  schemarouter model install multilingual")]
    Install {
        /// `default`, `multilingual`, a BERT model's name on the Hugging Face hub, or a folder
        #[arg(value_name = "NAME|DIR", default_value = "default")]
        name: String,
    },
    /// Delete the home's sentence model, and plan by words alone
    #[command(after_help = "Example:\n  schemarouter model remove")]
    Remove,
}

#[derive(Debug, Args)]
pub(crate) struct Propose {
    /// The page, in HTML, Markdown or plain text
    #[arg(value_name = "FILE|URL")]
    pub(crate) page: String,
    /// The tool's name
    #[arg(long)]
    pub(crate) name: ToolKey,
    /// The new file for the proposal [default: NAME.proposal.json]
    #[arg(long, value_name = "FILE")]
    pub(crate) output: Option<PathBuf>,
}
