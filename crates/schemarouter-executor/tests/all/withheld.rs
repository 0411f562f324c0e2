use schemarouter_core::{CallResult, Error, ErrorCode, Failure, Reply, RouteRule};
use schemarouter_executor::{Executor, Limits, Policy, RunOptions};

use crate::bench::{Bench, call, leading_to, page_argument, page_link, reply};

async fn withholding(
    path: &str,
    endpoint: &str,
    replies: Vec<Result<Reply, Failure>>,
) -> CallResult {
    let routes = vec![RouteRule {
        withhold: vec![path.parse().unwrap()],
        ..RouteRule::new("t.*")
    }];
    let policy = Policy {
        routes,
        allow_mutations: true,
        ..Policy::default()
    };
    let options = RunOptions {
        max_pages: Some(replies.len()),
        ..RunOptions::default()
    };
    Bench::new(replies)
        .run(
            &Executor::new(policy, Limits::default()),
            call(endpoint, &[]),
            &options,
        )
        .await
}

fn refusal(explanation: &str) -> Result<Reply, Failure> {
    Err(Failure {
        explanation: explanation.to_owned(),
        ..Failure::refused(Error::new(ErrorCode::HttpStatus, "no"))
    })
}

const PAGE: &str = r#"[{"id":1,"title":"SSN 1/23"}]"#;

#[tokio::test]
async fn a_next_page_that_holds_a_withheld_value_is_not_shown() {
    for (next, is_shown) in [
        (page_argument("SSN 1/23"), false),
        (page_argument("U1NOIDEvMjM="), false),
        (page_link("?after=SSN+1%2F23"), false),
        (page_link("after/SSN%201%2f23"), false),
        (page_link("?page=2"), true),
    ] {
        for endpoint in ["read", "write"] {
            let result = withholding("title", endpoint, vec![leading_to(next.clone(), PAGE)]).await;
            assert_eq!(result.next_page.is_some(), is_shown, "{next:?}");
            assert_eq!(result.warnings.concat().contains("more pages"), !is_shown);
        }
    }
}

#[tokio::test]
async fn such_a_page_is_still_followed() {
    let first = || leading_to(page_argument("SSN 1/23"), PAGE);
    let result = withholding("title", "read", vec![first(), reply(r#"[{"id":2}]"#)]).await;
    assert_eq!(
        (result.data.text(), result.warnings.len()),
        (r#"[{"id":1},{"id":2}]"#, 0)
    );
    let failed = withholding(
        "title",
        "read",
        vec![first(), refusal(r#"{"error":"bad cursor SSN 1/23"}"#)],
    )
    .await;
    assert!(
        failed.error.is_some() && !format!("{failed:?}").contains("SSN"),
        "{failed:?}"
    );
}

#[tokio::test]
async fn an_explanation_holds_no_withheld_field() {
    for (explanation, kept) in [
        (
            r#"{"error":"conflict","existing":[{"tax_id":"TAX-9"}]}"#,
            "conflict",
        ),
        (r#"{"error":"TAX-9 is taken","tax_id":"TAX-9"}"#, "left out"),
        ("<c><tax_id>TAX-9</tax_id></c>", "left out"),
        (r#""tax_id=TAX-9""#, "left out"),
    ] {
        let result = withholding("items.tax_id", "free", vec![refusal(explanation)]).await;
        let message = result.error.unwrap().message;
        assert!(
            message.contains(kept) && !message.contains("TAX-9"),
            "{message}"
        );
    }
}

#[tokio::test]
async fn a_path_that_the_output_does_not_have_is_reported() {
    for (path, endpoint, is_reported) in [
        ("user.secrets", "read", true),
        ("user.secret", "read", false),
        ("anything", "free", false),
    ] {
        let result = withholding(path, endpoint, vec![reply("[]")]).await;
        assert_eq!(
            result.warnings.concat().contains(path),
            is_reported,
            "{path}"
        );
    }
}

#[tokio::test]
async fn a_path_that_removes_nothing_from_a_reply_without_a_schema_is_reported() {
    for (path, is_reported) in [("titel", true), ("title", false)] {
        let result = withholding(path, "free", vec![reply(PAGE)]).await;
        assert_eq!(
            result.warnings.concat().contains("matched nothing"),
            is_reported,
            "{result:?}"
        );
    }
}
