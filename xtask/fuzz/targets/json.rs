//! JSON as text and as a tree, projected, paged and searched. `serde_json` is the second opinion.
#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use schemarouter::{
    FieldPath, Json,
    core::{
        Tree,
        json::{Window, written_size},
    },
};
use schemarouter_executor::project;
use schemarouter_fuzz::mutate_json;
use serde_json::Value;

const EXAMPLE: &str = r#"{"a": [{"b": 1.10, "c": "İ\"\u00e9"}, null], "b": {"a": true}}"#;

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_json(data, size, most, seed, EXAMPLE)
});

fuzz_target!(|text: &str| {
    let paths: [FieldPath; 3] = ["a.b", "b", "a"].map(|path| path.parse().unwrap());
    let kept = project(text, &paths[..2], &[]);
    let rest = project(text, &[], &paths[2..]);
    let (json, tree) = (Json::parse(text), Tree::parse(text));
    assert_eq!(json.is_ok(), tree.is_ok(), "{json:?} {tree:?}");
    let (Ok(json), Ok(tree)) = (json, tree) else {
        return;
    };
    let value: Value = serde_json::from_str(text).unwrap();
    assert_eq!(json.read::<Value>().unwrap(), value);
    assert_eq!(Json::parse(&json.pretty()).unwrap(), json);
    let canonical = tree.canonical();
    assert_eq!(
        Tree::parse(canonical.text()).unwrap().canonical(),
        canonical
    );

    let kept = kept.unwrap().data;
    assert_eq!(project(kept.text(), &paths[..2], &[]).unwrap().data, kept);
    assert_eq!(rest.unwrap().data.get("a"), None);

    for (offset, budget) in [(0, 0), (0, 24), (1, 90), (0, 300), (usize::MAX, 90)] {
        let page = json.page("", offset, budget);
        Json::parse(page.data.text()).unwrap();
        if let Some(more) = page.more {
            json.at(&more.pointer).unwrap();
            assert!(more.offset < more.total);
        }
        let window = Window {
            offset,
            ..Window::new(budget)
        };
        if let Ok(seen) = window.observe(&json) {
            assert!(written_size(&seen) <= budget);
        }
    }
    for words in ["a", "İ", "\""] {
        let mut hits = Vec::new();
        json.find("", words, 12, &mut hits);
        for hit in hits {
            json.at(&hit.get("pointer").unwrap().plain()).unwrap();
        }
    }
});
