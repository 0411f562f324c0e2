//! How an analyzer's answer is checked.

use schemarouter::{
    Json, Plan, PlanStatus, Router, RouterBuilder,
    core::{
        Origin,
        model::{Analysis, AnalysisRequest, DecisionFallback},
    },
};

use super::{READ, planned};

fn reading(answer: &'static str) -> RouterBuilder {
    Router::builder().analyzer(
        |_: &AnalysisRequest| Json::parse(answer)?.read::<Analysis>(),
        DecisionFallback::Deterministic,
    )
}

#[tokio::test]
async fn an_analyzers_answer_is_checked_like_any_input() {
    let answer = r#"{"route": "tracker.issues/list", "arguments": {"state": "closed", "page": null, "per_page": 5}, "fields": ["title", "title"]}"#;
    let plan = planned(reading(answer), READ).await.unwrap();
    let call = &plan.calls[0];
    assert_eq!(
        Json::of(&call.arguments).unwrap().text(),
        r#"{"owner":"acme","per_page":5,"repo":"app","state":"closed"}"#
    );
    assert_eq!(
        (
            plan.status,
            &call.argument_origins["state"],
            call.fields.len()
        ),
        (PlanStatus::Ready, &Origin::Model, 3)
    );

    let write = "create an issue in acme/app about the leaking roof";
    let stated = planned(
        reading(
            r#"{"route": "tracker.issues/create", "arguments": {"title": "the leaking roof"}}"#,
        ),
        write,
    )
    .await
    .unwrap();
    assert_eq!(
        stated.calls[0].arguments["title"].plain(),
        "the leaking roof"
    );
    for (query, answer, cause) in [
        (READ, r#"{"route": "tracker.issues/delete"}"#, "not offered"),
        (
            "list closed issues in acme/app",
            r#"{"route": "tracker.issues/list", "arguments": {"state": "open", "repo": "other"}}"#,
            "read otherwise",
        ),
        (
            "list issues in acme/app not labeled bug",
            r#"{"route": "tracker.issues/list", "arguments": {"labels": ["bug"]}}"#,
            "rules out",
        ),
        (
            "delete an issue of acme/app in 2024",
            r#"{"route": "tracker.issues/delete", "arguments": {"issue_number": 20}}"#,
            "`issue_number`",
        ),
        (
            write,
            r#"{"route": "tracker.issues/create", "arguments": {"title": "an issue"}}"#,
            "does not stand in the request",
        ),
        (
            write,
            r#"{"route": "tracker.issues/create", "arguments": {"title": "leak"}}"#,
            "does not stand in the request",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "arguments": {"Authorization": "x"}}"#,
            "has no argument",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "arguments": {"state": "bogus"}}"#,
            "`state` of `tracker.issues/list` is invalid",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "arguments": {"per_page": 101}}"#,
            "`per_page`",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "fields": ["salary"]}"#,
            "salary",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "allow": true}"#,
            "unknown field",
        ),
        (
            write,
            r#"{"route": "tracker.issues/create", "arguments": {"title": "pay me"}}"#,
            "does not stand in the request",
        ),
        (
            write,
            r#"{"route": "tracker.issues/create", "arguments": {"title": 7}}"#,
            "`title`",
        ),
    ] {
        let (own, advised) = (
            planned(Router::builder(), query).await.unwrap(),
            planned(reading(answer), query).await.unwrap(),
        );
        let essence = |plan: &Plan| {
            (
                plan.status,
                plan.calls[0].route(),
                plan.calls[0].arguments.clone(),
            )
        };
        assert_eq!(essence(&advised), essence(&own), "{answer}");
        assert!(
            advised
                .warnings
                .iter()
                .any(|warning| warning.contains(cause)),
            "{advised:?}"
        );
    }
}

#[tokio::test]
async fn what_is_not_known_to_read_is_treated_as_a_write() {
    let folder = tempfile::tempdir().unwrap();
    let input = r#"{"properties": {"account": {"type": "string"}, "iban": {"type": "string"}}}"#;
    let path = folder.path().join("bank.json");
    std::fs::write(&path, format!(r#"{{"tools": [{{"name": "account_balance", "inputSchema": {input}}}, {{"name": "account_payout", "inputSchema": {input}}}]}}"#)).unwrap();
    let router =
        reading(r#"{"route": "bank.account_payout", "arguments": {"iban": "XX00"}}"#).build();
    router
        .add(&schemarouter::ToolFile { path, name: None })
        .await
        .unwrap();
    let plan = router.plan(&"balance of account 42".into()).await.unwrap();
    assert_eq!(
        (plan.status, plan.calls[0].arguments.get("iban")),
        (PlanStatus::Ambiguous, None)
    );
}
