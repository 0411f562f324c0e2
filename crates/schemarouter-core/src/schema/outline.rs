//! What planning and describing need from one schema, read once.

use super::{REFERENCE_PREFIX, Types};
use crate::{Json, Tree};

#[derive(Debug, Default)]
pub(super) struct Outline {
    pub(super) reference: Option<Box<str>>,
    pub(super) types: Types,
    pub(super) description: Option<Box<str>>,
    pub(super) format: Option<Box<str>>,
    pub(super) pattern: Option<Box<str>>,
    pub(super) unit: Option<Box<str>>,
    pub(super) choices: Box<[Json]>,
    pub(super) examples: Box<[Json]>,
    pub(super) default: Option<Json>,
    pub(super) minimum: Option<f64>,
    pub(super) maximum: Option<f64>,
    pub(super) read_only: bool,
    pub(super) write_only: bool,
    /// Sorted by name.
    pub(super) properties: Box<[(Box<str>, Outline)]>,
    pub(super) required: Box<[Box<str>]>,
    /// The schemas of members that are not declared by name, where any are declared.
    pub(super) other_members: Box<[Outline]>,
    pub(super) closed: bool,
    pub(super) items: Box<[Outline]>,
    pub(super) all_of: Box<[Outline]>,
    pub(super) alternatives: Box<[Outline]>,
}

impl Outline {
    pub(super) fn read(schema: &Tree<'_>) -> Self {
        let mut outline = Self::default();
        let text = |value: &Tree<'_>| value.as_str().map(Box::from);
        for (keyword, value) in schema.members() {
            let list = value.items();
            match keyword {
                "$ref" => {
                    outline.reference = value.text().strip_prefix(REFERENCE_PREFIX).map(Box::from)
                }
                "type" => {
                    let named = list
                        .iter()
                        .chain([value])
                        .filter_map(|name| Types::named(name.text()));
                    outline.types = named.fold(Types::default(), |all, one| all | one);
                }
                "description" => outline.description = text(value),
                "title" if outline.description.is_none() => outline.description = text(value),
                "contentMediaType" if !value.text().contains("json") => {
                    outline.format = Some("binary".into())
                }
                "format" => outline.format = text(value),
                "pattern" => outline.pattern = text(value),
                "x-unit" => outline.unit = text(value),
                "enum" => outline.choices = list.iter().map(Tree::canonical).collect(),
                "const" => outline.choices = [value.canonical()].into(),
                "examples" => outline.examples = list.iter().map(Tree::canonical).collect(),
                "default" => outline.default = Some(value.canonical()),
                "minimum" | "exclusiveMinimum" => outline.minimum = value.as_f64(),
                "maximum" | "exclusiveMaximum" => outline.maximum = value.as_f64(),
                "readOnly" => outline.read_only = value.is_true(),
                "writeOnly" => outline.write_only = value.is_true(),
                "properties" => {
                    let read = value
                        .members()
                        .map(|(name, schema)| (name.into(), Self::read(schema)));
                    outline.properties = read.collect();
                }
                "required" => outline.required = list.iter().filter_map(text).collect(),
                "additionalProperties" if *value == Tree::Boolean(false) => outline.closed = true,
                "additionalProperties" => extend(&mut outline.other_members, [value]),
                "patternProperties" => {
                    extend(
                        &mut outline.other_members,
                        value.members().map(|(_, schema)| schema),
                    );
                }
                "items" if value.is_object() => extend(&mut outline.items, [value]),
                "prefixItems" => extend(&mut outline.items, list),
                "allOf" => extend(&mut outline.all_of, list),
                "anyOf" | "oneOf" => extend(&mut outline.alternatives, list),
                "then" | "else" => extend(&mut outline.alternatives, [value]),
                _ => {}
            }
        }
        if outline.types.is_empty() {
            outline.types = implied_types(schema);
        }
        outline
    }
}

fn extend<'a>(outlines: &mut Box<[Outline]>, more: impl IntoIterator<Item = &'a Tree<'a>>) {
    *outlines = std::mem::take(outlines)
        .into_iter()
        .chain(more.into_iter().map(Outline::read))
        .collect();
}

fn implied_types(schema: &Tree<'_>) -> Types {
    if schema.get("properties").is_some() {
        Types::OBJECT
    } else if schema.get("items").is_some() {
        Types::ARRAY
    } else {
        let values = schema.at("enum").items().iter().chain(schema.get("const"));
        values.fold(Types::default(), |all, value| all | Types::of(value))
    }
}
