//! Sets of JSON Schema types.

use std::fmt;

use crate::Tree;

/// A set of JSON Schema types. Empty means that the schema does not say.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct Types(u8);

const NAMES: [&str; 7] = [
    "string", "integer", "number", "boolean", "object", "array", "null",
];

#[expect(missing_docs, reason = "JSON Schema's own names")]
impl Types {
    pub const STRING: Self = Self(1);
    pub const INTEGER: Self = Self(2);
    pub const NUMBER: Self = Self(4);
    pub const BOOLEAN: Self = Self(8);
    pub const OBJECT: Self = Self(16);
    pub const ARRAY: Self = Self(32);
    pub const NULL: Self = Self(64);
}

impl Types {
    /// `integer` and `number`.
    pub const NUMERIC: Self = Self(6);

    /// The type with this name.
    pub fn named(name: &str) -> Option<Self> {
        NAMES
            .iter()
            .position(|known| *known == name)
            .map(|place| Self(1 << place))
    }

    /// The narrowest type of a value.
    pub fn of(value: &Tree<'_>) -> Self {
        match value {
            Tree::Null => Self::NULL,
            Tree::Boolean(_) => Self::BOOLEAN,
            Tree::Number(_) if value.as_f64().is_some_and(|n| n.fract() == 0.0) => Self::INTEGER,
            Tree::Number(_) => Self::NUMBER,
            Tree::String(_) => Self::STRING,
            Tree::Array(_) => Self::ARRAY,
            Tree::Object(_) => Self::OBJECT,
        }
    }

    /// Whether any of `others` is in the set.
    pub fn has(self, others: Self) -> bool {
        self.0 & others.0 != 0
    }

    /// Whether a value of the type `found` fits: an integer is a number too.
    pub fn admits(self, found: Self) -> bool {
        self.is_empty() || self.has(found) || (found == Self::INTEGER && self.has(Self::NUMBER))
    }

    /// Whether no type is stated.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// The set without `others`.
    #[must_use]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    /// The names of the types.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        (0..NAMES.len())
            .filter(move |place| self.0 >> place & 1 == 1)
            .map(|place| NAMES[place])
    }
}

impl std::ops::BitOr for Types {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Display for Types {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.names().collect();
        formatter.pad(&if names.is_empty() {
            "any".to_owned()
        } else {
            names.join("|")
        })
    }
}
