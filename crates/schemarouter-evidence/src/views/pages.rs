//! Text, table, JSON, geometry and image views.

use std::collections::HashSet;

use base64::{Engine, prelude::BASE64_STANDARD};
use schemarouter_core::{
    Json, Result,
    json::{Window, fitting_text, written_size},
};
use serde::Serialize;

use super::{Page, Slice};
use crate::{
    Kind, Snapshot,
    formats::{Shape, image::Size},
    snapshot::unfit,
};

const MAX_CHARACTERS: usize = 16_384;
const MAX_ROWS: usize = 100;
const MAX_COLUMNS: usize = 16;
const MAX_ELEMENTS: usize = 1000;
const MAX_IMAGE_BYTES: usize = 48_000;

/// A slice of text. Offsets count code points.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextPage {
    /// The characters.
    pub text: String,
    /// The offset after the last.
    pub end: usize,
    /// Where they start in the retained UTF-8.
    pub byte_start: usize,
    /// Where they end there.
    pub byte_end: usize,
    /// The line of the first, counted from 1.
    pub line: usize,
    /// The length of the whole text.
    pub total_characters: usize,
}

/// Rows of a table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TablePage {
    /// The names of all columns.
    pub columns: Vec<String>,
    /// The unit of each column, where any is declared.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub units: Vec<Option<String>>,
    /// The columns that the rows hold.
    pub selected_columns: Vec<usize>,
    /// The rows.
    pub rows: Vec<Row>,
    /// How many data rows the table has.
    pub total_rows: usize,
}

/// One data row.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Row {
    /// Its number, from 0.
    pub row: usize,
    /// Its cells in the selected columns.
    pub values: Vec<String>,
}

/// Objects of a mesh or structure, each followed by its faces or sites.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ElementPage {
    /// `{object, name, lattice?}`, `{object, face, vertices}` or `{object, site, species, position}`.
    pub elements: Vec<Json>,
    /// How many there are in all.
    pub total_elements: usize,
}

/// A part of a PNG file. Offsets count bytes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImagePage {
    /// The image's width in pixels.
    pub width: u32,
    /// Its height.
    pub height: u32,
    /// The bytes.
    pub base64: String,
    /// The size of the whole file.
    pub total_bytes: usize,
}

impl Snapshot<'_> {
    /// A slice of a text.
    pub fn text(&self, slice: Slice) -> Result<Page<TextPage>> {
        self.expect(Kind::Text)?;
        let total = self.content.index.items;
        let wanted = slice.range(total, MAX_CHARACTERS)?;
        let (place, text) = self.content.characters(wanted.start, wanted.len())?;
        let empty = TextPage {
            text: String::new(),
            end: wanted.start,
            byte_start: place.byte,
            byte_end: place.byte,
            line: place.line,
            total_characters: total,
        };
        let mut page = Page::new(self, "text", slice, empty);
        page.body.text = fitting_text(text.chars(), page.room(slice)?);
        let count = page.body.text.chars().count();
        page.body.end += count;
        page.body.byte_end += page.body.text.len();
        page.holding(count, total)
    }

    /// Rows of a table, in up to 16 columns; the first ones where none are named.
    pub fn table(&self, slice: Slice, columns: Option<Vec<usize>>) -> Result<Page<TablePage>> {
        let (table, total) = (self.shape_of_table()?, self.content.index.items);
        let selected =
            columns.unwrap_or_else(|| (0..table.columns.len().min(MAX_COLUMNS)).collect());
        selected
            .iter()
            .try_for_each(|&column| table.check_column(column))?;
        let distinct: HashSet<_> = selected.iter().collect();
        if distinct.len() < selected.len() || !(1..=MAX_COLUMNS).contains(&selected.len()) {
            return Err(unfit(format!(
                "`columns` is from 1 to {MAX_COLUMNS} distinct indices"
            )));
        }
        let rows = self.map_rows(slice.range(total, MAX_ROWS)?, |cells| {
            Ok(Row {
                row: cells.number,
                values: selected
                    .iter()
                    .map(|&column| cells.get(column).to_owned())
                    .collect(),
            })
        })?;
        let has_units = table.units.iter().any(Option::is_some);
        let empty = TablePage {
            columns: table.columns.clone(),
            units: if has_units {
                table.units.clone()
            } else {
                Vec::new()
            },
            selected_columns: selected,
            rows: Vec::new(),
            total_rows: total,
        };
        Page::new(self, "table", slice, empty).filled(slice, rows, total, |body| &mut body.rows)
    }

    /// The part of a JSON snapshot at `pointer`, or its members where it does not fit.
    pub fn json(&self, slice: Slice, pointer: &str) -> Result<Json> {
        let frame = Page::new(self, "json", slice, ());
        let window = Window {
            pointer: pointer.to_owned(),
            offset: slice.offset,
            limit: slice.limit,
            budget: slice.budget.saturating_sub(written_size(&frame)),
        };
        let observed = self.observe(&window)?;
        // Both have a `nextOffset`, and the observation's replaces the frame's.
        let mut members = Json::of(&frame)?.members().unwrap_or_default();
        members.extend(Json::of(&observed)?.members().unwrap_or_default());
        Ok(Json::object(members))
    }

    /// Elements of a mesh or a structure.
    pub fn geometry(&self, slice: Slice) -> Result<Page<ElementPage>> {
        self.objects()?;
        let total = self.content.index.items;
        let elements = self.elements(slice.range(total, MAX_ELEMENTS)?)?;
        let empty = ElementPage {
            elements: Vec::new(),
            total_elements: total,
        };
        Page::new(self, "geometry", slice, empty)
            .filled(slice, elements, total, |body| &mut body.elements)
    }

    /// Bytes of an image's file.
    pub fn image(&self, slice: Slice) -> Result<Page<ImagePage>> {
        let (Size { width, height }, total) = (self.image_size()?, self.content.index.items);
        let empty = ImagePage {
            width,
            height,
            base64: String::new(),
            total_bytes: total,
        };
        let mut page = Page::new(self, "image", slice, empty);
        let count = slice
            .range(total, MAX_IMAGE_BYTES)?
            .len()
            .min(page.room(slice)? / 4 * 3);
        let mut bytes = Vec::with_capacity(count);
        for read in self.content.chunks(slice.offset) {
            let (chunk, held) = read?;
            let rest = held
                .into_iter()
                .skip(slice.offset.saturating_sub(chunk.first));
            bytes.extend(rest.take(count - bytes.len()));
            if bytes.len() == count {
                break;
            }
        }
        page.body.base64 = BASE64_STANDARD.encode(bytes);
        page.holding(count, total)
    }

    pub(crate) fn image_size(&self) -> Result<Size> {
        match self.content.index.shape {
            Shape::Image(size) => Ok(size),
            _ => Err(self.is_not("an image")),
        }
    }
}
