//! Taking credentials out of what a server sends back.

use std::{borrow::Cow, fmt::Write};

use regex::Regex;
use schemarouter_core::{
    Error, ErrorCode, Json, Result,
    json::{Piece, pieces, push_string},
};

use crate::echoes::{SHORTEST_DISTINCT_SECRET, echoes};

/// What stands where a credential was.
pub const REDACTED: &str = "[redacted]";
/// An encoded character. It may end in a letter or digit, and a word can still start after it.
const ESCAPE: &str =
    r"\\(?:u[[:xdigit:]]{4}|x[[:xdigit:]]{2}|[0-7]{3}|[0abefnrtv])|%(?:25)*[[:xdigit:]]{2}";

/// Finds secrets in text, also where they are percent-encoded, in base64, or escaped for JSON or HTML.
#[derive(Clone, Default)]
pub struct Redactor(Option<Regex>);

impl Redactor {
    /// A redactor of these values.
    pub fn new<S: AsRef<str>>(secrets: impl IntoIterator<Item = S>) -> Result<Self> {
        let mut patterns: Vec<(String, bool)> = secrets
            .into_iter()
            .filter(|secret| !secret.as_ref().is_empty())
            .flat_map(|secret| echoes(secret.as_ref()))
            .map(|echo| (pattern(&echo), is_short(&echo)))
            .collect();
        if patterns.is_empty() {
            return Ok(Self(None));
        }
        patterns.sort_unstable();
        patterns.dedup();
        patterns.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.len()));
        let any_after = |word_start: &str| {
            let each = patterns.iter().map(|(pattern, is_short)| match is_short {
                true => format!(r"{word_start}{pattern}(?-u:\b{{end-half}})"),
                false => pattern.clone(),
            });
            each.collect::<Vec<_>>().join("|")
        };
        let mut whole = any_after(r"(?-u:\b{start-half})");
        if patterns.iter().any(|(_, is_short)| *is_short) {
            whole = format!("{whole}|(?<escape>{ESCAPE})(?:{})", any_after(""));
        }
        let regex = Regex::new(&whole);
        regex
            .map(|regex| Self(Some(regex)))
            .map_err(|_| Error::new(ErrorCode::LimitExceeded, "a credential is too long"))
    }

    /// The text without the secrets. It is borrowed where it held none. Valid JSON stays valid.
    pub fn redact<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let Some(regex) = self.0.as_ref().filter(|regex| regex.is_match(text)) else {
            return text.into();
        };
        if Json::parse(text).is_err() {
            return replace(regex, text);
        }
        let mut out = String::with_capacity(text.len());
        for piece in pieces(text) {
            match piece {
                Piece::String(string) if regex.is_match(string) => {
                    let decoded = Json::parse(string).unwrap_or_default();
                    push_string(&mut out, &replace(regex, &decoded.plain()));
                }
                Piece::String(string) => out.push_str(string),
                Piece::Between(between) => out.extend(
                    between
                        .split_inclusive([',', ':', '[', ']', '}'])
                        .map(|token| {
                            let value = token.trim_end_matches([',', ':', '[', ']', '}']).trim();
                            if regex.is_match(value) {
                                token.replacen(value, &format!("\"{REDACTED}\""), 1)
                            } else {
                                token.to_owned()
                            }
                        }),
                ),
            }
        }
        out.into()
    }

    /// Whether binary content holds a secret.
    pub fn is_in(&self, bytes: &[u8]) -> bool {
        self.0
            .as_ref()
            .is_some_and(|regex| regex.is_match(&String::from_utf8_lossy(bytes)))
    }
}

impl std::fmt::Debug for Redactor {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Redactor").finish_non_exhaustive()
    }
}

/// Replaces each secret, and keeps the encoded character that was matched before it.
fn replace<'t>(regex: &Regex, text: &'t str) -> Cow<'t, str> {
    regex.replace_all(text, format!("${{escape}}{REDACTED}"))
}

/// A short secret counts only as a whole word.
fn is_short(secret: &str) -> bool {
    secret.len() < SHORTEST_DISTINCT_SECRET
}

fn pattern(secret: &str) -> String {
    let mut pattern = String::new();
    for character in secret.chars() {
        // No encoder escapes letters and digits, and plain runs keep the search fast.
        if character.is_ascii_alphanumeric() {
            pattern.push(character);
            continue;
        }
        let literal = regex::escape(character.encode_utf8(&mut [0; 4]));
        let percent: String = character
            .to_string()
            .bytes()
            .map(|byte| format!("%(?:25)*{byte:02x}"))
            .collect();
        let unicode: String = character
            .encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!(r"\\+u{unit:04x}"))
            .collect();
        let code = u32::from(character);
        let brief = match character {
            ' ' => r"|\+|%(?:25)*2[bB]",
            '\n' => r"|\\+n",
            '\r' => r"|\\+r",
            '\t' => r"|\\+t",
            '\u{8}' => r"|\\+b",
            '\u{c}' => r"|\\+f",
            _ => "",
        };
        let entity = format!("&#x0*{code:x};|&#0*{code};|&(?:amp|apos|lt|gt|quot);");
        write!(
            pattern,
            r"(?:\\*{literal}|(?i:{percent}|{unicode}|{entity}){brief})"
        )
        .unwrap_or_default();
    }
    pattern
}
