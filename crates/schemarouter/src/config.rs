//! `config.toml`: what only the local user decides.

use std::path::Path;

use schemarouter_core::{Error, ErrorCode, Result, RoutePattern, RouteRule};
use schemarouter_executor::{Limits, Policy};
use serde::Deserialize;

use crate::agent::Budget;

/// A router's settings.
#[derive(Debug, Clone, PartialEq, Default)]
pub struct Config {
    /// What may run, with the `[[route]]` rules.
    pub policy: Policy,
    /// The bounds on every call.
    pub limits: Limits,
    /// How much an agent is shown.
    pub gateway: Budget,
    /// The bounds on snapshots, and the folders that an agent may capture from.
    pub evidence: crate::keep::Settings,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct File {
    policy: Policy,
    limits: Limits,
    route: Vec<RouteRule>,
    gateway: Budget,
    evidence: crate::keep::Settings,
}

impl Config {
    /// Reads TOML. An unknown key is an error.
    pub fn parse(text: &str) -> Result<Self> {
        let File {
            policy,
            limits,
            route,
            gateway,
            evidence,
        } = toml::from_str(text).map_err(|error| invalid(text, &error))?;
        let config = Self {
            policy: Policy {
                routes: route,
                ..policy
            },
            limits,
            gateway,
            evidence,
        };
        let Policy {
            allow,
            deny,
            routes,
            ..
        } = &config.policy;
        allow
            .iter()
            .chain(deny)
            .chain(routes.iter().map(|rule| &rule.pattern))
            .try_for_each(check_pattern)?;
        Ok(config)
    }

    /// Reads a file; one that does not exist gives the defaults.
    pub fn load(path: &Path) -> Result<Self> {
        match crate::read_file(path) {
            Err(error) if error.code == ErrorCode::MissingFile && !path.is_symlink() => {
                Ok(Self::default())
            }
            text => {
                Self::parse(&text?).map_err(|error| error.about(format!("`{}`", path.display())))
            }
        }
    }
}

/// A `deny` that can match nothing would protect nothing, silently.
fn check_pattern(pattern: &RoutePattern) -> Result<()> {
    if pattern.to_string().contains(['.', '*']) {
        return Ok(());
    }
    Err(Error::new(ErrorCode::InvalidConfig, format!("the pattern `{pattern}` can match no route"))
        .with_hint(format!("a route is `tool.endpoint`: write `{pattern}.*` for a tool, or `*.{pattern}` for an endpoint")))
}

fn invalid(text: &str, error: &toml::de::Error) -> Error {
    let before = error
        .span()
        .and_then(|span| text.get(..span.start))
        .unwrap_or_default();
    let message = format!(
        "line {}: {}",
        before.split('\n').count(),
        error.message().trim()
    );
    let mut quoted = error
        .message()
        .split('`')
        .skip(1)
        .step_by(2)
        .filter(|_| error.message().starts_with("unknown"));
    let error = Error::new(ErrorCode::InvalidConfig, message);
    match quoted.next() {
        Some(typed) => error.suggesting(typed, quoted),
        None => error,
    }
}
