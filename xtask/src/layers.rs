//! The layering that docs/architecture.md describes, checked against the manifests.

use anyhow::{Context, Result, ensure};

use crate::shell;

/// Each crate by the end of its name, its layer, and what it must not depend on beside higher layers.
const CRATES: &[(&str, u8, &[&str])] = &[
    ("-core", 0, &["tokio", "reqwest", "rusqlite"]),
    ("-planner", 1, &["tokio", "reqwest", "rusqlite"]),
    ("-executor", 1, &["reqwest", "rusqlite"]),
    ("-store", 1, &["reqwest"]),
    ("-evidence", 1, &["reqwest", "tokio"]),
    ("-loopback", 1, &["reqwest", "rusqlite"]),
    ("-http", 1, &["jsonschema", "rusqlite"]),
    ("-openapi", 2, &["schemarouter-executor", "reqwest"]),
    ("-optimade", 2, &["schemarouter-executor", "reqwest"]),
    ("-mcp", 2, &["schemarouter-executor"]),
    ("-inspect", 2, &["schemarouter-http", "rusqlite"]),
    (
        "-models",
        2,
        &["schemarouter-executor", "schemarouter-planner"],
    ),
    ("-otlp", 2, &["schemarouter-executor", "reqwest"]),
    ("-dashboard", 3, &["rusqlite"]),
    ("", 3, &["clap"]),
    ("-gateway", 4, &["clap"]),
    ("-console", 4, &["clap"]),
    ("-python", 4, &["clap"]),
    ("-cli", 5, &[]),
];

pub(crate) fn check() -> Result<()> {
    let find = |name: &str| {
        CRATES
            .iter()
            .find(|(ending, ..)| name.strip_prefix("schemarouter") == Some(ending))
    };
    for package in shell::members()?
        .iter()
        .filter(|package| package["publish"].is_null() || package["name"] == "schemarouter-python")
    {
        let name = package["name"].as_str().unwrap_or_default();
        let (_, layer, barred) = find(name).with_context(|| format!("{name} has no layer"))?;
        let dependencies = package["dependencies"]
            .as_array()
            .into_iter()
            .flatten()
            .filter(|dependency| dependency["kind"] != "dev")
            // The Python crate's optional ones only align features with the test build.
            .filter(|dependency| name != "schemarouter-python" || dependency["optional"] != true);
        for dependency in dependencies.filter_map(|dependency| dependency["name"].as_str()) {
            let is_lower = find(dependency).is_none_or(|(_, theirs, _)| theirs < layer);
            ensure!(
                is_lower && !barred.contains(&dependency),
                "{name} must not depend on {dependency}"
            );
        }
    }
    Ok(())
}
