//! `agent`, `console` and `verify`.

use std::path::Path;

use schemarouter::{
    Home, Result,
    evidence::Workspace,
    keep::{Verification, verify},
};
use schemarouter_console::{Console, Service};
use serde::Serialize;
use tokio::io::{BufReader, stdin, stdout};

use crate::{
    arguments::{Allowances, WorkspaceCommand},
    exit::Outcome,
    terminal::{Page, Terminal, counted},
};

#[derive(Serialize)]
struct Listening {
    url: String,
}

pub(super) async fn run(command: WorkspaceCommand, home: &Home, terminal: &Terminal) -> Outcome {
    let service = |folder: &Path, allowances: &Allowances| -> Result<Service> {
        let workspace = Workspace::open(folder, home.config()?.evidence.limits())?;
        Ok(Service::new(
            super::run::allowing(allowances, home, terminal)?,
            workspace,
        ))
    };
    match command {
        WorkspaceCommand::Agent {
            workspace,
            allowances,
        } => {
            let service = service(&workspace, &allowances)?;
            Ok(service
                .serve_lines(BufReader::new(stdin()), stdout())
                .await?)
        }
        WorkspaceCommand::Console {
            workspace,
            port,
            allowances,
            ..
        } => {
            let service = service(&workspace, &allowances)?;
            let console = Console::bind(port.unwrap_or(0)).await?;
            terminal.show(&Listening { url: console.url() }, |page, at| {
                page.line(&at.url)
            })?;
            terminal.note(
                "Open that address, which holds this start's token. Ctrl-C ends the console.",
            );
            Ok(console.serve(service).await?)
        }
        WorkspaceCommand::Verify { id, workspace } => {
            let (workspace, router) = (Workspace::read_only(&workspace)?, home.untraced()?.build());
            terminal.show(&verify(&workspace, &router, id.as_deref())?, write)
        }
    }
}

fn write(page: &mut Page, verification: &Verification) {
    page.line(format_args!(
        "Every digest matches: {} and {}.",
        counted(verification.revisions, "snapshot revision"),
        counted(verification.runs, "run")
    ));
    for drift in &verification.drift {
        let change = drift
            .current
            .map_or("is not registered here", |_| "has changed since");
        page.line(format_args!("Drift: {} {change}.", drift.route));
    }
}
