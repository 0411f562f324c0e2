//! For `unevaluatedProperties` and `unevaluatedItems`, the validator's compiler recurses through every
//! schema that applies to the same value, whatever the stack holds.

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::subschemas::each_schema;

/// The most schemas that apply to one value, each through the one before.
pub(super) const MAX_LEVELS: usize = 100;

/// Whether `root` has one of those keywords, and a definition with more than [`MAX_LEVELS`].
pub(super) fn is_too_deep(root: &mut Value) -> bool {
    let mut has_keyword = false;
    each_schema(root, &mut |keywords| {
        let names = ["unevaluatedProperties", "unevaluatedItems"];
        has_keyword |= names.iter().any(|name| keywords.contains_key(*name));
    });
    let mut gauge = Gauge {
        definitions: &root["$defs"],
        known: FxHashMap::default(),
    };
    let mut definitions = root["$defs"].as_object().into_iter().flatten();
    has_keyword && definitions.any(|(_, schema)| gauge.levels(schema, MAX_LEVELS).is_none())
}

struct Gauge<'a> {
    definitions: &'a Value,
    /// The levels of each definition; none count for one that is being measured.
    known: FxHashMap<&'a str, usize>,
}

impl<'a> Gauge<'a> {
    /// How many levels `schema` has, if that is within `room`.
    fn levels(&mut self, schema: &'a Value, room: usize) -> Option<usize> {
        let room = room.checked_sub(1)?;
        let lists = ["allOf", "anyOf", "oneOf"].map(|keyword| schema[keyword].as_array());
        let single = ["if", "then", "else"].map(|keyword| schema.get(keyword));
        let dependent = schema["dependentSchemas"].as_object();
        let inner = (lists.into_iter().flatten().flatten())
            .chain(single.into_iter().flatten())
            .chain(dependent.into_iter().flat_map(|schemas| schemas.values()));
        let mut most = match schema["$ref"].as_str() {
            Some(reference) => self.referred(reference.trim_start_matches("#/$defs/"), room)?,
            None => 0,
        };
        for one in inner {
            most = most.max(self.levels(one, room)?);
        }
        Some(most + 1)
    }

    fn referred(&mut self, name: &'a str, room: usize) -> Option<usize> {
        if let Some(&known) = self.known.get(name) {
            return (known <= room).then_some(known);
        }
        self.known.insert(name, 0);
        let levels = self.levels(&self.definitions[name], room)?;
        self.known.insert(name, levels);
        Some(levels)
    }
}
