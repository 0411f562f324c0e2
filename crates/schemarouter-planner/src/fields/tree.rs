//! The near part of an endpoint's field tree as a flat list, level by level.

use std::collections::VecDeque;

use schemarouter_core::{Endpoint, Field, Shape, Types};

/// An object with no more members than this may be an envelope.
const MAX_ENVELOPE_MEMBERS: usize = 12;

/// How much of the tree to unfold.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Reach {
    /// The deepest level.
    pub(crate) depth: u8,
    pub(crate) fields: usize,
}

#[derive(Debug)]
pub(crate) struct Node<'a> {
    pub(crate) field: Field<'a>,
    pub(crate) parent: Option<usize>,
    /// 0 for an envelope and what stands beside it, 1 for a member of the record, and so on down.
    pub(crate) level: u8,
    /// The name of its schema, or of its items' schema.
    pub(crate) definition: Option<&'a str>,
    /// Whether it only wraps the record.
    pub(crate) is_envelope: bool,
}

#[derive(Debug, Default)]
pub(crate) struct FieldTree<'a> {
    /// A parent comes before its members.
    pub(crate) nodes: Vec<Node<'a>>,
    /// Whether the reply is a list of records, in an envelope or not.
    pub(crate) is_list: bool,
    /// The name of the record's schema.
    pub(crate) record: Option<&'a str>,
}

pub(crate) fn unfold(endpoint: &Endpoint, reach: Reach) -> FieldTree<'_> {
    let root = endpoint.root_field();
    let mut tree = FieldTree {
        is_list: is_array(&root),
        record: definition(&root),
        nodes: Vec::new(),
    };
    let (mut parent, mut fields) = (None, endpoint.fields_in(&root));
    for _ in 0..2 {
        let Some(place) = envelope(&fields).filter(|_| !tree.is_list) else {
            break;
        };
        let (first, inside) = (tree.nodes.len(), endpoint.fields_in(&fields[place]));
        (tree.is_list, tree.record) = (is_array(&fields[place]), definition(&fields[place]));
        tree.push(fields, parent, 0);
        tree.nodes[first + place].is_envelope = true;
        (parent, fields) = (Some(first + place), inside);
    }
    tree.push(fields, parent, 1);
    let mut pending: VecDeque<usize> = (0..tree.nodes.len())
        .filter(|&place| !tree.nodes[place].is_envelope)
        .collect();
    while let Some(place) = pending
        .pop_front()
        .filter(|_| tree.nodes.len() < reach.fields)
    {
        let node = &tree.nodes[place];
        let mut ancestors =
            std::iter::successors(node.parent, |&ancestor| tree.nodes[ancestor].parent);
        let is_cycle = node.definition.is_some()
            && ancestors.any(|ancestor| {
                !tree.nodes[ancestor].is_envelope
                    && tree.nodes[ancestor].definition == node.definition
            });
        let may_hold = node
            .field
            .shape
            .as_ref()
            .is_none_or(|shape| shape.types().has(Types::OBJECT | Types::ARRAY));
        if node.level < reach.depth && !is_cycle && (may_hold || endpoint.has_field_facts()) {
            let (first, level, inside) = (
                tree.nodes.len(),
                node.level.max(1) + 1,
                endpoint.fields_in(&node.field),
            );
            tree.push(inside, Some(place), level);
            pending.extend(first..tree.nodes.len());
        }
    }
    tree
}

impl<'a> FieldTree<'a> {
    fn push(&mut self, fields: Vec<Field<'a>>, parent: Option<usize>, level: u8) {
        self.nodes.extend(fields.into_iter().map(|field| Node {
            definition: definition(&field),
            field,
            parent,
            level,
            is_envelope: false,
        }));
    }
}

fn is_array(field: &Field<'_>) -> bool {
    field
        .shape
        .as_ref()
        .is_some_and(|shape| shape.types().has(Types::ARRAY))
}

fn definition<'a>(field: &Field<'a>) -> Option<&'a str> {
    let shape = field.shape.as_ref()?;
    shape
        .items()
        .as_ref()
        .and_then(Shape::definition)
        .or(shape.definition())
}

/// The member that holds the record, if the others only say how the request went.
fn envelope(fields: &[Field<'_>]) -> Option<usize> {
    let is_incidental = |name: &str| {
        let marks = [
            "count",
            "cursor",
            "end",
            "error",
            "etag",
            "first",
            "href",
            "include",
            "incomplete",
            "kind",
            "last",
            "limit",
            "link",
            "marker",
            "meta",
            "more",
            "next",
            "object",
            "offset",
            "ok",
            "order",
            "page",
            "pagin",
            "prev",
            "self",
            "size",
            "start",
            "success",
            "token",
            "total",
            "uri",
            "url",
            "warning",
            "maxresults",
            "request",
            "knowledge",
        ];
        let lower = name.to_lowercase();
        marks.iter().any(|mark| lower.contains(mark))
    };
    let is_record = |field: &Field<'_>| {
        field
            .shape
            .as_ref()
            .is_some_and(|shape| shape.element().has_properties())
    };
    if fields.len() > MAX_ENVELOPE_MEMBERS
        || fields
            .iter()
            .any(|field| field.path.name().eq_ignore_ascii_case("id"))
            && fields.len() > 4
    {
        return None;
    }
    let records = || {
        fields
            .iter()
            .enumerate()
            .filter(|(_, field)| is_record(field))
    };
    let (place, _) =
        records().min_by_key(|(_, field)| (is_incidental(field.path.name()), !is_array(field)))?;
    let others = fields
        .iter()
        .enumerate()
        .filter(|(other, field)| *other != place && !is_incidental(field.path.name()));
    let allowance = usize::from(is_array(&fields[place]));
    (others.clone().count() <= allowance && !others.into_iter().any(|(_, field)| is_record(field)))
        .then_some(place)
}
