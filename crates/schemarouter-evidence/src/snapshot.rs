//! One revision of a captured resource, open for reading.

use std::{collections::HashSet, fmt};

use parking_lot::Mutex;
use schemarouter_core::{Error, ErrorCode, Fingerprint, Json, Result};
use serde::{Deserialize, Serialize};

use crate::{Axes, Provenance, content::Content};

/// How a snapshot's bytes are understood.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Plain text.
    Text,
    /// A CSV file, or a JSON list of records.
    Table,
    /// One JSON value.
    Json,
    /// A PNG image.
    #[serde(alias = "png")]
    Image,
    /// An OBJ or STL mesh.
    Mesh,
    /// Crystal structures, as OPTIMADE gives them.
    Structure,
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One revision of a resource, in brief.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    /// The resource, which keeps its id when it is replaced.
    pub id: String,
    /// What people call it.
    pub name: String,
    /// How it is understood.
    pub kind: Kind,
    /// A digest of the bytes' digest, the kind and the provenance.
    pub revision: Fingerprint,
    /// The size of the retained bytes.
    pub bytes: usize,
    /// Where they came from.
    pub provenance: Provenance,
    /// When they were captured.
    pub captured_at: jiff::Timestamp,
    /// What reading them passed over.
    pub notes: Vec<String>,
}

/// The series that were found sound, by revision.
pub(crate) type SoundSeries = Mutex<HashSet<(Fingerprint, Axes)>>;

/// One revision of a resource, open for reading.
#[derive(Debug)]
pub struct Snapshot<'a> {
    /// Which it is.
    pub descriptor: &'a Descriptor,
    /// Whether it has been replaced.
    pub stale: bool,
    pub(crate) content: Content<'a>,
    pub(crate) sound_series: &'a SoundSeries,
}

pub(crate) fn revision_of(kind: Kind, provenance: &Provenance) -> Result<Fingerprint> {
    Ok(Fingerprint::of([
        provenance.digest.as_ref(),
        kind.to_string().as_bytes(),
        Json::of(provenance)?.text().as_bytes(),
    ]))
}

impl Snapshot<'_> {
    pub(crate) fn expect(&self, kind: Kind) -> Result<()> {
        match self.descriptor.kind == kind {
            true => Ok(()),
            false => Err(self.is_not(&kind.to_string())),
        }
    }

    pub(crate) fn is_not(&self, wanted: &str) -> Error {
        let Descriptor { id, kind, .. } = self.descriptor;
        unfit(format!(
            "`{id}` is of kind `{kind}`, and this needs {wanted}"
        ))
    }
}

pub(crate) fn unfit(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidSelection, message)
}
