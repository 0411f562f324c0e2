//! JSON that keeps every digit, whichever `serde_json` features the final program turns on.
//!
//! [`Json`] is the payload type: text, passed along untouched. [`Tree`] is for reading documents:
//! it borrows its strings and sorts its keys, so key order in a source never shows.

mod find;
mod layout;
mod paging;
mod pointer;
mod text;
mod tree;
mod window;

pub use find::MAX_HITS;
pub use layout::{Piece, pieces};
pub use paging::{More, Page, fitting, fitting_text};
pub use pointer::{below, steps};
pub use text::{Json, JsonKind};
pub use tree::{Members, Tree};
pub use window::{Member, Observation, Window};

use crate::{Error, ErrorCode};

/// The deepest nesting that any JSON may have. It is `serde_json`'s limit too.
pub const MAX_DEPTH: usize = 127;

fn malformed(error: &jiter::JiterError, reader: &jiter::Jiter<'_>) -> Error {
    Error::new(
        ErrorCode::InvalidJson,
        format!("invalid JSON: {}", error.description(reader)),
    )
}

fn too_deep() -> Error {
    Error::new(
        ErrorCode::LimitExceeded,
        format!("nested deeper than {MAX_DEPTH} levels"),
    )
}

/// serde's message without its line and column, for a text that the user never saw.
pub fn without_place(message: &str) -> &str {
    message
        .rsplit_once(" at line ")
        .map_or(message, |(cause, _)| cause)
}

/// The bytes that `value` takes as JSON text.
pub fn written_size(value: &impl serde::Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |text| text.len())
}

/// Appends `text` as a JSON string.
pub fn push_string(out: &mut String, text: &str) {
    if text.bytes().fold(true, |plain, byte| {
        plain & (byte >= 0x20) & (byte != b'"') & (byte != b'\\')
    }) {
        out.push('"');
        out.push_str(text);
        out.push('"');
    } else {
        out.push_str(&serde_json::to_string(text).unwrap_or_default());
    }
}

/// A string that `jiter` decoded from `source`, borrowed from it unless it held escapes.
fn borrow_from<'a>(source: &'a str, decoded: &str) -> std::borrow::Cow<'a, str> {
    let start = (decoded.as_ptr() as usize).wrapping_sub(source.as_ptr() as usize);
    match start
        .checked_add(decoded.len())
        .and_then(|end| source.get(start..end))
    {
        Some(borrowed) => borrowed.into(),
        None => decoded.to_owned().into(),
    }
}
