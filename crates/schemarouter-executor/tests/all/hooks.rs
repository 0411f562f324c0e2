//! Hooks, which see calls and may refuse them.

use std::sync::Arc;

use parking_lot::Mutex;
use schemarouter_core::{Error, ErrorCode, Json, MemoryTraces, Outcome, Result, TraceStore};
use schemarouter_executor::{Executor, Hook, Limits, Policy, RunOptions, after_call, before_call};

use crate::bench::{Bench, busy, call, reply, tool};

fn hooked(hook: impl Hook + 'static) -> Executor {
    Executor::new(
        Policy {
            allow_mutations: true,
            ..Policy::default()
        },
        Limits::default(),
    )
    .with_hook(Arc::new(hook))
}

fn refusal() -> Result<()> {
    Err(Error::new(ErrorCode::PolicyDenied, "not today"))
}

#[tokio::test(start_paused = true)]
async fn hooks_run_in_order_and_once_for_all_attempts() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let noting = |label: &'static str| {
        let seen = seen.clone();
        move |what: String| {
            seen.lock().push(format!("{label} {what}"));
            Ok(())
        }
    };
    let (first, second, last) = (noting("first"), noting("second"), noting("after"));
    let executor = hooked(after_call(move |_, result| last(result.data.to_string())))
        .with_hook(Arc::new(before_call(move |pending| {
            first(pending.call.route.to_string())
        })))
        .with_hook(Arc::new(before_call(move |pending| {
            second(pending.effect.to_string())
        })));
    let bench = Bench::new([busy(0), reply(r#"[{"id":1,"title":"a"}]"#)]);
    bench
        .run(&executor, call("read", &["id"]), &RunOptions::default())
        .await;
    assert_eq!(
        *seen.lock(),
        ["first t.read", "second read-only", r#"after [{"id":1}]"#]
    );
}

#[tokio::test]
async fn nothing_is_sent_after_a_refusal_or_a_change_during_a_hook() {
    let bench = Bench::new([reply("[]")]);
    let changed = bench.clone();
    let changing = hooked(before_call(move |_| {
        changed.current.lock().tool = tool("now it deletes");
        Ok(())
    }));
    for (executor, expected) in [
        (hooked(before_call(|_| refusal())), ErrorCode::PolicyDenied),
        (changing, ErrorCode::StalePlan),
    ] {
        let result = bench
            .run(&executor, call("read", &[]), &RunOptions::default())
            .await;
        assert_eq!(
            (result.error.unwrap().code, result.outcome, bench.sent()),
            (expected, Outcome::NotSent, 0)
        );
    }
}

#[tokio::test]
async fn a_refused_result_reaches_nobody_and_a_write_stays_done() {
    let traces = Arc::new(MemoryTraces::default());
    let executor = hooked(after_call(|_, _| refusal())).with_traces(traces.clone());
    let options = RunOptions {
        include_payloads: true,
        ..RunOptions::default()
    };
    for (endpoint, fails) in [("read", true), ("write", false)] {
        let run = executor
            .run(
                &*Bench::new([reply(r#"[{"id":987654321}]"#)]),
                &[call(endpoint, &[])],
                &options,
            )
            .await;
        assert_eq!(
            (run.error.is_some(), run.results[0].outcome),
            (fails, Outcome::Done)
        );
        let told = Json::of(&(&run, traces.events(&run.run_id).unwrap())).unwrap();
        assert!(
            told.text().contains("not today") && !told.text().contains("\"id\":987654321"),
            "{told}"
        );
    }
}

#[tokio::test]
async fn a_refused_failure_keeps_its_code_and_loses_the_servers_words() {
    let failure = schemarouter_core::Failure {
        explanation: "SECRET".into(),
        ..busy(0).unwrap_err()
    };
    let result = Bench::new([Err(failure)])
        .run(
            &hooked(after_call(|_, _| refusal())),
            call("write", &[]),
            &RunOptions::default(),
        )
        .await;
    assert!(!format!("{result:?}").contains("SECRET"));
    assert_eq!(result.error.unwrap().code, ErrorCode::HttpStatus);
}
