//! Turning the bytes of a file or document into text.

use std::io::Read;

use crate::{Error, ErrorCode, Result};

const LEAST_READ_BYTES: usize = 4 << 10;

/// Makes room for `more` bytes by doubling, but never past the `most` that will be kept.
pub fn reserve_within(bytes: &mut Vec<u8>, more: usize, most: usize) {
    if bytes.capacity() - bytes.len() < more {
        let doubled = (bytes.len() + more).saturating_mul(2);
        // The last step is the largest, and is not taken twice.
        let capacity = if doubled > most / 2 { most } else { doubled };
        bytes.reserve_exact(capacity.saturating_sub(bytes.len()));
    }
}

/// All that `reader` holds, as text: UTF-8, or UTF-16 where a byte-order mark says so.
pub fn read_text(reader: impl Read, max_bytes: usize) -> Result<String> {
    let (mut bytes, most) = (Vec::new(), max_bytes.saturating_add(1));
    let mut reader = reader.take(most as u64);
    loop {
        reserve_within(&mut bytes, LEAST_READ_BYTES, most);
        let room = (bytes.capacity() - bytes.len()) as u64;
        let read = reader.by_ref().take(room).read_to_end(&mut bytes);
        if read.map_err(|cause| Error::new(ErrorCode::Io, cause.to_string()))? == 0 {
            break;
        }
    }
    if bytes.len() > max_bytes {
        return Err(Error::new(
            ErrorCode::LimitExceeded,
            format!("it is larger than {max_bytes} bytes"),
        ));
    }
    bytes.shrink_to_fit();
    // Plain UTF-8 is not copied.
    let bytes = match String::from_utf8(bytes) {
        Ok(text) if !text.starts_with('\u{feff}') => return Ok(text),
        Ok(marked) => marked.into_bytes(),
        Err(other) => other.into_bytes(),
    };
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
