//! The names of tools and endpoints, and patterns over them.

use std::{fmt, str::FromStr, sync::Arc};

use serde::{Deserialize, Serialize};
use wildmatch::WildMatchPattern;

use crate::{Error, ErrorCode, Result, excerpt};

const MAX_TOOL_KEY_CHARACTERS: usize = 200;

/// A tool's key in a registry: `name`, or `namespace/name`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct ToolKey(Arc<str>);

impl ToolKey {
    /// A key made from any title: `Swagger Petstore` gives `swagger-petstore`.
    pub fn from_title(title: &str) -> Self {
        let words = title.split(|character: char| !character.is_alphanumeric() && character != '_');
        let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
        let key: String = words.join("-").chars().take(64).collect();
        Self(if key.is_empty() {
            "tool".into()
        } else {
            key.to_lowercase().replace('\u{307}', "").into()
        })
    }

    /// The whole key.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The part before the slash.
    pub fn namespace(&self) -> Option<&str> {
        self.0.split_once('/').map(|(namespace, _)| namespace)
    }

    /// The part after the slash.
    pub fn name(&self) -> &str {
        self.0.split_once('/').map_or(&self.0, |(_, name)| name)
    }
}

impl FromStr for ToolKey {
    type Err = Error;

    fn from_str(key: &str) -> Result<Self> {
        let is_part = |part: &str| {
            !part.is_empty()
                && part
                    .chars()
                    .all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'))
        };
        if key.splitn(2, '/').all(is_part) && key.chars().count() <= MAX_TOOL_KEY_CHARACTERS {
            return Ok(Self(key.into()));
        }
        let message = format!("`{}` cannot name a tool", excerpt(key, 80));
        Err(Error::new(ErrorCode::Usage, message).with_hint(format!(
            "use up to {MAX_TOOL_KEY_CHARACTERS} letters, digits, `-` and `_`, with an optional \
             `namespace/` in front"
        )))
    }
}

impl TryFrom<String> for ToolKey {
    type Error = Error;

    fn try_from(key: String) -> Result<Self> {
        key.parse()
    }
}

impl AsRef<str> for ToolKey {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for ToolKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

/// One endpoint of one tool, written `tool.endpoint` and split at the first dot.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Route {
    /// The tool.
    pub tool: ToolKey,
    /// The endpoint's name, which may hold dots.
    pub endpoint: String,
}

impl Route {
    /// The route to `endpoint` of `tool`.
    pub fn new(tool: &ToolKey, endpoint: impl Into<String>) -> Self {
        Self {
            tool: tool.clone(),
            endpoint: endpoint.into(),
        }
    }
}

impl FromStr for Route {
    type Err = Error;

    fn from_str(route: &str) -> Result<Self> {
        match route.split_once('.') {
            Some((tool, endpoint)) if !endpoint.is_empty() => {
                Ok(Self::new(&tool.parse()?, endpoint))
            }
            _ => Err(Error::new(
                ErrorCode::Usage,
                format!("`{}` is not a route", excerpt(route, 80)),
            )
            .with_hint("a route is `tool.endpoint`; a search lists them")),
        }
    }
}

impl TryFrom<String> for Route {
    type Error = Error;

    fn try_from(route: String) -> Result<Self> {
        route.parse()
    }
}

impl From<Route> for String {
    fn from(route: Route) -> Self {
        route.to_string()
    }
}

impl fmt::Display for Route {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}.{}", self.tool, self.endpoint)
    }
}

/// A pattern over routes, in which `*` matches any characters. Case counts.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct RoutePattern {
    text: String,
    // No endpoint name holds a control character, so NUL switches the one-character wildcard off.
    matcher: WildMatchPattern<'*', '\0'>,
}

impl RoutePattern {
    /// A pattern, or for the bare key of a tool all of its routes.
    pub fn or_tool(text: &str) -> Self {
        if text.contains(['.', '*']) {
            text.into()
        } else {
            format!("{text}.*").into()
        }
    }

    /// Whether the written form of a route fits.
    pub fn matches(&self, route: &str) -> bool {
        self.matcher.matches(route)
    }

    /// The longest text that every fitting route holds.
    pub fn longest_literal(&self) -> &str {
        self.text
            .split('*')
            .max_by_key(|piece| piece.len())
            .unwrap_or_default()
    }

    /// Whether some route of `tool` could fit.
    pub fn reaches(&self, tool: &ToolKey) -> bool {
        let start = self.text.split('*').next().unwrap_or_default();
        match start.split_once('.') {
            Some((named, _)) => named == tool.as_str(),
            None => self.text.contains('*') && tool.as_str().starts_with(start),
        }
    }
}

impl From<String> for RoutePattern {
    fn from(text: String) -> Self {
        Self {
            matcher: WildMatchPattern::new(&text),
            text,
        }
    }
}

impl From<&str> for RoutePattern {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl From<RoutePattern> for String {
    fn from(pattern: RoutePattern) -> Self {
        pattern.text
    }
}

impl fmt::Display for RoutePattern {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
