//! `config.toml`: what only the local user decides.

use std::path::Path;

use schemarouter_core::{Effect, Error, ErrorCode, Result, RoutePattern, RouteRule};
use schemarouter_executor::{HealthPolicy, Limits, Policy, Retry, RunBudget};
use serde::Deserialize;

use crate::{CallProbe, CommandHook, agent::Budget};

/// A router's settings.
#[derive(Debug, Clone, PartialEq, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// What may run, with the `[[route]]` rules.
    pub policy: Policy,
    /// The bounds on every call.
    pub limits: Limits,
    /// How transient failures are retried.
    pub retry: Retry,
    /// What one run may use.
    pub budget: RunBudget,
    /// When a failing route is left alone.
    pub health: HealthPolicy,
    /// Reads that show whether routes work.
    #[serde(rename = "probe")]
    pub probes: Vec<CallProbe>,
    /// Programs that see each call.
    #[serde(rename = "hook")]
    pub hooks: Vec<CommandHook>,
    /// Where spans are sent.
    #[cfg(feature = "otlp")]
    pub telemetry: Option<crate::Collector>,
    /// An endpoint that stands in for the local sentence model.
    #[cfg(feature = "models")]
    pub embeddings: Option<crate::models::Service>,
    /// A model that chooses among candidates.
    #[cfg(feature = "models")]
    pub decision: Option<crate::models::DecisionSettings>,
    /// A chat model that fills in calls, and proposes tools.
    #[cfg(feature = "models")]
    pub analyzer: Option<crate::models::AnalyzerSettings>,
    /// How much an agent is shown.
    pub gateway: Budget,
    /// The bounds on snapshots, and the folders that an agent may capture from.
    pub evidence: crate::keep::Settings,
    /// Further `[[route]]` rules, which [`Config::parse`] and a router's builder move into the policy.
    pub route: Vec<RouteRule>,
}

impl Config {
    /// Reads TOML. An unknown key is an error.
    pub fn parse(text: &str) -> Result<Self> {
        let mut config: Self = toml::from_str(text).map_err(|error| invalid(text, &error))?;
        config.policy.routes.append(&mut config.route);
        let Policy {
            allow,
            deny,
            routes,
            ..
        } = &config.policy;
        let tables = routes
            .iter()
            .map(|rule| &rule.pattern)
            .chain(config.hooks.iter().map(|hook| &hook.pattern))
            .chain(config.probes.iter().flat_map(|probe| &probe.covers));
        allow
            .iter()
            .chain(deny)
            .chain(&config.retry.repeatable)
            .chain(tables)
            .try_for_each(check_pattern)?;
        if config
            .hooks
            .iter()
            .any(|hook| hook.before.is_empty() && hook.after.is_empty())
        {
            return Err(
                Error::new(ErrorCode::InvalidConfig, "a [[hook]] names no program")
                    .with_hint("give it `before = [\"PROGRAM\"]`, or `after`"),
            );
        }
        Ok(config)
    }

    /// The patterns that do nothing, silently, unless they fit some route.
    pub(crate) fn guards(&self) -> Vec<RoutePattern> {
        let rules = &self.policy.routes;
        let is_stricter = |effect| effect != Effect::ReadOnly;
        let restricting = rules
            .iter()
            .filter(|rule| !rule.withhold.is_empty() || rule.effect.is_some_and(is_stricter))
            .map(|rule| &rule.pattern);
        let fallbacks = rules
            .iter()
            .flat_map(|rule| &rule.fallback)
            .map(|route| route.to_string().into());
        let listed = restricting
            .chain(&self.policy.deny)
            .chain(self.hooks.iter().map(|hook| &hook.pattern));
        listed
            .cloned()
            .chain(self.budget.patterns())
            .chain(fallbacks)
            .collect()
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
    Err(Error::new(
        ErrorCode::InvalidConfig,
        format!("the pattern `{pattern}` can match no route"),
    )
    .with_hint(format!(
        "a route is `tool.endpoint`: write `{pattern}.*` for a tool, or `*.{pattern}` for an \
         endpoint"
    )))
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
    let invalid = Error::new(ErrorCode::InvalidConfig, message);
    let (name, _) = (text.get(before.len()..).unwrap_or_default())
        .split_once(']')
        .unwrap_or_default();
    match name.strip_prefix('[') {
        Some(name) if error.message().contains("map, expected a sequence") => {
            invalid.with_hint(format!("there may be several, so write `[[{name}]]`"))
        }
        _ => invalid.suggesting_listed(),
    }
}
