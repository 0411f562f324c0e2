//! Checking a selection against its snapshot, and reading what it selects.

use std::ops::{ControlFlow, Range};

use schemarouter_core::{Error, ErrorCode, Json, Result};
use serde::Deserialize;

use crate::{
    Cells, Interval, Kind, Pixel, Point, Selection, Snapshot, Span, Subelement,
    formats::{
        geometry::{Position, lies_on},
        image::{Pixels, Size},
    },
    snapshot::unfit,
};

const MAX_POINTER_BYTES: usize = 4096;

/// Members of a JSON object, in order.
type Members = Vec<(&'static str, Json)>;

#[derive(Deserialize)]
struct Part {
    object: usize,
    face: Option<usize>,
    site: Option<usize>,
    vertices: Option<Vec<Position>>,
    position: Option<Position>,
}

impl Selection {
    /// Where its evidence is mostly a list of rows: that list's name, and the rows.
    pub(crate) fn list(&self) -> Option<(&'static str, Range<usize>)> {
        match self {
            Self::TableRange(cells) => Some(("rows", cells.row_start..cells.row_end)),
            Self::SeriesInterval(interval) => {
                Some(("points", interval.row_start..interval.row_end))
            }
            _ => None,
        }
    }
}

impl Snapshot<'_> {
    /// Checks that a selection could be referenced.
    pub fn check(&self, selection: &Selection) -> Result<()> {
        self.locate(selection).map(drop)
    }

    /// Checks a selection, and gives what the snapshot adds to its payload.
    pub(crate) fn locate(&self, selection: &Selection) -> Result<Members> {
        match selection {
            Selection::TextSpan(span) => self.locate_span(*span),
            Selection::TableRange(cells) => self.locate_cells(*cells),
            Selection::SeriesInterval(interval) => self.locate_interval(*interval),
            Selection::JsonPointer(at) if at.pointer.len() > MAX_POINTER_BYTES => Err(unfit(
                format!("a pointer has at most {MAX_POINTER_BYTES} bytes"),
            )),
            Selection::JsonPointer(_) => self.evidence(selection, 0).map(|_| Vec::new()),
            Selection::ImagePixel(pixel) => self.locate_pixel(*pixel),
            Selection::NativeSubelement(part) => {
                let (object, _) = self.subelement(*part)?;
                Ok(vec![("name", object.get("name").unwrap_or_default())])
            }
        }
    }

    /// What a checked selection selects. Its list of rows ends once it is over `enough` bytes.
    pub(crate) fn evidence(&self, selection: &Selection, enough: usize) -> Result<Json> {
        let table = |columns: Vec<usize>| {
            let table = self.shape_of_table()?;
            let names = columns
                .iter()
                .map(|&column| table.columns[column].as_str().into());
            let units: Vec<_> = columns.iter().map(|&column| table.unit(column)).collect();
            let mut members = Members::new();
            if matches!(selection, Selection::TableRange(_)) {
                members.push(("columns", Json::array(names)));
            }
            if units.iter().any(Option::is_some) {
                members.push(("units", Json::of(&units)?));
            }
            if let Some((name, rows)) = selection.list() {
                members.push((name, Json::array(self.listed(selection, rows, enough)?)));
            }
            Ok(Json::object(members))
        };
        match selection {
            Selection::TextSpan(Span { start, end }) => {
                Ok(self.content.characters(*start, end - start)?.1.into())
            }
            Selection::TableRange(cells) => table((cells.column_start..cells.column_end).collect()),
            Selection::SeriesInterval(interval) => {
                table(vec![interval.x_column, interval.y_column])
            }
            Selection::JsonPointer(at) => {
                self.value_at(&at.pointer)
                    .map_err(|error| match error.code {
                        ErrorCode::Usage => Error {
                            code: ErrorCode::InvalidSelection,
                            ..error
                        },
                        _ => error,
                    })
            }
            Selection::ImagePixel(Pixel { point }) => {
                let pixels = Pixels::decode(&self.content.whole()?)?;
                Ok(Json::object([
                    ("rgba", Json::of(&pixels.rgba(*point))?),
                    ("fullScale", u32::from(pixels.full_scale()).into()),
                ]))
            }
            Selection::NativeSubelement(part) => Ok(self.subelement(*part)?.1),
        }
    }

    /// Some rows of a range or an interval, until they are over `enough` bytes.
    pub(crate) fn listed(
        &self,
        selection: &Selection,
        rows: Range<usize>,
        enough: usize,
    ) -> Result<Vec<Json>> {
        let (series, columns) = match selection {
            Selection::SeriesInterval(interval) => {
                (Some(self.sound_series(interval.axes())?), 0..0)
            }
            Selection::TableRange(cells) => (None, cells.column_start..cells.column_end),
            _ => return Ok(Vec::new()),
        };
        let (mut items, mut bytes) = (Vec::new(), 0);
        self.visit_rows(rows, |cells| {
            let item = match &series {
                Some(series) => series
                    .point(cells)
                    .map(|Point { x, y, .. }| Json::array([x, y]))?,
                None => Json::array(columns.clone().map(|column| cells.get(column).into())),
            };
            bytes += item.text().len();
            items.push(item);
            Ok(if bytes > enough {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        })?;
        Ok(items)
    }

    fn locate_span(&self, Span { start, end }: Span) -> Result<Members> {
        self.expect(Kind::Text)?;
        within(start..end, self.content.index.items, "characters")?;
        let (first, _) = self.content.characters(start, 1)?;
        let (last, character) = self.content.characters(end - 1, 1)?;
        Ok(vec![
            ("byteStart", first.byte.into()),
            ("byteEnd", (last.byte + character.len()).into()),
            ("startLine", first.line.into()),
            ("endLine", last.line.into()),
        ])
    }

    fn locate_cells(&self, cells: Cells) -> Result<Members> {
        within(
            cells.column_start..cells.column_end,
            self.columns()?.len(),
            "columns",
        )?;
        let rows = within(
            cells.row_start..cells.row_end,
            self.content.index.items,
            "rows",
        )?;
        // Reading them checks their digests.
        self.map_rows(rows, |_| Ok(())).map(|_| Vec::new())
    }

    fn locate_interval(&self, interval: Interval) -> Result<Members> {
        let series = self.sound_series(interval.axes())?;
        let rows = within(
            interval.row_start..interval.row_end,
            self.content.index.items,
            "rows",
        )?;
        let x_of = |row| self.map_rows(row..row + 1, |cells| Ok(series.point(cells)?.x));
        let domain = [x_of(rows.start)?, x_of(rows.end - 1)?].concat();
        Ok(vec![("domain", Json::array(domain))])
    }

    fn locate_pixel(&self, Pixel { point: [x, y] }: Pixel) -> Result<Members> {
        let Size { width, height } = self.image_size()?;
        if x >= width || y >= height {
            return Err(unfit(format!(
                "the pixel {x}, {y} is outside the image of {width} by {height}"
            )));
        }
        self.content.whole()?;
        Ok(vec![
            ("width", width.into()),
            ("height", height.into()),
            ("digest", Json::of(&self.content.index.blob)?),
        ])
    }

    /// The elements of a pick's object and of its face or site.
    fn subelement(&self, pick: Subelement) -> Result<(Json, Json)> {
        let Subelement {
            object,
            face,
            site,
            point,
        } = pick;
        let (noun, number) = match (face, site) {
            (Some(face), None) => ("face", face),
            (None, Some(site)) => ("site", site),
            _ => return Err(unfit("a subelement is either a `face` or a `site`")),
        };
        let absent = || unfit(format!("there is no {noun} {number} of object {object}"));
        let start = *self.objects()?.get(object).ok_or_else(absent)?;
        let element = |at: usize| {
            self.elements(at..at.saturating_add(1))?
                .pop()
                .ok_or_else(absent)
        };
        let found = element((start + 1).saturating_add(number))?;
        let part: Part = found.read()?;
        if (part.object, part.face, part.site) != (object, face, site) {
            return Err(absent());
        }
        let corners = part
            .vertices
            .unwrap_or_else(|| Vec::from_iter(part.position));
        if !lies_on(point, &corners) {
            return Err(unfit(format!(
                "the point {point:?} is not on {noun} {number} of object {object}"
            )));
        }
        Ok((element(start)?, found))
    }
}

/// `range`, if it is not empty and ends by `total`.
pub(crate) fn within(range: Range<usize>, total: usize, things: &str) -> Result<Range<usize>> {
    let cause = match range {
        _ if range.is_empty() => "hold nothing".to_owned(),
        _ if range.end > total => format!("go past the end, which is {total}"),
        _ => return Ok(range),
    };
    Err(unfit(format!(
        "the {things} from {} to {} {cause}",
        range.start, range.end
    ))
    .with_hint("a range counts from 0, and its end is the one after the last"))
}
