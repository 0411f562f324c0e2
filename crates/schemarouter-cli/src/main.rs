//! The `schemarouter` command: it parses, composes the library, and prints.

mod arguments;
mod commands;
mod demo;
mod exit;
mod terminal;

use std::{process::ExitCode, time::Duration};

use arguments::{Cli, Command};
use clap::Parser;
use exit::Stop;
use schemarouter::{Error, ErrorCode};
use terminal::Terminal;
use tokio::runtime::Builder;

const TIME_TO_END: Duration = Duration::from_secs(10);

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let wants_json = || {
        std::env::args_os()
            .take_while(|argument| argument != "--")
            .any(|argument| argument == "--json")
    };
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) if error.use_stderr() && wants_json() => {
            let text = error.to_string();
            let message = text
                .split("\n\n")
                .next()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            let error = Error::new(
                ErrorCode::Usage,
                message.split_whitespace().collect::<Vec<_>>().join(" "),
            );
            return Stop::from(error.with_hint("`--help` shows the usage"))
                .report(&Terminal { json: true });
        }
        Err(error) => error.exit(),
    };
    let terminal = Terminal { json: cli.json };
    let makes_calls = matches!(cli.command, Command::Run(_) | Command::Call(_));
    let has_servers = cli.command.may_wait_for_servers();
    // One client is served fastest by one thread, and many by every core.
    let (mut runtime, time_to_end) = match &cli.command {
        // Its threads hold the router, and must get to drop it.
        Command::Serve(serve) if serve.http.is_some() => (Builder::new_multi_thread(), TIME_TO_END),
        _ => (Builder::new_current_thread(), Duration::ZERO),
    };
    let runtime = match runtime.enable_all().build() {
        Ok(runtime) => runtime,
        Err(cause) => {
            return Stop::from(Error::new(ErrorCode::Io, format!("cannot start: {cause}")))
                .report(&terminal);
        }
    };
    // After a signal the command is dropped, not killed, so that traces are kept and servers end with it.
    let outcome = runtime.block_on(async {
        tokio::select! {
            outcome = commands::run(cli, &terminal) => outcome,
            () = exit::signalled(), if has_servers => Err(Stop::Signalled),
        }
    });
    if makes_calls && matches!(outcome, Err(Stop::Signalled)) {
        terminal.warning("interrupted; a call that was under way may have taken effect, and `schemarouter inspect traces` shows it");
    }
    // Dropping it would wait without end for a thread that reads standard input.
    runtime.shutdown_timeout(time_to_end);
    outcome.map_or_else(|stop| stop.report(&terminal), |()| ExitCode::SUCCESS)
}
