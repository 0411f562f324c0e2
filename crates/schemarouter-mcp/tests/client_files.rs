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

fn with_argument(word: &str) -> ClientEntry {
    read(&serde_json::json!({"mcpServers": {"a": {"command": "run", "args": [word]}}}).to_string())
        .remove(0)
}

#[test]
fn a_secret_is_found_anywhere_in_a_word() {
    let words = [
        "postgresql://${env:USER}:SECRET@db/x",
        "https://example.com/?api_key=SECRET&u=${env:USER}",
        "Server=db;User Id=sa;Pwd=SECRET",
        "host=db password=SECRET",
        r#"{"url": "x", "apiKey": "SECRET"}"#,
        "cd /tmp && API_TOKEN=SECRET run",
        "user:SECRET@tcp(db)/x",
        "DB_PW=SECRET",
        "https://example.com/s/0b5e4c1a-0000-4000-8000-123456789abc/SECRET",
    ];
    for word in words {
        assert!(
            !format!("{:?}", with_argument(word)).contains("SECRET"),
            "{word}"
        );
    }
}

#[test]
fn ordinary_words_and_references_stay() {
    let words = [
        "--keyspace=shop",
        "AUTHOR=ada",
        "MAX_TOKENS=1000",
        "npm:server@1.2",
        "mcp/auth:latest",
        "Authorization: Bearer ${env:T}",
        "postgres://me:${env:P}@db/x",
        "https://example.com/?api_key=${env:K}&v=2",
    ];
    for word in words {
        assert_eq!(
            with_argument(word).server.map(|server| server.target()),
            Ok(format!("run {word}"))
        );
    }
    assert_eq!(
        with_argument("${NEVER_SET_ANYWHERE:-/srv}")
            .server
            .unwrap()
            .target(),
        "run /srv"
    );
}

#[test]
fn servers_with_like_names_share_nothing() {
    let entry = serde_json::json!({"command": "run", "env": {"API_KEY": "x"}});
    let entries = read(&serde_json::json!({"mcpServers": {"My Server": entry, "my-server": entry, "my_server": entry}}).to_string());
    let names = entries
        .iter()
        .flat_map(|entry| [entry.name.as_str(), &entry.variables[0].name]);
    assert_eq!(names.collect::<std::collections::BTreeSet<_>>().len(), 6);
}

#[test]
fn what_the_user_switched_off_is_left_out() {
    let entries = read(
        r#"{"mcpServers": {"a": {"command": "run", "enabled": false}, "b": {"command": "run", "disabledTools": ["wipe"]}}}"#,
    );
    assert!(entries.iter().all(|entry| entry.server.is_err()));
}

#[test]
fn nesting_is_bounded_before_the_stack_is() {
    let nested = |depth: usize| {
        let (opening, closing) = ("[/* ] */".repeat(depth - 1), "]".repeat(depth - 1));
        let text = format!("{{servers: {{a: {{url: ']'}}}}, b: {opening}{closing}}}");
        read_client_file(&text, Path::new("mcp.json")).map(drop)
    };
    assert_eq!(nested(127), Ok(()));
    for depth in [128, 200_000] {
        assert!(nested(depth).unwrap_err().message.contains("nested deeper"));
    }
}

#[test]
fn names_that_come_out_alike_get_keys_of_their_own() {
    let alike = (0..4_000).map(|number| format!("a{number:b}").replace('0', " ").replace('1', "."));
    let names = alike.chain(["a-3".to_owned()]);
    let entries: String = names.map(|name| format!("'{name}': {{}},")).collect();
    let mut entries = read(&format!("{{servers: {{{entries}}}}}"));
    entries.dedup_by(|later, kept| later.name == kept.name);
    assert_eq!(entries.len(), 4_001);
}

#[test]
fn a_server_has_at_most_a_thousand_variables() {
    for (count, is_kept) in [(1000, true), (1001, false)] {
        let url: String = (0..count).map(|number| format!("${{V{number}}}")).collect();
        let entries = read(&format!("{{servers: {{a: {{url: '{url}'}}}}}}"));
        assert_eq!(entries[0].server.is_ok(), is_kept);
    }
}

#[test]
fn no_variable_of_ours_takes_a_name_that_the_file_uses() {
    for reference in ["${HUB_TOKEN}", "${env:HUB_TOKEN}"] {
        let servers = serde_json::json!({"mcpServers": {
            "hub": {"command": "run", "env": {"TOKEN": "SECRET"}},
            "other": {"command": "run", "env": {"KEY": reference}}}});
        let entries = read(&servers.to_string());
        let names = entries.iter().map(|entry| &*entry.variables[0].name);
        assert_eq!(names.collect::<Vec<_>>(), ["HUB_TOKEN_2", "HUB_TOKEN"]);
    }
}

#[test]
fn a_working_folder_with_a_variable_is_refused() {
    let mut entries = read(r#"{"servers": {"a": {"command": "run", "cwd": "${env:PLACE}/src"}}}"#);
    assert!(entries.remove(0).server.unwrap_err().contains("`cwd`"));
}

#[test]
fn references_of_every_form_reach_the_server_as_meant() {
    for word in ["abc${}def", "abc${def", "X_TOKEN=${env:K} python3 s.py"] {
        let server = with_argument(word).server.unwrap();
        assert!(format!("{server:?}").contains(word), "{server:?}");
    }
    assert_eq!(
        with_argument("${PATH:-SECRET}").variables[0].placeholder,
        "${PATH}"
    );
    let unset = read(r#"{"servers": {"a": {"command": "run", "env": {"X": null}}}}"#);
    assert!(!format!("{unset:?}").contains("null"));
}
