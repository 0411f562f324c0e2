//! An MCP client's list of servers. None is started.
#![no_main]

use std::{collections::BTreeSet, path::Path};

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use schemarouter::{ToolKey, mcp::read_client_file};
use schemarouter_fuzz::mutate_json;

const EXAMPLE: &str = r#"{"mcpServers": {
    "a": {"command": "b", "args": ["--token", "c", "d://e:f@g"], "env": {"KEY": "${input:h}"}, "cwd": "~"},
    "A": {"url": "http://i/?key=j", "headers": {"Authorization": "Bearer k"}}}}"#;

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_json(data, size, most, seed, EXAMPLE)
});

fuzz_target!(|text: &str| {
    let Ok((_, entries)) = read_client_file(text, Path::new("/project/mcp.json")) else {
        return;
    };
    let (mut names, mut moved) = (BTreeSet::new(), BTreeSet::new());
    for entry in entries {
        entry.name.as_str().parse::<ToolKey>().unwrap();
        assert!(names.insert(entry.name));
        for variable in entry.variables {
            assert!(variable.value.is_none() || moved.insert(variable.name));
        }
    }
});
