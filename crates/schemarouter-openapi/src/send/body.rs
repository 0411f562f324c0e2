//! A call's body: JSON, a form, multipart, or bytes as they are.

use schemarouter_core::{Invocation, Json, JsonKind, Location, Result, Shape};
use schemarouter_http::{Body, Part, essence, is_json};

use super::{invalid, style::Writer};
use crate::wire::{Encoding, FORM, JSON, MULTIPART, Wire};

const BYTES: &str = "application/octet-stream";

pub(super) fn build(call: &Invocation<'_>, wire: &Wire) -> Result<Body> {
    let Some(body) = call.body else {
        return Ok(Body::Empty);
    };
    let media_type = wire.media_type.as_deref().unwrap_or(JSON);
    let bytes = |content: &[u8]| {
        Ok(Body::Bytes {
            media_type: media_type.to_owned(),
            content: content.into(),
        })
    };
    match (essence(media_type).as_str(), call.files.iter().next()) {
        (MULTIPART, _) => multipart(call, body, wire).map(Body::Multipart),
        (_, Some((member, file))) if member.is_empty() => bytes(&file.bytes),
        (_, Some((member, _))) => Err(invalid(format!(
            "`{member}` is part of a `{media_type}` body, which cannot hold a file"
        ))),
        (FORM, None) if body.kind() == JsonKind::Object => bytes(form(body, wire).as_bytes()),
        (other, None) if is_json(other) => bytes(body.text().as_bytes()),
        (_, None) => bytes(body.plain().as_bytes()),
    }
}

/// An object as `application/x-www-form-urlencoded`. A member without a style that is itself an object
/// is written as JSON.
pub(super) fn form(object: &Json, wire: &Wire) -> String {
    let pairs = |(name, value): (String, Json)| {
        let mut encoding = wire.members.get(&name).cloned().unwrap_or_default();
        if value.kind() == JsonKind::Object && encoding == Encoding::default() {
            encoding.media_type = Some(JSON.to_owned());
        }
        Writer::new(&encoding, Location::Body).pairs(&name, &value)
    };
    let members = object
        .members()
        .into_iter()
        .flatten()
        .filter(|(_, value)| value.kind() != JsonKind::Null);
    members.flat_map(pairs).collect::<Vec<_>>().join("&")
}

fn multipart(call: &Invocation<'_>, body: &Json, wire: &Wire) -> Result<Vec<Part>> {
    let members = body
        .members()
        .ok_or_else(|| invalid("a multipart body is an object of its parts".to_owned()))?;
    let record = call.endpoint.spread_body();
    let mut parts = Vec::new();
    for (name, value) in members
        .into_iter()
        .filter(|(_, value)| value.kind() != JsonKind::Null)
    {
        let encoding = wire.members.get(&name).cloned().unwrap_or_default();
        // The description may list several types, or a range; then the part itself cannot say which.
        let stated = encoding
            .media_type
            .clone()
            .filter(|stated| !stated.contains([',', '*']));
        let part = |file_name: Option<&str>, usual: Option<&str>, content: &[u8]| Part {
            name: name.clone(),
            file_name: file_name.map(str::to_owned),
            media_type: stated.clone().or(usual.map(str::to_owned)),
            content: content.into(),
        };
        if let Some(file) = call.files.get(&name) {
            parts.push(part(Some(&file.name), Some(BYTES), &file.bytes));
            continue;
        }
        let is_file = record
            .as_ref()
            .and_then(|record| record.property(&name))
            .is_some_and(|shape| is_binary(&shape.element()));
        let items = match value.items() {
            _ if stated.as_deref().is_some_and(is_json) => vec![value],
            Some(_)
                if encoding.explode == Some(false)
                    || encoding
                        .style
                        .is_some_and(|style| !style.usually_explodes()) =>
            {
                vec![
                    Writer::new(&encoding, Location::Header)
                        .inline(&name, &value)
                        .into(),
                ]
            }
            items => items.unwrap_or(vec![value]),
        };
        parts.extend(items.iter().map(|item| match item.kind() {
            JsonKind::Object | JsonKind::Array => part(None, Some(JSON), item.text().as_bytes()),
            // Text given for a file is its content. It is never taken for a path.
            _ if is_file => part(Some(&name), Some(BYTES), item.plain().as_bytes()),
            _ => part(None, None, item.plain().as_bytes()),
        }));
    }
    Ok(parts)
}

fn is_binary(shape: &Shape<'_>) -> bool {
    shape.format() == Some("binary")
}
