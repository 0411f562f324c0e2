//! `inspect`. Files are opened read-only, and a missing one is not created.

use std::path::PathBuf;

use schemarouter::{
    Home, Json, SqliteRegistry,
    core::Trust,
    inspect::{RegistryView, ToolDetail, inspect_registry, inspect_tool},
};

use super::describe;
use crate::{
    arguments::Inspect,
    exit::Outcome,
    terminal::{Page, Terminal, method_and_path},
};

pub(super) fn inspect(
    subject: Inspect,
    file: Option<PathBuf>,
    home: &Home,
    terminal: &Terminal,
) -> Outcome {
    // The home's rules say nothing about another home's registry.
    let rules = if file.is_some() {
        Vec::new()
    } else {
        home.config()?.policy.routes
    };
    let registry =
        || SqliteRegistry::open_read_only(file.clone().unwrap_or_else(|| home.registry_path()));
    match subject {
        Inspect::Registry => {
            terminal.show(&inspect_registry(&registry()?, &rules)?, write_registry)
        }
        Inspect::Tool { key } => {
            terminal.show(&inspect_tool(&registry()?, &key, &rules)?, write_tool)
        }
    }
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
         ({read_only_endpoints} read-only, {mutating_endpoints} mutating, {unclassified_endpoints} unclassified)"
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
