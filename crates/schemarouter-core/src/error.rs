//! The one error type. Every interface shows the same code, message and hint.

use serde::{Deserialize, Serialize};

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, and the way out where one is known.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// A stable code for programs to match on.
    pub code: ErrorCode,
    /// One lower-case line that names the thing and the cause.
    pub message: String,
    /// What the user can do about it.
    pub hint: Option<String>,
}

impl Error {
    /// An error without a hint.
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            hint: None,
        }
    }

    /// Sets the hint.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Puts the thing that was being worked on in front of the message.
    #[must_use]
    pub fn about(mut self, subject: impl std::fmt::Display) -> Self {
        self.message = format!("{subject}: {}", self.message);
        self
    }

    /// Hints at the known name that is nearest to a mistyped one, if any is near.
    #[must_use]
    pub fn suggesting<S: AsRef<str>>(
        self,
        typed: &str,
        known: impl IntoIterator<Item = S>,
    ) -> Self {
        match crate::nearest(typed, known) {
            Some(name) => self.with_hint(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// A failure to read or write the file at `path`.
    pub fn file(path: &std::path::Path, cause: &std::io::Error) -> Self {
        let path = path.display();
        match cause.kind() {
            std::io::ErrorKind::NotFound => {
                Self::new(ErrorCode::MissingFile, format!("`{path}` does not exist"))
            }
            _ => Self::new(ErrorCode::Io, format!("cannot use `{path}`: {cause}")),
        }
    }
}

/// The kinds of [`Error`]. Serialized in snake case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorCode {
    /// An option, name or request is malformed.
    Usage,
    /// A named file does not exist.
    MissingFile,
    /// A file could not be read or written.
    Io,
    /// Text that should be JSON is not.
    InvalidJson,
    /// The configuration is malformed.
    InvalidConfig,
    /// A source does not describe a tool.
    InvalidSource,
    /// An input is past a documented limit.
    LimitExceeded,
    /// A tool of that name is registered already.
    ToolExists,
    /// No tool has that name.
    UnknownTool,
    /// The tool has no such endpoint.
    UnknownRoute,
    /// No stored run has that id.
    UnknownRun,
    /// The plan is not `ready`.
    NotReady,
    /// The endpoint changed after the plan was made.
    StalePlan,
    /// The tool changed after its invoker was bound.
    StaleBinding,
    /// The tool has nowhere to send calls.
    Unbound,
    /// The endpoint uses something that cannot be sent.
    Unsupported,
    /// An argument is undeclared, missing or against its schema.
    InvalidArguments,
    /// A field is not in the endpoint's output.
    UnknownField,
    /// Local policy or a hook refuses the call.
    PolicyDenied,
    /// Approval was needed and not given.
    NotApproved,
    /// A named credential has no value.
    MissingCredential,
    /// The server could not be reached.
    Unreachable,
    /// The route failed lately and is cooling down.
    Unavailable,
    /// The exchange broke off.
    Transport,
    /// The call ran out of time.
    Timeout,
    /// The run used up one of its budgets.
    BudgetExceeded,
    /// The server answered with an error status.
    HttpStatus,
    /// The tool reported a failure.
    ToolFailed,
    /// The reply is against the endpoint's output schema.
    InvalidOutput,
    /// A write was sent, and whether it took effect is not known.
    OutcomeUnknown,
    /// A model could not be loaded or reached, or its answer cannot be used.
    Model,
    /// A registry, trace store or workspace is damaged, foreign, newer or unwritable.
    Store,
    /// The service has no such method.
    UnknownMethod,
    /// The workspace has no such snapshot, revision, reference or context.
    UnknownResource,
    /// The revision that was named is no longer the current one.
    StaleRevision,
    /// A selection or view does not fit its snapshot.
    InvalidSelection,
    /// Two columns are not a series of finite numbers with rising x.
    InvalidSeries,
    /// Retained bytes are not those that their digest names.
    DigestMismatch,
    /// Something still cites what was to be deleted.
    StillCited,
    /// Another process owns the workspace.
    WorkspaceBusy,
}

impl std::fmt::Display for ErrorCode {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}
