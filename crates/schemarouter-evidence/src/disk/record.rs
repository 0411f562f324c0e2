//! Small JSON files that carry their format's version and their own digest.

use std::{fs, io::ErrorKind, path::Path};

use schemarouter_core::{Error, ErrorCode, Fingerprint, Json, Result};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::digest;

const FORMAT: u32 = 1;

#[derive(Deserialize)]
struct Versioned {
    format: u32,
}

#[derive(Serialize, Deserialize)]
struct Sealed {
    format: u32,
    sha256: Fingerprint,
    record: Json,
}

pub(crate) fn write(path: &Path, record: &impl Serialize) -> Result<()> {
    let record = Json::of(record)?;
    let sealed = Sealed {
        format: FORMAT,
        sha256: digest(record.text().as_bytes()),
        record,
    };
    super::write(path, format!("{}\n", Json::of(&sealed)?).as_bytes())
}

/// The record at `path`, if there is such a file.
pub(crate) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let bytes = match fs::read(path) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
        read => read.map_err(|cause| Error::file(path, &cause))?,
    };
    let refusal = |code, cause: &str| Error::new(code, format!("`{}` {cause}", path.display()));
    let damaged = |code, cause: &dyn std::fmt::Display| {
        refusal(code, &format!("is damaged: {cause}"))
            .with_hint("restore it from a copy; nothing was changed")
    };
    let unreadable = |cause: serde_json::Error| damaged(ErrorCode::Store, &cause);
    let Versioned { format } = serde_json::from_slice(&bytes).map_err(unreadable)?;
    if format != FORMAT {
        let cause = format!("is in format {format}, and this version reads format {FORMAT}");
        return Err(refusal(ErrorCode::Store, &cause).with_hint("use a newer SchemaRouter"));
    }
    let Sealed { sha256, record, .. } = serde_json::from_slice(&bytes).map_err(unreadable)?;
    if digest(record.text().as_bytes()) != sha256 {
        let cause = "it does not match its digest";
        return Err(damaged(ErrorCode::DigestMismatch, &cause));
    }
    serde_json::from_str(record.text()).map_err(unreadable)
}

/// Every record in `folder`, in no order.
pub(crate) fn read_all<T: DeserializeOwned>(folder: &Path) -> Result<Vec<T>> {
    let is_record = |path: &&std::path::PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".json") && !name.starts_with('.')
    };
    super::entries(folder)?
        .iter()
        .filter(is_record)
        .filter_map(|path| read(path).transpose())
        .collect()
}
