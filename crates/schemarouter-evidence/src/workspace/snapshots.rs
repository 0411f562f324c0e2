//! Capturing, replacing, opening and deleting snapshots.

use std::collections::HashSet;

use schemarouter_core::{Error, ErrorCode, Fingerprint, Result};
use serde::{Deserialize, Serialize};

use super::{SNAPSHOTS, Workspace, check_uncited, path, unknown};
use crate::{
    Descriptor, Draft, Kind, Origin, Snapshot, Source,
    content::{Content, Store},
    disk,
};

/// Which resource a capture becomes.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Placement {
    /// A new one.
    New,
    /// One whose current revision is the same, or else a new one.
    Shared,
    /// The next revision of one.
    Replacing {
        /// Its id.
        resource: String,
        /// The revision that it must still have.
        expected: Fingerprint,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Resource {
    pub(super) number: usize,
    pub(super) current: Revision,
    earlier: Vec<Revision>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Revision {
    pub(super) descriptor: Descriptor,
    content: Fingerprint,
    index: Fingerprint,
}

impl Resource {
    pub(super) fn revisions(&self) -> impl Iterator<Item = &Revision> {
        self.earlier.iter().chain([&self.current])
    }
}

impl Revision {
    pub(super) fn blobs(&self) -> HashSet<Fingerprint> {
        HashSet::from([self.descriptor.provenance.digest, self.content, self.index])
    }
}

impl Workspace {
    /// The current revision of every resource, oldest resource first.
    pub fn snapshots(&self) -> impl Iterator<Item = &Descriptor> {
        self.resources
            .values()
            .map(|resource| &resource.current.descriptor)
    }

    /// The current revision of one resource.
    pub fn current(&self, id: &str) -> Result<&Descriptor> {
        Ok(&self.resource(id)?.current.descriptor)
    }

    /// Opens a revision, whether it is the current one or not.
    pub fn snapshot(&self, id: &str, revision: Fingerprint) -> Result<Snapshot<'_>> {
        let stored = self.revision(id, revision)?;
        let index = serde_json::from_slice(&self.blobs.read(stored.index)?).map_err(|cause| {
            Error::new(
                ErrorCode::Store,
                format!("the index of `{id}` cannot be read: {cause}"),
            )
        })?;
        Ok(Snapshot {
            descriptor: &stored.descriptor,
            stale: self.current(id)?.revision != revision,
            content: Content {
                store: Store::Disk(&self.blobs),
                index,
            },
            sound_series: &self.sound_series,
        })
    }

    /// Reads `source` as `kind` and retains it. A source that is refused changes nothing.
    pub fn capture(
        &mut self,
        source: Source,
        kind: Kind,
        placement: Placement,
    ) -> Result<Descriptor> {
        self.retain(Draft::read(source, kind, &self.limits)?, placement)
    }

    /// Retains what was read already.
    pub fn retain(&mut self, mut draft: Draft, placement: Placement) -> Result<Descriptor> {
        let replaced = match &placement {
            Placement::Replacing { resource, expected } => {
                self.check_current(resource, *expected)?;
                draft.descriptor.id.clone_from(resource);
                Some(self.resource(resource)?.clone())
            }
            _ => None,
        };
        let revision = self.store(draft)?;
        let is_same = |other: &Descriptor| other.revision == revision.descriptor.revision;
        if placement == Placement::Shared
            && let Some(same) = self.snapshots().find(|other| is_same(other))
        {
            return Ok(same.clone());
        }
        let earlier = replaced.iter().flat_map(Resource::revisions);
        let last_number = self.resources.last().map_or(0, |(_, last)| last.number);
        let resource = Resource {
            number: replaced
                .as_ref()
                .map_or(last_number + 1, |resource| resource.number),
            earlier: earlier
                .filter(|other| !is_same(&other.descriptor))
                .cloned()
                .collect(),
            current: revision,
        };
        let descriptor = resource.current.descriptor.clone();
        self.save(SNAPSHOTS, &descriptor.id, &resource)?;
        self.resources.insert(descriptor.id.clone(), resource);
        Ok(descriptor)
    }

    /// Deletes a resource that no reference cites, with all of its revisions.
    pub fn delete_snapshot(&mut self, id: &str) -> Result<()> {
        let mut unused: HashSet<_> = self
            .resource(id)?
            .revisions()
            .flat_map(Revision::blobs)
            .collect();
        let citers = self
            .retained()
            .filter(|kept| kept.reference.target.resource == id);
        check_uncited(id, citers.map(|kept| &kept.reference.id))?;
        disk::remove(&path(&self.folder, SNAPSHOTS, id))?;
        self.resources.shift_remove(id);
        for name in self.revisions().flat_map(Revision::blobs) {
            unused.remove(&name);
        }
        unused
            .into_iter()
            .try_for_each(|name| self.blobs.remove(name))
    }

    /// Deletes a kept run from which no snapshot was made.
    pub fn delete_run(&mut self, id: &str) -> Result<()> {
        let run = self.runs.receipt(id)?.0.run_id;
        let descriptors = self.revisions().map(|revision| &revision.descriptor);
        let citers = descriptors.filter(|descriptor| {
            matches!(&descriptor.provenance.origin, Origin::Result { run_id, .. } if *run_id == run)
        });
        check_uncited(&run.0, citers.map(|descriptor| &descriptor.id))?;
        self.runs.remove(&run.0)
    }

    pub(super) fn check_current(&self, id: &str, revision: Fingerprint) -> Result<()> {
        let current = self.current(id)?.revision;
        if current == revision {
            return Ok(());
        }
        let message = format!(
            "`{}` is not the current revision of `{id}`",
            revision.short()
        );
        Err(Error::new(ErrorCode::StaleRevision, message)
            .with_hint(format!("the current one is `{current}`")))
    }

    pub(super) fn resource(&self, id: &str) -> Result<&Resource> {
        self.resources
            .get(id)
            .ok_or_else(|| unknown("snapshot", id))
    }

    pub(super) fn revision(&self, id: &str, revision: Fingerprint) -> Result<&Revision> {
        let found = self
            .resource(id)?
            .revisions()
            .find(|stored| stored.descriptor.revision == revision);
        found.ok_or_else(|| unknown("revision", &revision.to_string()).about(format!("`{id}`")))
    }

    pub(super) fn revisions(&self) -> impl Iterator<Item = &Revision> {
        self.resources.values().flat_map(Resource::revisions)
    }

    fn store(&self, draft: Draft) -> Result<Revision> {
        let digest = draft.descriptor.provenance.digest;
        self.blobs.put_as(digest, &draft.source)?;
        if let Some(derived) = &draft.derived {
            self.blobs.put_as(draft.content, derived)?;
        }
        Ok(Revision {
            content: draft.content,
            index: self.blobs.put(draft.index.text().as_bytes())?,
            descriptor: draft.descriptor,
        })
    }
}
