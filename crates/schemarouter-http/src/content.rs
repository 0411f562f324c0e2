//! A body's bytes as a payload, by its content coding and media type.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use flate2::read::MultiGzDecoder;
use schemarouter_core::{Error, ErrorCode, Payload, Result};

/// A media type in lower case, without its parameters.
pub fn essence(media_type: &str) -> String {
    let bare = media_type.split(';').next().unwrap_or_default();
    bare.trim().to_ascii_lowercase()
}

/// Whether a media type is JSON.
pub fn is_json(media_type: &str) -> bool {
    let essence = essence(media_type);
    essence.ends_with("/json")
        || essence.ends_with("+json")
        || essence.starts_with("application/x-amz-json")
}

/// Undoes gzip, up to one byte past `limit`. `reqwest` undoes the other codings that are asked for, but would stop
/// after the first of several gzip members without a word.
pub(crate) fn unpack(bytes: Vec<u8>, coding: &str, limit: usize) -> Result<Vec<u8>> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        Error::new(
            ErrorCode::InvalidOutput,
            format!("the reply cannot be unpacked: {cause}"),
        )
    };
    match &*coding.to_ascii_lowercase() {
        _ if bytes.is_empty() => Ok(bytes),
        "gzip" | "x-gzip" => {
            let mut unpacked = Vec::new();
            let mut reader = MultiGzDecoder::new(&*bytes).take((limit as u64).saturating_add(1));
            let mut chunk = [0; 1 << 14];
            while let length @ 1.. = reader
                .read(&mut chunk)
                .map_err(|cause| unreadable(&cause))?
            {
                schemarouter_core::reserve_within(&mut unpacked, length, limit.saturating_add(1));
                unpacked.extend_from_slice(&chunk[..length]);
            }
            Ok(unpacked)
        }
        "zstd" | "compress" => Err(unreadable(&format_args!("`{coding}` was not asked for"))),
        _ => Ok(bytes),
    }
}

pub(crate) fn decode(bytes: Vec<u8>, media_type: &str) -> Payload {
    let lower = media_type.to_ascii_lowercase();
    let charset = lower
        .split("charset=")
        .nth(1)
        .and_then(|rest| rest.split(';').next());
    let encoding =
        charset.and_then(|label| Encoding::for_label(label.trim_matches('"').as_bytes()));
    let is_media = ["image/", "audio/", "video/", "font/", "application/pdf"]
        .iter()
        .any(|kind| lower.starts_with(kind));
    let (text, _, is_malformed) = encoding.unwrap_or(UTF_8).decode(&bytes);
    match text {
        _ if bytes.is_empty() => Payload::Empty,
        _ if is_malformed || is_media || (!is_json(&lower) && text.contains('\0')) => {
            Payload::Binary {
                media_type: lower,
                bytes,
            }
        }
        text if is_json(&lower) => Payload::Json(text.into_owned()),
        text => Payload::Text(text.into_owned()),
    }
}
