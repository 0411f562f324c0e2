//! A request in words. Each argument must be a recorded span of it.
#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use schemarouter::{PlanRequest, Router, core::Origin};
use schemarouter_fuzz::{block_on, tracker};

static ROUTER: LazyLock<Router> = LazyLock::new(tracker);

fuzz_target!(init: LazyLock::force(&ROUTER), |query: &str| {
    let request = PlanRequest {
        max_calls: Some(1 + query.len() % 3),
        explain: query.len().is_multiple_of(5),
        ..PlanRequest::new(query)
    };
    let Ok(plan) = block_on(ROUTER.plan(&request)) else {
        return;
    };
    for call in plan.calls {
        for name in call.arguments.keys() {
            let Origin::Request { text, start, end } = &call.argument_origins[name] else {
                panic!("`{name}` came from nobody");
            };
            assert_eq!(query.get(*start..*end), Some(text.as_str()));
        }
    }
});
