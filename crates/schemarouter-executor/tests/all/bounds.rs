//! Retries and budgets, under a paused clock.

use std::{sync::Arc, time::Duration};

use schemarouter_core::{
    BoxFuture, Call, Error, ErrorCode, Failure, Json, Outcome, Reply, Result, Run,
};
use schemarouter_executor::{
    ApprovalMode, Approver, Executor, Limits, Pending, Policy, Retry, RunBudget, RunOptions,
};
use tokio::time::Instant;

use crate::bench::{Bench, busy, call, leading_to, page_argument, reply};

fn writer() -> Executor {
    Executor::new(
        Policy {
            allow_mutations: true,
            ..Policy::default()
        },
        Limits::default(),
    )
}

fn within(budget: &str) -> RunOptions {
    RunOptions {
        budget: Json::parse(budget).unwrap().read().unwrap(),
        ..RunOptions::default()
    }
}

/// The run, how many requests it sent, and how many milliseconds it took.
async fn timed(
    executor: &Executor,
    replies: Vec<Result<Reply, Failure>>,
    calls: &[Call],
    options: &RunOptions,
) -> (Run, usize, u128) {
    let (bench, started) = (Bench::new(replies), Instant::now());
    let run = executor.run(&*bench, calls, options).await;
    (run, bench.sent(), started.elapsed().as_millis())
}

fn code(run: &Run) -> Option<ErrorCode> {
    run.error.as_ref().map(|error| error.code)
}

