//! The workspace's own tasks: `cargo xtask --help` lists them.
#![expect(clippy::print_stdout, reason = "a command-line tool")]

#[cfg(feature = "measure")]
mod bench;
#[cfg(feature = "measure")]
mod chart;
#[cfg(feature = "measure")]
mod corpus;
#[cfg(feature = "measure")]
mod fit;
mod layers;
mod qualify;
#[cfg(feature = "measure")]
mod sense;
#[cfg(feature = "measure")]
mod sets;
mod shell;
#[cfg(feature = "measure")]
mod words;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Parser, ValueEnum};

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Task {
    /// Run every check, or the named suites
    Qualify { suites: Vec<qualify::Suite> },
    /// Time the product beside its peers
    Bench(Bench),
    /// Draw the chart of docs/measurements.md from its table
    Chart,
    /// Import every description under some folders, and compile each operation's validators
    Corpus {
        #[arg(required = true)]
        folders: Vec<PathBuf>,
    },
    /// Fit the planner's weights to labelled requests, and score the result
    Fit(Fit),
    /// Distil the planner's word table from a sentence model
    Words(Words),
}

#[derive(Args)]
struct Bench {
    /// The folder with github/generated/api.github.com.json and directory/api
    #[arg(long)]
    corpus: PathBuf,
    /// Run only these parts
    #[arg(long, value_name = "PART", value_delimiter = ',')]
    only: Vec<BenchPart>,
    /// Sets of labelled requests on which to time searches and plans
    sets: Vec<PathBuf>,
}

/// Those that measure memory are first, while xtask is small: a child's peak starts at its parent's.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum BenchPart {
    Commands,
    Gateway,
    Growth,
    Models,
    Scale,
    Calls,
    Inspection,
    Load,
    Python,
    Evidence,
    Sets,
}

#[derive(Args)]
struct Fit {
    /// The folder that the paths in a set's catalog.txt start from
    #[arg(long)]
    corpus: PathBuf,
    /// Fit the weights for planning with the sentence model of this home
    #[arg(long, value_name = "HOME")]
    model: Option<PathBuf>,
    /// Also score each set by weights that were fitted without it
    #[arg(long)]
    validate: bool,
    /// List the cases of this set that are planned wrongly
    #[arg(long, value_name = "SET")]
    misses: Vec<String>,
    /// Folders with cases.jsonl, and catalog/ or catalog.txt
    #[arg(required = true)]
    sets: Vec<PathBuf>,
}

#[derive(Args)]
struct Words {
    /// WordNet 3.0's dictionary folder
    #[arg(long)]
    wordnet: PathBuf,
    /// A folder of OpenAPI descriptions in JSON, one subfolder or file a provider
    #[arg(long)]
    descriptions: PathBuf,
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Qualify { suites } => qualify::run(&suites),
        #[cfg(feature = "measure")]
        Task::Bench(options) => bench::run(&options),
        #[cfg(feature = "measure")]
        Task::Chart => chart::run(),
        #[cfg(feature = "measure")]
        Task::Corpus { folders } => corpus::run(&folders),
        #[cfg(feature = "measure")]
        Task::Fit(options) => fit::run(&options),
        #[cfg(feature = "measure")]
        Task::Words(options) => words::run(&options),
        #[cfg(not(feature = "measure"))]
        _ => {
            let mut optimized = shell::cargo("run --release --package xtask --features measure --");
            shell::run(
                optimized
                    .current_dir(std::env::current_dir()?)
                    .args(std::env::args_os().skip(1)),
            )
        }
    }
}
