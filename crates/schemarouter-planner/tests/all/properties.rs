use proptest::{prelude::*, test_runner::RngSeed};
use schemarouter_core::{Origin, PlanRequest};
use schemarouter_planner::Segment;
use serde_json::json;

use crate::desk::{Desk, TRACKER, tool, tracker};

fn requests() -> impl Strategy<Value = String> {
    let words = "list|delete|issues?|in|of|and|not|open|then|how|don't|acme/app|#\
         4|12|March|1st|2026|since|state=|title|PRs|Ada|날씨를|é|Si|than|between|or|3-day|[\"'`,.?\
         :=/@#“”-]|\\PC{1,4}";
    prop::collection::vec((words, " ?"), 1..12).prop_map(|parts| {
        parts
            .into_iter()
            .map(|(word, gap)| word + &gap)
            .collect::<String>()
            + " x"
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_argument_is_a_recorded_span_of_the_request(query in requests()) {
        let filtered = format!("structures {query}");
        crate::filters::STRUCTURES.plan(filtered.as_str());
        for call in TRACKER.plan(PlanRequest { max_calls: Some(3), ..PlanRequest::new(&query) }).calls {
            for name in call.arguments.keys() {
                let Origin::Request { text, start, end } = &call.argument_origins[name] else { panic!("{name} came from nobody") };
                prop_assert_eq!(&query.as_bytes()[*start..*end], text.as_bytes());
            }
        }
    }
}

#[test]
fn the_order_of_registration_changes_nothing() {
    let twin = |name: &str| {
        tool(json!({"name": name, "endpoints": [{"name": "list_issues"}, {"name": "find_user"}]}))
    };
    let (forward, backward) = (
        Desk::new(vec![tracker(), twin("a"), twin("b")], Vec::new()),
        Desk::new(vec![twin("b"), twin("a"), tracker()], Vec::new()),
    );
    for query in ["list issues", "find the user ada", "issues in acme/app"] {
        assert_eq!(forward.plan(query), backward.plan(query));
    }
}

#[test]
fn a_damaged_index_is_not_read() {
    let tool = tracker();
    let mut bytes = Segment::new(&tool, &[])
        .to_index(tool.fingerprint())
        .bytes
        .to_vec();
    bytes[200] ^= 1;
    assert!(Segment::from_bytes(&bytes).is_none() && Segment::from_bytes(&[]).is_none());
}
