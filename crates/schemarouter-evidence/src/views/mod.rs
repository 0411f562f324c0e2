//! Bounded pages of a snapshot. An item is on a page whole, or it is on the next one.

mod find;
mod pages;
mod series;
mod summary;

use std::ops::Range;

pub use find::{Hit, Hits};
pub use pages::{ElementPage, ImagePage, Row, TablePage, TextPage};
use schemarouter_core::{
    Error, ErrorCode, Fingerprint, Result,
    json::{fitting, written_size},
};
use serde::Serialize;
pub use series::{Axes, Outline, Point, SeriesPage};
pub use summary::{ColumnSummary, Summaries};

use crate::{MAX_REPLY_BYTES, Snapshot, snapshot::unfit};

/// Room for the counts that are known only once a page is filled.
const COUNT_BYTES: usize = 48;

/// Which page is wanted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slice {
    /// Its first item.
    pub offset: usize,
    /// The most items; the view's own maximum where unset.
    pub limit: Option<usize>,
    /// The most bytes of the page as JSON.
    pub budget: usize,
}

/// One page of a view.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Page<B> {
    /// The snapshot's id.
    pub resource: String,
    /// The revision that was read.
    pub revision: Fingerprint,
    /// The view's name.
    pub view: &'static str,
    /// Whether that revision has been replaced.
    pub stale: bool,
    /// The first item.
    pub offset: usize,
    /// The first item of the next page.
    pub next_offset: Option<usize>,
    /// What the view shows.
    #[serde(flatten)]
    pub body: B,
}

impl Slice {
    /// As much as one reply holds, from `offset` on.
    pub fn at(offset: usize) -> Self {
        Self {
            offset,
            limit: None,
            budget: MAX_REPLY_BYTES,
        }
    }

    /// The items wanted of `total`, where a page has at most `most`.
    fn range(&self, total: usize, most: usize) -> Result<Range<usize>> {
        let limit = self.limit.unwrap_or(most);
        if !(1..=most).contains(&limit) {
            let message = format!("`limit` is from 1 to {most} in this view");
            return Err(Error::new(ErrorCode::Usage, message));
        }
        if self.offset > total {
            return Err(unfit(format!(
                "`offset` {} is past the end, which is {total}",
                self.offset
            )));
        }
        Ok(self.offset..total.min(self.offset.saturating_add(limit)))
    }
}

impl<B: Serialize> Page<B> {
    fn new(snapshot: &Snapshot<'_>, view: &'static str, slice: Slice, body: B) -> Self {
        Self {
            resource: snapshot.descriptor.id.clone(),
            revision: snapshot.descriptor.revision,
            view,
            stale: snapshot.stale,
            offset: slice.offset,
            next_offset: None,
            body,
        }
    }

    /// The bytes that this page, still empty, leaves for items.
    fn room(&self, slice: Slice) -> Result<usize> {
        let room = slice.budget.checked_sub(written_size(self) + COUNT_BYTES);
        room.ok_or_else(|| too_large("the description of this page"))
    }

    /// Notes that it holds `count` items of `total`.
    fn holding(mut self, count: usize, total: usize) -> Result<Self> {
        let end = self.offset + count;
        if count == 0 && end < total {
            return Err(too_large(&format!("the item at offset {end}")));
        }
        self.next_offset = (end < total).then_some(end);
        Ok(self)
    }

    /// Puts the leading `items` that fit into the list that `list` picks out.
    fn filled<T: Serialize>(
        mut self,
        slice: Slice,
        items: Vec<T>,
        total: usize,
        list: impl FnOnce(&mut B) -> &mut Vec<T>,
    ) -> Result<Self> {
        let items: Vec<T> =
            fitting(items, self.room(slice)?, |item| written_size(item) + 1).collect();
        let count = items.len();
        *list(&mut self.body) = items;
        self.holding(count, total)
    }
}

fn too_large(what: &str) -> Error {
    Error::new(
        ErrorCode::LimitExceeded,
        format!("{what} does not fit the reply, and is never split"),
    )
    .with_hint("ask for fewer `columns`, raise `max_bytes`, or capture the source as text")
}
