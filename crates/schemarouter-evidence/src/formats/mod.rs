//! Reading a source once, when it is captured. Whatever is wrong or ambiguous is refused here.

pub(crate) mod geometry;
pub(crate) mod image;
mod json;
pub(crate) mod table;
pub(crate) mod text;

use std::borrow::Cow;

use schemarouter_core::{Error, ErrorCode, Json, Result};
use serde::{Deserialize, Serialize};

use crate::{Kind, Limits, Source, content::Cuts};

/// What views need to know of content, beside its chunks.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Shape {
    Plain,
    Table(table::Table),
    /// The element at which each object starts.
    Objects(Vec<usize>),
    Image(image::Size),
    Containers(Vec<json::Container>),
}

/// A source that has been read.
pub(crate) struct Prepared<'a> {
    /// Borrowed where it is the source itself, after any byte-order mark.
    pub(crate) content: Cow<'a, [u8]>,
    pub(crate) cuts: Cuts,
    pub(crate) shape: Shape,
    pub(crate) notes: Vec<String>,
}

impl<'a> Prepared<'a> {
    fn of_text(text: Cow<'a, str>, cuts: Cuts, shape: Shape) -> Self {
        let content = match text {
            Cow::Borrowed(text) => text.as_bytes().into(),
            Cow::Owned(text) => text.into_bytes().into(),
        };
        Self {
            content,
            cuts,
            shape,
            notes: Vec::new(),
        }
    }
}

pub(crate) fn prepare<'a>(source: &'a Source, kind: Kind, limits: &Limits) -> Result<Prepared<'a>> {
    limits.check_bytes(source.bytes.len())?;
    let pointer = source.reading.pointer.as_deref();
    let json = || Json::parse(&text::decode(source)?)?.at(pointer.unwrap_or_default());
    let is_json = pointer.is_some() || source.name.to_lowercase().ends_with(".json");
    match kind {
        Kind::Text if pointer.is_some() => {
            let value = json()?;
            let words = value
                .as_str()
                .map_or_else(|| value.pretty(), Cow::into_owned);
            Ok(text::prepare(words.into()))
        }
        Kind::Text => text::of_file(source),
        Kind::Json => json().map(json::prepare),
        Kind::Table if is_json => table::of_records(&json()?, source, limits),
        Kind::Table => table::of_csv(text::decode(source)?, &source.reading, limits),
        Kind::Image => image::prepare(&source.bytes),
        Kind::Mesh if !is_json => geometry::of_mesh(source),
        Kind::Mesh | Kind::Structure => geometry::of_structures(&json()?),
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidSource, message)
}
