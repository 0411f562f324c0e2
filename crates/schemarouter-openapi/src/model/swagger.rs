//! Where Swagger 2.0 differs: bodies and forms are parameters, and a parameter is its own schema.

use std::collections::BTreeMap;

use schemarouter_core::{Location, Tree, schema::Place};
use schemarouter_http::essence;

use super::{Body, Content, Description, Flaw, Media, Parameter, parameter::typed};
use crate::wire::{Encoding, FORM, JSON, MULTIPART, Style};

impl<'a> Description<'a> {
    pub(super) fn swagger_input(
        &self,
        operation: &Place<'a>,
        declared: Vec<Place<'a>>,
        flaws: &mut Vec<Flaw>,
    ) -> (Vec<Parameter<'a>>, Option<Body<'a>>) {
        let (mut parameters, mut form, mut body) = (Vec::new(), Vec::new(), None);
        for place in declared {
            match place.node.at("in").text() {
                "body" => {
                    let media = self.media_of(operation, "consumes", &place.at("schema"));
                    body = Some(Body {
                        required: place.node.at("required").is_true(),
                        media,
                    });
                }
                "formData" => form.push(parameter(place, Location::Body)),
                stated => {
                    match typed(stated, "").filter(|_| !place.node.at("name").text().is_empty()) {
                        Some((location, _)) => parameters.push(parameter(place, location)),
                        None => flaws.push(Flaw::at(
                            &place,
                            "a parameter has no name or no known location, and is left out",
                        )),
                    }
                }
            }
        }
        if !form.is_empty() {
            let consumes = |wanted: &str| {
                self.media_types(operation, "consumes")
                    .any(|stated| essence(stated) == wanted)
            };
            let has_file = form
                .iter()
                .any(|field| field.place.node.at("type").text() == "file");
            let media_type = if has_file || (consumes(MULTIPART) && !consumes(FORM)) {
                MULTIPART
            } else {
                FORM
            };
            let encodings = form
                .iter()
                .map(|field| (field.name.to_owned(), field.encoding.clone()))
                .collect();
            let required = form.iter().any(|field| field.required);
            body = Some(Body {
                required,
                media: vec![Media {
                    media_type,
                    content: Content::Form(form),
                    encodings,
                }],
            });
        }
        (parameters, body)
    }

    pub(super) fn swagger_output(
        &self,
        operation: &Place<'a>,
        response: &Place<'a>,
    ) -> Vec<Media<'a>> {
        match response.node.get("schema") {
            Some(_) => self.media_of(operation, "produces", &response.at("schema")),
            None => Vec::new(),
        }
    }

    fn media_types(&self, operation: &Place<'a>, list: &str) -> impl Iterator<Item = &'a str> {
        let stated = operation
            .node
            .get(list)
            .unwrap_or(self.root().node.at(list))
            .items();
        stated
            .iter()
            .filter_map(Tree::as_str)
            .chain(stated.is_empty().then_some(JSON))
    }

    fn media_of(&self, operation: &Place<'a>, list: &str, schema: &Place<'a>) -> Vec<Media<'a>> {
        let media = |media_type| Media {
            media_type,
            content: Content::Schema(schema.clone()),
            encodings: BTreeMap::new(),
        };
        self.media_types(operation, list).map(media).collect()
    }
}

fn parameter(place: Place<'_>, location: Location) -> Parameter<'_> {
    let node = place.node;
    let (style, explode) = match node.at("collectionFormat").text() {
        _ if node.at("type").text() != "array" => (Style::usual(location), None),
        "multi" => (Style::usual(location), Some(true)),
        "ssv" => (Style::SpaceDelimited, None),
        "tsv" => (Style::TabDelimited, None),
        "pipes" => (Style::PipeDelimited, None),
        _ => (Style::usual(location), Some(false)),
    };
    Parameter {
        name: node.at("name").text(),
        location,
        required: location == Location::Path || node.at("required").is_true(),
        schema: place.clone(),
        encoding: Encoding::styled(location, style, explode),
        place,
    }
}
