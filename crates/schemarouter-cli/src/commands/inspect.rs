//! `inspect` and `dashboard`. Files are opened read-only, and a missing one is not created.

use std::path::PathBuf;

use schemarouter::{
    Home, Json, Result, SqliteRegistry, SqliteTraces,
    core::{RouteRule, RunId, Trust},
    inspect::{
        RegistryView, ToolDetail, inspect_activity, inspect_registry, inspect_tool, inspect_trace,
        inspect_traces,
    },
};
use serde::Serialize;

use super::{describe, traces};
use crate::{
    arguments::{Dashboard, Inspect},
    exit::Outcome,
    terminal::{Page, Terminal, counted, method_and_path},
};

#[derive(Serialize)]
struct Written {
    output: PathBuf,
    tool_count: usize,
    endpoint_count: usize,
    run_count: u64,
}

pub(super) fn inspect(
    subject: Inspect,
    file: Option<PathBuf>,
    home: &Home,
    terminal: &Terminal,
) -> Outcome {
    let store = |file: Option<PathBuf>| {
        SqliteTraces::open_read_only(file.unwrap_or_else(|| home.traces_path()))
    };
    match subject {
        Inspect::Registry => {
            let (registry, rules) = open_registry(file, home)?;
            terminal.show(&inspect_registry(&registry, &rules)?, write_registry)
        }
        Inspect::Tool { key } => {
            let (registry, rules) = open_registry(file, home)?;
            terminal.show(&inspect_tool(&registry, &key, &rules)?, write_tool)
        }
        Inspect::Traces(filter) => terminal.show(
            &inspect_traces(&store(file)?, &filter.into())?,
            traces::write_page,
        ),
        Inspect::Trace { run_id } => terminal.show(
            &inspect_trace(&store(file)?, &RunId(run_id.into()))?,
            traces::write_trace,
        ),
    }
}

pub(super) fn dashboard(
    Dashboard {
        registry,
        traces,
        output,
    }: Dashboard,
    home: &Home,
    terminal: &Terminal,
) -> Outcome {
    let traces = traces
        .or_else(|| Some(home.traces_path()).filter(|own| registry.is_none() && own.exists()));
    let (registry, rules) = open_registry(registry, home)?;
    let registry = inspect_registry(&registry, &rules)?;
    let activity = traces
        .map(|path| inspect_activity(&SqliteTraces::open_read_only(path)?))
        .transpose()?;
    schemarouter_dashboard::write_dashboard(&output, &registry, activity.as_ref())?;
    let written = Written {
        output,
        tool_count: registry.tool_count,
        endpoint_count: registry.endpoint_count,
        run_count: activity.map_or(0, |activity| activity.totals.runs),
    };
    terminal.show(&written, |page, written| {
        page.line(format_args!(
            "Wrote {}: {}, {}, {}.",
            written.output.display(),
            counted(written.tool_count, "tool"),
            counted(written.endpoint_count, "endpoint"),
            counted(written.run_count as usize, "run")
        ));
    })
}

/// The home's rules say nothing about another home's registry.
fn open_registry(file: Option<PathBuf>, home: &Home) -> Result<(SqliteRegistry, Vec<RouteRule>)> {
    Ok(match file {
        Some(file) => (SqliteRegistry::open_read_only(file)?, Vec::new()),
        None => (
            SqliteRegistry::open_read_only(home.registry_path())?,
            home.config()?.policy.routes,
        ),
    })
}

fn write_registry(page: &mut Page, registry: &RegistryView) {
    let RegistryView {
        version,
        tool_count,
        endpoint_count,
        read_only_endpoints,
        mutating_endpoints,
        unclassified_endpoints,
        ..
    } = registry;
    page.line(format_args!(
        "Registry v{version}: {tool_count} tools, {endpoint_count} endpoints \
         ({read_only_endpoints} read-only, {mutating_endpoints} mutating, \
         {unclassified_endpoints} unclassified)"
    ));
    for tool in &registry.tools {
        page.line(format_args!(
            "- {}: {} endpoints [{}]",
            tool.key,
            tool.endpoint_count,
            tool.fingerprint.short()
        ));
        for endpoint in &tool.endpoints {
            let http = method_and_path(endpoint.method.as_deref(), endpoint.path.as_deref());
            let size = format!(
                "{} params/{} fields",
                endpoint.parameter_count, endpoint.output_field_count
            );
            page.line(format_args!(
                "  - {}: {http} · {} · {size} [{}]",
                endpoint.name,
                endpoint.effect,
                endpoint.fingerprint.short()
            ));
        }
    }
}

fn write_tool(page: &mut Page, ToolDetail { tool, .. }: &ToolDetail) {
    page.line(format_args!(
        "{}: {} endpoints [{}]",
        tool.key, tool.endpoint_count, tool.fingerprint
    ));
    page.block("  ", schemarouter::core::first_sentence(&tool.description));
    for (name, value) in Json::of(&tool.provenance)
        .ok()
        .and_then(|facts| facts.members())
        .unwrap_or_default()
    {
        page.line(format_args!("  {name}: {}", value.plain()));
    }
    if tool.trust == Trust::Untrusted {
        page.line(format_args!(
            "  its source's effects do not count until `schemarouter trust {}`",
            tool.key
        ));
    }
    for endpoint in &tool.endpoints {
        page.line("");
        describe::write_heading(page, "", endpoint);
        describe::write_parts(page, "  ", endpoint);
    }
    if !tool.compatibility.is_empty() {
        page.line("");
        page.line("compatibility:");
    }
    for note in &tool.compatibility {
        let endpoint = note
            .endpoint
            .as_ref()
            .map(|name| format!("{name}: "))
            .unwrap_or_default();
        page.line(format_args!(
            "  {} · {endpoint}{} ({})",
            note.severity, note.message, note.location
        ));
    }
}
