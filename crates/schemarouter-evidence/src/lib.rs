//! Evidence that can be cited and checked later. It knows nothing of the router.
//!
//! A [`Workspace`] captures bytes as immutable snapshots. A [`Snapshot`] is read in bounded pages,
//! each checked against its digests, and a [`Selection`] of it becomes a [`Reference`] whose evidence
//! stays readable after the snapshot is replaced. [`Runs`] holds results that any process may publish,
//! each under a [`Receipt`].
//!
//! ```
//! use schemarouter_evidence::{Kind, Limits, Placement, Selection, Source, Span, Workspace};
//!
//! let folder = tempfile::tempdir().unwrap();
//! let mut workspace = Workspace::open(folder.path(), Limits::default())?;
//! let log = Source::synthetic("pump.log", "flow 🌊 dropped at 09:14\r\n");
//! let snapshot = workspace.capture(log, Kind::Text, Placement::New)?;
//! let span = Selection::TextSpan(Span { start: 7, end: 14 });
//! let reference = workspace.reference(&snapshot.id, snapshot.revision, span)?;
//! assert_eq!(reference.id, "refA");
//! assert_eq!(workspace.citation("refA")?.evidence.plain(), "dropped");
//! # Ok::<(), schemarouter_core::Error>(())
//! ```

mod content;
mod disk;
mod draft;
mod evidence;
mod formats;
mod limits;
mod runs;
mod selection;
mod snapshot;
mod source;
mod views;
mod workspace;

pub use draft::Draft;
pub use limits::{Limits, MAX_REPLY_BYTES};
pub use runs::{KeptResult, Publication, Receipt, ResultToKeep, Runs};
pub use selection::{
    Cells, Interval, Pixel, Pointer, Reference, Selection, SelectionKind, Span, Subelement, Target,
};
pub use snapshot::{Descriptor, Kind, Snapshot};
pub use source::{DecimalMark, Origin, Provenance, Reading, Source};
pub use views::{
    Axes, ColumnSummary, ElementPage, Hit, Hits, ImagePage, Outline, Page, Point, Row, SeriesPage,
    Slice, Summaries, TablePage, TextPage,
};
pub use workspace::{
    Citation, Context, Document, Listed, Placement, Presentation, Preset, Segment, Verified,
    Workspace,
};
