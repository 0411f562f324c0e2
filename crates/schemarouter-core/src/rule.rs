//! What local configuration says about routes. Planning and execution read the same rules.

use serde::{Deserialize, Serialize};

use crate::{Effect, FieldPath, FieldSpec, Route, RoutePattern};

/// One `[[route]]` table.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RouteRule {
    /// The routes that it applies to.
    #[serde(rename = "match")]
    pub pattern: RoutePattern,
    /// Their effect, in place of what the source claims.
    #[serde(default)]
    pub effect: Option<Effect>,
    /// Phrases that mean these routes.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// Whole requests that mean these routes.
    #[serde(default)]
    pub examples: Vec<String>,
    /// Fields that no caller receives.
    #[serde(default)]
    pub withhold: Vec<FieldPath>,
    /// Aliases and units of output fields, or fields that the source does not declare.
    #[serde(default)]
    pub fields: Vec<FieldSpec>,
    /// Aliases and units of arguments.
    #[serde(default)]
    pub parameters: Vec<ParameterRule>,
    /// Routes that give the same answers, in the order in which a failed read tries them. The endpoint
    /// `*` stands for the one of the same name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fallback: Vec<Route>,
}

/// What local configuration adds to one argument.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ParameterRule {
    /// The argument.
    pub name: String,
    /// Other words for it.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The unit of its value.
    #[serde(default)]
    pub unit: Option<String>,
}

impl RouteRule {
    /// A rule that says nothing yet.
    pub fn new(pattern: impl Into<RoutePattern>) -> Self {
        Self {
            pattern: pattern.into(),
            effect: None,
            aliases: Vec::new(),
            examples: Vec::new(),
            withhold: Vec::new(),
            fields: Vec::new(),
            parameters: Vec::new(),
            fallback: Vec::new(),
        }
    }

    /// The rules that match `route`, as one. Lists are joined, and the last stated effect counts.
    pub fn merged(rules: &[Self], route: &Route) -> Option<Self> {
        let written = rules.first().map(|_| route.to_string())?;
        rules
            .iter()
            .filter(|rule| rule.pattern.matches(&written))
            .cloned()
            .reduce(|mut all, rule| {
                all.effect = rule.effect.or(all.effect);
                all.aliases.extend(rule.aliases);
                all.examples.extend(rule.examples);
                all.withhold.extend(rule.withhold);
                all.fields.extend(rule.fields);
                all.parameters.extend(rule.parameters);
                all.fallback.extend(rule.fallback);
                all
            })
    }
}
