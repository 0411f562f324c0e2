//! `agent` and `console`.

use schemarouter::Home;

use crate::{arguments::WorkspaceCommand, exit::Outcome, terminal::Terminal};

pub(super) async fn run(command: WorkspaceCommand, _home: &Home, _terminal: &Terminal) -> Outcome {
    match command {}
}
