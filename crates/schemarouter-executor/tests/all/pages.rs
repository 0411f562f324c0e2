use schemarouter_core::{Call, CallResult, Failure, NextPage, Payload, Reply};
use schemarouter_executor::{Executor, RunOptions};

use crate::bench::{Bench, call, leading_to, page_argument, page_link, reply};

async fn paged(call: Call, replies: Vec<Result<Reply, Failure>>) -> (CallResult, usize) {
    let (bench, options) = (
        Bench::new(replies),
        RunOptions {
            max_pages: Some(5),
            ..RunOptions::default()
        },
    );
    let result = bench.run(&Executor::default(), call, &options).await;
    (result, bench.sent())
}

async fn joined(fields: &[&str], first: &str, second: &str) -> CallResult {
    let replies = vec![leading_to(page_link("?page=2"), first), reply(second)];
    paged(call("free", fields), replies).await.0
}

#[tokio::test]
async fn joining_drops_only_paging_keys_and_repeats_nothing() {
    for (first, second, expected) in [
        (
            r#"{"rates":{"EUR":1}}"#,
            r#"{"rates":{"GBP":2}}"#,
            r#"{"rates":{"EUR":1,"GBP":2}}"#,
        ),
        (
            r#"{"columns":["a","b"],"rows":[[1,2]]}"#,
            r#"{"columns":["a","b"],"rows":[[3,4]]}"#,
            r#"{"columns":["a","b"],"rows":[[1,2],[3,4]]}"#,
        ),
        (
            r#"{"items":[1],"nextPageToken":"x","page":1,"next_payment":3}"#,
            r#"{"items":[2],"page":2}"#,
            r#"{"items":[1,2],"page":2,"next_payment":3}"#,
        ),
        (
            r#"{"items":[1],"next_page":{"offset":"x"}}"#,
            r#"{"items":null,"next_page":null}"#,
            r#"{"items":[1],"next_page":null}"#,
        ),
        (
            r#"{"items":[1],"has_more":true}"#,
            r#"{"items":[1],"has_more":false}"#,
            r#"{"items":[1,1],"has_more":false}"#,
        ),
        (
            r#"{"pages":{"a":{"n":1}}}"#,
            r#"{"pages":{"b":{"n":2}}}"#,
            r#"{"pages":{"a":{"n":1},"b":{"n":2}}}"#,
        ),
        ("[1]", "[1]", "[1,1]"),
    ] {
        let result = joined(&[], first, second).await;
        assert_eq!((result.data.text(), result.warnings.len()), (expected, 0));
    }
}

#[tokio::test]
async fn pages_that_do_not_join_come_back_as_a_list() {
    for (fields, first, second) in [
        (
            &[][..],
            r#"{"day":1,"items":[1]}"#,
            r#"{"day":2,"items":[2]}"#,
        ),
        (&[], "[1]", r#"{"items":[2]}"#),
        (
            &[],
            r#"{"hours":[1,2],"rain":[0,0]}"#,
            r#"{"hours":[3,4],"rain":[0,0]}"#,
        ),
        (
            &["a.x", "b"],
            r#"{"a":[{"x":1}],"b":[[1]]}"#,
            r#"{"a":[{"x":1}],"b":[[2]]}"#,
        ),
    ] {
        let result = joined(fields, first, second).await;
        assert_eq!(result.data.text(), format!("[{first},{second}]"));
        assert!(result.warnings[0].contains("cannot be joined"));
    }
    let text = |text: &str, next_page: Option<NextPage>| {
        Ok(Reply {
            next_page,
            ..Payload::Text(text.into()).into()
        })
    };
    let replies = vec![text("a,1", Some(page_link("?page=2"))), text("b,2", None)];
    assert_eq!(
        paged(call("free", &[]), replies).await.0.data.text(),
        r#"["a,1","b,2"]"#
    );
}

#[tokio::test]
async fn a_server_that_leads_back_gives_its_page_once() {
    for (next, requests) in [(page_argument("7"), 1), (page_link("?page=7"), 2)] {
        let page = || leading_to(next.clone(), r#"[{"id":1}]"#);
        let (result, sent) = paged(
            call("read", &[]).argument("page", 7),
            vec![page(), page(), page()],
        )
        .await;
        assert_eq!(
            (
                result.data.text(),
                sent,
                result.next_page,
                result.warnings.len()
            ),
            (r#"[{"id":1}]"#, requests, None, 1)
        );
    }
}
