//! Following `$ref` among documents that are already loaded: pointers, `$id` and `$anchor`.

use std::{borrow::Cow, cell::OnceCell, rc::Rc};

use percent_encoding::percent_decode_str;
use rustc_hash::FxHashMap;
use url::Url;

use crate::Tree;

/// A chain of references longer than this is taken to be a loop.
const MAX_REFERENCE_CHAIN: usize = 64;

/// A parsed document, and the URL against which its references resolve.
#[derive(Debug)]
pub struct Document<'a> {
    /// Where it came from.
    pub url: Url,
    /// Its content.
    pub root: Tree<'a>,
}

/// A node of a document.
#[derive(Debug, Clone)]
pub struct Place<'a> {
    /// The node.
    pub node: &'a Tree<'a>,
    /// Where it stands: `#/json/pointer`, led by a relative path outside the first document.
    pub location: String,
    pub(super) base: Rc<Url>,
}

impl<'a> Place<'a> {
    /// A member of this node, which is null where there is none.
    #[must_use]
    pub fn at(&self, key: &str) -> Self {
        self.step(key, self.node.at(key))
    }

    /// The members of an object.
    pub fn members(&self) -> impl Iterator<Item = (&'a str, Self)> + '_ {
        self.node
            .members()
            .map(|(key, node)| (key, self.step(key, node)))
    }

    /// The items of an array.
    pub fn items(&self) -> impl Iterator<Item = Self> + '_ {
        self.node
            .items()
            .iter()
            .enumerate()
            .map(|(index, node)| self.step(&index.to_string(), node))
    }

    fn step(&self, key: &str, node: &'a Tree<'a>) -> Self {
        let key: Cow<'_, str> = match key.contains(['~', '/']) {
            true => key.replace('~', "~0").replace('/', "~1").into(),
            false => key.into(),
        };
        Self {
            node,
            location: [&self.location, "/", &key].concat(),
            base: rebase(&self.base, node),
        }
    }
}

/// The base URL inside `node`, which its `$id` may change.
pub(super) fn rebase(base: &Rc<Url>, node: &Tree<'_>) -> Rc<Url> {
    let id = node.at("$id").as_str().filter(|id| !id.starts_with('#'));
    id.and_then(|id| base.join(id).ok())
        .map_or_else(|| base.clone(), |url| Rc::new(whole(url)))
}

fn whole(mut url: Url) -> Url {
    url.set_fragment(None);
    url
}

/// Finds what references point at. It reads nothing: the caller loads every document first.
#[derive(Debug)]
pub struct Locator<'a> {
    root: Place<'a>,
    documents: FxHashMap<&'a Url, Place<'a>>,
    identified: OnceCell<FxHashMap<Url, Place<'a>>>,
}

