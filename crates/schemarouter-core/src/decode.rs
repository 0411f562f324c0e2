//! Turning the bytes of a file or document into text.

use std::borrow::Cow;

use crate::{Error, ErrorCode, Result};

/// The text of `bytes`: UTF-8, or UTF-16 where a byte-order mark says so.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) => {
            let line = text
                .split('\u{fffd}')
                .next()
                .unwrap_or_default()
                .split('\n')
                .count();
            Err(Error::new(
                ErrorCode::InvalidSource,
                format!("line {line} is not valid {}", encoding.name()),
            )
            .with_hint("save it as UTF-8"))
        }
    }
}
