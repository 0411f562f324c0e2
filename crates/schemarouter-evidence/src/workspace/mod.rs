//! A folder of snapshots, references and authored state, with one owner at a time.

mod contexts;
mod document;
mod presentation;
mod references;
mod snapshots;
mod verify;

use std::{
    collections::BTreeMap,
    fs::{File, TryLockError},
    ops::Deref,
    path::{Path, PathBuf},
};

pub use contexts::{Context, Segment};
pub use document::Document;
use indexmap::IndexMap;
pub use presentation::{Presentation, Preset};
pub use references::{Citation, Listed};
use schemarouter_core::{Error, ErrorCode, Result, excerpt};
use serde::Serialize;
pub use snapshots::Placement;
pub use verify::Verified;

use crate::{
    Limits, Runs,
    disk::{self, Blobs, record},
    snapshot::SoundSeries,
};

const BLOBS: &str = "blobs";
const SNAPSHOTS: &str = "snapshots";
const REFERENCES: &str = "references";
const CONTEXTS: &str = "contexts";
const DOCUMENT: &str = "document";
const PRESENTATION: &str = "presentation";

/// Snapshots, references to parts of them, saved contexts and one authored document. A change is on
/// disk before its method returns.
#[derive(Debug)]
pub struct Workspace {
    folder: PathBuf,
    limits: Limits,
    blobs: Blobs,
    runs: Runs,
    /// Oldest first.
    resources: IndexMap<String, snapshots::Resource>,
    references: BTreeMap<usize, Numbered<references::Retained>>,
    contexts: BTreeMap<usize, Numbered<Context>>,
    history: document::History,
    presentation: Presentation,
    sound_series: SoundSeries,
    /// The system lets go of it when the process ends, however that happens.
    _lock: Option<File>,
}

/// A record that leaves its number behind when it is deleted, so that no id ever means two things.
#[derive(Debug, Serialize, serde::Deserialize)]
struct Numbered<T> {
    number: usize,
    live: Option<T>,
}

impl Workspace {
    /// Becomes the owner of the workspace at `root`, which is made if need be.
    pub fn open(root: &Path, limits: Limits) -> Result<Self> {
        Runs::open(root)?;
        let workspace = Self::load(root, limits, Some(lock(root)?))?;
        for part in ["", BLOBS, SNAPSHOTS, REFERENCES, CONTEXTS] {
            disk::sweep(&workspace.folder.join(part))?;
        }
        Ok(workspace)
    }

    /// Reads a workspace as it is now, whoever owns it, and writes nothing.
    pub fn read_only(root: &Path) -> Result<impl Deref<Target = Self> + use<>> {
        if !disk::is_workspace(root)? {
            let message = format!("`{}` is not a workspace", root.display());
            return Err(Error::new(ErrorCode::MissingFile, message));
        }
        Self::load(root, Limits::default(), None).map(Box::new)
    }

    /// Its kept runs.
    pub fn runs(&self) -> &Runs {
        &self.runs
    }

    /// The bounds on its snapshots.
    pub fn limits(&self) -> Limits {
        self.limits
    }

    fn load(root: &Path, limits: Limits, lock: Option<File>) -> Result<Self> {
        let folder = authoring(root);
        // What cites is read before what it cites, in case an owner is adding to both.
        let contexts = numbered(&folder.join(CONTEXTS))?;
        let references = numbered(&folder.join(REFERENCES))?;
        let mut resources: Vec<snapshots::Resource> = record::read_all(&folder.join(SNAPSHOTS))?;
        resources.sort_by_key(|resource| resource.number);
        let by_id =
            |resource: snapshots::Resource| (resource.current.descriptor.id.clone(), resource);
        Ok(Self {
            limits,
            blobs: Blobs(folder.join(BLOBS)),
            runs: Runs::at(root),
            resources: resources.into_iter().map(by_id).collect(),
            references,
            contexts,
            history: record::read(&path(&folder, "", DOCUMENT))?.unwrap_or_default(),
            presentation: record::read(&path(&folder, "", PRESENTATION))?.unwrap_or_default(),
            sound_series: SoundSeries::default(),
            _lock: lock,
            folder,
        })
    }

    fn save(&self, part: &str, name: &str, record: &impl Serialize) -> Result<()> {
        record::write(&path(&self.folder, part, name), record)
    }
}

fn authoring(root: &Path) -> PathBuf {
    root.join("authoring")
}

fn path(folder: &Path, part: &str, name: &str) -> PathBuf {
    folder.join(part).join(format!("{name}.json"))
}

fn numbered<T: serde::de::DeserializeOwned>(folder: &Path) -> Result<BTreeMap<usize, Numbered<T>>> {
    let records: Vec<Numbered<T>> = record::read_all(folder)?;
    let records: BTreeMap<_, _> = records
        .into_iter()
        .map(|record| (record.number, record))
        .collect();
    if next_number(&records) == records.len() + 1 {
        return Ok(records);
    }
    let message = format!(
        "`{}` is damaged: one of its files is missing",
        folder.display()
    );
    Err(Error::new(ErrorCode::Store, message)
        .with_hint("restore it from a copy; nothing was changed"))
}

fn next_number<T>(records: &BTreeMap<usize, T>) -> usize {
    records.last_key_value().map_or(1, |(last, _)| last + 1)
}

fn lock(root: &Path) -> Result<File> {
    let path = authoring(root).join("owner.lock");
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = disk::make_folder(&authoring(root))
        .and_then(|()| options.create(true).append(true).open(&path))
        .map_err(|cause| Error::file(&path, &cause))?;
    match file.try_lock() {
        Ok(()) => Ok(file),
        Err(TryLockError::WouldBlock) => Err(Error::new(
            ErrorCode::WorkspaceBusy,
            format!("another process owns the workspace `{}`", root.display()),
        )
        .with_hint("end the `agent`, `console` or `serve` that uses it, or use another folder")),
        Err(TryLockError::Error(cause)) => Err(Error::file(&path, &cause)),
    }
}

fn unknown(thing: &str, id: &str) -> Error {
    Error::new(
        ErrorCode::UnknownResource,
        format!("there is no {thing} `{}`", excerpt(id, 64)),
    )
}

/// Refuses to delete `id` while anything is among `citers`.
fn check_uncited<'a>(id: &str, citers: impl Iterator<Item = &'a String>) -> Result<()> {
    let mut citers = citers.peekable();
    if citers.peek().is_none() {
        return Ok(());
    }
    let message = format!("`{id}` is cited by {}", schemarouter_core::listed(citers));
    Err(Error::new(ErrorCode::StillCited, message).with_hint("delete those first"))
}
