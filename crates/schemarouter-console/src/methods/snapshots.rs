//! Capturing snapshots and looking into them.

use std::path::PathBuf;

use schemarouter::{
    Json, Result,
    evidence::{Axes, Descriptor, Draft, Kind, Placement, Reading, Snapshot, Source, Workspace},
};
use serde::Deserialize;

use super::{
    Handler::{Exclusive, Shared, Unlocked},
    Method, delete,
};
use crate::{
    Service,
    request::{Request, usage},
    samples,
};

pub(super) const METHODS: &[Method] = &[
    Method {
        name: "inspection_resources",
        signature: "page",
        summary: "List the current revision of every snapshot, oldest first.",
        handler: Shared(|workspace, request| {
            request.paged(&workspace.snapshots().collect::<Vec<_>>())
        }),
    },
    Method {
        name: "capture_inspection",
        signature: "filename kind resource_id? expected_revision? encoding? delimiter? \
                    header_row? units_row? unnamed_columns? literal_quotes? decimal? pointer?",
        summary: "Capture a local file as text, table, json, image, mesh or structure; or replace \
                  a snapshot, given its current revision.",
        handler: Unlocked(capture),
    },
    Method {
        name: "snapshot_resource",
        signature: "resource_id kind pointer? decimal?",
        summary: "Verify a kept result, and capture it, or its part at `pointer`.",
        handler: Unlocked(|service, request| {
            let (id, pointer): (String, String) = (
                request.get("resource_id")?,
                request.get_or_default("pointer")?,
            );
            let kind = request.get("kind")?;
            let mut source = service.runs.source(&id, kind, &pointer)?;
            source.reading.decimal = request.get("decimal")?;
            retain(service, source, kind, Placement::Shared)
        }),
    },
    Method {
        name: "load_fixtures",
        signature: "",
        summary: "Capture one example of each kind, labelled as synthetic.",
        handler: Exclusive(|workspace, _| {
            let capture = |(source, kind)| workspace.capture(source, kind, Placement::Shared);
            Json::of(
                &samples::all()?
                    .into_iter()
                    .map(capture)
                    .collect::<Result<Vec<Descriptor>>>()?,
            )
        }),
    },
    Method {
        name: "inspect_snapshot",
        signature: "resource_id revision view columns? x_column? y_column? decimal? page",
        summary: "Read a page of the view text, table, series, json, geometry or image.",
        handler: Shared(|workspace, request| inspect(&open(workspace, request)?, request)),
    },
    Method {
        name: "find_in_snapshot",
        signature: "resource_id revision query match_case? offset? limit? max_bytes?",
        summary: "Search text, a table or JSON. Each hit has the `kind` and `selection` to \
                  reference it.",
        handler: Shared(|workspace, request| {
            let (query, match_case): (String, _) =
                (request.get("query")?, request.get_or_default("match_case")?);
            Json::of(&open(workspace, request)?.find(&query, match_case, request.slice()?)?)
        }),
    },
    Method {
        name: "summarize_columns",
        signature: "resource_id revision decimal? offset? limit? max_bytes?",
        summary: "Count what each column of a table holds, with its least, greatest and mean \
                  number.",
        handler: Shared(|workspace, request| {
            Json::of(
                &open(workspace, request)?.summaries(request.slice()?, request.get("decimal")?)?,
            )
        }),
    },
    Method {
        name: "outline_series",
        signature: "resource_id revision x_column y_column decimal? row_start? row_end?",
        summary: "Reduce a series, or the rows from `row_start` to `row_end`, to its ends and \
                  peaks for a plot.",
        handler: Shared(|workspace, request| {
            let end: Option<usize> = request.get("row_end")?;
            let rows = match (request.get::<Option<usize>>("row_start")?, end) {
                (Some(_), None) => return Err(usage("`row_start` goes with `row_end`")),
                (start, end) => end.map(|end| start.unwrap_or(0)..end),
            };
            Json::of(&open(workspace, request)?.outline(axes(request)?, rows)?)
        }),
    },
    Method {
        name: "delete_snapshot",
        signature: "resource_id",
        summary: "Delete a snapshot that no reference cites, with all of its revisions.",
        handler: Exclusive(|workspace, request| {
            delete(request, "resource_id", |id| workspace.delete_snapshot(id))
        }),
    },
];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum View {
    Text,
    Table,
    Series,
    Json,
    Geometry,
    Image,
}

fn capture(service: &Service, request: &Request) -> Result<Json> {
    let placement = match (
        request.get("resource_id")?,
        request.get("expected_revision")?,
    ) {
        (Some(resource), Some(expected)) => Placement::Replacing { resource, expected },
        (None, None) => Placement::New,
        _ => {
            return Err(usage(
                "replacing a snapshot takes both `resource_id` and `expected_revision`",
            ));
        }
    };
    let reading = Reading {
        encoding: request.get("encoding")?,
        delimiter: request.get("delimiter")?,
        header_row: request.get("header_row")?,
        units_row: request.get_or_default("units_row")?,
        unnamed_columns: request.get_or_default("unnamed_columns")?,
        literal_quotes: request.get_or_default("literal_quotes")?,
        decimal: request.get("decimal")?,
        pointer: request.get("pointer")?,
    };
    let (path, kind): (PathBuf, Kind) = (request.get("filename")?, request.get("kind")?);
    let source = Source::file(&path, &service.limits)?.read_as(reading);
    retain(service, source, kind, placement)
}

fn retain(service: &Service, source: Source, kind: Kind, placement: Placement) -> Result<Json> {
    let draft = Draft::read(source, kind, &service.limits)?;
    Json::of(&service.workspace.write().retain(draft, placement)?)
}

fn open<'a>(workspace: &'a Workspace, request: &Request) -> Result<Snapshot<'a>> {
    workspace.snapshot(
        &request.get::<String>("resource_id")?,
        request.get("revision")?,
    )
}

fn axes(request: &Request) -> Result<Axes> {
    Ok(Axes {
        x_column: request.get("x_column")?,
        y_column: request.get("y_column")?,
        decimal: request.get("decimal")?,
    })
}

fn inspect(snapshot: &Snapshot<'_>, request: &Request) -> Result<Json> {
    let slice = request.slice()?;
    match request.get("view")? {
        View::Text => Json::of(&snapshot.text(slice)?),
        View::Table => Json::of(&snapshot.table(slice, request.get("columns")?)?),
        View::Series => Json::of(&snapshot.series(slice, axes(request)?)?),
        View::Json => snapshot.json(slice, &request.window()?.pointer),
        View::Geometry => Json::of(&snapshot.geometry(slice)?),
        View::Image => Json::of(&snapshot.image(slice)?),
    }
}
