//! How a command ends when it does not succeed.

use std::process::ExitCode;

use schemarouter::{Error, ErrorCode};
use serde::Serialize;

use crate::terminal::Terminal;

pub(crate) type Outcome<T = ()> = Result<T, Stop>;

#[derive(Debug)]
pub(crate) enum Stop {
    /// It failed, and nobody has been told.
    Failed(Error),
    /// It failed, and the output says so already.
    Reported(ErrorCode),
    /// Whoever read the output has gone.
    Unread,
    /// The user or the system told it to end.
    Signalled,
}

/// An error as `--json` prints it.
#[derive(Serialize)]
pub(crate) struct Failure<'a> {
    pub(crate) error: &'a Error,
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Stop {
    pub(crate) fn report(self, terminal: &Terminal) -> ExitCode {
        match self {
            Self::Failed(error) if terminal.json => {
                terminal
                    .data(&Failure { error: &error })
                    .unwrap_or_default();
                status(error.code)
            }
            Self::Failed(error) => {
                terminal.error(&error);
                status(error.code)
            }
            Self::Reported(code) => status(code),
            Self::Unread => ExitCode::SUCCESS,
            Self::Signalled => ExitCode::from(130),
        }
    }
}

/// Resolves on Ctrl-C or `SIGTERM`.
pub(crate) async fn signalled() {
    #[cfg(unix)]
    if let Ok(mut terminate) =
        tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())
    {
        return tokio::select! { _ = terminate.recv() => {}, _ = tokio::signal::ctrl_c() => {} };
    }
    if tokio::signal::ctrl_c().await.is_err() {
        std::future::pending().await
    }
}

fn status(code: ErrorCode) -> ExitCode {
    ExitCode::from(match code {
        ErrorCode::Usage
        | ErrorCode::MissingFile
        | ErrorCode::InvalidConfig
        | ErrorCode::UnknownTool
        | ErrorCode::UnknownRoute
        | ErrorCode::UnknownRun
        | ErrorCode::UnknownField
        | ErrorCode::UnknownResource
        | ErrorCode::InvalidArguments => 2,
        ErrorCode::PolicyDenied | ErrorCode::NotApproved => 3,
        ErrorCode::NotReady => 4,
        ErrorCode::OutcomeUnknown => 5,
        _ => 1,
    })
}
