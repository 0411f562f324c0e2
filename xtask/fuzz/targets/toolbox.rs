//! A list of an agent's calls, each as `[tool, input]`. `r1` stands for the latest result that was cut.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use schemarouter::{
    Json, Router, RunOptions,
    agent::{Budget, Toolbox},
};
use schemarouter_fuzz::{block_on, mutate_json, tracker};

const EXAMPLE: &str = r#"[
    ["call_tool", {"route": "tracker.issues/list", "arguments": {"owner": "a", "repo": "b"}, "fields": ["title", "user"]}],
    ["read_result", {"result": "r1", "pointer": "", "offset": 1}], ["read_result", {"result": "r1", "find": "ada"}],
    ["search_tools", {"query": "issues", "limit": 2}], ["ask", {"query": "issues in a/b"}],
    ["describe_tool", {"route": "tracker.issues/get", "field": "user"}]]"#;

static ROUTER: LazyLock<Router> = LazyLock::new(tracker);

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_json(data, size, most, seed, EXAMPLE)
});

fuzz_target!(|text: &str| {
    let Ok(calls) = Json::parse(text).and_then(|calls| calls.read::<Vec<(String, Json)>>()) else {
        return;
    };
    let budget = Budget {
        result_bytes: 256,
        ..Budget::default()
    };
    let toolbox = Toolbox::new(ROUTER.clone(), budget);
    let mut latest = Json::null();
    for (tool, input) in calls {
        let input = Json::parse(&input.text().replace(r#""r1""#, latest.text())).unwrap_or(input);
        if let Some(answer) = block_on(toolbox.call(&tool, &input, RunOptions::default())) {
            assert_eq!(answer.is_error, answer.value.get("error").is_some());
            latest = answer.value.at("/more/result").unwrap_or(latest);
        }
    }
});