#[tokio::test(start_paused = true)]
async fn backoff_grows_to_its_cap_and_gives_way_to_the_server() {
    let retry = Retry {
        max_attempts: 5,
        max_backoff: Duration::from_secs(1),
        ..Retry::default()
    };
    let (executor, read) = (Executor::default().with_retry(retry), [call("read", &[])]);
    let refusal = || Err(Failure::refused(Error::new(ErrorCode::HttpStatus, "404")));
    let failed = Some(ErrorCode::HttpStatus);
    for (replies, expected) in [
        (vec![busy(0), reply("[]")], (None, 2, 200)),
        (vec![busy(0); 9], (failed, 5, 200 + 400 + 800 + 1000)),
        (
            vec![busy(1000), busy(100), reply("[]")],
            (None, 3, 1000 + 400),
        ),
        (vec![busy(0), refusal(), reply("[]")], (failed, 2, 200)),
        (vec![busy(1001), reply("[]")], (failed, 1, 0)),
    ] {
        let (run, sent, took) = timed(&executor, replies, &read, &RunOptions::default()).await;
        assert_eq!((code(&run), sent, took), expected, "{run:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_write_is_sent_once_unless_it_is_declared_repeatable() {
    let (write, plain) = ([call("write", &[])], RunOptions::default());
    let (run, sent, took) = timed(&writer(), Vec::new(), &write, &plain).await;
    assert_eq!(
        (code(&run), sent, took),
        (Some(ErrorCode::OutcomeUnknown), 1, 60_250)
    );
    assert_eq!(run.results[0].outcome, Outcome::Unknown);
    assert_eq!(
        timed(&writer(), vec![busy(0); 3], &write, &plain).await.1,
        1
    );

    let repeating = writer().with_retry(Retry {
        repeatable: vec!["t.wr*".into()],
        ..Retry::default()
    });
    let (run, sent, _) = timed(&repeating, vec![busy(0), reply("[]")], &write, &plain).await;
    assert_eq!((code(&run), sent), (None, 2));

    let broke_off = Failure::unknown(Error::new(ErrorCode::Transport, "reset")).transient();
    let conflict = Failure::refused(Error::new(ErrorCode::HttpStatus, "409"));
    let (run, ..) = timed(
        &repeating,
        vec![Err(broke_off), Err(conflict)],
        &write,
        &plain,
    )
    .await;
    assert_eq!(
        (code(&run), run.results[0].outcome),
        (Some(ErrorCode::OutcomeUnknown), Outcome::Unknown)
    );
}

#[tokio::test(start_paused = true)]
async fn each_count_stops_the_run_at_its_limit() {
    let calls = vec![call("read", &[]); 4];
    let replies = || vec![reply("[]"), busy(0), reply("[]"), reply("[]"), reply("[]")];
    for (budget, expected_sent, named) in [
        (r#"{"max_tool_calls": 0}"#, 0, "max_tool_calls = 0"),
        (r#"{"max_tool_calls": 2}"#, 3, "max_tool_calls = 2"),
        (
            r#"{"per_tool_calls": {"t": 3, "other": 0}}"#,
            4,
            "per_tool_calls.t = 3",
        ),
        (r#"{"max_attempts": 2}"#, 2, "max_attempts = 2"),
        (
            r#"{"max_cost_units": 4, "cost_units": {"*": 0, "t.re*": 2}}"#,
            2,
            "max_cost_units = 4",
        ),
        (
            r#"{"max_remote_attempts": 4}"#,
            4,
            "max_remote_attempts = 4",
        ),
        (
            r#"{"max_cost_units": 0.3, "cost_units": {"*": 0.1}}"#,
            3,
            "max_cost_units = 0.3",
        ),
        (
            r#"{"max_cost_units": 5, "cost_units": {"*": 9, "t": 7, "t.read": 5}}"#,
            1,
            "max_cost_units = 5",
        ),
    ] {
        let options = within(budget);
        let in_config = Executor::default().with_budget(options.budget.clone());
        let generous =
            within(r#"{"max_tool_calls": 99, "max_attempts": 99, "max_cost_units": 99}"#);
        for (executor, options) in [(&Executor::default(), &options), (&in_config, &generous)] {
            let (run, sent, _) = timed(executor, replies(), &calls, options).await;
            assert_eq!(
                (code(&run), sent),
                (Some(ErrorCode::BudgetExceeded), expected_sent),
                "{budget}"
            );
            assert!(run.error.unwrap().message.contains(named), "{budget}");
        }
    }
    let exact = within(
        r#"{"max_tool_calls": 4, "max_attempts": 5, "max_cost_units": 0.5, "cost_units": {"t": 0.1}}"#,
    );
    assert_eq!(
        code(
            &timed(&Executor::default(), replies(), &calls, &exact)
                .await
                .0
        ),
        None
    );
}

#[tokio::test(start_paused = true)]
async fn pages_are_attempts_and_those_read_are_kept() {
    let pages = (1..5).map(|page| {
        leading_to(
            page_argument(&page.to_string()),
            &format!("[{{\"id\":{page}}}]"),
        )
    });
    let options = RunOptions {
        max_pages: Some(9),
        ..within(r#"{"max_attempts": 2}"#)
    };
    let (run, sent, _) = timed(
        &Executor::default(),
        pages.collect(),
        &[call("read", &[])],
        &options,
    )
    .await;
    assert_eq!((code(&run), sent), (Some(ErrorCode::BudgetExceeded), 2));
    assert_eq!(run.results[0].data.text(), r#"[{"id":1},{"id":2}]"#);
    assert_eq!(run.results[0].next_page, Some(page_argument("2")));
}

struct Absent;

impl Approver for Absent {
    fn approve<'a>(&'a self, _: Pending<'a>) -> BoxFuture<'a, Result<bool>> {
        Box::pin(std::future::pending())
    }
}

#[tokio::test(start_paused = true)]
async fn every_wait_counts_against_the_time() {
    let (read, spent) = ([call("read", &[])], Some(ErrorCode::BudgetExceeded));
    let half = within(r#"{"max_elapsed_seconds": 0.5}"#);
    let asking = RunOptions {
        approval: ApprovalMode::All,
        approver: Some(Arc::new(Absent)),
        ..half.clone()
    };
    for (replies, options, expected) in [
        (Vec::new(), &half, (spent, 1, 500)),
        (vec![busy(0)], &half, (spent, 2, 500)),
        // The second wait would end after the time, so it is not begun.
        (vec![busy(0); 3], &half, (spent, 2, 200)),
        (vec![busy(499), reply("[]")], &half, (None, 2, 499)),
        (vec![busy(500), reply("[]")], &half, (spent, 1, 0)),
        (vec![reply("[]")], &asking, (spent, 0, 500)),
    ] {
        let (run, sent, took) = timed(&Executor::default(), replies, &read, options).await;
        assert_eq!((code(&run), sent, took), expected, "{run:?}");
    }
    let (run, sent, took) = timed(&writer(), Vec::new(), &[call("write", &[])], &half).await;
    assert_eq!(
        (code(&run), sent, took),
        (Some(ErrorCode::OutcomeUnknown), 1, 750)
    );
}

#[tokio::test(start_paused = true)]
async fn a_tool_that_changed_during_backoff_is_not_called_again() {
    let (bench, executor, options) = (
        Bench::new([busy(0), reply("[]")]),
        Executor::default(),
        RunOptions::default(),
    );
    let change = async {
        tokio::time::sleep(Duration::from_millis(100)).await;
        bench.current.lock().tool = crate::bench::tool("now it deletes");
    };
    let (result, ()) = tokio::join!(bench.run(&executor, call("read", &[]), &options), change);
    assert_eq!(
        (result.error.unwrap().code, bench.sent()),
        (ErrorCode::StalePlan, 1)
    );
}

#[test]
fn amounts_below_zero_are_refused() {
    for budget in [
        r#"{"max_cost_units": -1}"#,
        r#"{"max_elapsed_seconds": -1}"#,
        r#"{"cost_units": {"*": -0.5}}"#,
    ] {
        assert!(
            Json::parse(budget).unwrap().read::<RunBudget>().is_err(),
            "{budget}"
        );
    }
}
