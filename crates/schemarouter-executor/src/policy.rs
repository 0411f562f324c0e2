//! What may run. Nothing but local configuration feeds this.

use schemarouter_core::{Effect, Error, ErrorCode, Result, Route, RoutePattern, RouteRule, Trust};
use serde::{Deserialize, Serialize};

/// Which calls may run. The default allows read-only calls and nothing else.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// Allows calls that create or change something.
    pub allow_mutations: bool,
    /// Allows calls that remove something.
    pub allow_destructive: bool,
    /// Allows calls whose effect nobody trusted has stated.
    pub allow_unclassified: bool,
    /// Routes that may run, whatever their effect.
    pub allow: Vec<RoutePattern>,
    /// Routes that never run and are never offered. This wins over everything else.
    pub deny: Vec<RoutePattern>,
    /// Which allowed calls also wait for a person's approval.
    pub approval: ApprovalMode,
    /// Reclassified routes and withheld fields. In a file these are the `[[route]]` tables.
    #[serde(skip)]
    pub routes: Vec<RouteRule>,
}

/// Which calls wait for approval.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalMode {
    /// None.
    #[default]
    Never,
    /// All but those that are read-only.
    NonReadOnly,
    /// All.
    All,
}

impl ApprovalMode {
    /// Whether a call with this effect waits.
    pub fn covers(self, effect: Effect) -> bool {
        self == Self::All || (self == Self::NonReadOnly && effect != Effect::ReadOnly)
    }
}

impl Policy {
    /// The effect that counts for a route that may be offered; none for one that is denied.
    pub fn standing(&self, route: &Route, claimed: Effect, trust: Trust) -> Option<Effect> {
        if self.deny.is_empty() && self.routes.is_empty() {
            return Some(trust.effect(claimed));
        }
        let written = route.to_string();
        let stated = self
            .routes
            .iter()
            .rev()
            .find_map(|rule| rule.effect.filter(|_| rule.pattern.matches(&written)));
        self.denial(&written)
            .is_none()
            .then_some(stated.unwrap_or(trust.effect(claimed)))
    }

    /// The `deny` pattern that matches the written form of a route.
    pub fn denial(&self, route: &str) -> Option<&RoutePattern> {
        self.deny.iter().find(|pattern| pattern.matches(route))
    }

    /// Whether any call that is not read-only could be allowed.
    pub fn allows_writes(&self) -> bool {
        self.allow_mutations
            || self.allow_destructive
            || self.allow_unclassified
            || !self.allow.is_empty()
    }

    /// Refuses a call that may not run, and says how to allow it.
    pub fn check(&self, route: &Route, effect: Effect) -> Result<()> {
        let written = route.to_string();
        if let Some(pattern) = self.denial(&written) {
            let message = format!("`{route}` is denied by the pattern `{pattern}`");
            return Err(Error::new(ErrorCode::PolicyDenied, message)
                .with_hint("only removing that pattern from `deny` in config.toml lifts this"));
        }
        let (allowed, flag) = match effect {
            Effect::ReadOnly => (true, ""),
            Effect::Mutating => (self.allow_mutations, "--allow-mutations"),
            Effect::Destructive => (self.allow_destructive, "--allow-destructive"),
            Effect::Unclassified => (self.allow_unclassified, "--allow-unclassified"),
        };
        if allowed || self.allow.iter().any(|pattern| pattern.matches(&written)) {
            return Ok(());
        }
        let message = format!("`{route}` is {effect}, which policy does not allow");
        Err(
            Error::new(ErrorCode::PolicyDenied, message).with_hint(format!(
                "pass `{flag}`, or add the route to `allow` under [policy] in config.toml"
            )),
        )
    }
}
