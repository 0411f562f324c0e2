//! `{"schema", "value"}`: the schema is normalized, and judges the value as an argument and as a reply.
#![no_main]

use std::sync::Arc;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use schemarouter::{
    Call, ErrorCode, Json, Result, RunOptions,
    core::{Tool, schema::Bundler},
};
use schemarouter_executor::{Executor, SingleTool};
use schemarouter_fuzz::{Canned, block_on, mutate_json};

const EXAMPLE: &str = r##"{"value": {"a": [{"a": [1], "b": "c"}]}, "schema": {"$defs": {},
    "required": ["b"], "properties": {"a": {"items": {"$ref": "#"}}, "b": {"type": "number"}}}}"##;

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_json(data, size, most, seed, EXAMPLE)
});

fuzz_target!(|text: &str| {
    let Ok((tool, value)) = read(text) else {
        return;
    };
    let invoker = Arc::new(Canned(value.to_string()));
    let (tool, executor) = (SingleTool { tool, invoker }, Executor::default());
    let call = Call::new("t.e".parse().unwrap());
    for call in [call.clone(), call.argument("a", value)] {
        let run = block_on(executor.run(&tool, &[call], &RunOptions::default()));
        let code = run.error.as_ref().map(|error| error.code);
        assert_ne!(code, Some(ErrorCode::Unsupported), "{run:?}");
    }
});

fn read(text: &str) -> Result<(Tool, Json)> {
    let input = Json::parse(text)?;
    let schema = input.at("/schema")?;
    let spec = format!(
        r#"{{"name": "t", "endpoints": [{{"name": "e", "effect": "read_only",
            "parameters": [{{"name": "a", "schema": {schema}}}], "output": {schema}}}]}}"#
    );
    let spec = Bundler::normalize_spec(Json::parse(&spec)?.read()?)?;
    Ok((Tool::new(spec)?, input.at("/value")?))
}
