//! `add`, `trust`, `remove` and `refresh`.

use schemarouter::{
    Added, Effect, Error, ErrorCode, Home, IfExists, OptimadeSource, Router, ToolFile, ToolKey,
    core::{CompatibilityNote, Severity, SourceSettings, excerpt},
    inspect::{Drift, inspect_tool},
};
use serde::Serialize;
use serde_json::json;

use super::progress::Progress;
use crate::{
    arguments::{Add, AddKind, Naming},
    exit::{Outcome, Stop},
    terminal::{Page, Terminal, counted},
};

const SHOWN_NOTES: usize = 8;
const SHOWN_DETAILS: usize = 10;

/// A router whose long imports show what they are doing, until the progress is dropped.
fn reporting(home: &Home, terminal: &Terminal) -> Outcome<(Router, Progress)> {
    let progress = Progress::new(terminal);
    Ok((
        home.untraced()?.progress(progress.reporter()).build(),
        progress,
    ))
}

pub(super) async fn add(
    Add {
        naming: Naming { name, replace },
        kind,
    }: Add,
    home: &Home,
    terminal: &Terminal,
) -> Outcome {
    let if_exists = IfExists::replace_if(replace);
    let source = match kind {
        AddKind::Mcp(mcp) => mcp.into_source(name)?.to_source()?,
        AddKind::McpConfig(_) if name.is_some() => {
            let cause = "`--name` does not apply: each server keeps its name from the file";
            return Err(Error::new(ErrorCode::Usage, cause).into());
        }
        AddKind::McpConfig(options) => {
            return super::client_file::add(options, if_exists, home, terminal).await;
        }
        AddKind::Openapi(openapi) => openapi.into_source(name).to_source()?,
        AddKind::Optimade { url, header_env } => OptimadeSource {
            url,
            name,
            headers: header_env,
        }
        .to_source()?,
        AddKind::Tools { file } => ToolFile { path: file, name }.to_source()?,
    };
    let (router, spinner) = reporting(home, terminal)?;
    let added = router.add_source(&source, if_exists).await;
    drop(spinner);
    terminal.show(&added?, write_added)
}

pub(super) fn write_added(page: &mut Page, added: &Added) {
    let place = added
        .bound_to
        .as_ref()
        .map_or("not bound".to_owned(), |target| {
            format!("bound to {target}")
        });
    page.line(format_args!(
        "Added {}: {}, {place}",
        added.tool,
        counted(added.endpoint_count, "endpoint")
    ));
    added.hint.iter().for_each(|hint| {
        page.line(format_args!(
            "It can be searched and planned. To run it: {hint}"
        ))
    });
    // What decides whether a call runs comes first, and every such note is shown.
    let is_urgent = |note: &&CompatibilityNote| {
        note.severity == Severity::Unsupported || note.message.contains("unclassified")
    };
    let (urgent, mut others): (Vec<_>, Vec<_>) = added.compatibility.iter().partition(is_urgent);
    if !added.compatibility.is_empty() {
        let unsupported = urgent
            .iter()
            .filter(|note| note.severity == Severity::Unsupported)
            .count();
        page.line(format_args!(
            "Compatibility: {} degraded, {unsupported} unsupported",
            added.compatibility.len() - unsupported
        ));
    }
    let hidden = others.split_off(others.len().min(SHOWN_NOTES));
    urgent.into_iter().chain(others).for_each(|note| {
        page.line(format_args!(
            "  {}: {}",
            note.endpoint.as_ref().unwrap_or(&note.location),
            note.message
        ))
    });
    if !hidden.is_empty() {
        page.line(format_args!(
            "  … and {} more: `schemarouter inspect tool {}` lists them",
            hidden.len(),
            added.tool
        ));
    }
}

