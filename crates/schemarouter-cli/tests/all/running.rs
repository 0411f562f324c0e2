use std::fs;

use serde_json::json;

use crate::site::{Site, TOKEN, TRACKER};

const ISSUES: &str = r#"[{"id": 123456789012345678901234567890, "number": 1, "title": "Crash", "locked": null, "estimate": 1.10,
    "user": {"id": 2, "login": "ada", "avatar_url": "https://example.com/a"}}]"#;
const CREATE: &str = "create an issue titled \"Crash\" in acme/app";

#[tokio::test]
async fn words_become_a_validated_projected_call() {
    let site = Site::new().await;
    site.answer(200, ISSUES).await;
    let ran = site
        .run(&[
            "run",
            "titles and authors of open issues in rust-lang/rust",
            "--json",
        ])
        .succeeded();
    let request = site.requests().await.remove(0);
    assert_eq!(
        (request.url.path(), request.url.query()),
        ("/repos/rust-lang/rust/issues", Some("state=open"))
    );
    assert_eq!(request.headers["authorization"], format!("Bearer {TOKEN}"));
    assert!(ran.out.contains(r#""data":[{"id":123456789012345678901234567890,"number":1,"title":"Crash","user":{"id":2,"login":"ada"}}]"#), "{ran:?}");
    assert_eq!(
        ran.json()["results"][0]["warnings"],
        json!(["in the reply, `locked` is null"])
    );
    assert!(!site.stores("rust-lang") && !site.stores("Crash"));

    site.answer(200, &ISSUES.replace("\"Crash\"", "7")).await;
    let ran = site.run(&["run", "titles of issues in acme/app"]);
    assert!(
        ran.status == 1 && ran.out.is_empty() && ran.err.contains("`title` is not of type string"),
        "{ran:?}"
    );
}

#[tokio::test]
async fn each_refusal_has_its_status_and_sends_nothing() {
    let site = Site::new().await;
    let plan = site.write(
        "plan.json",
        site.run(&["plan", "issues in acme/app", "--json"]).out,
    );
    let changed = site.write(
        "changed.json",
        fs::read_to_string(TRACKER)
            .unwrap()
            .replace("\"maximum\": 100", "\"maximum\": 50"),
    );
    site.add(&changed, &["--replace"]).succeeded();
    let list = [
        "call",
        "tracker.issues/list",
        "--arg",
        "owner=a",
        "--arg",
        "repo=b",
    ];
    let cases = [
        (vec!["run", CREATE, "--yes"], 3, "policy_denied"),
        (vec!["run", CREATE, "--allow-mutations"], 3, "not_approved"),
        (
            vec![
                "call",
                "tracker.auth.revoke",
                "--allow-mutations",
                "--allow-destructive",
            ],
            3,
            "policy_denied",
        ),
        (vec!["run", "list the issues"], 4, "not_ready"),
        (vec!["run", "--plan", &plan], 1, "stale_plan"),
        (
            [&list[..], &["--arg", "stat=open"]].concat(),
            2,
            "invalid_arguments",
        ),
        (
            [&list[..], &["--arg", "page=two"]].concat(),
            2,
            "invalid_arguments",
        ),
        (
            [&list[..], &["--field", "titel"]].concat(),
            2,
            "unknown_field",
        ),
    ];
    for (mut arguments, status, code) in cases {
        arguments.push("--json");
        let ran = site.run(&arguments);
        assert_eq!(
            (
                ran.status,
                ran.json()["error"]["code"].as_str(),
                ran.json().get("results")
            ),
            (status, Some(code), None),
            "{arguments:?}"
        );
    }
    assert!(site.requests().await.is_empty());
}

#[tokio::test]
async fn a_write_ends_as_done_or_unknown() {
    let site = Site::new().await;
    for (answer, status, outcome) in [(201, 0, "done"), (422, 1, "done"), (502, 5, "unknown")] {
        site.answer(answer, "{\"message\": \"because\"}").await;
        let ran = site.run(&["run", CREATE, "--allow-mutations", "--yes", "--json"]);
        assert_eq!(
            (ran.status, ran.json()["results"][0]["outcome"].as_str()),
            (status, Some(outcome)),
            "{ran:?}"
        );
        assert_eq!(
            site.requests()
                .await
                .iter()
                .map(|request| &request.body[..])
                .collect::<Vec<_>>(),
            [br#"{"title":"Crash"}"#]
        );
    }
}

#[tokio::test]
async fn an_echoed_token_reaches_no_output_and_no_file() {
    let site = Site::new().await;
    for status in [200, 401] {
        site.answer(
            status,
            &json!({"id": 1, "login": format!("Bearer {TOKEN}"), "filler": "x".repeat(5000)})
                .to_string(),
        )
        .await;
        let ran = site.run(&[
            "call",
            "tracker.users/get",
            "--arg",
            "username=ada",
            "--include-payloads",
        ]);
        assert!(
            format!("{ran:?}").contains("Bearer [redacted]")
                && (status == 200 || (ran.err.contains("HTTP 401") && ran.err.len() < 1000)),
            "{ran:?}"
        );
    }
    assert!(site.stores("[redacted]") && !site.stores(TOKEN));
}

#[tokio::test]
async fn a_guard_that_fits_no_route_is_pointed_out() {
    let site = Site::new().await;
    site.answer(200, ISSUES).await;
    let config = "[policy]\ndeny = ['*.issues/delete', '*.issues/delte']\n[[route]]\nmatch = \
                  '*.Issues/list'\nwithhold = ['user']\n";
    fs::write(site.home().join("config.toml"), config).unwrap();
    let ran = site.run(&["run", "open issues in acme/app"]).succeeded();
    let idle: Vec<_> = ran
        .err
        .lines()
        .filter(|line| line.contains("fits no route"))
        .filter_map(|line| line.split('`').nth(1))
        .collect();
    assert_eq!(idle, ["*.Issues/list", "*.issues/delte"]);
}

#[tokio::test]
async fn text_keeps_its_line_ends_and_a_cursor_stays_one_word_of_a_shell() {
    let site = Site::empty().await;
    let cursor = json!({"name": "cursor", "in": "query", "schema": {"type": "string"}});
    let paths = json!({"/": {"get": {"operationId": "list", "parameters": [cursor]}}});
    let api = site.write(
        "api.json",
        json!({"openapi": "3.1.0", "paths": paths}).to_string(),
    );
    site.run(&[
        "add",
        "openapi",
        &api,
        "--name=t",
        "--base-url",
        &site.server.uri(),
    ])
    .succeeded();
    site.answer(200, r#""a,b\r\n1\r2\r\n""#).await;
    assert_eq!(site.run(&["call", "t.list"]).out, "a,b\r\n1\\u000d2\r\n");
    site.answer(200, r#"{"items": [1], "next_cursor": "a $(b)"}"#)
        .await;
    let ran = site.run(&["call", "t.list"]);
    assert!(ran.err.contains("--arg 'cursor=a $(b)'"), "{ran:?}");
}
