//! Saved requests: words with references between them. Saving one sends nothing anywhere.

use std::collections::HashSet;

use schemarouter_core::{Error, ErrorCode, Result, json::written_size};
use serde::{Deserialize, Serialize};

use super::{CONTEXTS, Numbered, Workspace, next_number, unknown};
use crate::Target;

const MAX_CONTEXT_BYTES: usize = 48 << 10;

/// A saved request.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Context {
    /// `context1`, `context2` and so on.
    pub id: String,
    /// When it was saved.
    pub saved_at: jiff::Timestamp,
    /// Its parts, in order.
    pub segments: Vec<Segment>,
}

/// A part of a [`Context`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Segment {
    /// Words.
    Text(String),
    /// The id of a reference.
    Reference(String),
}

impl Context {
    pub(super) fn cited(&self) -> impl Iterator<Item = &String> {
        self.segments.iter().filter_map(|segment| match segment {
            Segment::Reference(id) => Some(id),
            Segment::Text(_) => None,
        })
    }
}

impl Workspace {
    /// Every saved context, oldest first.
    pub fn contexts(&self) -> impl Iterator<Item = &Context> {
        self.contexts
            .values()
            .filter_map(|record| record.live.as_ref())
    }

    /// Saves a context. One stale reference or changed blob refuses all of it.
    pub fn save_context(&mut self, segments: Vec<Segment>) -> Result<Context> {
        let is_blank =
            |segment: &Segment| matches!(segment, Segment::Text(text) if text.trim().is_empty());
        if segments.iter().all(is_blank) {
            return Err(Error::new(
                ErrorCode::Usage,
                "a context needs some text or a reference",
            ));
        }
        if written_size(&segments) > MAX_CONTEXT_BYTES {
            let message = format!("a context has at most {MAX_CONTEXT_BYTES} bytes");
            return Err(Error::new(ErrorCode::LimitExceeded, message)
                .with_hint("capture long text as a snapshot, and reference it"));
        }
        let number = next_number(&self.contexts);
        let context = Context {
            id: id_of(number),
            saved_at: jiff::Timestamp::now(),
            segments,
        };
        let mut checked = HashSet::new();
        for id in context.cited() {
            let Target { resource, revision } = &self.find_reference(id)?.1.reference.target;
            if self.current(resource)?.revision != *revision {
                let message = format!("`{id}` is stale: its snapshot has been replaced");
                return Err(Error::new(ErrorCode::StaleRevision, message)
                    .with_hint("select again in the current revision"));
            }
            self.check_blobs(self.revision(resource, *revision)?, &mut checked)?;
        }
        self.put_context(number, Some(context.clone()))
            .map(|()| context)
    }

    /// Deletes a saved context.
    pub fn delete_context(&mut self, id: &str) -> Result<()> {
        let found = self
            .contexts
            .values()
            .find(|record| record.live.as_ref().is_some_and(|own| own.id == id));
        self.put_context(found.ok_or_else(|| unknown("context", id))?.number, None)
    }

    fn put_context(&mut self, number: usize, live: Option<Context>) -> Result<()> {
        let record = Numbered { number, live };
        self.save(CONTEXTS, &id_of(number), &record)?;
        self.contexts.insert(number, record);
        Ok(())
    }
}

fn id_of(number: usize) -> String {
    format!("context{number}")
}
