//! Bytes to capture: where they came from, and how to read them.

use std::{collections::BTreeMap, fs, io::Read, path::Path};

use schemarouter_core::{Error, ErrorCode, FieldPath, Fingerprint, Result, Route, RunId};
use serde::{Deserialize, Serialize};

use crate::Limits;

/// Bytes to capture.
#[derive(Debug, Clone, PartialEq)]
pub struct Source {
    /// What people call it.
    pub name: String,
    /// The bytes, which are retained as they are.
    pub bytes: Vec<u8>,
    /// Where they came from.
    pub origin: Origin,
    /// How to read them.
    pub reading: Reading,
    /// The declared units of a JSON source's fields.
    pub units: BTreeMap<FieldPath, String>,
}

/// Where a snapshot's bytes came from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(
    tag = "source",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Origin {
    /// A local file.
    File {
        /// Its absolute path when it was captured.
        path: String,
    },
    /// A result that was kept.
    Result {
        /// The result's id.
        result: String,
        /// Its run.
        run_id: RunId,
        /// The route that gave it.
        route: Route,
        /// The digest of the run's receipt.
        receipt: Fingerprint,
    },
    /// An example that was made up, and is evidence of nothing.
    Synthetic,
}

/// What a reader cannot safely tell from the bytes.
#[derive(Debug, Clone, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Reading {
    /// The encoding of text, by its WHATWG label; UTF-8 where unset. A byte-order mark wins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// A table's separator.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<char>,
    /// The line of a table's header, counted from 1; 0 where it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header_row: Option<usize>,
    /// Whether the row below the header holds the columns' units.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub units_row: bool,
    /// Whether a column that the header leaves blank is named by its number.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unnamed_columns: bool,
    /// Whether a table's quotation marks are ordinary characters.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub literal_quotes: bool,
    /// The decimal mark of a table's numbers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
    /// Reads the source as JSON, and takes the part at this pointer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pointer: Option<String>,
}

/// What stands before a number's fraction.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum DecimalMark {
    /// `12.5`
    #[serde(rename = ".")]
    Point,
    /// `12,5`
    #[serde(rename = ",")]
    Comma,
}

/// All that a revision says about its bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Provenance {
    /// Where they came from.
    #[serde(flatten)]
    pub origin: Origin,
    /// Their SHA-256.
    pub digest: Fingerprint,
    /// How they were read.
    pub reading: Reading,
}

impl Source {
    /// Bytes of any origin, read in the usual way.
    pub fn new(name: impl Into<String>, bytes: impl Into<Vec<u8>>, origin: Origin) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into(),
            origin,
            reading: Reading::default(),
            units: BTreeMap::new(),
        }
    }

    /// An example, labelled as one.
    pub fn synthetic(name: impl Into<String>, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(name, bytes, Origin::Synthetic)
    }

    /// A regular file as it is now.
    pub fn file(path: &Path, limits: &Limits) -> Result<Self> {
        let failed = |cause| Error::file(path, &cause);
        let about = |error: Error| error.about(format!("`{}`", path.display()));
        // Before it is opened, since opening a pipe waits for a writer.
        let metadata = fs::metadata(path).map_err(failed)?;
        if !metadata.is_file() {
            return Err(about(Error::new(
                ErrorCode::Usage,
                "it is not a regular file",
            )));
        }
        let length = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        limits.check_bytes(length).map_err(about)?;
        let mut bytes = Vec::with_capacity(length);
        let most = (limits.max_bytes as u64).saturating_add(1);
        fs::File::open(path)
            .and_then(|file| file.take(most).read_to_end(&mut bytes))
            .map_err(failed)?;
        let origin = Origin::File {
            path: fs::canonicalize(path)
                .map_err(failed)?
                .display()
                .to_string(),
        };
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Self::new(name, bytes, origin))
    }

    /// Sets how it is read.
    #[must_use]
    pub fn read_as(self, reading: Reading) -> Self {
        Self { reading, ..self }
    }
}
