//! A call's URL. An argument stays inside its own path segment or query pair.

use schemarouter_core::{Location, Result};
use schemarouter_http::{Url, encode, essence, is_json};

use super::{Argument, body::form, invalid, style::Writer};
use crate::wire::{FORM, Style, Wire, split_path_key, variables};

pub(super) fn build(
    base: &Url,
    path_key: &str,
    wire: &Wire,
    arguments: &[Argument<'_>],
) -> Result<Url> {
    let (template, fixed_query) = split_path_key(path_key);
    let mut path = base.path().trim_end_matches('/').to_owned();
    if let Some((start, own)) = wire
        .base_path
        .as_ref()
        .and_then(|(usual, own)| Some((path.strip_suffix(usual.as_str())?, own)))
    {
        path = format!("{start}{own}");
    }
    for segment in template
        .strip_prefix('/')
        .unwrap_or(template)
        .split('/')
        .filter(|_| !template.is_empty())
    {
        let filled = fill(segment, arguments)?;
        if filled != segment && matches!(filled.as_str(), "." | "..") {
            return Err(invalid(format!(
                "`{segment}` in the path cannot be `{filled}`"
            )));
        }
        path = format!("{path}/{filled}");
    }

    let in_query = || {
        arguments
            .iter()
            .filter(|argument| argument.location == Location::Query)
    };
    let mut pairs = Vec::new();
    for pair in fixed_query.split('&').filter(|pair| !pair.is_empty()) {
        let is_replaced = in_query().any(|argument| Some(argument.name) == pair.split('=').next());
        if !is_replaced && variables(pair).all(|name| path_argument(name, arguments).is_some()) {
            pairs.push(fill(pair, arguments)?);
        }
    }
    for argument in in_query() {
        match (
            argument.encoding.style,
            argument.encoding.media_type.as_deref(),
        ) {
            (Some(Style::QueryString), Some(media_type)) if essence(media_type) == FORM => {
                pairs.push(form(argument.value, wire))
            }
            (Some(Style::QueryString), Some(media_type)) if is_json(media_type) => {
                pairs.push(encode(argument.value.text()))
            }
            (Some(Style::QueryString), _) => pairs.push(encode(&argument.value.plain())),
            _ => pairs.extend(
                Writer::new(&argument.encoding, Location::Query)
                    .pairs(argument.name, argument.value),
            ),
        }
    }
    let mut url = base.clone();
    url.set_path(&path);
    url.set_query((!pairs.is_empty()).then(|| pairs.join("&")).as_deref());
    Ok(url)
}

fn path_argument<'a, 'b>(name: &str, arguments: &'a [Argument<'b>]) -> Option<&'a Argument<'b>> {
    arguments
        .iter()
        .find(|argument| argument.location == Location::Path && argument.name == name)
}

fn fill(template: &str, arguments: &[Argument<'_>]) -> Result<String> {
    let mut filled = template.to_owned();
    for name in variables(template) {
        let argument = path_argument(name, arguments)
            .ok_or_else(|| invalid(format!("`{name}` is part of the path, and cannot be null")))?;
        let text = Writer::new(&argument.encoding, Location::Path).inline(name, argument.value);
        if text.is_empty() || matches!(&*argument.value.plain(), "" | "." | "..") {
            return Err(invalid(format!(
                "`{}` is part of the path, and cannot be empty, `.` or `..`",
                argument.label
            )));
        }
        filled = filled.replace(&format!("{{{name}}}"), &text);
    }
    Ok(filled)
}
