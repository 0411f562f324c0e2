//! Words that become an OPTIMADE filter. Outside its quotes it may hold only what the planner writes.
#![no_main]

use std::sync::{Arc, LazyLock};

use libfuzzer_sys::fuzz_target;
use schemarouter::{Json, Router};
use schemarouter_fuzz::{Canned, block_on};

const SPEC: &str = r#"{"name": "lab", "endpoints": [{
    "name": "search_structures", "effect": "read_only",
    "parameters": [{"name": "filter", "language": "optimade"}, {"name": "sort"}],
    "output": {"items": {"properties": {
        "id": {"type": "string"}, "elements": {"type": "array"}, "nelements": {"type": "integer"},
        "chemical_formula_reduced": {"type": "string"}, "_lab_stable": {"type": "boolean"},
        "last_modified": {"type": "string", "format": "date-time"},
        "_lab_gap": {"type": "number", "x-unit": "eV"}}}},
    "fields": [{"path": "_lab_gap", "aliases": ["band gap"]}, {"path": "_lab_stable", "aliases": ["stable"]}]}]}"#;
const KEYWORDS: [&str; 8] = ["AND", "OR", "NOT", "HAS", "ALL", "ANY", "TRUE", "FALSE"];

static ROUTER: LazyLock<Router> = LazyLock::new(|| {
    let (router, spec) = (Router::new(), Json::parse(SPEC).unwrap().read().unwrap());
    let invoker = Arc::new(Canned("[]".into()));
    router.add_tool(spec, invoker).unwrap();
    router
});

fuzz_target!(|words: &str| {
    // `filter=…` is the user's own filter.
    if words.to_lowercase().contains("filter") {
        return;
    }
    let query = format!("structures {words}");
    let plan = block_on(ROUTER.plan(&query.as_str().into())).unwrap();
    let filters = plan
        .calls
        .iter()
        .flat_map(|call| call.arguments.get("filter"));
    for filter in filters.map(Json::plain) {
        let unescaped = filter.replace(r"\\", "").replace(r#"\""#, "");
        let parts: Vec<&str> = unescaped.split('"').collect();
        assert!(!parts.len().is_multiple_of(2), "{filter}");
        let outside = parts.iter().step_by(2);
        for word in outside.flat_map(|part| part.split([' ', ',', '<', '>', '=', '!', '(', ')'])) {
            let is_known = word.is_empty()
                || KEYWORDS.contains(&word)
                || word.parse::<f64>().is_ok()
                || SPEC.contains(&format!("\"{word}\": {{\"type\""));
            assert!(is_known, "{word} in {filter}");
        }
    }
});
