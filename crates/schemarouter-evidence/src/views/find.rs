//! Searching a snapshot. Each hit is a selection that can be referenced as it is.

use std::ops::ControlFlow;

use regex::{Match, Regex, RegexBuilder};
use schemarouter_core::{Error, ErrorCode, Json, JsonKind, Result, excerpt, json::below};
use serde::Serialize;

use super::{Page, Slice};
use crate::{Cells, Kind, Pointer, Selection, Snapshot, Span};

const MAX_HITS: usize = 100;
const MAX_QUERY_CHARACTERS: usize = 4096;
/// How much a preview shows on each side of a match.
const CONTEXT_CHARACTERS: usize = 40;

/// Places that hold some words. Offsets count hits.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Hits {
    /// In the snapshot's order.
    pub hits: Vec<Hit>,
}

/// One place that holds the words.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Hit {
    /// The characters, the cell or the value.
    #[serde(flatten)]
    pub selection: Selection,
    /// The match, with what is around it.
    pub preview: String,
}

struct Search {
    words: Regex,
    /// Whether the words are written the same inside quotes, so that raw text can rule a part out.
    is_plain: bool,
    to_pass: usize,
    wanted: usize,
    hits: Vec<Hit>,
}

impl Snapshot<'_> {
    /// The places in a text, table or JSON snapshot that hold `query`, taken literally.
    pub fn find(&self, query: &str, match_case: bool, slice: Slice) -> Result<Page<Hits>> {
        let words = RegexBuilder::new(&regex::escape(query))
            .case_insensitive(!match_case)
            .build()
            .ok()
            .filter(|_| (1..=MAX_QUERY_CHARACTERS).contains(&query.chars().count()))
            .ok_or_else(|| {
                let message = format!("a search is for 1 to {MAX_QUERY_CHARACTERS} characters");
                Error::new(ErrorCode::Usage, message)
            })?;
        let limit = slice.range(usize::MAX, MAX_HITS)?.len();
        let mut search = Search {
            words,
            is_plain: !query.contains('"'),
            to_pass: slice.offset,
            // One more shows whether there is a next page.
            wanted: limit + 1,
            hits: Vec::new(),
        };
        match self.descriptor.kind {
            Kind::Text => search.text(&self.content.whole_text()?),
            Kind::Table => search.table(self)?,
            Kind::Json => _ = search.value("", &self.value_at("")?),
            _ => return Err(self.is_not("text, a table or JSON")),
        }
        let total = slice.offset + search.hits.len();
        search.hits.truncate(limit);
        let empty = Hits { hits: Vec::new() };
        Page::new(self, "find", slice, empty)
            .filled(slice, search.hits, total, |body| &mut body.hits)
    }
}

impl Search {
    fn text(&mut self, text: &str) {
        let (mut byte, mut start) = (0, 0);
        for found in self.words.clone().find_iter(text) {
            start += text
                .get(byte..found.start())
                .map_or(0, |passed| passed.chars().count());
            byte = found.start();
            let end = start + found.as_str().chars().count();
            if self
                .add(Selection::TextSpan(Span { start, end }), text, found)
                .is_break()
            {
                return;
            }
        }
    }

    fn table(&mut self, snapshot: &Snapshot<'_>) -> Result<()> {
        let width = snapshot.columns()?.len();
        snapshot.visit_rows(0..snapshot.content.index.items, |cells| {
            if self.is_plain && !self.words.is_match(cells.written()) {
                return Ok(ControlFlow::Continue(()));
            }
            Ok((0..width).try_for_each(|column| {
                let cell = Cells {
                    row_start: cells.number,
                    row_end: cells.number + 1,
                    column_start: column,
                    column_end: column + 1,
                };
                self.try_add(Selection::TableRange(cell), cells.get(column))
            }))
        })
    }

    fn value(&mut self, pointer: &str, value: &Json) -> ControlFlow<()> {
        if self.is_plain && !value.text().contains('\\') && !self.words.is_match(value.text()) {
            return ControlFlow::Continue(());
        }
        let at = |pointer: &str| {
            Selection::JsonPointer(Pointer {
                pointer: pointer.to_owned(),
            })
        };
        match value.kind() {
            JsonKind::Array => {
                (value.items().into_iter().flatten().enumerate()).try_for_each(|(index, item)| {
                    self.value(&below(pointer, &index.to_string()), &item)
                })
            }
            JsonKind::Object => {
                value
                    .members()
                    .into_iter()
                    .flatten()
                    .try_for_each(|(key, member)| {
                        self.try_add(at(&below(pointer, &key)), &key)?;
                        self.value(&below(pointer, &key), &member)
                    })
            }
            _ => self.try_add(at(pointer), &value.plain()),
        }
    }

    fn try_add(&mut self, selection: Selection, text: &str) -> ControlFlow<()> {
        match self.words.find(text) {
            Some(found) => self.add(selection, text, found),
            None => ControlFlow::Continue(()),
        }
    }

    fn add(&mut self, selection: Selection, text: &str, found: Match<'_>) -> ControlFlow<()> {
        if self.to_pass > 0 {
            self.to_pass -= 1;
            return ControlFlow::Continue(());
        }
        let before = text.split_at(found.start()).0.char_indices().rev();
        let context = before
            .take(CONTEXT_CHARACTERS)
            .take_while(|&(_, character)| character != '\n');
        let from = context.last().map_or(found.start(), |(at, _)| at);
        let (shown, after) = text.split_at(found.end());
        let rest_of_line = excerpt(after, 2 * CONTEXT_CHARACTERS);
        let preview = excerpt(shown.split_at(from).1, 3 * CONTEXT_CHARACTERS).into_owned()
            + rest_of_line.lines().next().unwrap_or_default();
        self.hits.push(Hit { selection, preview });
        match self.hits.len() < self.wanted {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    }
}
