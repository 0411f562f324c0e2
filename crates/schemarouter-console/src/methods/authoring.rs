//! The console's presentation, and the plan request that is being written.

use schemarouter::{
    Json, Result,
    evidence::{Kind, Presentation, Preset, Workspace},
};
use serde::Serialize;

use super::{
    Handler::{Exclusive, Shared},
    Method,
};
use crate::request::Request;

/// What every preset has beside its own viewer.
const PANELS: [&str; 5] = ["inventory", "viewer", "composer", "editor", "plan"];

pub(super) const METHODS: &[Method] = &[
    Method {
        name: "inspection_workspace",
        signature: "preset? resource_id?",
        summary: "Read the presets and the chosen preset and snapshot, or choose them.",
        handler: Exclusive(present),
    },
    Method {
        name: "document",
        signature: "",
        summary: "Read the source and revision of the plan request.",
        handler: Shared(|workspace, _| Json::of(&workspace.document())),
    },
    Method {
        name: "edit_source",
        signature: "expected_revision source",
        summary: "Replace the source of the plan request. Invalid JSON is kept as a draft.",
        handler: Exclusive(|workspace, request| {
            Json::of(
                &workspace
                    .edit_source(request.get("expected_revision")?, request.get("source")?)?,
            )
        }),
    },
    Method {
        name: "set_property",
        signature: "expected_revision name value?",
        summary: "Set one member of the plan request, or without a value remove it.",
        handler: Exclusive(|workspace, request| {
            let (expected, name): (_, String) =
                (request.get("expected_revision")?, request.get("name")?);
            Json::of(&workspace.set_property(expected, &name, request.get("value")?)?)
        }),
    },
    Method {
        name: "undo",
        signature: "expected_revision",
        summary: "Take back the last edit of the source or of a property.",
        handler: Exclusive(|workspace, request| {
            Json::of(&workspace.undo(request.get("expected_revision")?)?)
        }),
    },
    Method {
        name: "redo",
        signature: "expected_revision",
        summary: "Make the last edit that was undone again.",
        handler: Exclusive(|workspace, request| {
            Json::of(&workspace.redo(request.get("expected_revision")?)?)
        }),
    },
];

#[derive(Serialize)]
struct Arrangement {
    #[serde(flatten)]
    chosen: Presentation,
    presets: [Contract; 3],
}

#[derive(Serialize)]
struct Contract {
    id: Preset,
    title: &'static str,
    kinds: &'static [Kind],
    panels: [&'static str; 5],
}

fn present(workspace: &mut Workspace, request: &Request) -> Result<Json> {
    Json::of(&Arrangement {
        chosen: workspace.present(request.get("preset")?, request.get("resource_id")?)?,
        presets: Preset::ALL.map(|(id, title, kinds)| Contract {
            id,
            title,
            kinds,
            panels: PANELS,
        }),
    })
}
