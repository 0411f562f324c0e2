//! Paths into a response.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Error, ErrorCode, Result, excerpt, json::MAX_DEPTH};

/// A dotted path that sees through arrays, such as `items.owner.login`.
///
/// `\.` is a dot in a key and `\\` a backslash. The key `""` is written `\_`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Default, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct FieldPath(Vec<String>);

impl FieldPath {
    /// The keys, from the root down. The root itself has none.
    pub fn keys(&self) -> &[String] {
        &self.0
    }

    /// The last key.
    pub fn name(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }

    /// The path to the member `key` of this field.
    #[must_use]
    pub fn child(&self, key: &str) -> Self {
        self.0.iter().map(String::as_str).chain([key]).collect()
    }

    /// Whether `other` is this field or lies inside it.
    pub fn contains(&self, other: &Self) -> bool {
        other.0.starts_with(&self.0)
    }
}

impl<K: Into<String>> FromIterator<K> for FieldPath {
    fn from_iter<I: IntoIterator<Item = K>>(keys: I) -> Self {
        Self(keys.into_iter().map(Into::into).collect())
    }
}

impl FromStr for FieldPath {
    type Err = Error;

    fn from_str(path: &str) -> Result<Self> {
        let malformed = |cause: &str| {
            Error::new(
                ErrorCode::Usage,
                format!("the field path `{}` {cause}", excerpt(path, 80)),
            )
            .with_hint(
                r"join keys with dots, as in `items.owner.login`; write a dot in a key as `\.`",
            )
        };
        let mut keys = Vec::new();
        let mut key: Option<String> = None;
        let mut characters = path.chars().chain(['.']);
        while let Some(character) = characters.next() {
            match character {
                '.' => keys.push(key.take().ok_or_else(|| malformed("has an empty key"))?),
                '\\' => match characters.next() {
                    Some(escaped @ ('.' | '\\')) => key.get_or_insert_default().push(escaped),
                    Some('_') => key = Some(key.unwrap_or_default()),
                    _ => return Err(malformed("has a stray backslash")),
                },
                _ => key.get_or_insert_default().push(character),
            }
        }
        match key {
            Some(_) => Err(malformed("has a stray backslash")),
            None if keys.len() > MAX_DEPTH => Err(malformed("is deeper than any response")),
            None => Ok(Self(keys)),
        }
    }
}

impl TryFrom<String> for FieldPath {
    type Error = Error;

    fn try_from(path: String) -> Result<Self> {
        path.parse()
    }
}

impl From<FieldPath> for String {
    fn from(path: FieldPath) -> Self {
        let written = path.0.iter().map(|key| match key.as_str() {
            "" => r"\_".to_owned(),
            _ => key.replace('\\', r"\\").replace('.', r"\."),
        });
        written.collect::<Vec<_>>().join(".")
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&String::from(self.clone()))
    }
}
