//! Server lists as Claude, Cursor and VS Code write them.
#![cfg(test)]
#![cfg(feature = "client")]

use std::path::Path;

use schemarouter_mcp::{ClientEntry, read_client_file};

fn read(text: &str) -> Vec<ClientEntry> {
    read_client_file(text, Path::new("/project/.vscode/mcp.json"))
        .unwrap()
        .1
}

#[test]
fn no_secret_stays_in_what_is_stored() {
    let entries = read(
        r#"{"mcpServers": {
        "a": {"command": "run", "args": ["--api-key", "SECRET", "--token=SECRET", "postgres://me:SECRET@db/x"], "env": {"OTHER": "SECRET"}},
        "b": {"url": "https://example.com/mcp?api_key=SECRET", "headers": {"X-Team": "SECRET"}}}}"#,
    );
    let stored = format!("{entries:?}");
    assert!(!stored.contains("SECRET"), "{stored}");
    let counts: Vec<usize> = entries.iter().map(|entry| entry.variables.len()).collect();
    assert_eq!(counts, [4, 2]);
}

#[test]
fn vs_code_has_comments_inputs_and_folders() {
    let entries = read(
        r#"{ // mine
        "servers": {"My Files": {"type": "stdio", "command": "run", "args": ["${workspaceFolder}/docs"], "env": {"KEY": "${input:key}"},},}}"#,
    );
    assert_eq!(
        entries[0].server.as_ref().unwrap().target(),
        "run /project/docs"
    );
    assert_eq!(entries[0].variables[0].placeholder, "${input:key}");
}

#[test]
fn a_file_without_servers_is_refused_by_name() {
    let error = read_client_file("{}", Path::new("settings.json")).unwrap_err();
    assert!(error.message.contains("settings.json") && error.message.contains("mcpServers"));
}