pub(super) fn trust(key: &ToolKey, router: &Router, terminal: &Terminal) -> Outcome {
    router.trust(key)?;
    let endpoints = inspect_tool(router.registry(), key, &router.policy().routes)?
        .tool
        .endpoints;
    let effects: Vec<_> = endpoints
        .iter()
        .map(|endpoint| json!({"endpoint": endpoint.brief.name, "effect": endpoint.brief.effect}))
        .collect();
    terminal.show(&json!({"tool": key, "endpoints": effects}), |page, _| {
        page.line(format_args!("Trusted {key}"));
        for effect in [
            Effect::ReadOnly,
            Effect::Mutating,
            Effect::Destructive,
            Effect::Unclassified,
        ] {
            let names: Vec<&str> = endpoints
                .iter()
                .filter(|endpoint| endpoint.brief.effect == effect)
                .map(|endpoint| &*endpoint.brief.name)
                .collect();
            names
                .first()
                .into_iter()
                .for_each(|_| page.line(format_args!("  {effect}: {}", names.join(", "))));
        }
    })
}

pub(super) fn remove(key: &ToolKey, router: &Router, terminal: &Terminal) -> Outcome {
    router.remove(key)?;
    terminal.show(&json!({"removed": key}), |page, _| {
        page.line(format_args!("Removed {key}"))
    })
}

#[derive(Serialize)]
struct Refreshed {
    accepted: bool,
    tools: Vec<Drift>,
    failures: Vec<Unread>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

#[derive(Serialize)]
struct Unread {
    tool: ToolKey,
    error: Error,
}

pub(super) async fn refresh(
    only: Option<ToolKey>,
    accept: bool,
    home: &Home,
    terminal: &Terminal,
) -> Outcome {
    let (router, spinner) = reporting(home, terminal)?;
    let with_source = router
        .tools()?
        .into_iter()
        .filter(|record| record.registration.refresh.is_some());
    let keys: Vec<ToolKey> = only.clone().map_or_else(
        || with_source.map(|record| record.key).collect(),
        |key| vec![key],
    );
    let mut report = Refreshed {
        accepted: accept,
        tools: Vec::new(),
        failures: Vec::new(),
        error: None,
    };
    for tool in keys {
        let applied = router.refresh(&tool).await.and_then(|found| {
            if accept {
                router.accept(&found).map(|()| found)
            } else {
                Ok(found)
            }
        });
        match applied {
            Ok(found) => report.tools.push(found.drift),
            Err(error) if only.is_some() => return Err(error.into()),
            Err(error) => report.failures.push(Unread {
                error: error.about(&tool),
                tool,
            }),
        }
    }
    drop(spinner);
    report.error = report.failures.first().map(|failure| failure.error.clone());
    terminal.show(&report, |page, report| {
        report
            .tools
            .iter()
            .for_each(|drift| write_drift(page, drift));
        if report.tools.iter().any(|drift| !drift.is_empty()) {
            page.line(if accept {
                "The changes are registered. A tool that claims new effects needs `trust` again."
            } else {
                "Nothing was changed. `--accept` registers this."
            });
        }
    })?;
    report
        .failures
        .iter()
        .filter(|_| !terminal.json)
        .for_each(|failure| terminal.error(&failure.error));
    report
        .error
        .map_or(Ok(()), |error| Err(Stop::Reported(error.code)))
}

fn write_drift(page: &mut Page, drift: &Drift) {
    if drift.is_empty() {
        return page.line(format_args!("{}: unchanged", drift.tool));
    }
    let described = if drift.description_changed {
        "; its own description changed"
    } else {
        ""
    };
    page.line(format_args!(
        "{}: {} added, {} removed, {} changed{described}",
        drift.tool,
        drift.added.len(),
        drift.removed.len(),
        drift.changed.len()
    ));
    drift
        .added
        .iter()
        .for_each(|added| page.line(format_args!("  + {} ({})", added.endpoint, added.effect)));
    drift
        .removed
        .iter()
        .for_each(|name| page.line(format_args!("  - {name} [breaking]")));
    for change in &drift.changed {
        let marks = [
            (change.breaking, " [breaking]"),
            (change.effect_changed, " [effect]"),
            (change.description_changed, " [description]"),
        ];
        page.line(format_args!(
            "  ~ {}{}",
            change.endpoint,
            marks
                .map(|(holds, mark)| if holds { mark } else { "" })
                .concat()
        ));
        change
            .details
            .iter()
            .take(SHOWN_DETAILS)
            .for_each(|detail| page.line(format_args!("      {}", excerpt(detail, 1000))));
        if change.details.len() > SHOWN_DETAILS {
            page.line(format_args!(
                "      … and {} more, which `--json` lists",
                change.details.len() - SHOWN_DETAILS
            ));
        }
    }
}
