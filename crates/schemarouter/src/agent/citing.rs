//! The tools that a workspace adds. A result stays in memory alone until the agent cites it.

use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use schemarouter_core::{Error, ErrorCode, Json, Result, excerpt};
use schemarouter_evidence::{
    Cells, Descriptor, Draft, Kind, Placement, Pointer, Publication, Reading, Selection, Slice,
    Snapshot, Source, Workspace,
};
use serde::Deserialize;

use super::{Toolbox, defined, read};
use crate::keep::{Folders, Settings};

const FILE_TOOLS: [&str; 2] = ["capture_file", "read_snapshot"];
/// A new citation repeats about this much of its evidence, so that the agent sees what it picked.
const PREVIEW_CHARACTERS: usize = 300;

#[derive(Debug)]
pub(super) struct Citing {
    workspace: Mutex<Workspace>,
    folders: Folders,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Cite {
    result: Option<String>,
    snapshot: Option<String>,
    pointer: Option<String>,
    quote: Option<String>,
    occurrence: Option<usize>,
    rows: Option<[usize; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReadCitation {
    id: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Capture {
    filename: PathBuf,
    kind: Kind,
    reading: Option<Reading>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ReadSnapshot {
    snapshot: String,
    offset: Option<usize>,
    columns: Option<Vec<usize>>,
    pointer: Option<String>,
    find: Option<String>,
}

impl Toolbox {
    /// Adds the tools for citing, and becomes the owner of the workspace at `folder`.
    pub fn with_workspace(self, folder: &Path, settings: &Settings) -> Result<Self> {
        let citing = Some(Citing {
            folders: settings.resolved_folders()?,
            workspace: Mutex::new(Workspace::open(folder, settings.limits())?),
        });
        Ok(Self { citing, ..self })
    }
}

impl Citing {
    pub(super) fn definitions(&self) -> impl Iterator<Item = Json> {
        defined(include_str!("citing.json"), |name| {
            !(self.folders.is_empty() && FILE_TOOLS.contains(&name))
        })
    }

    pub(super) fn call(&self, tool: &str, input: &Json, toolbox: &Toolbox) -> Option<Result<Json>> {
        Some(match tool {
            "cite" => read(input).and_then(|cite| self.cite(cite, toolbox)),
            "read_citation" => read(input).and_then(|ReadCitation { id }| {
                let workspace = self.workspace.lock();
                workspace.verify(Some(&id))?;
                toolbox
                    .kept
                    .fit_object(&Json::of(&workspace.citation(&id)?)?)
            }),
            "capture_file" => read(input).and_then(|capture| self.capture(capture)),
            "read_snapshot" => {
                read(input).and_then(|part| self.read(part, toolbox.kept.result_bytes()))
            }
            _ => return None,
        })
    }

    fn cite(&self, cite: Cite, toolbox: &Toolbox) -> Result<Json> {
        let mut workspace = self.workspace.lock();
        let kind = match (&cite.quote, cite.rows) {
            (Some(_), Some(_)) => return Err(usage("give `quote` or `rows`, not both")),
            (Some(_), None) => Kind::Text,
            (None, Some(_)) => Kind::Table,
            (None, None) => Kind::Json,
        };
        let (Descriptor { id, revision, .. }, selection) = match (&cite.result, &cite.snapshot) {
            (None, Some(_)) if kind != Kind::Json && !cite.pointer().is_empty() => {
                return Err(usage(
                    "in a `snapshot`, `pointer` goes without `quote` and `rows`",
                ));
            }
            (None, Some(id)) => {
                let current = workspace.current(id)?.clone();
                let selection = cite.selection(&workspace.snapshot(id, current.revision)?)?;
                (current, selection)
            }
            (Some(result), None) => {
                cite.retain(&toolbox.kept.run_of(result)?, kind, &mut workspace)?
            }
            _ => return Err(usage("give either `result` or `snapshot`")),
        };
        let reference = workspace.reference(&id, revision, selection)?;
        let evidence = workspace.citation(&reference.id)?.evidence;
        Ok(Json::object([
            ("id", reference.id.into()),
            ("kind", Json::of(&reference.kind)?),
            ("payload", reference.payload),
            (
                "preview",
                (&*excerpt(&evidence.plain(), PREVIEW_CHARACTERS)).into(),
            ),
        ]))
    }

    fn capture(
        &self,
        Capture {
            filename,
            kind,
            reading,
        }: Capture,
    ) -> Result<Json> {
        let mut workspace = self.workspace.lock();
        let source = Source::file(&self.folders.admit(&filename)?, &workspace.limits())?;
        let source = source.read_as(reading.unwrap_or_default());
        Json::of(&workspace.capture(source, kind, Placement::Shared)?)
    }

    fn read(&self, part: ReadSnapshot, budget: usize) -> Result<Json> {
        let workspace = self.workspace.lock();
        let Descriptor {
            id, revision, kind, ..
        } = workspace.current(&part.snapshot)?;
        let snapshot = workspace.snapshot(id, *revision)?;
        let slice = Slice {
            budget,
            ..Slice::at(part.offset.unwrap_or(0))
        };
        match (part.find.filter(|words| !words.is_empty()), kind) {
            (Some(words), _) => Json::of(&snapshot.find(&words, false, slice)?),
            (None, Kind::Table) => Json::of(&snapshot.table(slice, part.columns)?),
            (None, Kind::Json) => snapshot.json(slice, &part.pointer.unwrap_or_default()),
            (None, _) => Json::of(&snapshot.text(slice)?),
        }
    }
}

impl Cite {
    fn pointer(&self) -> &str {
        self.pointer.as_deref().unwrap_or_default()
    }

    /// Keeps a run and a snapshot of its last result, but only once the selection is known to fit.
    fn retain(
        &self,
        run: &Publication,
        kind: Kind,
        workspace: &mut Workspace,
    ) -> Result<(Descriptor, Selection)> {
        // A value is cited inside the whole result, and words or rows inside their own part.
        let part = if kind == Kind::Json {
            ""
        } else {
            self.pointer()
        };
        let data = run.results.last().map_or("", |result| result.data.text());
        let mut trial = Source::synthetic("result", data);
        trial.reading.pointer = Some(part.to_owned());
        let draft = Draft::read(trial, kind, &workspace.limits())?;
        let snapshot = draft.snapshot()?;
        let selection = self.selection(&snapshot)?;
        snapshot.check(&selection)?;

        let receipt = workspace.runs().publish(run)?;
        let id = receipt.results.last().map_or("", |result| &result.id);
        let source = workspace.runs().source(id, kind, part)?;
        Ok((
            workspace.capture(source, kind, Placement::Shared)?,
            selection,
        ))
    }

    fn selection(&self, snapshot: &Snapshot<'_>) -> Result<Selection> {
        if let Some([row_start, row_end]) = self.rows {
            let (column_start, column_end) = (0, snapshot.columns()?.len());
            return Ok(Selection::TableRange(Cells {
                row_start,
                row_end,
                column_start,
                column_end,
            }));
        }
        let Some(quote) = &self.quote else {
            let pointer = self.pointer().to_owned();
            return Ok(Selection::JsonPointer(Pointer { pointer }));
        };
        let slice = Slice {
            limit: Some(1),
            ..Slice::at(self.occurrence.unwrap_or(0))
        };
        let mut found = snapshot.find(quote, true, slice)?;
        let unfit = |message| Error::new(ErrorCode::InvalidSelection, message);
        match found.body.hits.pop() {
            None => Err(unfit("the quote is not there, letter for letter")
                .with_hint("point at the string that holds it")),
            Some(_) if found.next_offset.is_some() && self.occurrence.is_none() => {
                Err(unfit("the quote is there more than once")
                    .with_hint("quote more, or pass `occurrence`"))
            }
            Some(hit) => Ok(hit.selection),
        }
    }
}

fn usage(message: &str) -> Error {
    Error::new(ErrorCode::Usage, message)
}
