//! Parameters of OpenAPI 3.

use openapiv3::{Parameter as Typed, PathStyle, QueryStyle};
use schemarouter_core::{Location, Tree, excerpt, schema::Place};
use serde_json::json;

use super::{Content, Description, Flaw};
use crate::wire::{Encoding, Style};

#[derive(Clone)]
pub(crate) struct Parameter<'a> {
    pub(crate) place: Place<'a>,
    pub(crate) name: &'a str,
    pub(crate) location: Location,
    pub(crate) required: bool,
    pub(crate) schema: Place<'a>,
    pub(crate) encoding: Encoding,
}

impl<'a> Description<'a> {
    pub(super) fn parameter(
        &self,
        place: &Place<'a>,
        flaws: &mut Vec<Flaw>,
    ) -> Option<Parameter<'a>> {
        let node = place.node;
        let (name, stated_location, stated_style) = (
            node.at("name").text(),
            node.at("in").text(),
            node.at("style").text(),
        );
        // OpenAPI 3.2 adds one location and one style to those that `openapiv3` knows.
        let newer = match (stated_location, stated_style) {
            ("querystring", _) => Some((Location::Query, Style::QueryString)),
            ("cookie", "cookie") => Some((Location::Cookie, Style::Cookie)),
            _ => None,
        };
        let found = newer
            .or_else(|| typed(stated_location, stated_style))
            .or_else(|| {
                let usual = typed(stated_location, "")?;
                let style = excerpt(stated_style, 40);
                flaws.push(Flaw::at(
                    place,
                    format!(
                        "`{name}` cannot have the style `{style}` in the {stated_location}, so it \
                         has the usual one"
                    ),
                ));
                Some(usual)
            });
        let Some((location, style)) = found.filter(|_| !name.is_empty()) else {
            flaws.push(Flaw::at(
                place,
                "a parameter has no name or no known location, and is left out",
            ));
            return None;
        };
        let mut encoding = Encoding::styled(location, style, explode(node));
        encoding.allow_reserved = node.at("allowReserved").is_true();
        let mut schema = place.at("schema");
        if let Some(media) = self.media(place, flaws).into_iter().next() {
            encoding.media_type = Some(media.media_type.to_owned());
            if let Content::Schema(stated) = media.content {
                schema = stated;
            }
        }
        let required = location == Location::Path || node.at("required").is_true();
        Some(Parameter {
            place: place.clone(),
            name,
            location,
            required,
            schema,
            encoding,
        })
    }
}

/// The location and style, if the one allows the other.
pub(super) fn typed(location: &str, style: &str) -> Option<(Location, Style)> {
    let mut outline = json!({"in": location, "name": "", "content": {}});
    if !style.is_empty() {
        outline["style"] = style.into();
    }
    Some(match serde_json::from_value(outline).ok()? {
        Typed::Path {
            style: PathStyle::Simple,
            ..
        } => (Location::Path, Style::Simple),
        Typed::Path {
            style: PathStyle::Label,
            ..
        } => (Location::Path, Style::Label),
        Typed::Path {
            style: PathStyle::Matrix,
            ..
        } => (Location::Path, Style::Matrix),
        Typed::Query {
            style: QueryStyle::Form,
            ..
        } => (Location::Query, Style::Form),
        Typed::Query {
            style: QueryStyle::SpaceDelimited,
            ..
        } => (Location::Query, Style::SpaceDelimited),
        Typed::Query {
            style: QueryStyle::PipeDelimited,
            ..
        } => (Location::Query, Style::PipeDelimited),
        Typed::Query {
            style: QueryStyle::DeepObject,
            ..
        } => (Location::Query, Style::DeepObject),
        Typed::Header { .. } => (Location::Header, Style::Simple),
        Typed::Cookie { .. } => (Location::Cookie, Style::Form),
    })
}

fn explode(node: &Tree<'_>) -> Option<bool> {
    node.get("explode").map(Tree::is_true)
}

/// An Encoding Object. Stating any part of a style puts styles in the place of `contentType`.
pub(super) fn member_encoding(stated: &Tree<'_>) -> Encoding {
    if ["style", "explode", "allowReserved"]
        .iter()
        .all(|keyword| stated.get(keyword).is_none())
    {
        return Encoding {
            media_type: stated.at("contentType").as_str().map(str::to_owned),
            ..Encoding::default()
        };
    }
    Encoding {
        style: Some(
            typed("query", stated.at("style").text()).map_or(Style::Form, |(_, style)| style),
        ),
        explode: explode(stated),
        allow_reserved: stated.at("allowReserved").is_true(),
        ..Encoding::default()
    }
}

impl Encoding {
    pub(super) fn styled(location: Location, style: Style, explode: Option<bool>) -> Self {
        Self {
            style: Some(style).filter(|&style| style != Style::usual(location)),
            explode: explode.filter(|&explode| explode != style.usually_explodes()),
            ..Self::default()
        }
    }
}
