//! An operation's request body and successful responses.

use schemarouter_core::{BodyPresence, BodySpec, Schema, Shape, Tree, Types};
use schemarouter_http::{essence, header::HeaderValue, is_json};

use super::Importer;
use crate::{
    model::{Content, Flaw, Media, Operation},
    wire::{Encoding, FORM, JSON, MULTIPART, Wire},
};

impl<'a> Importer<'a> {
    pub(super) fn body(&mut self, operation: &Operation<'a>, wire: &mut Wire) -> Option<BodySpec> {
        let body = operation.body.as_ref()?;
        let media = preferred(&body.media)?;
        let mut schema = Schema::from_tree(&self.content(&media.content));
        let shape = Shape::of(&schema, self.bundler.definitions());
        let is_structured = shape.types().has(Types::OBJECT | Types::ARRAY);
        let is_empty_record =
            shape.types() == Types::OBJECT && !shape.has_properties() && !shape.is_free_form();
        let presence = match (
            body.required,
            is_empty_record && shape.other_members().is_none(),
        ) {
            (false, true) => return None,
            (true, true) => BodyPresence::Arguments,
            (true, false) => BodyPresence::Required,
            (false, false) => BodyPresence::Optional,
        };
        let is_open =
            media.media_type.contains('*') || HeaderValue::from_str(media.media_type).is_err();
        let media_type = match media.media_type {
            _ if is_open && shape.format() == Some("binary") => "application/octet-stream",
            _ if is_open && preference(media.media_type) <= Preference::Any => JSON,
            _ if is_open => "application/octet-stream",
            stated => stated,
        };
        if preference(media_type) == Preference::Other {
            if is_structured {
                self.flaws.push(Flaw::at(
                    &operation.place,
                    format!(
                        "a `{media_type}` body is not built from arguments; give its text as \
                         `body`"
                    ),
                ));
            }
            if is_structured || shape.types().is_empty() {
                schema = Schema::from_tree(&Tree::object([("type", "string".into())]));
            }
        }
        wire.media_type = Some(media_type.to_owned()).filter(|media_type| media_type != JSON);
        if matches!(
            preference(media_type),
            Preference::Form | Preference::Multipart
        ) {
            wire.members = media.encodings.clone();
            wire.members
                .retain(|_, encoding| *encoding != Encoding::default());
        }
        Some(BodySpec { schema, presence })
    }

    /// One schema for all successful responses.
    pub(super) fn output(&mut self, operation: &Operation<'a>, wire: &mut Wire) -> Option<Schema> {
        let chosen: Vec<_> = operation
            .responses
            .iter()
            .filter_map(|media| preferred(media))
            .collect();
        let mut accepted: Vec<&str> = Vec::new();
        let mut schemas: Vec<Tree<'a>> = Vec::new();
        for media in &chosen {
            let schema = match preference(media.media_type) <= Preference::Any {
                true => self.content(&media.content),
                false => Tree::object([("type", "string".into())]),
            };
            if !schemas.contains(&schema) {
                schemas.push(schema);
            }
            if !accepted.contains(&media.media_type)
                && HeaderValue::from_str(media.media_type).is_ok()
            {
                accepted.push(media.media_type);
            }
        }
        if accepted != [JSON] {
            wire.accept = Some(if accepted.is_empty() {
                "*/*".to_owned()
            } else {
                accepted.join(", ")
            });
        }
        let has_json = chosen
            .iter()
            .any(|media| preference(media.media_type) <= Preference::Any);
        let schema = match schemas.len() {
            _ if !has_json => return None,
            1 => schemas.remove(0),
            _ => Tree::object([("anyOf", Tree::Array(schemas))]),
        };
        let says_nothing = schema.is_object() && schema.members().next().is_none();
        (!says_nothing && schema.at("format").text() != "binary")
            .then(|| Schema::from_tree(&schema))
    }

    fn content(&mut self, content: &Content<'a>) -> Tree<'a> {
        match content {
            Content::Schema(place) => self.bundler.tree(place),
            Content::Form(fields) => {
                let properties = Tree::object(
                    fields
                        .iter()
                        .map(|field| (field.name, self.bundler.tree(&field.schema))),
                );
                let required = fields
                    .iter()
                    .filter(|field| field.required)
                    .map(|field| field.name.into());
                Tree::object([
                    ("type", "object".into()),
                    ("properties", properties),
                    ("required", Tree::Array(required.collect())),
                ])
            }
        }
    }
}

fn preferred<'m, 'a>(media: &'m [Media<'a>]) -> Option<&'m Media<'a>> {
    media
        .iter()
        .min_by_key(|media| preference(media.media_type))
}

/// Media types, best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Preference {
    PlainJson,
    Json,
    Any,
    Form,
    Multipart,
    Other,
}

fn preference(media_type: &str) -> Preference {
    match essence(media_type).as_str() {
        JSON => Preference::PlainJson,
        "*/*" | "application/*" | "application/*+json" => Preference::Any,
        FORM => Preference::Form,
        MULTIPART => Preference::Multipart,
        other if is_json(other) => Preference::Json,
        _ => Preference::Other,
    }
}
