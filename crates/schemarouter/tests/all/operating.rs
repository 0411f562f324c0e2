//! Batches, streams, probes and the live view.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use futures_util::StreamExt;
use schemarouter::{
    Config, Effect, Error, ErrorCode, Function, Json, PlanRequest, Router, RunOptions, Update,
    inspect::ProbeStatus,
};
use serde_json::json;
use tokio::time::{Instant, sleep};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Brew {
    seconds: u64,
}

/// A router whose tool takes as long as it is told, and the most calls that it had at once.
fn kettle(config: &str) -> (Router, Arc<AtomicUsize>) {
    let (busy, most) = (Arc::new(()), Arc::new(AtomicUsize::new(0)));
    let (router, counter) = (
        Router::builder()
            .config(Config::parse(config).unwrap())
            .build(),
        most.clone(),
    );
    let brew = move |Brew { seconds }| {
        let busy = busy.clone();
        counter.fetch_max(Arc::strong_count(&busy) - 1, SeqCst);
        async move {
            sleep(Duration::from_secs(seconds)).await;
            drop(busy);
            if seconds == 0 {
                Err("cold")
            } else {
                Ok(seconds)
            }
        }
    };
    router
        .add_function(
            Function::asynchronous("get_tea", Effect::ReadOnly, brew).description("Get tea."),
        )
        .unwrap();
    (router, most)
}

fn tea(seconds: u64) -> PlanRequest {
    PlanRequest::new("get tea").argument("seconds", seconds)
}

#[tokio::test(start_paused = true)]
async fn a_batch_yields_runs_as_they_end_and_keeps_its_width() {
    let (router, most) = kettle(
        "limits.max_concurrency = 2\nbudget = { max_tool_calls = 1, max_remote_attempts = 0 }",
    );
    let (requests, started) = (
        [
            tea(10),
            tea(3),
            "launch the rocket".into(),
            tea(0),
            tea(4),
            tea(5),
        ],
        Instant::now(),
    );
    let ended = router
        .batch(requests, &RunOptions::default())
        .map(|(place, run)| {
            let data = run
                .and_then(|run| run.into_results())
                .map(|results| results[0].data.to_string());
            (
                place,
                data.unwrap_or_else(|error| error.code.to_string()),
                started.elapsed().as_secs(),
            )
        });
    let expected = [
        (1, "3", 3),
        (2, "not_ready", 3),
        (3, "tool_failed", 3),
        (4, "4", 7),
        (0, "10", 10),
        (5, "5", 12),
    ];
    assert_eq!(
        ended.collect::<Vec<_>>().await,
        expected.map(|(place, data, at)| (place, data.to_owned(), at))
    );
    assert_eq!(most.load(SeqCst), 2);
}

#[tokio::test(start_paused = true)]
async fn a_stream_tells_each_step_when_it_happens_and_ends_with_any_error() {
    let router = kettle("").0;
    for (request, expected) in [
        (
            tea(2),
            "run.start@0 plan.end@0 tool.start@0 tool.end@2 result@2 run.end@2",
        ),
        (
            tea(0),
            "run.start@0 plan.end@0 tool.start@0 tool.error@0 result@0 run.error@0 tool_failed@0",
        ),
        (
            "launch the rocket".into(),
            "run.start@0 plan.end@0 run.error@0 not_ready@0",
        ),
    ] {
        let started = Instant::now();
        let steps = router
            .stream(request, &RunOptions::default())
            .map(|update| {
                let name = match update {
                    Ok(Update::Event(event)) => event.event.name().to_owned(),
                    Ok(Update::Result(_)) => "result".to_owned(),
                    Err(error) => error.code.to_string(),
                };
                format!("{name}@{}", started.elapsed().as_secs())
            });
        assert_eq!(steps.collect::<Vec<_>>().await.join(" "), expected);
    }
}

#[tokio::test(start_paused = true)]
async fn the_monitor_takes_routes_out_and_puts_them_back() {
    let (router, is_up) = (kettle("").0, Arc::new(AtomicBool::new(false)));
    let power = is_up.clone();
    router.add_probe("power", "get_tea.*", move || {
        std::future::ready(
            power
                .load(SeqCst)
                .then_some(())
                .ok_or(Error::new(ErrorCode::Unreachable, "off")),
        )
    });
    router.start_health_monitor();
    sleep(Duration::from_secs(100)).await;
    let live = router.inspect().unwrap().execution;
    assert_eq!(
        (live.health_monitor_running, live.health_probes[0].status),
        (true, ProbeStatus::Unhealthy)
    );
    assert_eq!(live.unavailable_access_paths, ["get_tea.*"]);
    assert_eq!(
        router.invoke(tea(1)).await.unwrap_err().code,
        ErrorCode::Unavailable
    );
    is_up.store(true, SeqCst);
    sleep(Duration::from_secs(6)).await;
    router.invoke(tea(1)).await.unwrap();
    router.stop_health_monitor();
    assert!(!router.inspect().unwrap().execution.health_monitor_running);
}

#[tokio::test(start_paused = true)]
async fn a_probe_that_cannot_be_sent_says_nothing_about_its_routes() {
    for (arguments, expected) in [
        ("{ seconds = 1 }", ProbeStatus::Healthy),
        ("{ seconds = 0 }", ProbeStatus::Unhealthy),
        ("{ seconds = 16 }", ProbeStatus::Unhealthy),
        ("{ minutes = 1 }", ProbeStatus::Refused),
    ] {
        let router = kettle(&format!(
            "[[probe]]\ncall = 'get_tea.get_tea'\narguments = {arguments}"
        ))
        .0;
        assert_eq!(
            router.check_health().await[0].0.status,
            expected,
            "{arguments}"
        );
        assert_eq!(
            router.invoke(tea(1)).await.is_err(),
            expected == ProbeStatus::Unhealthy,
            "{arguments}"
        );
    }
}

#[test]
fn the_live_view_has_its_documented_shape() {
    let view: serde_json::Value = Json::of(&kettle("").0.inspect().unwrap())
        .unwrap()
        .read()
        .unwrap();
    assert_eq!(view["registry"]["read_only_endpoints"], 1);
    assert_eq!(view["planner"]["analyzer"], "KeywordAnalyzer");
    assert_eq!(
        view["planner"]["decision_policy"]["fallback"],
        "deterministic"
    );
    let policy = json!({"allow_mutations": false, "allow_destructive": false, "allow_unclassified_remote": false, "approval_mode": "never"});
    assert_eq!(
        view["execution"],
        json!({"policy": policy, "bound_tools": ["get_tea"], "unavailable_access_paths": [], "health_monitor_running": false, "health_probes": []})
    );
}
