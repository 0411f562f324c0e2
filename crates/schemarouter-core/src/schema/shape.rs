//! A schema as one flat view, with references, `allOf`, `anyOf` and `oneOf` seen through.

use rustc_hash::FxHashSet;

use super::{Definitions, Outline, Schema, Types};
use crate::Json;

/// A union wider than this is read only in part, so that no schema makes a view slow.
const MAX_PARTS: usize = 512;
/// Among this few parts, looking at each is quicker than hashing.
const FEW_PARTS: usize = 16;
/// Arrays of arrays are seen through to this depth, which also ends an array that holds itself.
const MAX_ARRAY_NESTING: usize = 8;

/// What a value may look like. It describes; the validator decides.
#[derive(Debug, Clone)]
pub struct Shape<'a> {
    parts: Vec<Part<'a>>,
    definitions: &'a Definitions,
}

#[derive(Debug, Clone, Copy)]
struct Part<'a> {
    outline: &'a Outline,
    /// False inside one of several alternatives.
    always_applies: bool,
}

/// A named member of an object.
#[derive(Debug, Clone)]
pub struct Property<'a> {
    /// The key.
    pub name: &'a str,
    /// Whether every such object has it.
    pub required: bool,
    /// Its value.
    pub shape: Shape<'a>,
}

impl<'a> Shape<'a> {
    /// The view of `schema`.
    pub fn of(schema: &'a Schema, definitions: &'a Definitions) -> Self {
        Self::gather(
            [Part {
                outline: schema.outline(),
                always_applies: true,
            }],
            definitions,
        )
    }

    fn gather(starts: impl IntoIterator<Item = Part<'a>>, definitions: &'a Definitions) -> Self {
        let mut parts: Vec<Part<'a>> = starts.into_iter().take(MAX_PARTS).collect();
        let (mut next, mut seen) = (0, FxHashSet::default());
        while let Some(&Part {
            outline,
            always_applies,
        }) = parts.get(next)
        {
            next += 1;
            let referred = outline
                .reference
                .as_deref()
                .and_then(|name| definitions.get(name));
            let certain = referred
                .map(Schema::outline)
                .into_iter()
                .chain(&outline.all_of);
            let not_null = outline
                .alternatives
                .iter()
                .filter(|other| other.types != Types::NULL);
            let only_one = always_applies && not_null.count() == 1;
            let found = (certain.map(|outline| Part {
                outline,
                always_applies,
            }))
            .chain(outline.alternatives.iter().map(|outline| Part {
                outline,
                always_applies: only_one,
            }));
            for part in found {
                let address = |part: &Part<'a>| std::ptr::from_ref(part.outline);
                let is_new = match parts.len() {
                    MAX_PARTS.. => return Self { parts, definitions },
                    ..FEW_PARTS => parts.iter().all(|known| address(known) != address(&part)),
                    _ => {
                        seen.extend(parts[seen.len()..].iter().map(address));
                        !seen.contains(&address(&part))
                    }
                };
                parts.extend(is_new.then_some(part));
            }
        }
        Self { parts, definitions }
    }

    /// The view of a value of which nothing is declared.
    pub(crate) fn anything(&self) -> Self {
        Self::gather([], self.definitions)
    }

    fn outlines(&self) -> impl Iterator<Item = &'a Outline> + '_ {
        self.parts.iter().map(|part| part.outline)
    }

    fn below(&self, children: impl Fn(&'a Outline) -> &'a [Outline]) -> Option<Self> {
        let starts = self.parts.iter().flat_map(|part| {
            children(part.outline)
                .iter()
                .map(|outline| Part { outline, ..*part })
        });
        Some(Self::gather(starts, self.definitions)).filter(|shape| !shape.parts.is_empty())
    }

    /// The types that the value may have.
    pub fn types(&self) -> Types {
        self.outlines()
            .fold(Types::default(), |all, outline| all | outline.types)
    }

    /// The nearest description or title; empty where there is none.
    pub fn description(&self) -> &'a str {
        self.outlines()
            .find_map(|outline| outline.description.as_deref())
            .unwrap_or_default()
    }

