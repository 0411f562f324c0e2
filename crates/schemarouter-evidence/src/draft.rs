//! A source that has been read and not yet retained. Reading is the slow part of a capture, and it
//! needs no workspace.

use std::borrow::Cow;

use schemarouter_core::{Error, ErrorCode, Fingerprint, Json, Result, excerpt};

use crate::{
    Descriptor, Kind, Limits, Provenance, Snapshot, Source,
    content::{Content, Index, Store},
    disk::digest,
    formats::{self, Prepared},
    snapshot::{SoundSeries, revision_of},
};

/// A snapshot in memory alone, until a [`Workspace`](crate::Workspace) retains it.
#[derive(Debug)]
pub struct Draft {
    pub(crate) descriptor: Descriptor,
    pub(crate) source: Vec<u8>,
    /// What views read, where that is not the source.
    pub(crate) derived: Option<Vec<u8>>,
    pub(crate) content: Fingerprint,
    pub(crate) index: Json,
    sound_series: SoundSeries,
}

impl Draft {
    /// Reads `source` as `kind`. Whatever is wrong or doubtful in it is refused.
    pub fn read(source: Source, kind: Kind, limits: &Limits) -> Result<Self> {
        let name = excerpt(&source.name, 256).into_owned();
        let Prepared {
            content,
            cuts,
            shape,
            notes,
        } = formats::prepare(&source, kind, limits)
            .map_err(|error| error.about(format!("`{name}`")))?;
        let (derived, origin) = beside(&source.bytes, content);
        let provenance = Provenance {
            origin: source.origin,
            digest: digest(&source.bytes),
            reading: source.reading,
        };
        let content = derived.as_deref().map_or(provenance.digest, digest);
        let bytes = derived.as_ref().unwrap_or(&source.bytes);
        let index = Index::new(content, bytes, origin, &cuts, shape);
        Ok(Self {
            descriptor: Descriptor {
                id: new_id()?,
                name,
                kind,
                revision: revision_of(kind, &provenance)?,
                bytes: source.bytes.len(),
                provenance,
                captured_at: jiff::Timestamp::now(),
                notes,
            },
            source: source.bytes,
            derived,
            content,
            index: Json::of(&index)?,
            sound_series: SoundSeries::default(),
        })
    }

    /// Opens it, to look before anything is retained.
    pub fn snapshot(&self) -> Result<Snapshot<'_>> {
        Ok(Snapshot {
            descriptor: &self.descriptor,
            stale: false,
            content: Content {
                store: Store::Memory(self.derived.as_ref().unwrap_or(&self.source)),
                index: self.index.read()?,
            },
            sound_series: &self.sound_series,
        })
    }
}

/// The content if it differs from its source; and else the byte of the source at which it starts.
fn beside(source: &[u8], content: Cow<'_, [u8]>) -> (Option<Vec<u8>>, usize) {
    match content {
        Cow::Borrowed(rest) => (None, source.len() - rest.len()),
        Cow::Owned(other) => (Some(other).filter(|other| other != source), 0),
    }
}

/// Random, so that the id of a deleted snapshot never means another.
fn new_id() -> Result<String> {
    let random = getrandom::u64()
        .map_err(|cause| Error::new(ErrorCode::Io, format!("no randomness: {cause}")))?;
    Ok(format!("snap-{:012x}", random >> 16))
}
