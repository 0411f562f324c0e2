use schemarouter_core::{
    Call, CallResult, Error, ErrorCode, Failure, NextPage, Outcome, Payload, Reply, RouteRule,
};
use schemarouter_executor::{Executor, Limits, Policy, RunOptions};

use crate::{
    bench::{Bench, call, reply},
    gate::writer,
};

async fn answered(executor: &Executor, call: Call, json: &str) -> CallResult {
    Bench::new([reply(json)])
        .run(executor, call, &RunOptions::default())
        .await
}

#[tokio::test]
async fn a_violation_fails_a_read_only_where_it_is_relied_on() {
    type Case<'a> = (&'a str, &'a [&'a str], Result<&'a str, &'a str>);
    let cases: [Case<'_>; 9] = [
        (
            r#"[{"id":1,"title":null},{"id":2,"title":null}]"#,
            &["id"],
            Ok("`title` is null (2 times)"),
        ),
        (r#"[{"id":1,"title":null}]"#, &[], Ok("`title` is null")),
        (
            r#"[{"id":1,"title":7}]"#,
            &["id"],
            Ok("`title` is not of type string"),
        ),
        (
            r#"[{"id":1,"user":{"login":null}}]"#,
            &["id"],
            Ok("`user.login` is null"),
        ),
        (
            r#"[{"id":1,"title":"SECRET VALUE"}]"#,
            &[],
            Ok("`title` breaks `maxLength`"),
        ),
        (
            r#"[{"id":1,"title":null}]"#,
            &["title"],
            Err("`title` is null"),
        ),
        (
            r#"[{"id":"SECRET VALUE"}]"#,
            &[],
            Err("`id` is not of type integer"),
        ),
        (
            r#"[{"id":1,"user":{}}]"#,
            &["user.login"],
            Err("`user.login` is missing"),
        ),
        (
            r#"{"id":1}"#,
            &["id"],
            Err("the top level is not of type array"),
        ),
    ];
    for (json, fields, expected) in cases {
        let result = answered(&Executor::default(), call("read", fields), json).await;
        let found = result.error.as_ref().map_or_else(
            || Ok(result.warnings.join("; ")),
            |error| Err(error.message.clone()),
        );
        let (said, wanted) = (
            found.clone().unwrap_or_else(|error| error),
            expected.unwrap_or_else(|error| error),
        );
        assert!(
            found.is_ok() == expected.is_ok() && said.ends_with(wanted) && !said.contains("SECRET"),
            "{json}: {found:?}"
        );
    }
}

#[tokio::test]
async fn a_supporting_field_is_forgiven_a_null_and_strict_forgives_nothing() {
    let supported = Call {
        supporting_fields: vec!["title".parse().unwrap()],
        ..call("read", &["id", "title"])
    };
    let json = r#"[{"id":1,"title":null,"size":3}]"#;
    assert_eq!(
        answered(&Executor::default(), supported.clone(), json)
            .await
            .warnings,
        ["in the reply, `title` is null"]
    );
    let strict = Executor::new(
        Policy::default(),
        Limits {
            strict_output: true,
            ..Limits::default()
        },
    );
    assert_eq!(
        answered(&strict, supported, json).await.error.unwrap().code,
        ErrorCode::InvalidOutput
    );
}

#[tokio::test]
async fn without_a_schema_paths_apply_to_whatever_arrives() {
    let result = answered(
        &Executor::default(),
        call("free", &["a.b", "c"]),
        r#"{"a":[{"b":1,"x":2}]}"#,
    )
    .await;
    assert_eq!(
        (result.data.text(), &result.warnings[..]),
        (
            r#"{"a":[{"b":1}]}"#,
            &["the field `c` matched nothing in the reply".to_owned()][..]
        )
    );
}

#[tokio::test]
async fn a_withheld_field_gets_out_by_no_way() {
    let routes = vec![RouteRule {
        withhold: vec!["user.secret".parse().unwrap()],
        ..RouteRule::new("t.*")
    }];
    let executor = Executor::new(
        Policy {
            routes,
            ..Policy::default()
        },
        Limits::default(),
    );
    let json = r#"[{"id":1,"user":{"login":"a","secret":"HIDDEN"}}]"#;
    let refusal = Failure {
        explanation: json.to_owned(),
        ..Failure::refused(Error::new(ErrorCode::HttpStatus, "no"))
    };
    for (answer, fields) in [
        (reply(json), &[][..]),
        (reply(json), &["user"]),
        (reply(json), &["user.secret"]),
        (Ok(Payload::Text(json.into()).into()), &[]),
        (Err(refusal), &[]),
    ] {
        let result = Bench::new([answer])
            .run(&executor, call("read", fields), &RunOptions::default())
            .await;
        assert!(!format!("{result:?}").contains("HIDDEN"), "{result:?}");
        assert!(
            format!("{result:?}").contains("login")
                || result.error.unwrap().code == ErrorCode::PolicyDenied
        );
    }
}

#[tokio::test]
async fn a_write_that_succeeded_is_done_whatever_its_reply() {
    let small = Executor::new(
        Policy {
            allow_mutations: true,
            ..Policy::default()
        },
        Limits {
            max_response_bytes: 12,
            ..Limits::default()
        },
    );
    for json in [r#"[{"id":"x"}]"#, "[{", r#"[{"id":1234567890}]"#] {
        let result = answered(&small, call("write", &[]), json).await;
        assert_eq!(
            (result.outcome, result.error, result.warnings.len()),
            (Outcome::Done, None, 1),
            "{json}"
        );
    }
    assert_eq!(
        answered(&small, call("read", &[]), r#"[{"id":1234567890}]"#)
            .await
            .error
            .unwrap()
            .code,
        ErrorCode::LimitExceeded
    );
}

#[tokio::test(start_paused = true)]
async fn a_write_that_timed_out_is_unknown() {
    for (endpoint, code) in [
        ("write", ErrorCode::OutcomeUnknown),
        ("read", ErrorCode::Timeout),
    ] {
        let (bench, started) = (Bench::new([]), tokio::time::Instant::now());
        let result = bench
            .run(
                &writer().with_retry(schemarouter_executor::Retry::never()),
                call(endpoint, &[]),
                &RunOptions::default(),
            )
            .await;
        assert_eq!(
            (result.outcome, result.error.unwrap().code, bench.sent()),
            (Outcome::Unknown, code, 1)
        );
        assert_eq!(
            started.elapsed().as_secs(),
            Limits::default().timeout.as_secs()
        );
    }
}

#[tokio::test]
async fn pages_are_joined_and_the_rest_is_announced() {
    let page = |id: i32| {
        let next_page = Some(NextPage {
            arguments: [("page".to_owned(), (id + 1).into())].into(),
            url: None,
        });
        reply(&format!(r#"[{{"id":{id},"title":"x"}}]"#)).map(|reply| Reply { next_page, ..reply })
    };
    let bench = Bench::new([page(1), page(2), page(3)]);
    let result = bench
        .run(
            &Executor::default(),
            call("read", &["id"]),
            &RunOptions {
                max_pages: Some(2),
                ..RunOptions::default()
            },
        )
        .await;
    assert_eq!(result.data.text(), r#"[{"id":1},{"id":2}]"#);
    assert_eq!(result.next_page.unwrap().arguments["page"], 3.into());
    assert_eq!(
        *bench.script.sent.lock(),
        [r#"{"id":1}"#, r#"{"id":1,"page":2}"#]
    );
}
