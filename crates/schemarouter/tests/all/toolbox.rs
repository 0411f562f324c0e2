use std::sync::Arc;

use schemarouter::{
    Effect, Function, Json, Router, RunOptions,
    agent::{Answer, Budget, Toolbox},
};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Nothing {}

async fn call(toolbox: &Toolbox, tool: &str, input: Value) -> Answer {
    let answer = toolbox
        .call(tool, &input.into(), RunOptions::default())
        .await;
    answer.unwrap()
}

#[tokio::test(start_paused = true)]
async fn a_call_past_the_bound_is_refused_and_does_not_wait() {
    let (router, gate) = (Router::new(), Arc::new(Semaphore::new(0)));
    let theirs = gate.clone();
    let wait = move |Nothing {}| {
        let gate = theirs.clone();
        async move { gate.acquire().await.map(|pass| pass.forget()) }
    };
    let function = Function::asynchronous("wait", Effect::ReadOnly, wait);
    router.add_function(function).unwrap();
    let budget = Budget {
        max_calls: 2.try_into().unwrap(),
        ..Budget::default()
    };
    let toolbox = Toolbox::new(router, budget);
    let wait = || call(&toolbox, "call_tool", json!({"route": "wait.wait"}));
    let third = async {
        let answer = wait().await;
        gate.add_permits(3);
        answer
    };
    let (first, second, third) = tokio::join!(biased; wait(), wait(), third);
    assert_eq!([first.is_error, second.is_error], [false; 2]);
    assert_eq!(
        third.value.at("/error/code").unwrap(),
        "limit_exceeded".into()
    );
    assert_eq!(gate.available_permits(), 1, "the refused call was run");
    assert!(!wait().await.is_error);
}

#[tokio::test]
async fn the_oldest_cut_results_go_first() {
    let router = Router::new();
    let numbers = |Nothing {}| vec![1000; 2000];
    router
        .add_function(Function::new("numbers", Effect::ReadOnly, numbers))
        .unwrap();
    let budget = Budget {
        result_bytes: 500,
        kept_bytes: 25_000,
        ..Budget::default()
    };
    let (toolbox, mut ids) = (Toolbox::new(router, budget), Vec::<Json>::new());
    for _ in 0..5 {
        let answer = call(&toolbox, "call_tool", json!({"route": "numbers.numbers"})).await;
        ids.push(answer.value.at("/more/result").unwrap());
    }
    let mut is_kept = Vec::new();
    for id in ids {
        let page = call(
            &toolbox,
            "read_result",
            json!({"result": id, "offset": 1999}),
        )
        .await;
        is_kept.push(page.value.text() == r#"{"data":[1000]}"#);
    }
    assert_eq!(is_kept, [false, false, false, true, true]);
}
