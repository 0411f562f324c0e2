//! Keeping withheld values out of what comes beside a reply's data: next pages and explanations.

use std::collections::BTreeSet;

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use schemarouter_core::{Endpoint, FieldPath, Json, NextPage, Payload};

/// A shorter value counts only where it stands as a word, since it is part of much else.
const MIN_DISTINCT_BYTES: usize = 4;

/// The values that withheld fields had in the replies to one call.
#[derive(Default)]
pub(crate) struct WithheldValues {
    values: BTreeSet<String>,
    /// Whether a reply could not be read, so that any value may be one.
    is_incomplete: bool,
}

impl WithheldValues {
    pub(crate) fn learn(&mut self, payload: &Payload, withheld: &[FieldPath]) {
        let data = match payload {
            _ if withheld.is_empty() => return,
            Payload::Empty => return,
            Payload::Json(text) | Payload::Text(text) => Json::parse(text).ok(),
            Payload::Binary { .. } | Payload::Unreadable(_) => None,
        };
        match data {
            Some(data) => withheld
                .iter()
                .for_each(|path| self.collect(&data, path.keys())),
            None => self.is_incomplete = true,
        }
    }

    fn collect(&mut self, value: &Json, keys: &[String]) {
        if let Some(items) = value.items() {
            items.iter().for_each(|item| self.collect(item, keys));
        } else if let Some((key, rest)) = keys.split_first() {
            value
                .get(key)
                .iter()
                .for_each(|member| self.collect(member, rest));
        } else if let Some(members) = value.members() {
            members
                .values()
                .for_each(|member| self.collect(member, keys));
        } else if !matches!(value.text(), "null" | "true" | "false" | "\"\"") {
            self.values.insert(value.plain().into_owned());
        }
    }

    /// Whether the arguments or the link hold one of the values: plainly, escaped or in base64.
    pub(crate) fn are_in_page(&self, next: &NextPage) -> bool {
        let url = next.url.as_deref().unwrap_or_default();
        // The origin is the user's own, and its digits are no values.
        let target = url.splitn(4, '/').nth(3).map(|rest| format!("/{rest}"));
        let arguments = next
            .arguments
            .values()
            .map(|value| value.plain().into_owned());
        self.is_incomplete
            || self.values.contains(url)
            || arguments.chain(target).any(|text| {
                let plain = unescaped(&text);
                [
                    &text,
                    &plain,
                    &unescaped(&text.replace('+', " ")),
                    &from_base64(&plain),
                ]
                .into_iter()
                .any(|form| self.are_in(form))
            })
    }

    fn are_in(&self, text: &str) -> bool {
        let is_word_at = |start: usize, end: usize| {
            let (before, after) = (text.get(..start), text.get(end..));
            !before.is_some_and(|before| before.ends_with(char::is_alphanumeric))
                && !after.is_some_and(|after| after.starts_with(char::is_alphanumeric))
        };
        self.values.iter().any(|value| {
            text.match_indices(value.as_str()).any(|(at, _)| {
                value.len() >= MIN_DISTINCT_BYTES || is_word_at(at, at + value.len())
            })
        })
    }

    /// A tool's explanation without any member that has a withheld field's name, at whatever depth.
    /// There is none where it is not JSON, or repeats a withheld value elsewhere.
    pub(crate) fn screen(&mut self, explanation: &str, withheld: &[FieldPath]) -> Option<String> {
        let data = Json::parse(explanation)
            .ok()
            .filter(|data| data.text().starts_with(['{', '[']))?;
        let mut texts = String::new();
        let rest = self.without(&data, withheld, &mut texts);
        (!self.are_in(&texts)).then(|| rest.to_string())
    }

    /// `texts` gains every plain value that is kept.
    fn without(&mut self, value: &Json, withheld: &[FieldPath], texts: &mut String) -> Json {
        if let Some(items) = value.items() {
            return Json::array(items.iter().map(|item| self.without(item, withheld, texts)));
        }
        let Some(members) = value.members() else {
            texts.extend([&*value.plain(), "\n"]);
            return value.clone();
        };
        Json::object(members.into_iter().filter_map(|(key, member)| {
            if withheld.iter().any(|path| path.name() == key) {
                self.collect(&member, &[]);
                return None;
            }
            Some((key, self.without(&member, withheld, texts)))
        }))
    }
}

/// A warning for each withheld path that the endpoint's output does not have, as after a misspelling.
pub(crate) fn undeclared_paths(endpoint: &Endpoint) -> impl Iterator<Item = String> {
    let is_undeclared = |path: &&FieldPath| endpoint.clone().annotated(&[]).field(path).is_err();
    endpoint
        .withheld()
        .iter()
        .filter(is_undeclared)
        .map(|path| {
            format!(
                "`{}` declares no field `{path}` to withhold; check `withhold` in config.toml",
                endpoint.route()
            )
        })
}

/// `text` with its percent escapes read.
fn unescaped(text: &str) -> String {
    percent_encoding::percent_decode_str(text)
        .decode_utf8_lossy()
        .into_owned()
}

/// The text that the base64 parts of `text` stand for.
fn from_base64(text: &str) -> String {
    let whole_values = text.split(['=', '&', '?']);
    let words =
        text.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter));
    let decoded = whole_values.chain(words).filter_map(|part| {
        let bytes = URL_SAFE_NO_PAD
            .decode(part.replace('+', "-").replace('/', "_"))
            .ok()?;
        String::from_utf8(bytes).ok()
    });
    decoded.collect::<Vec<_>>().join("\n")
}