impl<'a> Locator<'a> {
    /// A locator over `first` and the documents that it refers to.
    pub fn new(first: &'a Document<'a>, others: &'a [Document<'a>]) -> Self {
        let place = |document: &'a Document<'a>, name: &str| Place {
            node: &document.root,
            location: format!("{name}#"),
            base: rebase(&Rc::new(document.url.clone()), &document.root),
        };
        let named = others.iter().map(|document| {
            let name = first
                .url
                .make_relative(&document.url)
                .unwrap_or_else(|| document.url.to_string());
            (&document.url, place(document, &name))
        });
        let root = place(first, "");
        let documents = named.chain([(&first.url, root.clone())]).collect();
        Self {
            root,
            documents,
            identified: OnceCell::new(),
        }
    }

    /// The root of the first document.
    pub fn root(&self) -> &Place<'a> {
        &self.root
    }

    /// `place` itself or, where it is a reference, the end of its chain. The error is the
    /// reference that leads nowhere.
    pub fn follow(&self, mut place: Place<'a>) -> Result<Place<'a>, &'a str> {
        for _ in 0..MAX_REFERENCE_CHAIN {
            let Some(reference) = place.node.at("$ref").as_str() else {
                return Ok(place);
            };
            place = self.resolve(&place.base, reference).ok_or(reference)?;
        }
        Err(place.node.at("$ref").text())
    }

    /// The URLs of the documents that are referred to and not among those given.
    pub fn absent_documents(&self) -> Vec<Url> {
        let mut absent = Vec::new();
        for document in self.documents.values() {
            outside_references(document.node, &document.base, &mut absent);
        }
        absent.sort();
        absent.dedup();
        absent.retain(|url| self.resource(url).is_none());
        absent
    }

    pub(super) fn resolve(&self, base: &Url, reference: &str) -> Option<Place<'a>> {
        let (address, fragment) = reference.split_once('#').unwrap_or((reference, ""));
        let url = if address.is_empty() {
            Cow::Borrowed(base)
        } else {
            Cow::Owned(base.join(address).ok()?)
        };
        if !fragment.is_empty() && !fragment.starts_with('/') {
            return self
                .identified()
                .get(&url.join(&format!("#{fragment}")).ok()?)
                .cloned();
        }
        let pointer = percent_decode_str(fragment).decode_utf8_lossy();
        let resource = self.resource(&url)?;
        // Authors put `$id` on a component and still mean the whole document by `#/components/…`.
        let outer = || {
            if address.is_empty() {
                descend(&self.root, &pointer)
            } else {
                None
            }
        };
        descend(resource, &pointer)
            .or_else(|| descend(resource, fragment))
            .or_else(outer)
    }

    fn resource(&self, url: &Url) -> Option<&Place<'a>> {
        self.documents
            .get(url)
            .or_else(|| self.identified().get(url))
    }

    fn identified(&self) -> &FxHashMap<Url, Place<'a>> {
        self.identified.get_or_init(|| {
            let mut documents: Vec<_> = self.documents.values().collect();
            documents.sort_by_key(|document| &document.location);
            let mut found = FxHashMap::default();
            documents
                .into_iter()
                .for_each(|document| identify(document, &mut found));
            found
        })
    }
}

fn descend<'a>(from: &Place<'a>, pointer: &str) -> Option<Place<'a>> {
    crate::json::steps(pointer).try_fold(from.clone(), |place, key| {
        let node = place
            .node
            .get(&key)
            .or_else(|| place.node.items().get(key.parse::<usize>().ok()?))?;
        Some(place.step(&key, node))
    })
}

fn identify<'a>(place: &Place<'a>, found: &mut FxHashMap<Url, Place<'a>>) {
    let id = place.node.at("$id").as_str();
    if id.is_some_and(|id| !id.starts_with('#')) {
        found
            .entry(Url::clone(&place.base))
            .or_insert_with(|| place.clone());
    }
    let anchors = ["$anchor", "$dynamicAnchor"].map(|keyword| place.node.at(keyword).as_str());
    for anchor in anchors
        .into_iter()
        .chain([id.and_then(|id| id.strip_prefix('#'))])
        .flatten()
    {
        if let Ok(url) = place.base.join(&format!("#{anchor}")) {
            found.entry(url).or_insert_with(|| place.clone());
        }
    }
    // A step copies the location, which may be far longer than the node that it leads to.
    for (key, child) in place.node.members() {
        if has_identifier(child) {
            identify(&place.step(key, child), found);
        }
    }
    for (index, item) in place.node.items().iter().enumerate() {
        if has_identifier(item) {
            identify(&place.step(&index.to_string(), item), found);
        }
    }
}

fn has_identifier(node: &Tree<'_>) -> bool {
    let names_or_holds =
        |(key, child)| matches!(key, "$id" | "$anchor" | "$dynamicAnchor") || has_identifier(child);
    node.members().any(names_or_holds) || node.items().iter().any(has_identifier)
}

fn outside_references(node: &Tree<'_>, base: &Rc<Url>, found: &mut Vec<Url>) {
    for (key, child) in node
        .members()
        .chain(node.items().iter().map(|item| ("", item)))
    {
        match child {
            Tree::String(reference) if key == "$ref" && !reference.starts_with('#') => {
                found.extend(base.join(reference).map(whole));
            }
            Tree::Array(_) | Tree::Object(_) => {
                outside_references(child, &rebase(base, child), found)
            }
            _ => {}
        }
    }
}
