//! A tool's shared schemas, and digests that cover all that each one reaches.

use std::collections::BTreeMap;

use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Schema;
use crate::{Fingerprint, Result};

/// Schemas by name. `#/$defs/NAME` in any schema of the tool refers to one.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Definitions(BTreeMap<String, Schema>);

impl Definitions {
    /// The definitions that `roots` reach, each fetched once through `find`.
    pub fn reachable<'a, E>(
        roots: impl IntoIterator<Item = &'a Schema>,
        mut find: impl FnMut(&str) -> Result<Option<Schema>, E>,
    ) -> Result<Self, E> {
        let mut found = Self::default();
        let mut pending: Vec<Schema> = roots.into_iter().cloned().collect();
        while let Some(schema) = pending.pop() {
            for name in schema.references() {
                if found.get(name).is_none()
                    && let Some(definition) = find(name)?
                {
                    found.insert(name, definition.clone());
                    pending.push(definition);
                }
            }
        }
        Ok(found)
    }

    /// The schema called `name`.
    pub fn get(&self, name: &str) -> Option<&Schema> {
        self.0.get(name)
    }

    /// Adds or replaces a schema.
    pub fn insert(&mut self, name: impl Into<String>, schema: Schema) {
        self.0.insert(name.into(), schema);
    }

    /// Every name and schema, sorted by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Schema)> {
        self.0.iter().map(|(name, schema)| (name.as_str(), schema))
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// For each definition, a digest of it and of everything that it reaches.
///
/// Definitions that reach each other share a digest, and groups are hashed from the leaves up. That
/// takes one pass, where walking from each endpoint would take one pass an endpoint.
pub(crate) struct DefinitionDigests<'a>(FxHashMap<&'a str, Fingerprint>);

impl<'a> DefinitionDigests<'a> {
    pub(crate) fn new(definitions: &'a Definitions) -> Self {
        let mut graph = DiGraph::<(&str, &Schema), ()>::new();
        let nodes: FxHashMap<&str, NodeIndex> = definitions
            .iter()
            .map(|entry| (entry.0, graph.add_node(entry)))
            .collect();
        for (name, schema) in definitions.iter() {
            for target in schema.references().filter_map(|target| nodes.get(target)) {
                graph.add_edge(nodes[name], *target, ());
            }
        }
        let mut digests = Self(FxHashMap::default());
        for mut group in petgraph::algo::kosaraju_scc(&graph) {
            group.sort_unstable();
            let members = group.iter().map(|&node| graph[node]);
            let texts = members
                .clone()
                .flat_map(|(name, schema)| [name, schema.json().text()]);
            let reached = digests.reached_from(members.clone().map(|(_, schema)| schema));
            let digest = Fingerprint::of([Fingerprint::of(texts), reached]);
            digests.0.extend(members.map(|(name, _)| (name, digest)));
        }
        digests
    }

    /// One digest for all the definitions that `schemas` reach.
    pub(crate) fn reached_from<'s>(
        &self,
        schemas: impl Iterator<Item = &'s Schema>,
    ) -> Fingerprint {
        Fingerprint::of(
            schemas
                .flat_map(Schema::references)
                .filter_map(|name| self.0.get(name)),
        )
    }
}
