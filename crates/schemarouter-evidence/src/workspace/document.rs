//! The one authored document. Edits of its source and of its properties share a history.

use schemarouter_core::{Error, ErrorCode, Json, JsonKind, Result, json::written_size};
use serde::{Deserialize, Serialize};

use super::{DOCUMENT, Workspace};

const MAX_SOURCE_BYTES: usize = 32 << 10;
const MAX_UNDO_STEPS: usize = 200;

/// The authored document as it is now.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    /// Rises with every edit, undo and redo.
    pub revision: u64,
    /// The text, which need not be valid JSON.
    pub source: String,
    /// Whether there is an edit to undo.
    pub can_undo: bool,
    /// Whether there is one to redo.
    pub can_redo: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct History {
    revision: u64,
    source: String,
    past: Vec<String>,
    future: Vec<String>,
}

impl Default for History {
    fn default() -> Self {
        Self {
            revision: 0,
            source: "{}".to_owned(),
            past: Vec::new(),
            future: Vec::new(),
        }
    }
}

impl Workspace {
    /// The authored document.
    pub fn document(&self) -> Document {
        Document {
            revision: self.history.revision,
            source: self.history.source.clone(),
            can_undo: !self.history.past.is_empty(),
            can_redo: !self.history.future.is_empty(),
        }
    }

    /// The authored document, if it is still at the revision `expected`.
    pub fn document_at(&self, expected: u64) -> Result<Document> {
        let revision = self.history.revision;
        if revision == expected {
            return Ok(self.document());
        }
        let message = format!("the document is at revision {revision}, not {expected}");
        Err(Error::new(ErrorCode::StaleRevision, message)
            .with_hint("read it again, and then repeat the edit"))
    }

    /// Replaces the source. Text that is not JSON is kept as a draft.
    pub fn edit_source(&mut self, expected: u64, source: String) -> Result<Document> {
        if written_size(&source) > MAX_SOURCE_BYTES {
            let message = format!("the document has at most {MAX_SOURCE_BYTES} bytes");
            return Err(Error::new(ErrorCode::LimitExceeded, message));
        }
        if source == self.history.source {
            return self.document_at(expected);
        }
        self.change(expected, |history| {
            history
                .past
                .push(std::mem::replace(&mut history.source, source));
            history
                .past
                .drain(..history.past.len().saturating_sub(MAX_UNDO_STEPS));
            history.future.clear();
            Ok(())
        })
    }

    /// Sets one member of the document, or with `null` removes it. The others keep their order and digits.
    pub fn set_property(&mut self, expected: u64, name: &str, value: Json) -> Result<Document> {
        let parsed = Json::parse(&self.document_at(expected)?.source).ok();
        let mut members = parsed.and_then(|json| json.members()).ok_or_else(|| {
            Error::new(
                ErrorCode::InvalidJson,
                "the document is not a JSON object, so it has no properties",
            )
            .with_hint("mend its source, or undo")
        })?;
        match value.kind() {
            JsonKind::Null => members.shift_remove(name),
            _ => members.insert(name.to_owned(), value),
        };
        self.edit_source(expected, Json::object(members).pretty())
    }

    /// Takes back the last edit, as a new revision.
    pub fn undo(&mut self, expected: u64) -> Result<Document> {
        self.change(
            expected,
            |History {
                 source,
                 past,
                 future,
                 ..
             }| step(source, past, future, "undo"),
        )
    }

    /// Makes the last edit that was undone again, as a new revision.
    pub fn redo(&mut self, expected: u64) -> Result<Document> {
        self.change(
            expected,
            |History {
                 source,
                 past,
                 future,
                 ..
             }| step(source, future, past, "redo"),
        )
    }

    fn change(
        &mut self,
        expected: u64,
        change: impl FnOnce(&mut History) -> Result<()>,
    ) -> Result<Document> {
        self.document_at(expected)?;
        let mut history = self.history.clone();
        change(&mut history)?;
        history.revision += 1;
        self.save("", DOCUMENT, &history)?;
        self.history = history;
        Ok(self.document())
    }
}

fn step(
    source: &mut String,
    from: &mut Vec<String>,
    to: &mut Vec<String>,
    verb: &str,
) -> Result<()> {
    let next = from
        .pop()
        .ok_or_else(|| Error::new(ErrorCode::Usage, format!("there is nothing to {verb}")))?;
    to.push(std::mem::replace(source, next));
    Ok(())
}
