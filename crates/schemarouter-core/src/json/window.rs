//! Looking at a value through a strict budget. Where [`Json::page`] cuts into a large member, this
//! only names it, so that nothing shown is ever a part of itself.

use serde::Serialize;

use super::{Json, JsonKind, below, fitting, written_size};
use crate::{Error, ErrorCode, Result, excerpt};

/// Which part of a value to look at, and how much may come back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Window {
    /// The part, as a JSON pointer.
    pub pointer: String,
    /// Its first member or item to show.
    pub offset: usize,
    /// The most members or items to show.
    pub limit: Option<usize>,
    /// The most bytes of the [`Observation`] as JSON.
    pub budget: usize,
}

/// What a [`Window`] shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(
    tag = "mode",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Observation {
    /// The part fits.
    Value {
        /// All of it.
        value: Json,
    },
    /// The part does not fit, or only some of it was asked for.
    Members {
        /// Its members or items from the offset on.
        items: Vec<Member>,
        /// The offset of the next page.
        next_offset: Option<usize>,
        /// How many it has.
        total: usize,
    },
}

/// One member of an object, or item of a list.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Member {
    /// Its name, or its index as a number.
    pub key: Json,
    /// The pointer that leads to it.
    pub pointer: String,
    /// Its type.
    pub kind: JsonKind,
    /// Its value, unless that is too large for any page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<Json>,
}

impl Window {
    /// A window on a whole value.
    pub fn new(budget: usize) -> Self {
        Self {
            pointer: String::new(),
            offset: 0,
            limit: None,
            budget,
        }
    }

    /// Looks at the part of `whole` that the pointer names.
    pub fn observe(&self, whole: &Json) -> Result<Observation> {
        self.observe_part(whole.at(&self.pointer)?)
    }

    /// Looks at the part that the caller has found at the pointer.
    pub fn observe_part(&self, part: Json) -> Result<Observation> {
        let empty = Observation::Value { value: 0.into() };
        let fits = written_size(&empty) - 1 + part.text().len() <= self.budget;
        let Some(entries) = part.keyed() else {
            return match fits {
                true => Ok(Observation::Value { value: part }),
                false => Err(self.oversized("the value")),
            };
        };
        let total = entries.len();
        if fits && self.offset == 0 && self.limit.is_none_or(|limit| limit >= total) {
            return Ok(Observation::Value { value: part });
        }
        let rest = entries.into_iter().skip(self.offset);
        self.members(
            rest.map(|(key, value)| (key, value.kind(), Some(value))),
            total,
        )
    }

    /// Lists the members of a part that has `total` of them. `rest` starts at the offset, and gives each
    /// one's key, its type and, unless that is known to be too large, its value.
    pub fn members(
        &self,
        rest: impl IntoIterator<Item = (Json, JsonKind, Option<Json>)>,
        total: usize,
    ) -> Result<Observation> {
        let page = |items, next_offset| Observation::Members {
            items,
            next_offset,
            total,
        };
        // `null` is as long as an offset of four digits.
        let frame = written_size(&page(Vec::new(), Some(total.max(1000))));
        let room = self.budget.saturating_sub(frame);
        let sized = |(key, kind, value): (Json, JsonKind, Option<Json>)| {
            let mut member = Member {
                pointer: below(&self.pointer, &key.plain()),
                key,
                kind,
                value: None,
            };
            let bare = written_size(&member) + 1;
            let whole = |value: &Json| bare + r#","value":"#.len() + value.text().len();
            member.value = value.filter(|value| whole(value) <= room);
            let size = member.value.as_ref().map_or(bare, whole);
            (member, size)
        };
        let wanted = rest.into_iter().take(self.limit.unwrap_or(usize::MAX));
        let items: Vec<Member> = fitting(wanted.map(sized), room, |(_, size)| *size)
            .map(|(member, _)| member)
            .collect();
        if room == 0 || (items.is_empty() && self.offset < total) {
            return Err(self.oversized("the next member"));
        }
        let end = self.offset + items.len();
        Ok(page(items, (end < total).then_some(end)))
    }

    fn oversized(&self, what: &str) -> Error {
        Error::new(
            ErrorCode::LimitExceeded,
            format!(
                "{what} at `{}` does not fit the reply",
                excerpt(&self.pointer, 80)
            ),
        )
        .with_hint("raise `max_bytes`, or read long text in slices of a text snapshot")
    }
}
