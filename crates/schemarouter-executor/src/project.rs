//! Cutting a reply down to the wanted fields, by copying spans of its text. It walks the tokens that
//! the validator reads, so a reply is scanned once, and both see the same value of a repeated key.

use std::cell::Cell;

use jsonschema::json::{Array, JsonText, JsonTextNode, Node as _, Object};
use jsonschema_value::LazyInstance;
use schemarouter_core::{Error, ErrorCode, FieldPath, Json, Result, json::push_string};

/// A reply cut down to some fields.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Projection {
    /// What is left, in the reply's own shape and order, with every value as it was written.
    pub data: Json,
    /// The wanted fields that were looked for and found nowhere.
    pub unmatched: Vec<FieldPath>,
    /// Likewise the withheld fields.
    pub unmatched_withheld: Vec<FieldPath>,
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
    let document = JsonText::parse(text.as_bytes())
        .map_err(|cause| Error::new(ErrorCode::InvalidJson, format!("invalid JSON: {cause}")))?;
    project_parsed(document.root(), wanted, withheld)
}

pub(crate) fn project_parsed(
    root: JsonTextNode<'_>,
    wanted: &[FieldPath],
    withheld: &[FieldPath],
) -> Result<Projection> {
    let (keep, hide, mut out) = (Node::of(wanted), Node::of(withheld), String::new());
    copy(
        root,
        (!wanted.is_empty()).then_some(&keep),
        (!withheld.is_empty()).then_some(&hide),
        &mut out,
    );
    let missed = |node: &Node<'_>, paths: &[FieldPath]| {
        paths
            .iter()
            .filter(|path| node.was_missed(path.keys()))
            .cloned()
            .collect()
    };
    Ok(Projection {
        data: Json::from_checked(&out)?,
        unmatched: missed(&keep, wanted),
        unmatched_withheld: missed(&hide, withheld),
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

/// Appends a value. No `keep` means all of it, and no `hide` nothing hidden.
fn copy(
    value: JsonTextNode<'_>,
    keep: Option<&Node<'_>>,
    hide: Option<&Node<'_>>,
    out: &mut String,
) {
    let is_cut = keep.or(hide).is_some();
    if let Some(list) = value.as_array().filter(|_| is_cut) {
        out.push('[');
        for item in list.elements() {
            copy(item, keep, hide, out);
            out.push(',');
        }
        return close(']', out);
    }
    for node in keep.into_iter().chain(hide).filter(|_| !value.is_null()) {
        node.searched.set(true);
    }
    let Some(object) = value.as_object().filter(|_| is_cut) else {
        return match value.lazy_value() {
            LazyInstance::Deferred { bytes, .. } => {
                out.push_str(str::from_utf8(bytes).unwrap_or("null"))
            }
            LazyInstance::Ready(value) => out.push_str(&value.to_string()),
        };
    };
    out.push('{');
    for (key, member) in object.members() {
        let (kept, hidden) = (
            keep.and_then(|keep| keep.child(&key)),
            hide.and_then(|hide| hide.child(&key)),
        );
        hidden.inspect(|hidden| hidden.found.set(true));
        if (keep.is_some() && kept.is_none()) || hidden.is_some_and(|hidden| hidden.whole) {
            continue;
        }
        kept.inspect(|kept| kept.found.set(true));
        push_string(out, &key);
        out.push(':');
        copy(member, kept.filter(|kept| !kept.whole), hidden, out);
        out.push(',');
    }
    close('}', out);
}

fn close(bracket: char, out: &mut String) {
    if out.ends_with(',') {
        out.pop();
    }
    out.push(bracket);
}
