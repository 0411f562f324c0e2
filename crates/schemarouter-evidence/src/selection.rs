//! Typed selections, and the references that retain them. Ranges are zero-based, half-open and not empty.

use schemarouter_core::{Fingerprint, Json, Result, excerpt};
use serde::{Deserialize, Serialize};

use crate::{Axes, DecimalMark, Provenance, snapshot::unfit};

/// A part of a snapshot.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "kind", content = "selection", rename_all = "kebab-case")]
pub enum Selection {
    /// Characters of a text.
    TextSpan(Span),
    /// Cells of a table.
    TableRange(Cells),
    /// Samples of a series.
    SeriesInterval(Interval),
    /// A value inside JSON.
    JsonPointer(Pointer),
    /// A pixel of an image.
    ImagePixel(Pixel),
    /// A face of a mesh, or a site of a structure.
    NativeSubelement(Subelement),
}

/// The kinds of [`Selection`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "each is described at `Selection`")]
pub enum SelectionKind {
    TextSpan,
    TableRange,
    SeriesInterval,
    JsonPointer,
    ImagePixel,
    NativeSubelement,
}

/// Code points of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Span {
    /// The first.
    pub start: usize,
    /// The one after the last.
    pub end: usize,
}

/// A rectangle of a table. The header is not a row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Cells {
    /// The first row.
    pub row_start: usize,
    /// The row after the last.
    pub row_end: usize,
    /// The first column.
    pub column_start: usize,
    /// The column after the last.
    pub column_end: usize,
}

/// Rows of a series.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Interval {
    /// The first row.
    pub row_start: usize,
    /// The row after the last.
    pub row_end: usize,
    /// The column of x.
    pub x_column: usize,
    /// The column of y.
    pub y_column: usize,
    /// Their decimal mark, in place of the one given at capture.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decimal: Option<DecimalMark>,
}

/// A place inside JSON.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pointer {
    /// As in RFC 6901.
    pub pointer: String,
}

/// A pixel.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pixel {
    /// Its column and row, from the top left.
    pub point: [u32; 2],
}

/// A face or a site, and a point on it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Subelement {
    /// The object, from 0.
    pub object: usize,
    /// The face of that object, from 0.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub face: Option<usize>,
    /// Or its site.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub site: Option<usize>,
    /// A point on the face, or the site's position.
    pub point: [f64; 3],
}

/// A retained selection.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference {
    /// `refA`, `refB` and so on. An id is never used twice.
    pub id: String,
    /// The envelope's format.
    pub version: String,
    /// What was selected.
    pub kind: SelectionKind,
    /// In which snapshot.
    pub target: Target,
    /// The selection, and what the snapshot adds to it: bytes and lines, a domain, a size.
    pub payload: Json,
    /// Where the snapshot came from.
    pub provenance: Provenance,
    /// Always false: a reference holds for its own revision alone.
    pub replayable: bool,
}

/// One revision of a resource.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// The resource's id.
    pub resource: String,
    /// The revision.
    pub revision: Fingerprint,
}

impl Selection {
    /// Reads the coordinates of a selection of `kind`.
    pub fn read(kind: SelectionKind, coordinates: &Json) -> Result<Self> {
        let read = match kind {
            SelectionKind::TextSpan => coordinates.read().map(Self::TextSpan),
            SelectionKind::TableRange => coordinates.read().map(Self::TableRange),
            SelectionKind::SeriesInterval => coordinates.read().map(Self::SeriesInterval),
            SelectionKind::JsonPointer => coordinates.read().map(Self::JsonPointer),
            SelectionKind::ImagePixel => coordinates.read().map(Self::ImagePixel),
            SelectionKind::NativeSubelement => coordinates.read().map(Self::NativeSubelement),
        };
        read.map_err(|error| {
            let cause = schemarouter_core::json::without_place(&error.message);
            unfit(format!("in `selection`: {}", excerpt(cause, 300)))
        })
    }

    /// Its kind and its coordinates, as [`Self::read`] takes them.
    pub(crate) fn parts(&self) -> Result<(SelectionKind, Json)> {
        let written = Json::of(self)?;
        Ok((written.at("/kind")?.read()?, written.at("/selection")?))
    }
}

impl Interval {
    pub(crate) fn axes(&self) -> Axes {
        Axes {
            x_column: self.x_column,
            y_column: self.y_column,
            decimal: self.decimal,
        }
    }
}
