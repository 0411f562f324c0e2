//! Files that appear whole or not at all, and only for their owner.
//!
//! Every change to a workspace is some blobs, which nothing names yet, and then one record. So a
//! crash leaves the old state or the new, and a change costs its own size.

mod blobs;
pub(crate) mod record;

use std::{
    fs::{self, DirBuilder, File},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

pub(crate) use blobs::{Blobs, digest};
use schemarouter_core::{Error, Result};

const UNFINISHED_PREFIX: &str = ".unfinished-";
const MARKER_FILE: &str = "schemarouter-workspace.json";
const MARKER: &str = "evidence workspace";

/// Makes `root` a workspace, or checks that it is one that this version can use.
pub(crate) fn establish(root: &Path) -> Result<()> {
    if is_workspace(root)? {
        return Ok(());
    }
    record::write(&root.join(MARKER_FILE), &MARKER)
}

pub(crate) fn is_workspace(root: &Path) -> Result<bool> {
    Ok(record::read::<String>(&root.join(MARKER_FILE))?.is_some())
}

pub(crate) fn make_folder(folder: &Path) -> io::Result<()> {
    if folder.is_dir() {
        return Ok(());
    }
    make_folder(parent(folder))?;
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)?;
    sync(parent(folder))
}

/// Replaces the file at `path`. The bytes are on disk when this returns.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        let mut file = unfinished(parent(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        sync(parent(path))
    };
    write().map_err(|cause| Error::file(path, &cause))
}

/// A new file in `folder`, which goes when it is dropped.
pub(crate) fn unfinished(folder: &Path) -> io::Result<tempfile::NamedTempFile> {
    make_folder(folder)?;
    tempfile::Builder::new()
        .prefix(UNFINISHED_PREFIX)
        .tempfile_in(folder)
}

pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path).and_then(|()| sync(parent(path))) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::file(path, &cause)),
        _ => Ok(()),
    }
}

/// What `folder` holds; nothing where it does not exist.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let listed =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    match listed {
        Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed.map_err(|cause| Error::file(folder, &cause)),
    }
}

/// Removes what a killed owner left half written.
pub(crate) fn sweep(folder: &Path) -> Result<()> {
    for path in entries(folder)? {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with(UNFINISHED_PREFIX) {
            remove(&path)?;
        }
    }
    Ok(())
}

fn parent(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// A new name is durable only once its folder is. Only Unix can open a folder for that.
fn sync(folder: &Path) -> io::Result<()> {
    if cfg!(unix) {
        File::open(folder)?.sync_all()?;
    }
    Ok(())
}
