//! Cooldowns and fallbacks.

use std::{sync::Arc, time::Duration};

use schemarouter_core::{
    Error, ErrorCode, Failure, MemoryTraces, Outcome, RouteRule, RunFilter, TraceStore,
};
use schemarouter_executor::{Executor, Limits, Policy, Retry, RunOptions};
use tokio::time::advance;

use crate::bench::{Bench, busy, call, reply};

async fn code(bench: &Bench, executor: &Executor, endpoint: &str) -> Option<ErrorCode> {
    bench
        .run(executor, call(endpoint, &[]), &RunOptions::default())
        .await
        .error
        .map(|error| error.code)
}

fn falling_back(to: &[&str], withhold: &[&str]) -> Executor {
    let rule = |pattern: &str| RouteRule {
        fallback: to.iter().map(|route| route.parse().unwrap()).collect(),
        withhold: withhold.iter().map(|path| path.parse().unwrap()).collect(),
        ..RouteRule::new(pattern)
    };
    let policy = Policy {
        allow_mutations: true,
        routes: vec![rule("t.read"), rule("t.write")],
        ..Policy::default()
    };
    Executor::new(policy, Limits::default()).with_retry(Retry::never())
}

#[tokio::test(start_paused = true)]
async fn a_route_rests_after_three_failures_and_again_after_one() {
    let executor = Executor::default().with_retry(Retry::never());
    let bench = Bench::new([
        busy(0),
        busy(0),
        busy(0),
        reply("1"),
        busy(0),
        reply("[]"),
        busy(0),
        reply("[]"),
    ]);
    for _ in 0..3 {
        assert_eq!(
            code(&bench, &executor, "read").await,
            Some(ErrorCode::HttpStatus)
        );
    }
    assert_eq!(executor.health().unavailable(), ["t.read"]);
    assert_eq!(code(&bench, &executor, "free").await, None);
    for expected in [Some(ErrorCode::HttpStatus), None] {
        advance(Duration::from_millis(29_999)).await;
        assert_eq!(
            code(&bench, &executor, "read").await,
            Some(ErrorCode::Unavailable)
        );
        advance(Duration::from_millis(1)).await;
        assert_eq!(code(&bench, &executor, "read").await, expected);
    }
    assert_eq!(
        code(&bench, &executor, "read").await,
        Some(ErrorCode::HttpStatus)
    );
    assert_eq!(
        (code(&bench, &executor, "read").await, bench.sent()),
        (None, 8)
    );
}

#[tokio::test(start_paused = true)]
async fn a_long_pause_that_the_server_asks_for_is_kept_until_the_tool_is_bound_anew() {
    let (executor, bench) = (
        Executor::default(),
        Bench::new([busy(120_000), reply("[]")]),
    );
    assert_eq!(
        code(&bench, &executor, "read").await,
        Some(ErrorCode::HttpStatus)
    );
    executor.health().probed("ping", &"t.*".into(), true);
    advance(Duration::from_secs(119)).await;
    assert_eq!(
        code(&bench, &executor, "read").await,
        Some(ErrorCode::Unavailable)
    );
    assert_eq!(
        code(&Bench::new([reply("[]")]), &executor, "read").await,
        None
    );
}

#[tokio::test(start_paused = true)]
async fn a_read_falls_back_only_to_a_read_and_withholds_as_much() {
    let traces = Arc::new(MemoryTraces::default());
    let executor = falling_back(&["t.write", "gone.*", "t.mirror"], &["user.secret"])
        .with_traces(traces.clone());
    let bench = Bench::new([
        busy(0),
        reply(r#"[{"id":1,"user":{"login":"ada","secret":"s"}}]"#),
    ]);
    let result = bench
        .run(&executor, call("read", &[]), &RunOptions::default())
        .await;
    assert_eq!(
        (&*result.endpoint, result.data.text()),
        ("mirror", r#"[{"id":1,"user":{"login":"ada"}}]"#)
    );
    assert!(result.warnings[0].starts_with(
        "`t.mirror` answered in place of `t.read`: 503; nor did its fallback `t.write`"
    ));
    assert_eq!(bench.sent(), 2);
    let runs = traces
        .runs(&RunFilter {
            route: Some("t.mirror".into()),
            ..RunFilter::default()
        })
        .unwrap();
    assert_eq!((runs[0].error, runs[0].error_count), (None, 3));
}

#[tokio::test(start_paused = true)]
async fn a_write_and_a_definite_refusal_never_fall_back() {
    let executor = falling_back(&["t.mirror"], &[]);
    let missing = Err(Failure::refused(Error::new(ErrorCode::HttpStatus, "404")));
    for (endpoint, failure) in [("write", busy(0)), ("read", missing)] {
        let bench = Bench::new([failure, reply("[]")]);
        assert_eq!(
            (code(&bench, &executor, endpoint).await, bench.sent()),
            (Some(ErrorCode::HttpStatus), 1)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn a_resting_route_goes_straight_to_its_fallback_and_both_failures_are_told() {
    let (executor, bench) = (falling_back(&["t.mirror"], &[]), Bench::new([busy(0)]));
    executor.health().probed("ping", &"t.read".into(), false);
    let result = bench
        .run(&executor, call("read", &[]), &RunOptions::default())
        .await;
    let error = result.error.unwrap();
    assert_eq!(
        (error.code, result.outcome, bench.sent()),
        (ErrorCode::Unavailable, Outcome::NotSent, 1)
    );
    assert!(
        error
            .message
            .ends_with("nor did its fallback `t.mirror` answer: 503"),
        "{error}"
    );
}

#[tokio::test(start_paused = true)]
async fn a_budget_ends_the_fallbacks_and_does_not_hide_a_hanging_route() {
    let budget = |json| RunOptions {
        budget: schemarouter_core::Json::parse(json)
            .unwrap()
            .read()
            .unwrap(),
        ..RunOptions::default()
    };
    let (executor, bench) = (falling_back(&["t.mirror"], &[]), Bench::new([busy(0)]));
    for options in [
        r#"{"max_attempts": 1}"#,
        r#"{"max_elapsed_seconds": 1}"#,
        r#"{"max_elapsed_seconds": 1}"#,
    ]
    .map(budget)
    {
        let result = bench.run(&executor, call("read", &[]), &options).await;
        assert_eq!(result.error.unwrap().code, ErrorCode::BudgetExceeded);
    }
    assert_eq!(
        (executor.health().unavailable(), bench.sent()),
        (vec!["t.read".to_owned()], 3)
    );
}
