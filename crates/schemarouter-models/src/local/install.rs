//! Putting a model's files into a folder of their own. A manifest names them, and is replaced last, so
//! an install that is cut off leaves the model that was there.

use std::{
    io::{ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use schemarouter_core::{Error, ErrorCode, Fingerprint, Json, Result};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    LocalModel,
    bert::{Bert, CONFIG, POOLING, TOKENIZER, WEIGHTS},
};

const MANIFEST: &str = "manifest.json";
const FORMAT: u32 = 1;
/// A model's files lie in a folder that is named by the start of their digest.
const FOLDER_DIGITS: usize = 16;
const STAGED: &str = ".installing-";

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
        let is_ours =
            |manifest: &Self| manifest.format == FORMAT && is_digest(&manifest.sha256, 64);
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
        folder.join(self.sha256.get(..FOLDER_DIGITS).unwrap_or_default())
    }
}

impl LocalModel {
    /// Copies the model in `source` into `folder`, in place of any other, once it is seen to run.
    pub fn install(name: &str, source: &Path, folder: &Path) -> Result<Self> {
        if source.is_file() {
            return Err(Error::new(
                ErrorCode::Usage,
                format!("`{}` is a file", source.display()),
            )
            .with_hint("give the folder that holds the model's files"));
        }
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
            let (staged, mut digests, mut bytes) = (
                tempfile::TempDir::with_prefix_in(STAGED, folder)?,
                Sha256::new(),
                0,
            );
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
                sha256: Fingerprint(digests.finalize().into()).to_string(),
                bytes,
                dimensions,
            };
            let files = manifest.files(folder);
            remove(&files)?;
            fs_err::rename(staged.keep(), &files)?;
            let mut written = tempfile::NamedTempFile::new_in(folder)?;
            written.write_all(&serde_json::to_vec_pretty(&manifest)?)?;
            written.persist(folder.join(MANIFEST))?;
            sweep(folder, Some(&files))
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
        fs_err::remove_file(manifest)
            .and_then(|()| sweep(folder, None))
            .map_err(failed)?;
        // Anything else in it is the user's.
        fs_err::remove_dir(folder).unwrap_or_default();
        Ok(true)
    }
}

/// Deletes the files of every model but `kept`, and what an install that was cut off left behind.
fn sweep(folder: &Path, kept: Option<&Path>) -> std::io::Result<()> {
    for entry in fs_err::read_dir(folder)?.flatten() {
        let (name, path) = (entry.file_name(), entry.path());
        let name = name.to_string_lossy();
        if (is_digest(&name, FOLDER_DIGITS) || name.starts_with(STAGED))
            && path.is_dir()
            && Some(&*path) != kept
        {
            remove(&path)?;
        }
    }
    Ok(())
}

fn is_digest(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|digit| digit.is_ascii_hexdigit())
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
            0 => return Ok(Fingerprint(digest.finalize().into()).to_string()),
            length => digest.update(&buffer[..length]),
        }
    }
}
