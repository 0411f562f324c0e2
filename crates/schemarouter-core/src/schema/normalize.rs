//! Rewriting one schema as valid JSON Schema 2020-12.
//!
//! Only known keywords with well-formed values are kept, so that every result compiles. A malformed
//! constraint is dropped with a note: the schema then admits more, and the server still decides.

use std::rc::Rc;

use url::Url;

use super::{Bundler, Dialect, Place, SchemaNote, Types, compile_pattern, locate::rebase};
use crate::{Tree, excerpt, json::Members};

const MAX_EXAMPLES: usize = 3;
const MAX_EXAMPLE_BYTES: usize = 200;
/// Leaves room for the levels that normalizing and storing add around a schema.
const MAX_SCHEMA_NESTING: usize = 28;

pub(super) struct Normalizer<'r, 'a> {
    bundler: &'r mut Bundler<'a>,
    location: &'r str,
    depth: usize,
}

impl<'r, 'a> Normalizer<'r, 'a> {
    pub(super) fn run(bundler: &'r mut Bundler<'a>, place: &'r Place<'a>) -> Tree<'a> {
        Self {
            bundler,
            location: &place.location,
            depth: 0,
        }
        .rewrite(place.node, &place.base)
    }

    fn note(&mut self, message: String) {
        let note = SchemaNote {
            location: self.location.to_owned(),
            message,
        };
        if self.bundler.notes.last() != Some(&note) {
            self.bundler.notes.push(note);
        }
    }

    fn child(&mut self, schema: &'a Tree<'a>, base: &Rc<Url>) -> Tree<'a> {
        if self.depth == MAX_SCHEMA_NESTING {
            self.note(format!(
                "schemas nested more than {MAX_SCHEMA_NESTING} deep are not checked"
            ));
            return Tree::Object(Members::default());
        }
        self.depth += 1;
        let rewritten = self.rewrite(schema, &rebase(base, schema));
        self.depth -= 1;
        rewritten
    }

    fn rewrite(&mut self, schema: &'a Tree<'a>, base: &Rc<Url>) -> Tree<'a> {
        let mut out = Members::default();
        match schema {
            Tree::Boolean(_) => return schema.clone(),
            Tree::Object(_) | Tree::Null => {}
            _ => self.note("a schema is not an object, so any value is accepted there".into()),
        }
        let only_annotations =
            self.bundler.dialect == Dialect::Legacy && schema.get("$ref").is_some();
        for (keyword, value) in schema.members() {
            if annotate(&mut out, keyword, value) || (only_annotations && keyword != "$ref") {
                continue;
            }
            if self.constrain(&mut out, schema, keyword, base).is_none() {
                self.note(format!("`{keyword}` is malformed and is not checked"));
            }
        }
        self.reconcile_type(&mut out);
        if schema.at("nullable").is_true() || schema.at("x-nullable").is_true() {
            out = admit_null(out);
        }
        Tree::Object(out)
    }

    /// Adds one keyword of `schema` to `out`. `None` means that it is malformed.
    fn constrain(
        &mut self,
        out: &mut Members<'a>,
        schema: &'a Tree<'a>,
        keyword: &'a str,
        base: &Rc<Url>,
    ) -> Option<()> {
        let value = schema.at(keyword);
        let is_list = matches!(value, Tree::Array(_));
        let is_tuple = || matches!(schema.at("items"), Tree::Array(items) if !items.is_empty());
        match keyword {
            "$ref" | "$dynamicRef" | "$recursiveRef" => {
                match self.bundler.reference(base, value.as_str()?) {
                    Some(reference) => out.insert("$ref", Tree::String(reference.into())),
                    None => self.note(format!(
                        "the reference `{}` leads nowhere, so any value is accepted there",
                        excerpt(value.text(), 120)
                    )),
                }
            }
            "type" if value.text() == "file" => {
                out.insert("type", "string".into());
                out.insert("format", "binary".into());
            }
            "type" => out.insert(keyword, type_keyword(declared_types(value)?)),
            "enum" if !value.items().is_empty() => out.insert(keyword, value.clone()),
            "const" => out.insert(keyword, value.clone()),
            "minimum" | "maximum" => {
                let exclusive = if keyword == "minimum" {
                    "exclusiveMinimum"
                } else {
                    "exclusiveMaximum"
                };
                let keyword = if schema.at(exclusive).is_true() {
                    exclusive
                } else {
                    keyword
                };
                out.insert(keyword, number(value, f64::is_finite)?);
            }
            "exclusiveMinimum" | "exclusiveMaximum" if matches!(value, Tree::Boolean(_)) => {}
            "exclusiveMinimum" | "exclusiveMaximum" => {
                out.insert(keyword, number(value, f64::is_finite)?)
            }
            "multipleOf" => out.insert(keyword, number(value, |n| n > 0.0 && n.is_finite())?),
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" | "minContains" | "maxContains" => {
                out.insert(
                    keyword,
                    number(value, |n| (0.0..1e19).contains(&n) && n.fract() == 0.0)?,
                );
            }
            "uniqueItems" if matches!(value, Tree::Boolean(_)) => {
                out.insert(keyword, value.clone())
            }
            "pattern" if self.is_usable(value.as_str()?) => out.insert(keyword, value.clone()),
            "pattern" => {}
            // On a property, `required: true` is a Swagger parameter's own keyword or draft 3's.
            "required" if matches!(value, Tree::Boolean(_)) => {}
            "required" if is_list => out.insert(keyword, names(value)),
            "items" | "prefixItems" | "allOf" | "anyOf" | "oneOf" if is_list => {
                let schemas: Vec<_> = value
                    .items()
                    .iter()
                    .map(|item| self.child(item, base))
                    .collect();
                // A discriminator tells apart alternatives that are otherwise free to overlap.
                let discriminated =
                    schema.get("discriminator").is_some() && schema.get("anyOf").is_none();
                match keyword {
                    _ if schemas.is_empty() => {}
                    "items" => out.insert("prefixItems", Tree::Array(schemas)),
                    "oneOf" if discriminated => out.insert("anyOf", Tree::Array(schemas)),
                    _ => out.insert(keyword, Tree::Array(schemas)),
                }
            }
            "additionalItems" if is_tuple() => out.insert("items", self.child(value, base)),
            "items"
            | "additionalProperties"
            | "unevaluatedProperties"
            | "unevaluatedItems"
            | "contains"
            | "propertyNames"
            | "not"
            | "if"
            | "then"
            | "else" => out.insert(keyword, self.child(value, base)),
            "properties" | "dependentSchemas" if value.is_object() => {
                out.insert(keyword, self.children(value.members(), base));
            }
            "patternProperties" if value.is_object() => {
                let usable: Vec<_> = value
                    .members()
                    .filter(|(pattern, _)| self.is_usable(pattern))
                    .collect();
                if usable.len() < value.members().count() {
                    out.remove("additionalProperties");
                }
                out.insert(keyword, self.children(usable.into_iter(), base));
            }
            "dependencies" | "dependentRequired" if value.is_object() => {
                let (lists, schemas): (Vec<_>, Vec<_>) = value
                    .members()
                    .partition(|(_, needed)| matches!(needed, Tree::Array(_)));
                let lists = lists
                    .into_iter()
                    .map(|(name, needed)| (name, names(needed)));
                out.insert("dependentRequired", Tree::object(lists));
                if !schemas.is_empty() {
                    out.insert("dependentSchemas", self.children(schemas.into_iter(), base));
                }
            }
            "enum" | "uniqueItems" | "required" | "prefixItems" | "allOf" | "anyOf" | "oneOf"
            | "properties" | "patternProperties" => return None,
            _ => {}
        }
        Some(())
    }

    fn children(
        &mut self,
        named: impl Iterator<Item = (&'a str, &'a Tree<'a>)>,
        base: &Rc<Url>,
    ) -> Tree<'a> {
        Tree::object(named.map(|(name, schema)| (name, self.child(schema, base))))
    }

    fn is_usable(&mut self, pattern: &'a str) -> bool {
        let patterns = &mut self.bundler.usable_patterns;
        let usable = *patterns
            .entry(pattern)
            .or_insert_with(|| compile_pattern(pattern).is_some());
        if !usable {
            self.note(format!(
                "the pattern `{}` does not compile and is not checked",
                excerpt(pattern, 80)
            ));
        }
        usable
    }

    /// Mends an `enum` of which no value has the declared type, which would refuse everything.
    fn reconcile_type(&mut self, out: &mut Members<'a>) {
        let (Some(choices), Some(types)) =
            (out.get("enum"), out.get("type").and_then(declared_types))
        else {
            return;
        };
        if choices
            .items()
            .iter()
            .any(|choice| types.admits(Types::of(choice)))
        {
            return;
        }
        if types.has(Types::ARRAY) {
            let mut items = match out.remove("items") {
                Some(Tree::Object(items)) => items,
                _ => Members::default(),
            };
            items.insert("enum", out.remove("enum").unwrap_or_default());
            self.note(
                "an array has an `enum` of single values, which is applied to its items".into(),
            );
            self.reconcile_type(&mut items);
            out.insert("items", Tree::Object(items));
        } else {
            out.remove("enum");
            self.note(format!(
                "no `enum` value is of type {types}, so only the type is checked"
            ));
        }
    }
}

