//! Turning the bytes of a file or document into text.

use std::io::Read;

use crate::{Error, ErrorCode, Result};

/// All that `reader` holds, as text: UTF-8, or UTF-16 where a byte-order mark says so.
pub fn read_text(reader: impl Read, max_bytes: usize) -> Result<String> {
    let mut bytes = Vec::new();
    let read = reader.take(max_bytes as u64 + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| Error::new(ErrorCode::Io, cause.to_string()))? > max_bytes {
        return Err(Error::new(
            ErrorCode::LimitExceeded,
            format!("it is larger than {max_bytes} bytes"),
        ));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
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
