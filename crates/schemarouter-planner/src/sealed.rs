//! Values as stored bytes. A checksum leads them, so that reading can trust every offset.

use serde::{Serialize, de::DeserializeOwned};

pub(crate) fn seal(value: &impl Serialize) -> Vec<u8> {
    let bytes = postcard::to_stdvec(value).unwrap_or_default();
    [&crc32fast::hash(&bytes).to_le_bytes()[..], &bytes].concat()
}

pub(crate) fn open<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (checksum, bytes) = bytes.split_first_chunk()?;
    (crc32fast::hash(bytes).to_le_bytes() == *checksum).then(|| postcard::from_bytes(bytes).ok())?
}