    /// The name of the definition that the schema refers to.
    pub fn definition(&self) -> Option<&'a str> {
        self.outlines()
            .find_map(|outline| outline.reference.as_deref())
    }

    /// The `format`.
    pub fn format(&self) -> Option<&'a str> {
        self.outlines()
            .find_map(|outline| outline.format.as_deref())
    }

    /// The `pattern`.
    pub fn pattern(&self) -> Option<&'a str> {
        self.outlines()
            .find_map(|outline| outline.pattern.as_deref())
    }

    /// The unit that `x-unit` states.
    pub fn unit(&self) -> Option<&'a str> {
        self.outlines().find_map(|outline| outline.unit.as_deref())
    }

    /// The `default`.
    pub fn default_value(&self) -> Option<&'a Json> {
        self.outlines().find_map(|outline| outline.default.as_ref())
    }

    /// The lowest and highest number allowed, infinite where none is stated.
    pub fn range(&self) -> std::ops::RangeInclusive<f64> {
        let lowest = self.outlines().find_map(|outline| outline.minimum);
        let highest = self.outlines().find_map(|outline| outline.maximum);
        lowest.unwrap_or(f64::NEG_INFINITY)..=highest.unwrap_or(f64::INFINITY)
    }

    /// The values of `enum` and `const`, without null.
    pub fn choices(&self) -> impl Iterator<Item = &'a Json> + '_ {
        self.outlines()
            .flat_map(|outline| &outline.choices)
            .filter(|value| value.text() != "null")
    }

    /// The `examples`.
    pub fn examples(&self) -> impl Iterator<Item = &'a Json> + '_ {
        self.outlines().flat_map(|outline| &outline.examples)
    }

    /// Whether only the server sets the value.
    pub fn is_read_only(&self) -> bool {
        self.parts
            .iter()
            .any(|part| part.always_applies && part.outline.read_only)
    }

    /// Whether the server never returns the value.
    pub fn is_write_only(&self) -> bool {
        self.parts
            .iter()
            .any(|part| part.always_applies && part.outline.write_only)
    }

    /// The items of an array.
    pub fn items(&self) -> Option<Self> {
        self.below(|outline| &outline.items)
    }

    /// The value with arrays seen through: the items where it is an array, itself where it is not,
    /// and both where it may be either.
    #[must_use]
    pub fn element(&self) -> Self {
        let mut shape = self.clone();
        for _ in 0..MAX_ARRAY_NESTING {
            let Some(mut items) = shape.items() else {
                break;
            };
            let others = shape
                .parts
                .iter()
                .filter(|part| !part.outline.types.has(Types::ARRAY));
            items.parts.extend(
                others
                    .filter(|part| !part.outline.properties.is_empty())
                    .copied(),
            );
            shape = items;
        }
        shape
    }

    /// The members that an object declares, in all of its alternatives, sorted by name.
    pub fn properties(&self) -> Vec<Property<'a>> {
        let mut declared: Vec<(&'a str, Part<'a>)> = Vec::new();
        for part in &self.parts {
            let properties = part.outline.properties.iter();
            declared.extend(properties.map(|(name, outline)| (&**name, Part { outline, ..*part })));
        }
        declared.sort_by_key(|(name, _)| *name);
        let required: FxHashSet<&str> = self.required().collect();
        let property = |group: &[(&'a str, Part<'a>)]| Property {
            name: group[0].0,
            required: required.contains(group[0].0),
            shape: self.member(group.iter().map(|(_, part)| *part)),
        };
        declared
            .chunk_by(|left, right| left.0 == right.0)
            .map(property)
            .collect()
    }

    /// One declared member of an object.
    pub fn property(&self, name: &str) -> Option<Self> {
        let found = self.parts.iter().filter_map(|part| {
            let properties = &part.outline.properties;
            let place = properties
                .binary_search_by(|(known, _)| (**known).cmp(name))
                .ok()?;
            Some(Part {
                outline: &properties[place].1,
                ..*part
            })
        });
        Some(self.member(found)).filter(|shape| !shape.parts.is_empty())
    }

    /// A member that one schema alone declares is bound by it, whichever alternative that is in.
    fn member(&self, declarations: impl Iterator<Item = Part<'a>>) -> Self {
        let mut declarations: Vec<Part<'a>> = declarations.collect();
        if let [only] = declarations.as_mut_slice() {
            only.always_applies = true;
        }
        Self::gather(declarations, self.definitions)
    }

    /// The names that every such object has, declared as properties or not.
    pub fn required(&self) -> impl Iterator<Item = &'a str> + '_ {
        let certain = self.parts.iter().filter(|part| part.always_applies);
        certain
            .flat_map(|part| &part.outline.required)
            .map(|name| &**name)
    }

    /// Whether an object declares any member by name.
    pub fn has_properties(&self) -> bool {
        self.outlines()
            .any(|outline| !outline.properties.is_empty())
    }

    /// The members that an object allows under names of the sender's choosing, where it says so.
    pub fn other_members(&self) -> Option<Self> {
        self.below(|outline| &outline.other_members)
    }

    /// Whether the value may be an object of which nothing is declared.
    pub fn is_free_form(&self) -> bool {
        let closed = self.outlines().any(|outline| outline.closed);
        self.types().admits(Types::OBJECT) && !self.has_properties() && !closed
    }

    /// The type in a few characters, such as `string`, `integer[]` or `object|null`.
    pub fn signature(&self) -> String {
        let types = self.types();
        match self.items() {
            Some(items) if types.without(Types::NULL) == Types::ARRAY => {
                format!("{}[]", items.types().without(Types::NULL))
            }
            _ => types.to_string(),
        }
    }
}
