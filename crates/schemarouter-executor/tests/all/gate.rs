use std::sync::Arc;

use jiff::Timestamp;
use schemarouter_core::{
    BoxFuture, Call, CallRecord, Error, ErrorCode, Json, MemoryTraces, Outcome, Result, RunEvent,
    RunFilter, RunId, RunSummary, RunTotals, TraceStore,
};
use schemarouter_executor::{ApprovalMode, Executor, Limits, Policy, RunOptions};

use crate::bench::{Bench, Script, call, reply, tool};

pub(crate) fn writer() -> Executor {
    Executor::new(
        Policy {
            allow_mutations: true,
            ..Policy::default()
        },
        Limits::default(),
    )
}

#[tokio::test]
async fn a_refused_call_sends_nothing() {
    let stale = Call {
        fingerprint: Some(tool("older").endpoint("read").unwrap().fingerprint()),
        ..call("read", &[])
    };
    let cases = [
        (call("write", &[]), ErrorCode::PolicyDenied),
        (
            call("read", &[]).argument("idd", 1),
            ErrorCode::InvalidArguments,
        ),
        (
            call("read", &[]).argument("id", "1"),
            ErrorCode::InvalidArguments,
        ),
        (
            Call::new("t.read".parse().unwrap()),
            ErrorCode::InvalidArguments,
        ),
        (call("read", &["titel"]), ErrorCode::UnknownField),
        (call("reed", &[]), ErrorCode::UnknownRoute),
        (stale, ErrorCode::StalePlan),
    ];
    for (refused, code) in cases {
        let bench = Bench::new([reply("[]")]);
        // Not even the sound call before it is sent.
        let run = Executor::default()
            .run(
                &*bench,
                &[call("read", &[]), refused],
                &RunOptions::default(),
            )
            .await;
        assert_eq!(
            (
                run.error.as_ref().unwrap().code,
                run.sent_anything(),
                bench.sent()
            ),
            (code, false, 0)
        );
    }
}

#[tokio::test]
async fn approval_is_asked_for_as_its_mode_says() {
    for (approval, endpoint, is_asked) in [
        (ApprovalMode::Never, "write", false),
        (ApprovalMode::NonReadOnly, "read", false),
        (ApprovalMode::NonReadOnly, "write", true),
        (ApprovalMode::All, "read", true),
    ] {
        let executor = Executor::new(
            Policy {
                allow_mutations: true,
                approval,
                ..Policy::default()
            },
            Limits::default(),
        );
        for (options, agrees) in [
            (RunOptions::default(), false),
            (RunOptions::default().approving(|_| false), false),
            (RunOptions::default().approving(|_| true), true),
        ] {
            let bench = Bench::new([reply("[]")]);
            let result = bench.run(&executor, call(endpoint, &[]), &options).await;
            let is_sent = agrees || !is_asked;
            assert_eq!(
                (bench.sent() == 1, result.error.map(|error| error.code)),
                (is_sent, (!is_sent).then_some(ErrorCode::NotApproved))
            );
        }
    }
}

#[tokio::test]
async fn what_changes_during_approval_is_not_sent() {
    let changes: [(fn(&Bench), _); 2] = [
        (
            |bench| bench.current.lock().tool = tool("changed"),
            ErrorCode::StalePlan,
        ),
        (
            |bench| bench.current.lock().invoker = Arc::new(Script::default()),
            ErrorCode::StaleBinding,
        ),
    ];
    for (change, code) in changes {
        let bench = Bench::new([reply("[]")]);
        let theirs = bench.clone();
        let options = RunOptions {
            approval: ApprovalMode::All,
            ..RunOptions::default()
        }
        .approving(move |_| {
            change(&theirs);
            true
        });
        let result = bench.run(&writer(), call("write", &[]), &options).await;
        assert_eq!(
            (result.error.unwrap().code, result.outcome, bench.sent()),
            (code, Outcome::NotSent, 0)
        );
    }
}

#[tokio::test]
async fn traces_hold_payloads_only_when_asked() {
    for include_payloads in [false, true] {
        let traces = Arc::new(MemoryTraces::default());
        let executor = Executor::default().with_traces(traces.clone());
        let options = RunOptions {
            include_payloads,
            ..RunOptions::default()
        };
        let run = executor
            .run(
                &*Bench::new([reply(r#"[{"id":1,"title":"DATA"}]"#)]),
                &[call("read", &[]).argument("page", "VALUE")],
                &options,
            )
            .await;
        let events = traces.events(&run.run_id).unwrap();
        let text = Json::of(&events).unwrap();
        assert_eq!(
            ["VALUE", "DATA"].map(|payload| text.text().contains(payload)),
            [include_payloads; 2]
        );
        assert_eq!(
            events
                .iter()
                .map(|event| event.sequence)
                .collect::<Vec<_>>(),
            [0, 1, 2, 3]
        );
    }
}

/// A store whose flushes fail from the given one on.
struct FullDisk(parking_lot::Mutex<usize>);

impl TraceStore for FullDisk {
    fn append(&self, _: RunEvent) {}

    fn flush(&self) -> BoxFuture<'_, Result<()>> {
        let mut left = self.0.lock();
        let outcome = left
            .checked_sub(1)
            .map(|fewer| *left = fewer)
            .ok_or(Error::new(ErrorCode::Store, "the disk is full"));
        Box::pin(async { outcome })
    }

    fn runs(&self, _: &RunFilter) -> Result<Vec<RunSummary>> {
        Ok(Vec::new())
    }

    fn events(&self, _: &RunId) -> Result<Vec<RunEvent>> {
        Ok(Vec::new())
    }

    fn totals(&self) -> Result<RunTotals> {
        Ok(RunTotals::default())
    }

    fn calls(&self, _: usize) -> Result<Vec<CallRecord>> {
        Ok(Vec::new())
    }

    fn prune(&self, _: Timestamp) -> Result<usize> {
        Ok(0)
    }
}

#[tokio::test]
async fn a_write_needs_its_start_on_disk_and_is_done_without_its_end() {
    for (flushes, outcome, warnings) in [(0, Outcome::NotSent, 0), (1, Outcome::Done, 1)] {
        let executor = writer().with_traces(Arc::new(FullDisk(flushes.into())));
        let result = Bench::new([reply("[]")])
            .run(&executor, call("write", &[]), &RunOptions::default())
            .await;
        assert_eq!(
            (
                result.outcome,
                result.error.is_some(),
                result.warnings.len()
            ),
            (outcome, flushes == 0, warnings)
        );
    }
}
