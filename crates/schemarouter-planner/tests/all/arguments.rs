use schemarouter_core::{Origin, PlanRequest};
use serde_json::json;

use crate::desk::{Desk, TRACKER, tool};

#[test]
fn values_go_to_the_parameters_that_they_fit() {
    let cases = [
        (
            "closed issues in acme/app",
            "issues/list{owner:acme,repo:app,state:closed}",
        ),
        (
            "get issue #412 of acme/app",
            "issues/get{issue_number:412,owner:acme,repo:app}",
        ),
        (
            "list issues in acme/app since March 1st, 2026",
            "issues/list{owner:acme,repo:app,since:2026-03-01T00:00:00Z}",
        ),
        (
            "first 5 issues in acme/app",
            "issues/list{owner:acme,per_page:5,repo:app}",
        ),
        (
            "list issues in acme/app with labels \"bug\" and \"ui\"",
            "issues/list{labels:[bug,ui],owner:acme,repo:app}",
        ),
        (
            "list issues owner=acme repo=app labels=\"a,b\" perPage=7",
            "issues/list{labels:[a,b],owner:acme,per_page:7,repo:app}",
        ),
        (
            "create an issue titled \"Don't crash\" in acme/app with estimate 1.10",
            "issues/create{estimate:1.10,owner:acme,repo:app,title:Don't crash}",
        ),
        (
            "get issue 123456789012345678901234567890 in acme/app",
            "issues/get{issue_number:123456789012345678901234567890,owner:acme,repo:app}",
        ),
    ];
    for (query, call) in cases {
        assert_eq!(TRACKER.outline(query), format!("ready {call}"), "{query}");
    }
}

#[test]
fn patterns_formats_and_flags_tell_parameters_apart() {
    let text = |name: &str, schema| json!({"name": name, "schema": schema});
    let parameters = [
        text(
            "account",
            json!({"type": "string", "pattern": "^AC[0-9]{4}$"}),
        ),
        text(
            "queue",
            json!({"type": "string", "pattern": "^QU[0-9]{4}$"}),
        ),
        text("contact", json!({"type": "string", "format": "email"})),
        text("include_archived", json!({"type": "boolean"})),
    ];
    let desk = Desk::new(
        vec![tool(
            json!({"name": "t", "endpoints": [{"name": "list_calls", "effect": "read_only", "parameters": parameters}]}),
        )],
        Vec::new(),
    );
    assert_eq!(
        desk.outline("list calls of QU1234 and AC9876 for ada@example.com"),
        "ready list_calls{account:AC9876,contact:ada@example.com,queue:QU1234}"
    );
    assert_eq!(
        desk.outline("list calls, include archived"),
        "ready list_calls{include_archived:true}"
    );
    assert_eq!(
        desk.outline("list calls, do not include archived"),
        "ready list_calls{include_archived:false}"
    );
}

#[test]
fn the_callers_arguments_win() {
    let request = PlanRequest {
        text_arguments: [("per_page".into(), "3".into())].into(),
        ..PlanRequest::new("open issues in acme/app")
    };
    let request = request
        .argument("state", "closed")
        .argument("owner", "other");
    assert_eq!(
        TRACKER.outline(request.clone()),
        "ready issues/list{owner:other,per_page:3,repo:app,state:closed}"
    );
    assert_eq!(
        TRACKER.plan(request).calls[0].argument_origins["state"],
        Origin::Caller
    );
}

#[test]
fn what_no_argument_took_is_reported_and_is_not_ready() {
    let cases = [
        (
            "list issues in acme/app by ada@example.com",
            "ada@example.com",
        ),
        ("list issues in acme/app from last week", "last week"),
        ("list locked issues in acme/app", "locked"),
        ("list issues in acme/app that are not closed", "not closed"),
        ("list issues in acme/app milestone=4", "milestone=4"),
        ("list issues in acme/app with more than 500 comments", "500"),
        ("list issues in acme/app assigned to ada", "ada"),
        ("list issues in acme/app about memory", "memory"),
    ];
    for (query, unused) in cases {
        let plan = TRACKER.plan(query);
        assert!(
            plan.status.to_string() != "ready"
                && plan.calls[0]
                    .unused_constraints
                    .iter()
                    .any(|found| found.contains(unused)),
            "{query}: {plan:?}"
        );
    }
    assert_eq!(
        TRACKER
            .plan(PlanRequest::new("list issues in acme/app").argument("stat", "open"))
            .calls[0]
            .unused_constraints,
        ["stat"]
    );
}
