//! A schema bent to one direction: nobody is required to send what only the other side sets, and a
//! reply may fit several alternatives of a `oneOf`.

use std::collections::BTreeSet;

use schemarouter_core::{Definitions, Result, Schema, Shape};
use serde_json::{Value, json};

use super::subschemas::require;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Direction {
    /// Validates `{"parameters": {…}, "body": …}`.
    Input,
    Output,
}

pub(super) struct Adapter<'a> {
    direction: Direction,
    definitions: &'a Definitions,
    /// Definitions that some reference needs a copy of, in which these members are not required.
    variants: Vec<(String, Names)>,
}

type Names = BTreeSet<String>;

impl<'a> Adapter<'a> {
    pub(super) fn new(direction: Direction, definitions: &'a Definitions) -> Self {
        Self {
            direction,
            definitions,
            variants: Vec::new(),
        }
    }

    pub(super) fn adapted(&mut self, schema: &Schema) -> Result<Value> {
        self.waiving(schema, &Names::new())
    }

    fn waiving(&mut self, schema: &Schema, waived: &Names) -> Result<Value> {
        let mut value = schema.json().read()?;
        let waived = waived | &self.waived_by(schema);
        self.adapt(&mut value, &waived);
        Ok(value)
    }

    pub(super) fn adapted_variants(&mut self) -> Result<Vec<(String, Value)>> {
        let mut done = Vec::new();
        while let Some((name, waived)) = self.variants.get(done.len()).cloned() {
            let schema = self.definitions.get(&name).cloned().unwrap_or_default();
            done.push((
                variant_name(&name, done.len()),
                self.waiving(&schema, &waived)?,
            ));
        }
        Ok(done)
    }

    /// The members that `schema` requires although only the other side sets them.
    fn waived_by(&self, schema: &Schema) -> Names {
        let shape = Shape::of(schema, self.definitions);
        let is_foreign = |name: &&str| {
            shape
                .property(name)
                .is_some_and(|member| self.is_foreign(&member))
        };
        shape
            .required()
            .filter(is_foreign)
            .map(str::to_owned)
            .collect()
    }

    /// Adapts a schema that may waive members of its own, beside those of the schemas around it.
    fn adapt_inner(&mut self, schema: &mut Value, waived: &Names) {
        let has = |keyword: &str| schema.get(keyword).is_some();
        let may_waive = has("required") || has("allOf") || (has("$ref") && has("properties"));
        let own = may_waive
            .then(|| Schema::new(schema.clone()).ok())
            .flatten();
        let own = own.map(|own| self.waived_by(&own)).unwrap_or_default();
        self.adapt(schema, &(waived | &own));
    }

    /// What to refer to in place of a definition that would go on requiring a waived member.
    fn variant(&mut self, reference: &str, waived: &Names) -> Option<String> {
        let name = reference
            .strip_prefix("#/$defs/")
            .filter(|_| !waived.is_empty())?;
        let schema = self.definitions.get(name)?;
        let required = Shape::of(schema, self.definitions)
            .required()
            .map(str::to_owned)
            .collect();
        let wanted = (name.to_owned(), waived & &required);
        if wanted.1.is_subset(&self.waived_by(schema)) {
            return None;
        }
        let known = self.variants.iter().position(|known| *known == wanted);
        let place = known.unwrap_or_else(|| {
            self.variants.push(wanted);
            self.variants.len() - 1
        });
        Some(variant_name(reference, place))
    }

    fn adapt(&mut self, schema: &mut Value, waived: &Names) {
        let Value::Object(keywords) = schema else {
            return;
        };
        let none = &Names::new();
        for (keyword, value) in keywords.iter_mut() {
            match (keyword.as_str(), value) {
                ("required", Value::Array(names)) => {
                    names.retain(|name| !name.as_str().is_some_and(|name| waived.contains(name)));
                }
                ("$ref", Value::String(reference)) => {
                    if let Some(variant) = self.variant(reference, waived) {
                        *reference = variant;
                    }
                }
                ("allOf", Value::Array(parts)) => {
                    parts.iter_mut().for_each(|part| self.adapt(part, waived));
                }
                ("anyOf" | "oneOf", Value::Array(schemas)) => {
                    schemas
                        .iter_mut()
                        .for_each(|schema| self.adapt_inner(schema, waived));
                }
                ("prefixItems", Value::Array(schemas)) => {
                    schemas
                        .iter_mut()
                        .for_each(|schema| self.adapt_inner(schema, none));
                }
                ("properties" | "patternProperties", Value::Object(schemas)) => {
                    schemas
                        .values_mut()
                        .for_each(|schema| self.adapt_inner(schema, none));
                }
                ("dependentSchemas", Value::Object(schemas)) => {
                    schemas
                        .values_mut()
                        .for_each(|schema| self.adapt_inner(schema, waived));
                }
                ("then" | "else", schema) => self.adapt_inner(schema, waived),
                (
                    "items"
                    | "contains"
                    | "unevaluatedItems"
                    | "additionalProperties"
                    | "unevaluatedProperties",
                    schema,
                ) => self.adapt_inner(schema, none),
                _ => {}
            }
        }
        if self.direction == Direction::Output
            && let Some(alternatives) = keywords.remove("oneOf")
        {
            require(keywords, json!({"anyOf": alternatives}));
        }
    }

    fn is_foreign(&self, member: &Shape<'_>) -> bool {
        match self.direction {
            Direction::Input => member.is_read_only(),
            Direction::Output => member.is_write_only(),
        }
    }
}

fn variant_name(definition: &str, place: usize) -> String {
    format!("{definition}!variant{place}")
}
