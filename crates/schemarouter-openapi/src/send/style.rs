//! OpenAPI's parameter styles.

use percent_encoding::{AsciiSet, utf8_percent_encode};
use schemarouter_core::{Json, JsonKind, Location};
use schemarouter_http::{ALL_BUT_UNRESERVED, encode, is_json};

use crate::wire::{Encoding, Style};

/// With `allowReserved`, still no value may end its segment, its pair or the query.
const RESERVED_IN_PATH: &AsciiSet = &ALL_BUT_UNRESERVED
    .remove(b':')
    .remove(b'@')
    .remove(b'!')
    .remove(b'$')
    .remove(b'(')
    .remove(b')')
    .remove(b'*')
    .remove(b',')
    .remove(b'=');
const RESERVED_IN_QUERY: &AsciiSet = &RESERVED_IN_PATH
    .remove(b'/')
    .remove(b'?')
    .remove(b'[')
    .remove(b']')
    .remove(b'+')
    .remove(b'%')
    .remove(b';');

/// Writes one value for one location.
pub(super) struct Writer<'a> {
    encoding: &'a Encoding,
    location: Location,
    style: Style,
    explode: bool,
}

impl<'a> Writer<'a> {
    pub(super) fn new(encoding: &'a Encoding, location: Location) -> Self {
        let style = encoding.style.unwrap_or(Style::usual(location));
        Self {
            encoding,
            location,
            style,
            explode: encoding.explode.unwrap_or(style.usually_explodes()),
        }
    }

    fn escape(&self, text: &str) -> String {
        match self.location {
            Location::Header => text.to_owned(),
            Location::Cookie if self.style == Style::Cookie => text.replace(';', "%3B"),
            Location::Path if self.encoding.allow_reserved => {
                utf8_percent_encode(text, RESERVED_IN_PATH).to_string()
            }
            Location::Query | Location::Body if self.encoding.allow_reserved => {
                utf8_percent_encode(text, RESERVED_IN_QUERY).to_string()
            }
            _ => encode(text),
        }
    }

    /// The value as keyed or keyless pieces, escaped. A value with a media type is one piece.
    fn pieces(&self, value: &Json) -> Vec<(Option<String>, String)> {
        let text = |value: &Json| self.escape(&value.plain());
        match (&self.encoding.media_type, value.kind()) {
            (Some(media_type), _) if is_json(media_type) => vec![(None, self.escape(value.text()))],
            (None, JsonKind::Array) => value
                .items()
                .iter()
                .flatten()
                .map(|item| (None, text(item)))
                .collect(),
            (None, JsonKind::Object) => {
                let members = value
                    .members()
                    .into_iter()
                    .flatten()
                    .filter(|(_, member)| member.kind() != JsonKind::Null);
                members
                    .map(|(key, member)| (Some(self.escape(&key)), text(&member)))
                    .collect()
            }
            _ => vec![(None, text(value))],
        }
    }

    fn joined(&self, value: &Json) -> String {
        let delimiter = match self.style {
            Style::SpaceDelimited => self.escape(" "),
            Style::PipeDelimited => self.escape("|"),
            Style::TabDelimited => self.escape("\t"),
            _ => ",".to_owned(),
        };
        self.pieces(value)
            .into_iter()
            .flat_map(|(key, text)| key.into_iter().chain([text]))
            .collect::<Vec<_>>()
            .join(&delimiter)
    }

    /// The value for a path or a header.
    pub(super) fn inline(&self, name: &str, value: &Json) -> String {
        let exploded = |separator: &str| {
            let piece = |(key, text): (Option<String>, String)| {
                key.map_or(text.clone(), |key| format!("{key}={text}"))
            };
            self.pieces(value)
                .into_iter()
                .map(piece)
                .collect::<Vec<_>>()
                .join(separator)
        };
        match (self.style, self.explode) {
            (Style::Matrix, _) => self
                .pairs(name, value)
                .iter()
                .map(|pair| format!(";{}", pair.trim_end_matches('=')))
                .collect(),
            (Style::Label, true) => format!(".{}", exploded(".")),
            (Style::Label, false) => format!(".{}", self.joined(value)),
            (Style::Simple, true) => exploded(","),
            _ => self.joined(value),
        }
    }

    /// The value as `name=value` pairs, for a query, a cookie header or a form.
    pub(super) fn pairs(&self, name: &str, value: &Json) -> Vec<String> {
        let name = if self.location == Location::Cookie {
            name.replace([';', '='], "_")
        } else {
            encode(name)
        };
        if self.style == Style::DeepObject {
            return self.nested(&name, value);
        }
        match self.explode {
            true => self
                .pieces(value)
                .into_iter()
                .map(|(key, text)| format!("{}={text}", key.as_ref().unwrap_or(&name)))
                .collect(),
            false => vec![format!("{name}={}", self.joined(value))],
        }
    }

    /// The specification leaves deeper levels open; this is the bracket form that servers read.
    fn nested(&self, name: &str, value: &Json) -> Vec<String> {
        let members = value
            .members()
            .map(|members| members.into_iter().collect::<Vec<_>>());
        let items = || {
            Some(
                value
                    .items()?
                    .into_iter()
                    .enumerate()
                    .map(|(index, item)| (index.to_string(), item))
                    .collect(),
            )
        };
        match members.or_else(items) {
            Some(inside) => inside
                .iter()
                .flat_map(|(key, member)| {
                    self.nested(&format!("{name}%5B{}%5D", encode(key)), member)
                })
                .collect(),
            None if value.kind() == JsonKind::Null => vec![format!("{name}=")],
            None => vec![format!("{name}={}", self.escape(&value.plain()))],
        }
    }
}
