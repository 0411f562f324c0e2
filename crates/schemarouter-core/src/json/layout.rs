//! Changing the white space of valid JSON text without touching its values.

use std::borrow::Cow;

/// A run of JSON text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    /// A string or key, with its quotes and escapes.
    String(&'a str),
    /// What stands between two strings: punctuation, numbers, literals and white space.
    Between(&'a str),
}

/// Splits valid JSON text at the edges of its strings.
pub fn pieces(text: &str) -> impl Iterator<Item = Piece<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let is_string = *bytes.first()? == b'"';
        let end = if is_string {
            string_end(bytes)
        } else {
            bytes.iter().position(|&byte| byte == b'"')
        };
        let (piece, after) = rest.split_at(end.unwrap_or(rest.len()));
        rest = after;
        Some(if is_string {
            Piece::String(piece)
        } else {
            Piece::Between(piece)
        })
    })
}

fn string_end(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        // Most strings end before a vectorized search would pay for its start.
        let (near, far) = bytes.get(at..)?.split_at((bytes.len() - at).min(16));
        at += match near.iter().position(|byte| matches!(byte, b'"' | b'\\')) {
            Some(found) => found,
            None => near.len() + memchr::memchr2(b'"', b'\\', far)?,
        };
        if bytes[at] == b'"' {
            return Some(at + 1);
        }
        at += 2;
    }
}

/// The text without white space, or nothing if it nests deeper than allowed.
pub(super) fn compact(text: &str) -> Option<Cow<'_, str>> {
    let mut out = String::new();
    let (mut depth, mut kept_from, mut at) = (0_usize, 0, 0);
    let bytes = text.as_bytes();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'"' => at += string_end(&bytes[at..])? - 1,
            b'[' | b'{' if depth == super::MAX_DEPTH => return None,
            b'[' | b'{' => depth += 1,
            b']' | b'}' => depth = depth.saturating_sub(1),
            b' ' | b'\n' | b'\r' | b'\t' => {
                out.push_str(text.get(kept_from..at)?);
                kept_from = at + 1;
            }
            _ => {}
        }
        at += 1;
    }
    let rest = text.get(kept_from..)?;
    Some(if out.is_empty() {
        rest.into()
    } else {
        (out + rest).into()
    })
}

pub(super) fn indent(compact: &str) -> String {
    let mut out = String::with_capacity(compact.len() * 2);
    let mut depth = 0;
    let new_line = |out: &mut String, depth: usize| {
        out.push('\n');
        out.extend(std::iter::repeat_n("  ", depth));
    };
    for piece in pieces(compact) {
        let mut marks = match piece {
            Piece::String(string) => {
                out.push_str(string);
                continue;
            }
            Piece::Between(marks) => marks.chars().peekable(),
        };
        while let Some(mark) = marks.next() {
            if matches!(mark, ']' | '}') {
                depth -= 1;
                new_line(&mut out, depth);
            }
            out.push(mark);
            match mark {
                '[' | '{' => match marks.next_if(|next| matches!(next, ']' | '}')) {
                    Some(close) => out.push(close),
                    None => {
                        depth += 1;
                        new_line(&mut out, depth);
                    }
                },
                ',' => new_line(&mut out, depth),
                ':' => out.push(' '),
                _ => {}
            }
        }
    }
    out
}
