//! An OpenAPI description, in JSON or YAML.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use schemarouter::{OpenApiSource, Router};
use schemarouter_fuzz::{block_on, exercise, mutate_json, scratch_file};

const EXAMPLE: &str = r##"{"openapi": "3.0.3", "paths": {"/a/{b}": {"post": {
    "parameters": [{"name": "b", "in": "path", "schema": {"type": "integer"}}],
    "requestBody": {"content": {"application/json": {"schema": {"$ref": "#/components/schemas/c"}}}},
    "responses": {"200": {"content": {"application/json": {"schema": {"items": {}}}}}}}}},
    "components": {"schemas": {"c": {"properties": {"d": {"enum": ["e"]}}}}}}"##;

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_json(data, size, most, seed, EXAMPLE)
});

fuzz_target!(|data: &[u8]| {
    let source = OpenApiSource::new(scratch_file(data).to_string_lossy());
    let router = Router::new();
    if let Ok(added) = block_on(router.add(&source)) {
        exercise(&router, &added.tool);
    }
});
