//! Everything that the command prints passes through here, so that no source's text acts on a terminal.

use std::{
    fmt::Display,
    io::{ErrorKind, IsTerminal, Write},
};

use schemarouter::{Error, ErrorCode, Json, core::inert};
use serde::Serialize;

use crate::exit::{Outcome, Stop};

/// Data goes to standard output, and all else to standard error.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Terminal {
    pub(crate) json: bool,
}

/// Lines of text for standard output. Each stays one line, whatever is put into it.
#[derive(Default)]
pub(crate) struct Page(String);

impl Page {
    pub(crate) fn line(&mut self, line: impl Display) {
        self.0.push_str(inert(&line.to_string(), false).trim_end());
        self.0.push('\n');
    }

    pub(crate) fn lines(&self) -> std::str::Lines<'_> {
        self.0.lines()
    }

    /// Text of several lines, each indented.
    pub(crate) fn block(&mut self, indent: &str, text: &str) {
        text.lines()
            .for_each(|line| self.line(format_args!("{indent}{}", line.replace('\t', "    "))));
    }
}

impl Terminal {
    /// Prints `value` as JSON, or else the page that `write` makes of it.
    pub(crate) fn show<T: Serialize>(
        &self,
        value: &T,
        write: impl FnOnce(&mut Page, &T),
    ) -> Outcome {
        if self.json {
            return self.data(value);
        }
        let mut page = Page::default();
        write(&mut page, value);
        write_out(&page.0)
    }

    /// Prints one JSON value: indented for a person, and on one line for a program.
    pub(crate) fn data(&self, value: &impl Serialize) -> Outcome {
        let text = serde_json::to_string(value)
            .map_err(|cause| Error::new(ErrorCode::InvalidJson, cause.to_string()))?;
        let indented = std::io::stdout()
            .is_terminal()
            .then(|| Json::parse(&text).ok())
            .flatten();
        self.text(&indented.map_or(text, |json| json.pretty()))
    }

    /// Prints text of any number of lines.
    pub(crate) fn text(&self, text: &str) -> Outcome {
        write_out(
            &[
                &*inert(text, true),
                if text.ends_with('\n') { "" } else { "\n" },
            ]
            .concat(),
        )
    }

    pub(crate) fn note(&self, line: impl Display) {
        writeln!(std::io::stderr(), "{}", inert(&line.to_string(), false)).unwrap_or_default();
    }

    pub(crate) fn warning(&self, warning: impl Display) {
        self.note(format_args!("warning: {warning}"));
    }

    pub(crate) fn error(&self, error: &Error) {
        self.note(format_args!("error: {error}"));
        error
            .hint
            .iter()
            .for_each(|hint| self.note(format_args!("hint: {hint}")));
    }

    /// Asks a question, if a person is there to answer. Only `y` or `yes` agrees.
    pub(crate) async fn confirm(&self, question: String) -> Option<bool> {
        if !std::io::stdin().is_terminal() {
            return None;
        }
        write!(std::io::stderr(), "{} [y/N] ", inert(&question, false)).ok()?;
        let answer = tokio::task::spawn_blocking(|| std::io::stdin().lines().next())
            .await
            .ok()?;
        Some(
            answer
                .and_then(Result::ok)
                .is_some_and(|answer| matches!(&*answer.trim().to_lowercase(), "y" | "yes")),
        )
    }
}

fn write_out(text: &str) -> Outcome {
    std::io::stdout()
        .write_all(text.as_bytes())
        .map_err(|cause| match cause.kind() {
            ErrorKind::BrokenPipe => Stop::Unread,
            _ => Error::new(ErrorCode::Io, format!("cannot write the output: {cause}")).into(),
        })
}

/// `1 tool`, `2 tools`.
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `GET /path`, with a dash for a part that is absent.
pub(crate) fn method_and_path(method: Option<&str>, path: Option<&str>) -> String {
    format!("{} {}", method.unwrap_or("-"), path.unwrap_or("-"))
}
