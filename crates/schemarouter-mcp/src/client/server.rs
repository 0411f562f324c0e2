//! How to reach a server, in a form that can be stored: secrets appear by name.

use std::{collections::BTreeMap, path::PathBuf};

use schemarouter_core::{Error, ErrorCode, Host, Result};
use schemarouter_http::{Credential, Placement, header_secrets};
use serde::{Deserialize, Serialize};

use super::secrets::{embedded, is_secret_name, looks_secret, secret_start};

const OPENING: &str = "${env:";
/// How the words start that stand for a value which the user is yet to move.
pub(super) const UNMOVED: &str = "<move here: ";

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
            if value.starts_with(UNMOVED) {
                return Err(Error::new(
                    ErrorCode::Usage,
                    format!("`{name}` still holds its placeholder"),
                )
                .with_hint("put the value from the server's old entry in its place"));
            }
            secrets.extend(embedded(&value).map(str::to_owned));
            let is_switch = ["true", "false", "null", "yes", "no", "on", "off", "none"]
                .contains(&&*value.to_lowercase())
                || value.len() < 3;
            if !is_switch && (is_secret || is_secret_name(name) || looks_secret(&value)) {
                secrets.extend(header_secrets(&value));
                secrets.push(value.strip_prefix("Bearer ").unwrap_or(&value).to_owned());
            }
        }
        Ok(text)
    }

    /// The text without its variables.
    pub(super) fn literal(&self) -> String {
        let mut pieces = self.0.split(OPENING);
        pieces
            .next()
            .into_iter()
            .chain(pieces.filter_map(|piece| Some(piece.split_once('}')?.1)))
            .collect()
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
            Self::Http { url, .. } => looks_secret(&url.literal()),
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
