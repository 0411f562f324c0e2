//! A saved MCP tool list, or a ToolSpec.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use schemarouter::{Router, ToolFile};
use schemarouter_fuzz::{block_on, exercise, mutate_json, scratch_file};

const EXAMPLES: [&str; 2] = [
    r#"{"tools": [{"name": "a", "inputSchema": {"properties": {"b": {"type": "string"}}},
        "outputSchema": {"items": {}}, "annotations": {"readOnlyHint": true}}]}"#,
    r##"{"name": "t", "definitions": {"d": {"properties": {"e": {}}}}, "endpoints": [{"name": "a",
        "parameters": [{"name": "b", "schema": {}}], "body": {"schema": {}},
        "output": {"$ref": "#/$defs/d"}, "fields": [{"path": "e.f", "aliases": ["g"]}]}]}"##,
];

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_json(data, size, most, seed, EXAMPLES[seed as usize % 2])
});

fuzz_target!(|data: &[u8]| {
    let (path, router) = (scratch_file(data), Router::new());
    if let Ok(added) = block_on(router.add(&ToolFile { path, name: None })) {
        exercise(&router, &added.tool);
    }
});
