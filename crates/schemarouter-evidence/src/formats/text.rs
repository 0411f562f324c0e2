//! Text, and places in it. A line ends at LF, at CRLF or at a lone CR.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use schemarouter_core::{Error, ErrorCode, Result, excerpt};

use super::{Prepared, Shape, invalid};
use crate::{
    Source,
    content::{CHUNK_BYTES, Content, Cuts},
};

/// A place in a text's content.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Place {
    pub(crate) byte: usize,
    pub(crate) line: usize,
}

pub(super) fn decode(source: &Source) -> Result<Cow<'_, str>> {
    let named = |label: &str| {
        Encoding::for_label_no_replacement(label.as_bytes()).ok_or_else(|| {
            let message = format!("`{}` is no known encoding", excerpt(label, 40));
            Error::new(ErrorCode::Usage, message)
                .with_hint("use a name such as `windows-1252`, `shift_jis` or `utf-16le`")
        })
    };
    let encoding = source
        .reading
        .encoding
        .as_deref()
        .map_or(Ok(UTF_8), named)?;
    match encoding.decode(&source.bytes) {
        (text, _, false) => Ok(text),
        (text, encoding, true) => {
            let line = line_at(&text, text.find('\u{fffd}').unwrap_or_default());
            Err(
                invalid(format!("line {line} is not valid {}", encoding.name()))
                    .with_hint("pass its `encoding`, such as `windows-1252`, or save it as UTF-8"),
            )
        }
    }
}

pub(super) fn of_file(source: &Source) -> Result<Prepared<'_>> {
    let text = decode(source)?;
    let zero = text
        .find('\0')
        .filter(|_| source.reading.encoding.is_none());
    let note = zero.map(|at| {
        let line = line_at(&text, at);
        format!(
            "line {line} has a zero byte; if this is UTF-16, pass its `encoding`, such as \
             `utf-16le`"
        )
    });
    Ok(Prepared {
        notes: Vec::from_iter(note),
        ..prepare(text)
    })
}

pub(super) fn prepare(text: Cow<'_, str>) -> Prepared<'_> {
    let (mut cuts, mut rest) = (Cuts::default(), &*text);
    while !rest.is_empty() {
        let (chunk, after) = rest.split_at(rest.ceil_char_boundary(CHUNK_BYTES));
        cuts.add(text.len() - rest.len(), chunk.chars().count());
        rest = after;
    }
    Prepared::of_text(text, cuts, Shape::Plain)
}

/// How many lines end within the first `length` bytes.
pub(crate) fn line_breaks(bytes: &[u8], length: usize) -> usize {
    let before = &bytes[..length];
    let lone_returns =
        memchr::memchr_iter(b'\r', before).filter(|at| bytes.get(at + 1) != Some(&b'\n'));
    memchr::memchr_iter(b'\n', before).count() + lone_returns.count()
}

/// The line, counted from 1, that holds `byte`.
pub(super) fn line_at(text: &str, byte: usize) -> usize {
    1 + line_breaks(text.as_bytes(), byte)
}

/// The byte at which `line` starts, if the text is that long.
pub(super) fn line_start(text: &str, line: usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let ends =
        memchr::memchr2_iter(b'\r', b'\n', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
    let mut starts = [0].into_iter().chain(ends.map(|at| at + 1));
    starts.nth(line.saturating_sub(1))
}

impl Content<'_> {
    /// Up to `count` characters from the character `start` on, and the place of that one.
    pub(crate) fn characters(&self, start: usize, count: usize) -> Result<(Place, String)> {
        let (mut place, mut part, mut wanted) = (None, String::new(), count);
        let byte_of = |text: &str, character| text.char_indices().nth(character).map(|(at, _)| at);
        for read in self.texts(start) {
            let (chunk, text) = read?;
            let from = byte_of(&text, start.saturating_sub(chunk.first)).unwrap_or(text.len());
            place.get_or_insert_with(|| Place {
                byte: chunk.start + from,
                line: chunk.line + line_breaks(text.as_bytes(), from),
            });
            let rest = text.split_at(from).1;
            let taken = rest.split_at(byte_of(rest, wanted).unwrap_or(rest.len())).0;
            part.push_str(taken);
            wanted -= taken.chars().count();
            if wanted == 0 {
                break;
            }
        }
        Ok((place.unwrap_or(Place { byte: 0, line: 1 }), part))
    }
}
