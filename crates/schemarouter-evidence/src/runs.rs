//! Results that were kept, each run under a receipt. Any process may publish one at any time: a run
//! has a folder of its own, and exists once its receipt does.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use schemarouter_core::{
    Error, ErrorCode, FieldPath, Fingerprint, Json, Result, Route, RunId, excerpt,
};
use serde::{Deserialize, Serialize};

use crate::{
    Kind, Origin, Source,
    disk::{self, Blobs, digest, record},
};

const RECEIPT_FILE: &str = "receipt.json";
const MAX_ID_BYTES: usize = 128;

/// The kept runs of a workspace.
#[derive(Debug, Clone)]
pub struct Runs(PathBuf);

/// A run to keep.
#[derive(Debug, Clone, PartialEq)]
pub struct Publication {
    /// Its id: letters, digits, `-` and `_`.
    pub run_id: RunId,
    /// What was asked for.
    pub plan: Json,
    /// What came of it.
    pub results: Vec<ResultToKeep>,
}

/// One result of a [`Publication`].
#[derive(Debug, Clone, PartialEq)]
pub struct ResultToKeep {
    /// The route that gave it.
    pub route: Route,
    /// The endpoint's fingerprint when it was called.
    pub schema_fingerprint: Fingerprint,
    /// And its tool's.
    pub tool_fingerprint: Fingerprint,
    /// The projected data.
    pub data: Json,
    /// MCP content blocks that came beside it.
    pub attachments: Vec<Json>,
    /// The declared units of its fields.
    pub units: BTreeMap<FieldPath, String>,
    /// Whether the tool had further pages.
    pub partial: bool,
}

/// What a run did, and the digests that show its results unchanged.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    /// The run, as its trace names it too.
    pub run_id: RunId,
    /// When it was kept.
    pub kept_at: jiff::Timestamp,
    /// The SHA-256 of its plan.
    pub plan_digest: Fingerprint,
    /// Its results.
    pub results: Vec<KeptResult>,
}

/// One result on a [`Receipt`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct KeptResult {
    /// The run's id, a dot and the result's place.
    pub id: String,
    /// The route that gave it.
    pub route: Route,
    /// The endpoint's fingerprint when it was called.
    pub schema_fingerprint: Fingerprint,
    /// And its tool's.
    pub tool_fingerprint: Fingerprint,
    /// The SHA-256 of its data as compact JSON.
    pub digest: Fingerprint,
    /// The size of that.
    pub bytes: usize,
    /// The SHA-256 of its attachments.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attachments_digest: Option<Fingerprint>,
    /// The declared units of its fields.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub units: BTreeMap<FieldPath, String>,
    /// Whether the tool had further pages.
    pub partial: bool,
}

impl Receipt {
    /// The digest by which a snapshot names it.
    pub fn digest(&self) -> Result<Fingerprint> {
        Ok(digest(Json::of(self)?.text().as_bytes()))
    }
}

impl Runs {
    /// The runs of the workspace at `root`, which is made if need be. It fails unless one could be published now.
    pub fn open(root: &Path) -> Result<Self> {
        disk::establish(root)?;
        let runs = Self::at(root);
        disk::unfinished(&runs.0).map_err(|cause| Error::file(&runs.0, &cause))?;
        Ok(runs)
    }

    pub(crate) fn at(root: &Path) -> Self {
        Self(root.join("runs"))
    }

    /// Keeps a run. A run that is kept already stays as it is.
    pub fn publish(&self, run: &Publication) -> Result<Receipt> {
        let blobs = self.blobs(&run.run_id.0)?;
        if let Some(receipt) = record::read(&blobs.0.join(RECEIPT_FILE))? {
            return Ok(receipt);
        }
        let put = |value: &Json| blobs.put(value.text().as_bytes());
        let keep = |(place, result): (usize, &ResultToKeep)| {
            let attachments = result
                .attachments
                .first()
                .map(|_| Json::array(result.attachments.clone()));
            Ok(KeptResult {
                id: format!("{}.{place}", run.run_id),
                route: result.route.clone(),
                schema_fingerprint: result.schema_fingerprint,
                tool_fingerprint: result.tool_fingerprint,
                digest: put(&result.data)?,
                bytes: result.data.text().len(),
                attachments_digest: attachments.as_ref().map(put).transpose()?,
                units: result.units.clone(),
                partial: result.partial,
            })
        };
        let receipt = Receipt {
            run_id: run.run_id.clone(),
            kept_at: jiff::Timestamp::now(),
            plan_digest: put(&run.plan)?,
            results: run
                .results
                .iter()
                .enumerate()
                .map(keep)
                .collect::<Result<_>>()?,
        };
        record::write(&blobs.0.join(RECEIPT_FILE), &receipt).map(|()| receipt)
    }

    /// Every receipt, oldest first.
    pub fn receipts(&self) -> Result<Vec<Receipt>> {
        let folders = disk::entries(&self.0)?
            .into_iter()
            .filter(|path| path.is_dir());
        let read =
            folders.filter_map(|folder| record::read(&folder.join(RECEIPT_FILE)).transpose());
        let mut receipts: Vec<Receipt> = read.collect::<Result<_>>()?;
        receipts.sort_by_key(|receipt| receipt.kept_at);
        Ok(receipts)
    }

