//! Taking credentials out of what a server sends back.

use std::{borrow::Cow, fmt::Write};

use regex::Regex;
use schemarouter_core::{
    Error, ErrorCode, Json, Result,
    json::{Piece, pieces, push_string},
};

/// What stands where a credential was.
pub const REDACTED: &str = "[redacted]";
/// A shorter secret counts only as a whole word, or it would be found inside ordinary ones.
const SHORTEST_DISTINCT_SECRET: usize = 8;

/// Finds secrets in text, also where they are percent-encoded or escaped for JSON or HTML.
#[derive(Clone, Default)]
pub struct Redactor(Option<Regex>);

impl Redactor {
    /// A redactor of these values.
    pub fn new<S: AsRef<str>>(secrets: impl IntoIterator<Item = S>) -> Result<Self> {
        let mut patterns: Vec<String> = secrets
            .into_iter()
            .filter(|secret| !secret.as_ref().is_empty())
            .map(|secret| pattern(secret.as_ref()))
            .collect();
        if patterns.is_empty() {
            return Ok(Self(None));
        }
        patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.len()));
        let regex = Regex::new(&patterns.join("|"));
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
            return regex.replace_all(text, REDACTED);
        }
        let mut out = String::with_capacity(text.len());
        for piece in pieces(text) {
            match piece {
                Piece::String(string) if regex.is_match(string) => {
                    let decoded = Json::parse(string).unwrap_or_default();
                    push_string(&mut out, &regex.replace_all(&decoded.plain(), REDACTED));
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
            .map(|byte| format!("%(?:25)?{byte:02x}"))
            .collect();
        let unicode: String = character
            .encode_utf16(&mut [0; 2])
            .iter()
            .map(|unit| format!(r"\\+u{unit:04x}"))
            .collect();
        let (code, plus) = (
            u32::from(character),
            if character == ' ' { r"|\+" } else { "" },
        );
        write!(pattern, r"(?:\\*{literal}|(?i:{percent}|{unicode}|&#x{code:x};|&#{code};|&(?:amp|lt|gt|quot);){plus})").unwrap_or_default();
    }
    match secret.len() < SHORTEST_DISTINCT_SECRET {
        true => format!(r"(?-u:\b{{start-half}}){pattern}(?-u:\b{{end-half}})"),
        false => pattern,
    }
}
