//! Reading a large value in pages of bounded size. Each page is valid JSON, and no item is split silently.

use serde::Serialize;

use super::{Json, JsonKind};
use super::{below, steps};
use crate::{Error, ErrorCode, Result, excerpt};

/// The part of a value that fits a budget.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Page {
    /// The part.
    pub data: Json,
    /// Where the rest is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub more: Option<More>,
}

/// Where to go on reading.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct More {
    /// The list, object or string that was cut, as a JSON pointer.
    pub pointer: String,
    /// Its first item, member or character that was left out.
    pub offset: usize,
    /// How many it has.
    pub total: usize,
    /// What was left out around it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub then: Option<Box<More>>,
}

impl Json {
    /// The value at a JSON pointer.
    pub fn at(&self, pointer: &str) -> Result<Json> {
        let step =
            |inside: Json, key: String| inside.get(&key).or_else(|| inside.item(key.parse().ok()?));
        let found = steps(pointer)
            .try_fold(self.clone(), step)
            .filter(|_| pointer.is_empty() || pointer.starts_with('/'));
        found.ok_or_else(|| Error::nothing_at(pointer))
    }

    /// The value from `offset` on, as far as it fits in about `budget` bytes. `pointer` says where the value is.
    pub fn page(&self, pointer: &str, offset: usize, budget: usize) -> Page {
        let is_cut = offset > 0 || self.text().len() > budget;
        let more = |offset, total| {
            (offset < total).then(|| More {
                pointer: pointer.to_owned(),
                offset,
                total,
                then: None,
            })
        };
        if let Some(text) = self.as_str().filter(|_| is_cut) {
            let part = fitting_text(text.chars().skip(offset), budget.max(8) - 2);
            return Page {
                more: more(offset + part.chars().count(), text.chars().count()),
                data: part.into(),
            };
        }
        let Some((mut entries, total)) =
            is_cut.then(|| self.entries_from(offset, budget)).flatten()
        else {
            return Page {
                data: self.clone(),
                more: None,
            };
        };
        let is_object = self.kind() == JsonKind::Object;
        let size = |(key, value): &(String, Json)| {
            value.text().len() + 1 + if is_object { key.len() + 3 } else { 0 }
        };
        // An envelope is kept whole around the first part of its largest member.
        let largest = (0..entries.len())
            .max_by_key(|&place| size(&entries[place]))
            .filter(|_| is_object);
        let whole: usize = entries.iter().map(size).sum::<usize>() + 1;
        let envelope = largest
            .map(|place| (place, whole - entries[place].1.text().len()))
            .filter(|(_, rest)| *rest <= budget / 2);
        let fitting = fitting(&entries, budget.saturating_sub(1), |entry| size(entry)).count();
        let (kept, cut) = match envelope {
            _ if fitting == entries.len() => (fitting, None),
            Some(cut) => (entries.len(), Some(cut)),
            None if fitting == 0 => (
                1,
                Some((0, size(&entries[0]) + 1 - entries[0].1.text().len())),
            ),
            None => (fitting, None),
        };
        entries.truncate(kept);
        let mut rest = more(offset + kept, total);
        if let Some((place, used)) = cut {
            let (key, value) = &mut entries[place];
            let inner = value.page(&below(pointer, key), 0, budget.saturating_sub(used));
            (*value, rest) = (inner.data, chained(inner.more, rest));
        }
        Page {
            data: if is_object {
                Json::object(entries)
            } else {
                Json::array(entries.into_iter().map(|(_, value)| value))
            },
            more: rest,
        }
    }

    /// The members of an object with their names, or the items of a list with their indices as numbers.
    pub fn keyed(&self) -> Option<Vec<(Json, Json)>> {
        let is_list = self.kind() == JsonKind::Array;
        let keyed = |(index, (name, value)): (usize, (String, Json))| {
            (if is_list { index.into() } else { name.into() }, value)
        };
        Some(self.entries()?.into_iter().enumerate().map(keyed).collect())
    }

    /// The entries from `offset` on, and how many there are in all. Items end soon after `budget` bytes.
    fn entries_from(&self, offset: usize, budget: usize) -> Option<(Vec<(String, Json)>, usize)> {
        if let Some(members) = self.members() {
            let total = members.len();
            return Some((members.into_iter().skip(offset).collect(), total));
        }
        let texts = self.item_texts()?;
        let rest = || texts.iter().enumerate().skip(offset);
        let wanted = fitting(rest(), budget, |(_, text)| text.len())
            .count()
            .saturating_add(1);
        let items = rest()
            .take(wanted)
            .map(|(index, text)| (index.to_string(), Json::from_compact(*text)));
        Some((items.collect(), texts.len()))
    }

    /// Members by key, or items by index.
    pub(super) fn entries(&self) -> Option<Vec<(String, Json)>> {
        Some(self.entries_from(0, usize::MAX)?.0)
    }
}

impl Error {
    /// A JSON pointer that leads nowhere.
    pub fn nothing_at(pointer: &str) -> Self {
        let message = format!("nothing is at the pointer `{}`", excerpt(pointer, 80));
        Self::new(ErrorCode::Usage, message).with_hint("a pointer is empty, or like `/items/0`")
    }
}

/// The leading items whose sizes add up to no more than `room`. Every page of every kind is cut here.
pub fn fitting<T>(
    items: impl IntoIterator<Item = T>,
    mut room: usize,
    size: impl Fn(&T) -> usize,
) -> impl Iterator<Item = T> {
    items.into_iter().take_while(move |item| {
        room.checked_sub(size(item))
            .map(|left| room = left)
            .is_some()
    })
}

/// The leading characters that take no more than `room` bytes inside a JSON string.
pub fn fitting_text(characters: impl Iterator<Item = char>, room: usize) -> String {
    let cost = |&character: &char| match character {
        '"' | '\\' | '\n' | '\r' | '\t' => 2,
        ..' ' => 6,
        _ => character.len_utf8(),
    };
    fitting(characters, room, cost).collect()
}

fn chained(first: Option<More>, last: Option<More>) -> Option<More> {
    let Some(first) = first else { return last };
    Some(More {
        then: chained(first.then.map(|then| *then), last).map(Box::new),
        ..first
    })
}