    /// The receipt of a run or of one of its results, once every digest on it is checked.
    pub fn verified(&self, id: &str) -> Result<Receipt> {
        let (receipt, blobs) = self.receipt(id)?;
        blobs.read(receipt.plan_digest)?;
        for result in &receipt.results {
            blobs.read(result.digest)?;
            result
                .attachments_digest
                .map(|name| blobs.read(name))
                .transpose()?;
        }
        Ok(receipt)
    }

    /// A result as `{"receipt", "plan", "data", "attachments"}`.
    pub fn inspect(&self, id: &str) -> Result<Json> {
        let (receipt, blobs) = self.receipt(id)?;
        let (result, read) = (result_on(&receipt, id)?, |name| json(&blobs, name));
        Ok(Json::object([
            ("receipt", Json::of(&receipt)?),
            ("plan", read(receipt.plan_digest)?),
            ("data", read(result.digest)?),
            (
                "attachments",
                result
                    .attachments_digest
                    .map_or(Ok(Json::array([])), read)?,
            ),
        ]))
    }

    /// A verified result, to be captured as `kind`: the part of its data at `pointer`, or its PNG attachment.
    pub fn source(&self, id: &str, kind: Kind, pointer: &str) -> Result<Source> {
        let (receipt, blobs) = (self.verified(id)?, self.blobs(id)?);
        let result = result_on(&receipt, id)?;
        let origin = Origin::Result {
            result: result.id.clone(),
            run_id: receipt.run_id.clone(),
            route: result.route.clone(),
            receipt: receipt.digest()?,
        };
        let name = format!("{}{}", result.route, excerpt(pointer, 80));
        if kind == Kind::Image {
            let blocks = result
                .attachments_digest
                .map(|name| json(&blobs, name))
                .transpose()?;
            return Ok(Source::new(
                name,
                png(&blocks.unwrap_or_default(), pointer)?,
                origin,
            ));
        }
        let mut source = Source::new(name, blobs.read(result.digest)?, origin);
        source.reading.pointer = Some(pointer.to_owned());
        source.units = result.units.clone();
        Ok(source)
    }

    pub(crate) fn remove(&self, run_id: &str) -> Result<()> {
        let Blobs(folder) = self.blobs(run_id)?;
        // The receipt goes first, so that a crash leaves no run with missing parts.
        disk::remove(&folder.join(RECEIPT_FILE))?;
        std::fs::remove_dir_all(&folder).map_err(|cause| Error::file(&folder, &cause))
    }

    pub(crate) fn receipt(&self, id: &str) -> Result<(Receipt, Blobs)> {
        let blobs = self.blobs(id)?;
        let receipt: Option<Receipt> = record::read(&blobs.0.join(RECEIPT_FILE))?;
        let has_id = |receipt: &Receipt| {
            *receipt.run_id.0 == *id || receipt.results.iter().any(|result| result.id == id)
        };
        Ok((receipt.filter(has_id).ok_or_else(|| unknown(id))?, blobs))
    }

    fn blobs(&self, id: &str) -> Result<Blobs> {
        let run = id.split('.').next().unwrap_or_default();
        let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
        match (1..=MAX_ID_BYTES).contains(&run.len()) && run.bytes().all(is_safe) {
            true => Ok(Blobs(self.0.join(run))),
            false => Err(unknown(id)),
        }
    }
}

/// A run's id stands for its only result.
fn result_on<'a>(receipt: &'a Receipt, id: &str) -> Result<&'a KeptResult> {
    match &receipt.results[..] {
        [only] => Ok(only),
        all => all.iter().find(|result| result.id == id).ok_or_else(|| {
            Error::new(
                ErrorCode::Usage,
                format!("the run `{id}` has {} results", all.len()),
            )
            .with_hint(format!("name one, as in `{id}.0`"))
        }),
    }
}

fn json(blobs: &Blobs, name: Fingerprint) -> Result<Json> {
    Json::parse(&String::from_utf8_lossy(&blobs.read(name)?))
}

/// The attachment at `pointer`, or else the first that is a PNG image.
fn png(blocks: &Json, pointer: &str) -> Result<Vec<u8>> {
    let wanted = blocks.at(pointer)?;
    let is_png = |block: &Json| block.get("mimeType") == Some("image/png".into());
    let block = wanted
        .items()
        .unwrap_or_else(|| vec![wanted])
        .into_iter()
        .find(is_png);
    block
        .and_then(|block| BASE64_STANDARD.decode(&*block.get("data")?.plain()).ok())
        .ok_or_else(|| Error::new(ErrorCode::InvalidSource, "the result has no PNG attachment"))
}

fn unknown(id: &str) -> Error {
    Error::new(
        ErrorCode::UnknownRun,
        format!("the workspace keeps nothing as `{}`", excerpt(id, 60)),
    )
    .with_hint("`--keep` and the method `run` keep a result, and give its id on the receipt")
}
