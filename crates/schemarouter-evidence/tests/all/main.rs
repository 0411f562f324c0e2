//! The engine through its public interface.
#![cfg(test)]

mod files;
mod geometry;
mod properties;
mod storage;

use schemarouter_core::Result;
use schemarouter_evidence::{
    Descriptor, Kind, Limits, Placement, Reading, Reference, Selection, Snapshot, Source, Workspace,
};
use tempfile::TempDir;

/// A workspace with one snapshot.
struct Desk {
    workspace: Workspace,
    descriptor: Descriptor,
    folder: TempDir,
}

impl Desk {
    fn reading(bytes: impl Into<Vec<u8>>, kind: Kind, reading: Reading) -> Result<Self> {
        let folder = tempfile::tempdir().unwrap();
        let mut workspace = Workspace::open(folder.path(), Limits::default())?;
        let source = Source::synthetic("sample", bytes).read_as(reading);
        let descriptor = workspace.capture(source, kind, Placement::New)?;
        Ok(Self {
            workspace,
            descriptor,
            folder,
        })
    }

    fn new(bytes: impl Into<Vec<u8>>, kind: Kind) -> Self {
        Self::reading(bytes, kind, Reading::default()).unwrap()
    }

    fn snapshot(&self) -> Snapshot<'_> {
        self.workspace
            .snapshot(&self.descriptor.id, self.descriptor.revision)
            .unwrap()
    }

    fn reference(&mut self, selection: Selection) -> Result<Reference> {
        self.workspace
            .reference(&self.descriptor.id, self.descriptor.revision, selection)
    }
}
