//! Verifying a workspace offline. A schema that has moved on is reported apart: the evidence still stands.

use schemarouter_core::{Fingerprint, Result, Route};
use schemarouter_evidence::Workspace;
use serde::Serialize;

use super::intent::Edition;
use crate::Router;

/// What was checked. A digest that does not match is an error instead.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Verification {
    /// Always true.
    pub verified: bool,
    /// How many revisions of snapshots.
    pub revisions: usize,
    /// How many runs, each with its receipt, plan and results.
    pub runs: usize,
    /// The routes of those runs that are no longer as they were.
    pub drift: Vec<Drift>,
}

/// A route that changed after a result of it was kept.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Drift {
    /// The route.
    pub route: Route,
    /// Its fingerprint on the receipt.
    pub kept: Fingerprint,
    /// Its fingerprint now; none where this router does not have it.
    pub current: Option<Fingerprint>,
}

/// Checks a reference, snapshot, run or result with all that it rests on, or else the whole workspace.
pub fn verify(workspace: &Workspace, router: &Router, id: Option<&str>) -> Result<Verification> {
    let verified = workspace.verify(id)?;
    let mut drift = Vec::new();
    for result in verified
        .receipts
        .iter()
        .flat_map(|receipt| &receipt.results)
    {
        let found = Drift {
            route: result.route.clone(),
            kept: result.schema_fingerprint,
            current: Edition::of(router, &result.route).map(|edition| edition.schema),
        };
        if found.current != Some(found.kept) && !drift.contains(&found) {
            drift.push(found);
        }
    }
    Ok(Verification {
        verified: true,
        revisions: verified.revisions,
        runs: verified.receipts.len(),
        drift,
    })
}
