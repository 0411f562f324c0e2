//! The tools that a workspace adds. A result stays in memory alone until the agent cites it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::RwLock;
use schemarouter_core::{Error, ErrorCode, Json, Result, excerpt};
use schemarouter_evidence::{
    Cells, Descriptor, Draft, Kind, Limits, Placement, Pointer, Publication, Reading, Selection,
    Slice, Snapshot, Source, Workspace,
};
use serde::Deserialize;

use super::{Toolbox, defined, read};
use crate::keep::{Folders, Settings};

const FILE_TOOLS: [&str; 2] = ["capture_file", "read_snapshot"];
/// A new citation repeats about this much of its evidence, so that the agent sees what it picked.
const PREVIEW_CHARACTERS: usize = 300;

#[derive(Debug)]
pub(super) struct Citing {
    workspace: Arc<RwLock<Workspace>>,
    limits: Limits,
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
            workspace: Arc::new(RwLock::new(Workspace::open(folder, settings.limits())?)),
            limits: settings.limits(),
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

    pub(super) async fn call(
        &self,
        tool: &str,
        input: &Json,
        toolbox: &Toolbox,
    ) -> Option<Result<Json>> {
        Some(match tool {
            "cite" => self.cite(input, toolbox).await,
            "read_citation" => self.read_citation(input, toolbox).await,
            "capture_file" => self.capture(input).await,
            "read_snapshot" => self.read_snapshot(input, toolbox.kept.result_bytes()).await,
            _ => return None,
        })
    }

    async fn cite(&self, input: &Json, toolbox: &Toolbox) -> Result<Json> {
        let cite: Cite = read(input)?;
        let run = cite
            .result
            .as_deref()
            .map(|id| toolbox.kept.run_of(id))
            .transpose()?;
        self.apart(move |workspace| cite.make(run, &mut workspace.write()))
            .await
    }

    async fn read_citation(&self, input: &Json, toolbox: &Toolbox) -> Result<Json> {
        let ReadCitation { id } = read(input)?;
        let citation = self.apart(move |workspace| {
            let workspace = workspace.read();
            workspace.verify(Some(&id))?;
            Json::of(&workspace.citation(&id)?)
        });
        toolbox.kept.fit_object(&citation.await?)
    }

    async fn capture(&self, input: &Json) -> Result<Json> {
        let Capture {
            filename,
            kind,
            reading,
        } = read(input)?;
        let (path, limits) = (self.folders.admit(&filename)?, self.limits);
        self.apart(move |workspace| {
            let source = Source::file(&path, &limits)?.read_as(reading.unwrap_or_default());
            let draft = Draft::read(source, kind, &limits)?;
            Json::of(&workspace.write().retain(draft, Placement::Shared)?)
        })
        .await
    }

    async fn read_snapshot(&self, input: &Json, budget: usize) -> Result<Json> {
        let part: ReadSnapshot = read(input)?;
        self.apart(move |workspace| part.page(&workspace.read(), budget))
            .await
    }

    /// Waits for the disk or the workspace on a thread of its own, so that other requests go on.
    async fn apart(
        &self,
        work: impl FnOnce(&RwLock<Workspace>) -> Result<Json> + Send + 'static,
    ) -> Result<Json> {
        let workspace = Arc::clone(&self.workspace);
        let done = tokio::task::spawn_blocking(move || work(&workspace)).await;
        done.map_err(|cause| Error::new(ErrorCode::Io, format!("the tool stopped: {cause}")))?
    }
}

impl Cite {
    fn make(&self, run: Option<Publication>, workspace: &mut Workspace) -> Result<Json> {
        let kind = match (&self.quote, self.rows) {
            (Some(_), Some(_)) => return Err(usage("give `quote` or `rows`, not both")),
            (Some(_), None) => Kind::Text,
            (None, Some(_)) => Kind::Table,
            (None, None) => Kind::Json,
        };
        let (Descriptor { id, revision, .. }, selection) = match (run, &self.snapshot) {
            (None, Some(_)) if kind != Kind::Json && !self.pointer().is_empty() => {
                return Err(usage(
                    "in a `snapshot`, `pointer` goes without `quote` and `rows`",
                ));
            }
            (None, Some(id)) => {
                let current = workspace.current(id)?.clone();
                let selection = self.selection(&workspace.snapshot(id, current.revision)?)?;
                (current, selection)
            }
            (Some(run), None) => self.retain(&run, kind, workspace)?,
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

impl ReadSnapshot {
    fn page(self, workspace: &Workspace, budget: usize) -> Result<Json> {
        let Descriptor {
            id, revision, kind, ..
        } = workspace.current(&self.snapshot)?;
        let snapshot = workspace.snapshot(id, *revision)?;
        let slice = Slice {
            budget,
            ..Slice::at(self.offset.unwrap_or(0))
        };
        match (self.find.filter(|words| !words.is_empty()), kind) {
            (Some(words), _) => Json::of(&snapshot.find(&words, false, slice)?),
            (None, Kind::Table) => Json::of(&snapshot.table(slice, self.columns)?),
            (None, Kind::Json) => snapshot.json(slice, &self.pointer.unwrap_or_default()),
            (None, _) => Json::of(&snapshot.text(slice)?),
        }
    }
}

fn usage(message: &str) -> Error {
    Error::new(ErrorCode::Usage, message)
}