/// Copies a keyword that describes without constraining, and says whether it was one.
fn annotate<'a>(out: &mut Members<'a>, keyword: &'a str, value: &'a Tree<'a>) -> bool {
    match (keyword, value) {
        ("title" | "description" | "format" | "contentMediaType", Tree::String(_))
        | ("readOnly" | "writeOnly" | "deprecated", Tree::Boolean(true))
        | ("default", _) => out.insert(keyword, value.clone()),
        ("x-unit" | "x-units" | "unit" | "x-optimade-unit", Tree::String(_)) => {
            out.insert("x-unit", value.clone());
        }
        ("example" | "x-example" | "examples", _) => {
            let all = if value.items().is_empty() {
                std::slice::from_ref(value)
            } else {
                value.items()
            };
            let short = all
                .iter()
                .filter(|one| (1..=MAX_EXAMPLE_BYTES).contains(&one.text().len()));
            let kept: Vec<_> = short.take(MAX_EXAMPLES).cloned().collect();
            if !kept.is_empty() {
                out.insert("examples", Tree::Array(kept));
            }
        }
        _ => return false,
    }
    true
}

fn admit_null(mut schema: Members<'_>) -> Members<'_> {
    let composed = ["$ref", "allOf", "anyOf", "oneOf", "not", "const"];
    if composed.iter().any(|keyword| schema.get(keyword).is_some()) {
        let mut outer = Members::default();
        for keyword in ["readOnly", "writeOnly"] {
            if let Some(value) = schema.remove(keyword) {
                outer.insert(keyword, value);
            }
        }
        let null = Tree::object([("type", "null".into())]);
        outer.insert("anyOf", Tree::Array(vec![Tree::Object(schema), null]));
        return outer;
    }
    if let Some(types) = schema.get("type").and_then(declared_types) {
        schema.insert("type", type_keyword(types | Types::NULL));
    }
    if let Some(Tree::Array(mut choices)) = schema.remove("enum") {
        if !choices.contains(&Tree::Null) {
            choices.push(Tree::Null);
        }
        schema.insert("enum", Tree::Array(choices));
    }
    schema
}

fn declared_types(value: &Tree<'_>) -> Option<Types> {
    let named = |name: &Tree<'_>| match name {
        // YAML reads an unquoted `null` as the value.
        Tree::Null => Some(Types::NULL),
        _ => Types::named(name.text()),
    };
    match value.items() {
        [] => Types::named(value.text()),
        names => names
            .iter()
            .try_fold(Types::default(), |all, name| Some(all | named(name)?)),
    }
}

fn type_keyword(types: Types) -> Tree<'static> {
    let mut names: Vec<Tree<'_>> = types.names().map(Tree::from).collect();
    if names.len() == 1 {
        names.remove(0)
    } else {
        Tree::Array(names)
    }
}

fn number<'a>(value: &Tree<'a>, is_valid: impl Fn(f64) -> bool) -> Option<Tree<'a>> {
    value
        .as_f64()
        .filter(|&number| is_valid(number))
        .map(|_| value.clone())
}

fn names<'a>(list: &'a Tree<'a>) -> Tree<'a> {
    let mut names: Vec<&str> = list.items().iter().filter_map(Tree::as_str).collect();
    names.sort_unstable();
    names.dedup();
    Tree::Array(names.into_iter().map(Tree::from).collect())
}
