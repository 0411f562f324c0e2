use schemarouter_core::{Effect, ErrorCode, MAX_CALLS, PlanRequest, PlanStatus};
use schemarouter_planner::MAX_QUERY_BYTES;

use crate::desk::TRACKER;

#[test]
fn a_missing_identifier_names_the_route_that_has_it() {
    let plan = TRACKER.plan("delete an issue in acme/app");
    assert_eq!(
        (plan.status, &plan.calls[0].missing_required_arguments[..]),
        (PlanStatus::NeedsArguments, &["issue_number".to_owned()][..])
    );
    assert_eq!(
        plan.calls[0].argument_sources["issue_number"].to_string(),
        "tracker.issues/list"
    );
}

#[test]
fn what_nothing_does_has_no_route() {
    for query in ["bake a chocolate cake", "will it rain in Osaka?", "???"] {
        assert_eq!(TRACKER.outline(query), "no_route", "{query}");
    }
}

#[test]
fn a_question_never_plans_a_write() {
    let questions = [
        "how do I delete issue 3 in acme/app?",
        "did someone delete issue 3 in acme/app?",
        "can I merge pull request 3 in acme/app?",
        "should we merge pull request 3 in acme/app?",
        "what does tracker.issues/delete do",
        "delete issue 3 in acme/app?",
        "is it safe to revoke the token",
        "what happens if I go and delete issue 3 in acme/app?",
    ];
    for query in questions {
        assert!(
            TRACKER
                .plan(query)
                .calls
                .iter()
                .all(|call| call.effect == Effect::ReadOnly),
            "{query}"
        );
    }
    assert_eq!(
        TRACKER.outline("could you please delete issue 3 in acme/app?"),
        "ready issues/delete{issue_number:3,owner:acme,repo:app}"
    );
    assert_ne!(
        TRACKER
            .plan("don't delete issue 3 in acme/app")
            .calls
            .first()
            .map(|call| call.effect),
        Some(Effect::Destructive)
    );
}

#[test]
fn each_part_of_a_request_gets_its_call() {
    let request = |max_calls| PlanRequest {
        max_calls,
        ..PlanRequest::new("list the closed issues in acme/app, then list its pull requests")
    };
    assert_eq!(
        TRACKER.outline(request(Some(2))),
        "ready issues/list{owner:acme,repo:app,state:closed} pulls/list{owner:acme,repo:app}"
    );
    assert_eq!(
        TRACKER.outline(request(None)),
        "needs_arguments issues/list{owner:acme,repo:app,state:closed}"
    );
    assert!(
        TRACKER.try_plan(&request(Some(MAX_CALLS))).is_ok()
            && TRACKER.try_plan(&request(Some(MAX_CALLS + 1))).is_err()
    );
}

#[test]
fn a_request_is_neither_empty_nor_endless() {
    let code = |query: String| {
        TRACKER
            .try_plan(&PlanRequest::new(query))
            .err()
            .map(|error| error.code)
    };
    assert_eq!(code(" \n".into()), Some(ErrorCode::Usage));
    assert_eq!(code("a b ".repeat(MAX_QUERY_BYTES / 4)), None);
    assert_eq!(
        code("x".repeat(MAX_QUERY_BYTES + 1)),
        Some(ErrorCode::LimitExceeded)
    );
}
