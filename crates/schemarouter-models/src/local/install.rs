//! Putting a model's files into a folder of their own. A manifest names them, and is replaced last, so
//! an install that is cut off leaves the model that was there.

use std::{
    io::{ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use schemarouter_core::{Error, ErrorCode, Json, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    LocalModel,
    bert::{Bert, CONFIG, POOLING, TOKENIZER, WEIGHTS},
};

const MANIFEST: &str = "manifest.json";
const FORMAT: u32 = 1;

/// What is installed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Manifest {
    /// The version of this file.
    pub format: u32,
    /// The model's name on the hub, or that of the folder that it came from.
    pub name: String,
    /// The digest of all of its files.
    pub sha256: String,
    /// Their size.
    pub bytes: u64,
    /// The length of its vectors.
    pub dimensions: usize,
}

impl Manifest {
    pub(super) fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(MANIFEST);
        let text = match std::fs::read_to_string(&path) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(None),
            text => text.map_err(|cause| Error::file(&path, &cause))?,
        };
        let manifest = Json::parse(&text).and_then(|json| json.read::<Self>()).ok();
        let is_ours = |manifest: &Self| {
            manifest.format == FORMAT
                && manifest
                    .sha256
                    .bytes()
                    .all(|digit| digit.is_ascii_hexdigit())
        };
        let refusal = || {
            Error::new(
                ErrorCode::Store,
                format!(
                    "`{}` is damaged, or from a newer SchemaRouter",
                    path.display()
                ),
            )
            .with_hint("`schemarouter model install` or `model remove` replaces it")
        };
        manifest.filter(is_ours).map(Some).ok_or_else(refusal)
    }

    pub(super) fn files(&self, folder: &Path) -> PathBuf {
        folder.join(self.sha256.get(..16).unwrap_or_default())
    }
}

impl LocalModel {
    /// Copies the model in `source` into `folder`, in place of any other, once it is seen to run.
    pub fn install(name: &str, source: &Path, folder: &Path) -> Result<Self> {
        if let Some(absent) = [CONFIG, TOKENIZER, WEIGHTS]
            .into_iter()
            .find(|file| !source.join(file).is_file())
        {
            return Err(Error::new(
                ErrorCode::MissingFile,
                format!("`{}` has no `{absent}`", source.display()),
            )
            .with_hint(format!(
                "a model's folder holds `{CONFIG}`, `{TOKENIZER}` and `{WEIGHTS}`"
            )));
        }
        let dimensions = Bert::load(source)?
            .encode(&[name.to_owned()])?
            .concat()
            .len();
        let copy = || {
            fs_err::create_dir_all(folder)?;
            let (staged, mut digests, mut bytes) =
                (tempfile::tempdir_in(folder)?, Sha256::new(), 0);
            for file in [CONFIG, TOKENIZER, WEIGHTS, POOLING]
                .into_iter()
                .filter(|file| source.join(file).exists())
            {
                let target = staged.path().join(file);
                target.parent().map(fs_err::create_dir_all).transpose()?;
                bytes += fs_err::copy(source.join(file), &target)?;
                digests.update(sha256(&target)?);
            }
            let manifest = Manifest {
                format: FORMAT,
                name: name.to_owned(),
                sha256: hexadecimal(&digests.finalize()),
                bytes,
                dimensions,
            };
            let files = manifest.files(folder);
            remove(&files)?;
            fs_err::rename(staged.keep(), &files)?;
            let mut written = tempfile::NamedTempFile::new_in(folder)?;
            written.write_all(&serde_json::to_vec_pretty(&manifest)?)?;
            written.persist(folder.join(MANIFEST))?;
            let others = fs_err::read_dir(folder)?
                .flatten()
                .map(|entry| entry.path())
                .filter(|other| other.is_dir() && *other != files && other.join(WEIGHTS).exists());
            others.into_iter().try_for_each(|other| remove(&other))
        };
        copy().map_err(|cause| Error::file(folder, &cause))?;
        Self::installed(folder)?.ok_or_else(|| {
            Error::new(
                ErrorCode::Store,
                "the model was removed while it was installed",
            )
        })
    }

    /// Deletes the model that was installed into `folder`, and says whether there was one.
    pub fn remove(folder: &Path) -> Result<bool> {
        let (manifest, failed) = (folder.join(MANIFEST), |cause| Error::file(folder, &cause));
        if !manifest.exists() {
            return Ok(false);
        }
        let files = Manifest::read(folder)
            .ok()
            .flatten()
            .map(|manifest| manifest.files(folder));
        fs_err::remove_file(manifest).map_err(failed)?;
        files
            .iter()
            .try_for_each(|files| remove(files))
            .map_err(failed)?;
        // Anything else in it is the user's.
        fs_err::remove_dir(folder).unwrap_or_default();
        Ok(true)
    }
}

fn remove(folder: &Path) -> std::io::Result<()> {
    if folder.exists() {
        fs_err::remove_dir_all(folder)
    } else {
        Ok(())
    }
}

pub(super) fn sha256(path: &Path) -> std::io::Result<String> {
    let (mut file, mut digest, mut buffer) =
        (fs_err::File::open(path)?, Sha256::new(), vec![0; 1 << 20]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(hexadecimal(&digest.finalize())),
            length => digest.update(&buffer[..length]),
        }
    }
}

fn hexadecimal(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
