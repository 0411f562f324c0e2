//! Cutting a reply down to the wanted fields, by copying spans of its text.

use std::{borrow::Cow, cell::Cell};

use jiter::{Jiter, JiterError, Peek};
use schemarouter_core::{
    Error, ErrorCode, FieldPath, Json, Result,
    json::{MAX_DEPTH, borrow_from, push_string},
};

/// A reply cut down to some fields.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Projection {
    /// What is left, in the reply's own shape and order, with every value as it was written.
    pub data: Json,
    /// The wanted fields that were looked for and found nowhere.
    pub unmatched: Vec<FieldPath>,
}

/// Keeps the `wanted` fields of JSON `text`, or all where none is named, and drops the `withheld`.
///
/// ```
/// let reply = r#"[{"id": 1.10, "owner": {"login": "ada", "bio": "…"}}]"#;
/// let kept = schemarouter_executor::project(reply, &["owner.login".parse()?, "id".parse()?], &[])?;
/// assert_eq!(kept.data.text(), r#"[{"id":1.10,"owner":{"login":"ada"}}]"#);
/// # Ok::<(), schemarouter_core::Error>(())
/// ```
pub fn project(text: &str, wanted: &[FieldPath], withheld: &[FieldPath]) -> Result<Projection> {
    if wanted.is_empty() && withheld.is_empty() {
        return Ok(Projection {
            data: Json::parse(text)?,
            unmatched: Vec::new(),
        });
    }
    let (keep, hide) = (Node::of(wanted), Node::of(withheld));
    let mut copier = Copier {
        text,
        reader: Jiter::new(text.as_bytes()),
        out: String::new(),
    };
    let (keep_some, hide_some) = (
        (!wanted.is_empty()).then_some(&keep),
        (!withheld.is_empty()).then_some(&hide),
    );
    match copier
        .value(keep_some, hide_some, 0)
        .and_then(|()| Ok(copier.reader.finish()?))
    {
        Ok(()) => {}
        Err(Stop::TooDeep) => {
            return Err(Error::new(
                ErrorCode::LimitExceeded,
                format!("nested deeper than {MAX_DEPTH} levels"),
            ));
        }
        Err(Stop::Malformed(error)) => {
            return Err(Error::new(
                ErrorCode::InvalidJson,
                format!("invalid JSON: {}", error.description(&copier.reader)),
            ));
        }
    }
    let unmatched = wanted
        .iter()
        .filter(|path| keep.was_missed(path.keys()))
        .cloned()
        .collect();
    Ok(Projection {
        data: Json::parse(&copier.out)?,
        unmatched,
    })
}

/// A set of paths as a tree of keys.
#[derive(Default)]
struct Node<'p> {
    /// Whether a path ends here, so that all below is meant.
    whole: bool,
    children: Vec<(&'p str, Node<'p>)>,
    found: Cell<bool>,
    /// Whether a value stood here in which the children could have been. An empty list or null is none.
    searched: Cell<bool>,
}

impl<'p> Node<'p> {
    fn of(paths: &'p [FieldPath]) -> Self {
        let mut root = Self::default();
        for path in paths {
            let end = path.keys().iter().fold(&mut root, |node, key| {
                let place = node
                    .children
                    .iter()
                    .position(|(known, _)| known == key)
                    .unwrap_or_else(|| {
                        node.children.push((key, Self::default()));
                        node.children.len() - 1
                    });
                &mut node.children[place].1
            });
            end.whole = true;
        }
        root
    }

    fn child(&self, key: &str) -> Option<&Self> {
        self.children
            .iter()
            .find(|(known, _)| *known == key)
            .map(|(_, node)| node)
    }

    fn was_missed(&self, keys: &[String]) -> bool {
        let Some((child, rest)) = keys
            .split_first()
            .and_then(|(key, rest)| Some((self.child(key)?, rest)))
        else {
            return false;
        };
        if child.found.get() {
            child.was_missed(rest)
        } else {
            self.searched.get()
        }
    }
}

enum Stop {
    Malformed(JiterError),
    TooDeep,
}

impl From<JiterError> for Stop {
    fn from(error: JiterError) -> Self {
        Self::Malformed(error)
    }
}

struct Copier<'t> {
    text: &'t str,
    reader: Jiter<'t>,
    out: String,
}

impl<'t> Copier<'t> {
    /// Copies the next value. No `keep` means all of it, and no `hide` nothing hidden.
    fn value(
        &mut self,
        keep: Option<&Node<'_>>,
        hide: Option<&Node<'_>>,
        depth: usize,
    ) -> Result<(), Stop> {
        let peek = self.reader.peek()?;
        if let Some(keep) = keep.filter(|_| !matches!(peek, Peek::Array | Peek::Null)) {
            keep.searched.set(true);
        }
        match peek {
            Peek::Array | Peek::Object if depth == MAX_DEPTH => return Err(Stop::TooDeep),
            Peek::Object if keep.or(hide).is_some() => self.object(keep, hide, depth)?,
            Peek::Array if keep.or(hide).is_some() => {
                self.out.push('[');
                let mut next = self.reader.known_array()?;
                while next.is_some() {
                    self.value(keep, hide, depth + 1)?;
                    self.out.push(',');
                    next = self.reader.array_step()?;
                }
                self.close(']');
            }
            _ => {
                let start = self.reader.current_index();
                self.reader.known_skip(peek)?;
                self.out.push_str(
                    self.text
                        .get(start..self.reader.current_index())
                        .unwrap_or_default(),
                );
            }
        }
        Ok(())
    }

    fn object(
        &mut self,
        keep: Option<&Node<'_>>,
        hide: Option<&Node<'_>>,
        depth: usize,
    ) -> Result<(), Stop> {
        let text = self.text;
        self.out.push('{');
        let mut written: Vec<(Cow<'t, str>, usize)> = Vec::new();
        let mut next = self
            .reader
            .known_object()?
            .map(|key| borrow_from(text, key));
        while let Some(key) = next {
            let (kept, hidden) = (
                keep.and_then(|keep| keep.child(&key)),
                hide.and_then(|hide| hide.child(&key)),
            );
            if (keep.is_some() && kept.is_none()) || hidden.is_some_and(|hidden| hidden.whole) {
                self.reader.next_skip()?;
            } else {
                if let Some(kept) = kept {
                    kept.found.set(true);
                    self.forget(&key, &mut written);
                    written.push((key.clone(), self.out.len()));
                }
                push_string(&mut self.out, &key);
                self.out.push(':');
                self.value(kept.filter(|kept| !kept.whole), hidden, depth + 1)?;
                self.out.push(',');
            }
            next = self.reader.next_key()?.map(|key| borrow_from(text, key));
        }
        self.close('}');
        Ok(())
    }

    /// Takes back an earlier member of the same key: the validator reads only the last.
    fn forget(&mut self, key: &str, written: &mut Vec<(Cow<'t, str>, usize)>) {
        let Some(place) = written.iter().position(|(earlier, _)| earlier == key) else {
            return;
        };
        let (_, start) = written.remove(place);
        let end = written.get(place).map_or(self.out.len(), |(_, next)| *next);
        self.out.replace_range(start..end, "");
        written
            .iter_mut()
            .skip(place)
            .for_each(|(_, later)| *later -= end - start);
    }

    fn close(&mut self, bracket: char) {
        if self.out.ends_with(',') {
            self.out.pop();
        }
        self.out.push(bracket);
    }
}
