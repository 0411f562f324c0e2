//! How to reach a server, in a form that can be stored: secrets appear by name.

use std::{collections::BTreeMap, path::PathBuf};

use schemarouter_core::{Error, ErrorCode, Host, Result};
use schemarouter_http::{Credential, Placement, Url, has_secret_query};
use serde::{Deserialize, Serialize};

const OPENING: &str = "${env:";
/// A run of letters and digits this long, with some of each, is taken for a token.
const TOKEN_LENGTH: usize = 20;

/// Text in which `${env:NAME}` stands for the value of a variable.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Template(pub String);

/// Where an MCP server is.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Server {
    /// A program that speaks on its standard input and output.
    Command {
        /// The program and its arguments.
        words: Vec<Template>,
        /// Its environment, beside `PATH`, `HOME` and a few like them. It sees nothing else of ours.
        env: BTreeMap<String, Template>,
        /// The folder that it starts in.
        folder: PathBuf,
    },
    /// A Streamable HTTP endpoint.
    Http {
        /// Its URL.
        url: Template,
        /// Headers for every request.
        headers: BTreeMap<String, Template>,
    },
}

impl Template {
    /// The value of a variable, and nothing else. What looks like a value and not a name is refused.
    pub fn variable(name: &str) -> Result<Self> {
        Credential::new(name, Placement::Bearer).map(|_| Self::named(name))
    }

    pub(super) fn named(name: &str) -> Self {
        Self(format!("{OPENING}{name}}}"))
    }

    /// The text with each variable's value put in. Those values that are secret go into `secrets`.
    pub(super) fn fill(
        &self,
        is_secret: bool,
        host: &Host,
        secrets: &mut Vec<String>,
    ) -> Result<String> {
        let mut pieces = self.0.split(OPENING);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (name, rest) in pieces.map(|piece| piece.split_once('}').unwrap_or((piece, ""))) {
            let value = host.credential(name)?;
            text.extend([&value, rest]);
            let url = Url::parse(&value).ok();
            secrets.extend(url.iter().filter_map(Url::password).map(str::to_owned));
            if is_secret || is_secret_name(name) || looks_secret(&value) {
                secrets.push(value.strip_prefix("Bearer ").unwrap_or(&value).to_owned());
            }
        }
        Ok(text)
    }

    pub(super) fn has_variable(&self) -> bool {
        self.0.contains(OPENING)
    }
}

impl Server {
    /// The command line or URL, with variables by name.
    pub fn target(&self) -> String {
        match self {
            Self::Command { words, .. } => words
                .iter()
                .map(|word| word.0.as_str())
                .collect::<Vec<_>>()
                .join(" "),
            Self::Http { url, .. } => url.0.clone(),
        }
    }

    /// Refuses to store what is plainly a secret.
    pub(super) fn check_storable(&self) -> Result<()> {
        let is_literal_secret = match self {
            Self::Command { words, .. } => {
                (0..words.len()).any(|place| secret_start(words, place).is_some())
            }
            Self::Http { url, .. } => !url.has_variable() && looks_secret(&url.0),
        };
        if !is_literal_secret {
            return Ok(());
        }
        Err(Error::new(
            ErrorCode::Usage,
            "the server's command or URL seems to hold a secret, which would be stored",
        )
        .with_hint("put it in an environment variable, and write '${env:NAME}' in its place"))
    }
}

pub(super) fn is_secret_name(name: &str) -> bool {
    let lower = name.to_lowercase();
    let marks = [
        "auth",
        "bearer",
        "cookie",
        "credential",
        "dsn",
        "key",
        "pass",
        "pwd",
        "secret",
        "session",
        "token",
    ];
    let is_about_one = ["file", "path", "dir", "mode", "type", "method"]
        .iter()
        .any(|ending| lower.ends_with(ending));
    (marks.iter().any(|mark| lower.contains(mark)) || lower.ends_with("_pat")) && !is_about_one
}

pub(super) fn looks_secret(text: &str) -> bool {
    let url = Url::parse(text).ok().filter(Url::has_host);
    let is_token = |run: &str| {
        run.len() >= TOKEN_LENGTH
            && run.contains(|digit: char| digit.is_ascii_digit())
            && run.contains(char::is_alphabetic)
    };
    let is_path =
        text.starts_with(['/', '.', '~']) || text.contains('\\') || text.contains("@sha256:");
    url.is_some_and(|url| url.password().is_some() || has_secret_query(&url))
        || text.to_lowercase().contains("bearer ")
        || (!is_path
            && text
                .split(|mark: char| !mark.is_ascii_alphanumeric())
                .any(is_token))
}

/// Where a secret starts in the word at `place` of a command line, if it holds one.
pub(super) fn secret_start(words: &[Template], place: usize) -> Option<usize> {
    let word = words
        .get(place)
        .filter(|word| place > 0 && !word.has_variable())?
        .0
        .as_str();
    let flag = words.get(place - 1).map_or("", |before| before.0.as_str());
    let follows_flag = flag.starts_with('-')
        && !flag.contains('=')
        && is_secret_name(flag)
        && !word.starts_with('-');
    let named = word
        .split_once(['=', ':'])
        .filter(|(name, value)| is_secret_name(name) && !value.is_empty() && !name.contains('/'));
    named
        .map(|(name, _)| name.len() + 1)
        .or((follows_flag || looks_secret(word)).then_some(0))
}
