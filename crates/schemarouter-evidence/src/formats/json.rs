//! JSON, laid out so that a page of a huge list costs no more than that page.
//!
//! A small value is its compact text. A large list or object is one line a member: the key, a tab and
//! the value. Where that value is large too it is left out, and has lines of its own.

use std::{collections::VecDeque, ops::Range};

use schemarouter_core::{
    Error, ErrorCode, Json, JsonKind, Result,
    json::{Observation, Window, below},
};
use serde::{Deserialize, Serialize};

use super::{Prepared, Shape, text};
use crate::{
    Kind, Snapshot,
    content::{CHUNK_BYTES, Cuts},
};

/// A list or object that is too large for any reply.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Container {
    pointer: String,
    is_list: bool,
    lines: Range<usize>,
}

enum Part<'a> {
    Small(Json),
    Large(&'a Container),
}

pub(super) fn prepare<'a>(value: Json) -> Prepared<'a> {
    let is_large = |value: &Json| {
        value.text().len() > CHUNK_BYTES
            && matches!(value.kind(), JsonKind::Array | JsonKind::Object)
    };
    if !is_large(&value) {
        return text::prepare(value.text().to_owned().into());
    }
    let (mut lines, mut cuts, mut containers) = (String::new(), Cuts::default(), Vec::new());
    let mut waiting = VecDeque::from([(String::new(), value)]);
    while let Some((pointer, container)) = waiting.pop_front() {
        let first = cuts.items;
        for (key, member) in container.keyed().into_iter().flatten() {
            cuts.add(lines.len(), 1);
            lines.extend([
                key.text(),
                "\t",
                if is_large(&member) { "" } else { member.text() },
                "\n",
            ]);
            waiting.extend(is_large(&member).then(|| (below(&pointer, &key.plain()), member)));
        }
        containers.push(Container {
            pointer,
            is_list: container.kind() == JsonKind::Array,
            lines: first..cuts.items,
        });
    }
    Prepared::of_text(lines.into(), cuts, Shape::Containers(containers))
}

impl Snapshot<'_> {
    /// All of the value at `pointer`.
    pub(crate) fn value_at(&self, pointer: &str) -> Result<Json> {
        self.assemble(self.part(pointer)?)
    }

    pub(crate) fn observe(&self, window: &Window) -> Result<Observation> {
        let container = match self.part(&window.pointer)? {
            Part::Small(value) => return window.observe_part(value),
            Part::Large(container) => container,
        };
        let mut failure = None;
        let read = self.members(container, window.offset);
        let members = read.map_while(|member| member.map_err(|error| failure = Some(error)).ok());
        let described = members.map(|(key, part)| match part {
            Part::Small(value) => (key, value.kind(), Some(value)),
            Part::Large(Container { is_list: true, .. }) => (key, JsonKind::Array, None),
            Part::Large(_) => (key, JsonKind::Object, None),
        });
        let observed = window.members(described, container.lines.len());
        failure.map_or(observed, Err)
    }

    fn part(&self, pointer: &str) -> Result<Part<'_>> {
        self.expect(Kind::Json)?;
        let Some(mut container) = self.container("") else {
            return Json::parse(&self.content.whole_text()?)?
                .at(pointer)
                .map(Part::Small);
        };
        let mut rest = pointer;
        while !rest.is_empty() {
            let steps = rest
                .strip_prefix('/')
                .ok_or_else(|| Error::nothing_at(pointer))?;
            let (step, after) = steps.split_at(steps.find('/').unwrap_or(steps.len()));
            let offset = if container.is_list {
                step.parse().unwrap_or(usize::MAX)
            } else {
                0
            };
            let is_wanted = |(key, _): &(Json, Part<'_>)| {
                container.is_list || below("", &key.plain()).strip_prefix('/') == Some(step)
            };
            let found = self
                .members(container, offset)
                .find(|member| member.as_ref().map_or(true, is_wanted));
            match found.ok_or_else(|| Error::nothing_at(pointer))??.1 {
                Part::Large(inner) => (container, rest) = (inner, after),
                Part::Small(value) => {
                    return value
                        .at(after)
                        .map(Part::Small)
                        .map_err(|_| Error::nothing_at(pointer));
                }
            }
        }
        Ok(Part::Large(container))
    }

    fn container(&self, pointer: &str) -> Option<&Container> {
        match &self.content.index.shape {
            Shape::Containers(all) => all.iter().find(|container| container.pointer == pointer),
            _ => None,
        }
    }

    fn members<'s>(
        &'s self,
        container: &'s Container,
        offset: usize,
    ) -> impl Iterator<Item = Result<(Json, Part<'s>)>> {
        let wanted = container.lines.start.saturating_add(offset)..container.lines.end;
        self.content.lines(wanted).map(|line| {
            let line = line?;
            let (key, value) = line.split_once('\t').unwrap_or_default();
            let key = Json::parse(key)?;
            let part = match value {
                "" => self
                    .container(&below(&container.pointer, &key.plain()))
                    .map(Part::Large),
                _ => Some(Part::Small(Json::parse(value)?)),
            };
            Ok((
                key,
                part.ok_or_else(|| {
                    Error::new(ErrorCode::Store, "a snapshot's index lacks a part")
                })?,
            ))
        })
    }

    fn assemble(&self, part: Part<'_>) -> Result<Json> {
        let container = match part {
            Part::Small(value) => return Ok(value),
            Part::Large(container) => container,
        };
        let whole = self.members(container, 0).map(|member| {
            let (key, part) = member?;
            Ok((key.plain().into_owned(), self.assemble(part)?))
        });
        let members: Vec<(String, Json)> = whole.collect::<Result<_>>()?;
        Ok(match container.is_list {
            true => Json::array(members.into_iter().map(|(_, item)| item)),
            false => Json::object(members),
        })
    }
}
