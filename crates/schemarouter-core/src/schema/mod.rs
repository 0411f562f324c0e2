//! JSON Schema 2020-12, stored once a tool.
//!
//! A [`Schema`] is canonical text whose references all read `#/$defs/NAME` and point into its tool's
//! [`Definitions`]. A [`Bundler`] brings any draft to that form, and a [`Shape`] reads it.

mod bundle;
mod definitions;
mod locate;
mod normalize;
mod outline;
mod shape;
mod types;

use std::sync::{Arc, OnceLock};

pub use bundle::{Bundler, Dialect, SchemaNote};
pub(crate) use definitions::DefinitionDigests;
pub use definitions::Definitions;
pub use locate::{Document, Locator, Place};
use outline::Outline;
use serde::{Deserialize, Serialize};
pub use shape::{Property, Shape};
pub use types::Types;

use crate::{Json, Result, Tree};

const REFERENCE_PREFIX: &str = "#/$defs/";

/// One schema. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Schema(Arc<Stored>);

#[derive(Debug)]
struct Stored {
    json: Json,
    outline: OnceLock<Outline>,
}

impl Schema {
    /// Takes a schema that is already JSON Schema 2020-12. For other drafts, use a [`Bundler`].
    pub fn new(json: impl Into<Json>) -> Result<Self> {
        Ok(Self::from_tree(&Tree::parse(json.into().text())?))
    }

    /// Takes a parsed schema that is already JSON Schema 2020-12.
    pub fn from_tree(tree: &Tree<'_>) -> Self {
        Self(Arc::new(Stored {
            json: tree.canonical(),
            outline: OnceLock::new(),
        }))
    }

    /// The canonical text.
    pub fn json(&self) -> &Json {
        &self.0.json
    }

    /// The names of the definitions that this schema refers to directly.
    pub fn references(&self) -> impl Iterator<Item = &str> {
        // Canonical text spells a reference in one way, and a quote inside a string is escaped.
        const OPENING: &str = "\"$ref\":\"#/$defs/";
        let text = self.0.json.text();
        memchr::memmem::find_iter(text.as_bytes(), OPENING)
            .filter_map(move |at| text.get(at + OPENING.len()..)?.split('"').next())
    }

    fn outline(&self) -> &Outline {
        self.0
            .outline
            .get_or_init(|| Outline::read(&Tree::parse(self.0.json.text()).unwrap_or_default()))
    }
}

/// The schema that admits anything.
impl Default for Schema {
    fn default() -> Self {
        Self::from_tree(&Tree::Object(Default::default()))
    }
}

impl PartialEq for Schema {
    fn eq(&self, other: &Self) -> bool {
        self.0.json == other.0.json
    }
}

impl Serialize for Schema {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.json.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Json::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

/// Compiles a schema's `pattern` as the validator would, if it can be.
pub fn compile_pattern(pattern: &str) -> Option<fancy_regex::Regex> {
    fancy_regex::Regex::new(&jsonschema_regex::to_rust_regex(pattern).ok()?).ok()
}
