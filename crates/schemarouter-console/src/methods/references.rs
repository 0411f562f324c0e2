//! References, and the contexts that cite them.

use schemarouter::{Json, evidence::Selection};

use super::{
    Handler::{Exclusive, Shared},
    Method, delete,
};

pub(super) const METHODS: &[Method] = &[
    Method {
        name: "reference_snapshot",
        signature: "resource_id revision kind selection",
        summary: "Retain a selection of a snapshot's current revision: text-span {start, end}; \
                  table-range {rowStart, rowEnd, columnStart, columnEnd}; series-interval \
                  {rowStart, rowEnd, xColumn, yColumn}; json-pointer {pointer}; image-pixel \
                  {point}; native-subelement {object, face or site, point}.",
        handler: Exclusive(|workspace, request| {
            let selection = Selection::read(request.get("kind")?, &request.get("selection")?)?;
            let resource: String = request.get("resource_id")?;
            Json::of(&workspace.reference(&resource, request.get("revision")?, selection)?)
        }),
    },
    Method {
        name: "selections",
        signature: "page",
        summary: "List every reference, and whether it is stale.",
        handler: Shared(|workspace, request| {
            request.paged(&workspace.references().collect::<Vec<_>>())
        }),
    },
    Method {
        name: "inspect_selection",
        signature: "reference_id page",
        summary: "Read a reference with its exact evidence, even after its snapshot was replaced.",
        handler: Shared(|workspace, request| {
            Json::of(
                &workspace.observe_citation(
                    &request.get::<String>("reference_id")?,
                    &request.window()?,
                )?,
            )
        }),
    },
    Method {
        name: "delete_selection",
        signature: "reference_id",
        summary: "Delete a reference that no saved context cites. Its id is not used again.",
        handler: Exclusive(|workspace, request| {
            delete(request, "reference_id", |id| workspace.delete_reference(id))
        }),
    },
    Method {
        name: "save_context",
        signature: "segments",
        summary: "Save a request made of {text} and {reference} segments. It is sent nowhere.",
        handler: Exclusive(|workspace, request| {
            Json::of(&workspace.save_context(request.get("segments")?)?)
        }),
    },
    Method {
        name: "contexts",
        signature: "page",
        summary: "List the saved contexts.",
        handler: Shared(|workspace, request| {
            request.paged(&workspace.contexts().collect::<Vec<_>>())
        }),
    },
    Method {
        name: "delete_context",
        signature: "context_id",
        summary: "Delete a saved context.",
        handler: Exclusive(|workspace, request| {
            delete(request, "context_id", |id| workspace.delete_context(id))
        }),
    },
];
