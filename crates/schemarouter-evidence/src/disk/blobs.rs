//! Bytes named by their plain SHA-256, so that `sha256sum` can check them too.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, Read, Seek, SeekFrom},
    ops::Range,
    path::PathBuf,
};

use schemarouter_core::{Error, ErrorCode, Fingerprint, Result};
use sha2::{Digest, Sha256};

pub(crate) fn digest(bytes: &[u8]) -> Fingerprint {
    Fingerprint(Sha256::digest(bytes).into())
}

/// A folder of blobs. Nothing comes out of it unchecked.
#[derive(Debug, Clone)]
pub(crate) struct Blobs(pub(crate) PathBuf);

impl Blobs {
    /// Writes even a blob that is there already, which mends one that was altered.
    pub(crate) fn put(&self, bytes: &[u8]) -> Result<Fingerprint> {
        let name = digest(bytes);
        self.put_as(name, bytes).map(|()| name)
    }

    /// As [`Self::put`], for bytes whose digest is known.
    pub(crate) fn put_as(&self, name: Fingerprint, bytes: &[u8]) -> Result<()> {
        super::write(&self.path(name), bytes)
    }

    pub(crate) fn read(&self, name: Fingerprint) -> Result<Vec<u8>> {
        self.checked(name, fs::read(self.path(name)), name)
    }

    /// A part of a blob, whose own digest is `expected`.
    pub(crate) fn read_part(
        &self,
        name: Fingerprint,
        part: Range<usize>,
        expected: Fingerprint,
    ) -> Result<Vec<u8>> {
        let read = File::open(self.path(name)).and_then(|mut file| {
            let mut bytes = Vec::with_capacity(part.len());
            file.seek(SeekFrom::Start(part.start as u64))?;
            file.take(part.len() as u64).read_to_end(&mut bytes)?;
            Ok(bytes)
        });
        self.checked(name, read, expected)
    }

    pub(crate) fn remove(&self, name: Fingerprint) -> Result<()> {
        super::remove(&self.path(name))
    }

    fn path(&self, name: Fingerprint) -> PathBuf {
        self.0.join(name.to_string())
    }

    fn checked(
        &self,
        name: Fingerprint,
        read: io::Result<Vec<u8>>,
        expected: Fingerprint,
    ) -> Result<Vec<u8>> {
        let cause = match read {
            Ok(bytes) if digest(&bytes) == expected => return Ok(bytes),
            Ok(_) => "does not match its digest",
            Err(cause) if cause.kind() == ErrorKind::NotFound => "is missing",
            Err(cause) => return Err(Error::file(&self.path(name), &cause)),
        };
        Err(Error::new(
            ErrorCode::DigestMismatch,
            format!("the blob `{}` {cause}", self.path(name).display()),
        )
        .with_hint("it was changed after it was retained; restore it from a copy"))
    }
}
