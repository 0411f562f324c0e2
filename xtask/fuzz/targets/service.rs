//! A list of requests to the evidence service, over a new workspace with one snapshot of each kind.
//! A number as `resource_id` stands for one of those.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use schemarouter::{
    Router,
    evidence::{Limits, MAX_REPLY_BYTES, Workspace},
};
use schemarouter_console::Service;
use schemarouter_fuzz::{block_on, mutate_json, scratch_file, tracker};
use serde_json::Value;

const EXAMPLES: &str = include_str!("service.jsonl");

static ROUTER: LazyLock<Router> = LazyLock::new(tracker);

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    let example = EXAMPLES.lines().cycle().nth(seed as usize % 97).unwrap();
    mutate_json(data, size, most, seed, example)
});

fuzz_target!(|data: &[u8]| {
    let Ok(requests) = serde_json::from_slice::<Vec<Value>>(data) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let workspace = Workspace::open(folder.path(), Limits::default()).unwrap();
    let service = Service::new(ROUTER.clone(), workspace);
    let samples = ask(&service, br#"{"method": "load_fixtures"}"#)["result"].take();
    for mut request in requests {
        if let Some(Value::Object(params)) = request.get_mut("params") {
            let number = params.get("resource_id").and_then(Value::as_u64);
            if let Some(sample) = number.and_then(|number| samples.get(number as usize)) {
                params.insert("resource_id".into(), sample["id"].clone());
                params.insert("revision".into(), sample["revision"].clone());
            }
            // The service reads any file, so the name becomes the content of one of ours.
            if let Some(name) = params.get_mut("filename") {
                let content = name.as_str().unwrap_or_default().as_bytes();
                *name = scratch_file(content).to_string_lossy().into();
            }
        }
        ask(&service, request.to_string().as_bytes());
    }
    drop(service);
    let reopened = Workspace::open(folder.path(), Limits::default()).unwrap();
    let verdict = ask(
        &Service::new(ROUTER.clone(), reopened),
        br#"{"method": "verify"}"#,
    );
    assert_eq!(verdict["ok"], true, "{verdict}");
});

fn ask(service: &Service, line: &[u8]) -> Value {
    let reply = block_on(service.reply(line));
    assert!(reply.text().len() < MAX_REPLY_BYTES);
    reply.read().unwrap_or_default()
}
