//! Rechecking whole blobs and receipts, from a reference down to the run that it rests on.

use std::collections::HashSet;

use schemarouter_core::{Error, ErrorCode, Fingerprint, Result};

use super::{Workspace, references::number_of, snapshots::Revision};
use crate::{Origin, Receipt, Target, snapshot::revision_of};

/// What was checked and found unchanged.
#[derive(Debug, Clone, PartialEq, Eq, Default)]
pub struct Verified {
    /// How many revisions of snapshots.
    pub revisions: usize,
    /// The receipts of the runs.
    pub receipts: Vec<Receipt>,
}

impl Workspace {
    /// Checks a reference, snapshot, run or result with all that it rests on; or, without an id,
    /// the whole workspace. The first thing that has changed is the error.
    pub fn verify(&self, id: Option<&str>) -> Result<Verified> {
        let mut receipts = Vec::new();
        let revisions: Vec<&Revision> = match id {
            Some(id) if number_of(id).is_some() => vec![self.cited_revision(id)?],
            Some(id) if id.starts_with("snap-") => self.resource(id)?.revisions().collect(),
            Some(id) => {
                receipts.push(self.runs.verified(id)?);
                Vec::new()
            }
            None => {
                for receipt in self.runs.receipts()? {
                    receipts.push(self.runs.verified(&receipt.run_id.0)?);
                }
                for kept in self.retained() {
                    self.cited_revision(&kept.reference.id)?;
                }
                self.revisions().collect()
            }
        };
        let mut checked = HashSet::new();
        for revision in &revisions {
            self.check_blobs(revision, &mut checked)?;
            self.check_origin(revision, &mut receipts)?;
        }
        let revisions = revisions.len();
        Ok(Verified {
            revisions,
            receipts,
        })
    }

    /// Reads every byte of a revision, but for blobs that are among `checked`.
    pub(super) fn check_blobs(
        &self,
        revision: &Revision,
        checked: &mut HashSet<Fingerprint>,
    ) -> Result<()> {
        let descriptor = &revision.descriptor;
        if revision_of(descriptor.kind, &descriptor.provenance)? != descriptor.revision {
            return Err(mismatch(format!(
                "the provenance of `{}` does not match its revision",
                descriptor.id
            )));
        }
        let mut fresh = revision
            .blobs()
            .into_iter()
            .filter(|&name| checked.insert(name));
        fresh.try_for_each(|name| self.blobs.read(name).map(drop))
    }

    fn cited_revision(&self, id: &str) -> Result<&Revision> {
        let Target { resource, revision } = &self.find_reference(id)?.1.reference.target;
        self.revision(resource, *revision)
            .map_err(|error| error.about(format!("`{id}`")))
    }

    fn check_origin(&self, revision: &Revision, receipts: &mut Vec<Receipt>) -> Result<()> {
        let Origin::Result {
            run_id,
            receipt: expected,
            ..
        } = &revision.descriptor.provenance.origin
        else {
            return Ok(());
        };
        let place = receipts
            .iter()
            .position(|receipt| receipt.run_id == *run_id)
            .unwrap_or(receipts.len());
        if place == receipts.len() {
            receipts.push(self.runs.verified(&run_id.0)?);
        }
        if receipts[place].digest()? == *expected {
            return Ok(());
        }
        let id = &revision.descriptor.id;
        Err(mismatch(format!(
            "the receipt of the run `{run_id}` is not the one that `{id}` was made from"
        )))
    }
}

fn mismatch(message: String) -> Error {
    Error::new(ErrorCode::DigestMismatch, message)
}
