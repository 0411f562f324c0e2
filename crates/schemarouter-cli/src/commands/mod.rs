//! One module a group of commands.

mod batch;
mod client_file;
mod describe;
mod eval;
mod health;
mod import;
mod inspect;
mod model;
mod plan;
mod progress;
mod run;
mod serve;
mod tools;
mod traces;
mod workspace;

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use schemarouter::{Error, ErrorCode, Home, MAX_FILE_BYTES, Result, core::read_text};

use crate::{
    arguments::{Cli, Command},
    demo,
    exit::Outcome,
    terminal::Terminal,
};

pub(crate) async fn run(cli: Cli, terminal: &Terminal) -> Outcome {
    let home = || home(cli.home.clone());
    let untraced = || Ok::<_, Error>(home()?.untraced()?.build());
    match cli.command {
        Command::Demo { output } => demo::run(output, terminal).await,
        Command::Add(add) => tools::add(add, &home()?, terminal).await,
        Command::Trust { tool } => tools::trust(&tool, &untraced()?, terminal),
        Command::Remove { tool } => tools::remove(&tool, &untraced()?, terminal),
        Command::Refresh { tool, accept } => tools::refresh(tool, accept, &home()?, terminal).await,
        Command::Search(search) => plan::search(search, &untraced()?, terminal).await,
        Command::Describe { route, field } => terminal.show(
            &untraced()?.describe(&route, &field.unwrap_or_default())?,
            describe::write,
        ),
        Command::Plan(plan) => plan::plan(plan, &untraced()?, terminal).await,
        Command::Run(run) => run::run(run, &home()?, terminal).await,
        Command::Call(call) => run::call(call, &home()?, terminal).await,
        Command::Serve(serve) => serve::serve(serve, &home()?, terminal).await,
        Command::Workspace(command) => workspace::run(command, &home()?, terminal).await,
        Command::Eval { cases } => eval::eval(&cases, &untraced()?, terminal).await,
        Command::Model(command) => model::model(command, &home()?, terminal).await,
        Command::Propose(propose) => model::propose_tool(propose, &home()?, terminal).await,
        Command::Inspect { db, subject } => inspect::inspect(subject, db, &home()?, terminal),
        Command::Dashboard(files) => inspect::dashboard(files, &home()?, terminal),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(
                shell,
                &mut <Cli as clap::CommandFactory>::command(),
                "schemarouter",
                &mut script,
            );
            terminal.text(&String::from_utf8_lossy(&script))
        }
        Command::Health => health::health(&home()?, terminal).await,
        Command::Prune(prune) => traces::prune(prune, &home()?, terminal),
        Command::Import { file, replace } => {
            import::import(&file, replace, &home()?, terminal).await
        }
    }
}

fn home(given: Option<PathBuf>) -> Result<Home> {
    let usual = || {
        etcetera::base_strategy::choose_native_strategy()
            .ok()
            .map(|folders| folders.data_dir().join("schemarouter"))
    };
    let folder = given
        .filter(|folder| !folder.as_os_str().is_empty())
        .or_else(usual);
    folder.map(Home::new).ok_or_else(|| {
        Error::new(ErrorCode::Usage, "this user has no data folder").with_hint("pass `--home DIR`")
    })
}

/// A file, or all of standard input for `-`.
fn read_input(path: &Path) -> Result<String> {
    match path.to_str() {
        Some("-") => read_text(std::io::stdin(), MAX_FILE_BYTES)
            .map_err(|error| error.about("standard input")),
        _ => schemarouter::read_file(path),
    }
}
