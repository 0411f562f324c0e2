//! Runs as text, and `prune`.

use jiff::Timestamp;
use schemarouter::{
    Home, SqliteTraces,
    core::{TraceStore, excerpt},
    inspect::{TraceDetail, TracePage, TraceView, units::duration},
};
use serde::Serialize;

use crate::{
    arguments::Prune,
    exit::Outcome,
    terminal::{Page, Terminal, counted},
};

/// A longer payload is for `--json`.
const MAX_VALUE_CHARACTERS: usize = 200;

#[derive(Serialize)]
struct Pruned {
    pruned: usize,
    before: Timestamp,
}

pub(super) fn prune(Prune { before, db }: Prune, home: &Home, terminal: &Terminal) -> Outcome {
    let path = db.unwrap_or_else(|| home.traces_path());
    path.metadata()
        .map_err(|cause| schemarouter::Error::file(&path, &cause))?;
    let pruned = SqliteTraces::open(path)?.prune(before)?;
    terminal.show(&Pruned { pruned, before }, |page, _| {
        page.line(format_args!(
            "Pruned {} that began before {before:.0}.",
            counted(pruned, "run")
        ));
    })
}

pub(super) fn write_page(page: &mut Page, TracePage { traces, next }: &TracePage) {
    if traces.is_empty() {
        page.line("No run traces.");
    }
    for run in traces {
        page.line(format_args!("- {}", summary(run)));
    }
    if let Some(next) = next {
        page.line(format_args!("There are more: add `--after {next}`."));
    }
}

pub(super) fn write_trace(page: &mut Page, TraceDetail { run, events }: &TraceDetail) {
    page.line(format_args!("Run {}", summary(run)));
    for event in events {
        let offset = event.timestamp.duration_since(run.started_at).as_micros();
        let route = event
            .tool
            .as_ref()
            .zip(event.endpoint.as_ref())
            .map(|(tool, endpoint)| format!(" {tool}.{endpoint}"));
        page.line(format_args!(
            "- {} {}{} · +{}",
            event.sequence,
            event.event,
            route.unwrap_or_default(),
            duration(offset.try_into().unwrap_or_default())
        ));
        for (name, value) in event.data.members().unwrap_or_default() {
            if !matches!(value.text(), "[]" | "null") {
                page.line(format_args!(
                    "    {name}: {}",
                    excerpt(&value.plain(), MAX_VALUE_CHARACTERS)
                ));
            }
        }
    }
}

fn summary(run: &TraceView) -> String {
    let state = match (run.complete, run.error) {
        (false, _) => "incomplete".to_owned(),
        (true, None) => "complete".to_owned(),
        (true, Some(error)) => format!("complete, failed with {error}"),
    };
    let took = run
        .microseconds()
        .map(|time| format!(" · {}", duration(time)))
        .unwrap_or_default();
    let routes: Vec<_> = run.endpoints.iter().map(ToString::to_string).collect();
    let routes = if routes.is_empty() {
        "no route".to_owned()
    } else {
        routes.join(", ")
    };
    format!(
        "{}: {state} · {:.0}{took} · {} · {routes}",
        run.run_id,
        run.started_at,
        counted(run.event_count as usize, "event")
    )
}
