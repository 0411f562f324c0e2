use schemarouter::{
    Call, Effect, ErrorCode, Function, IfExists, Json, Outcome, PlanRequest, Router, RunOptions,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Get the current weather of a city.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Place {
    city: String,
}

#[derive(Serialize, JsonSchema)]
struct Weather {
    city: String,
    temperature: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    nearby: Option<Box<Weather>>,
}

pub(crate) fn weather(effect: Effect) -> Function {
    Function::new("current_weather", effect, |Place { city }| Weather {
        city,
        temperature: 20.5,
        nearby: None,
    })
}

fn call(route: &str) -> Call {
    Call::new(route.parse().unwrap())
}

#[tokio::test]
async fn a_function_is_planned_checked_and_projected() {
    let router = Router::new();
    router.add_function(weather(Effect::ReadOnly)).unwrap();
    let results = router
        .invoke(PlanRequest::new("city temperature").argument("city", "Seoul"))
        .await
        .unwrap();
    assert_eq!(
        results[0].data.text(),
        r#"{"city":"Seoul","temperature":20.5}"#
    );
    assert_eq!(
        router
            .invoke(PlanRequest::new("weather").argument("city", 7))
            .await
            .unwrap_err()
            .code,
        ErrorCode::InvalidArguments
    );
    assert_eq!(
        router.invoke("current weather").await.unwrap_err().code,
        ErrorCode::NotReady
    );
    assert_eq!(
        router
            .add_function(weather(Effect::ReadOnly))
            .unwrap_err()
            .code,
        ErrorCode::ToolExists
    );
    let route = "current_weather.current_weather".parse().unwrap();
    assert_eq!(
        router
            .describe(&route, &"nearby.nearby".parse().unwrap())
            .unwrap()
            .fields
            .len(),
        3
    );
}

#[tokio::test]
async fn any_input_type_works_and_failures_say_how_far_they_got() {
    let router = Router::new();
    router
        .add_function(Function::new("next", Effect::ReadOnly, |number: u128| {
            number + 1
        }))
        .unwrap();
    router
        .add_function(Function::new(
            "lab/crash",
            Effect::ReadOnly,
            |(): ()| -> u8 { std::panic::resume_unwind(Box::new(())) },
        ))
        .unwrap();
    router
        .add_function(Function::asynchronous(
            "fail",
            Effect::ReadOnly,
            async |(): ()| Err::<u8, _>("no power"),
        ))
        .unwrap();
    let run = async |call| {
        router
            .call(call, &RunOptions::default())
            .await
            .results
            .remove(0)
    };
    assert_eq!(
        run(call("next.next").argument("body", 10_u128.pow(30)))
            .await
            .data,
        Json::from(10_u128.pow(30) + 1)
    );
    assert_eq!(run(call("lab/crash.crash")).await.outcome, Outcome::Unknown);
    assert_eq!(
        run(call("fail.fail")).await.error.unwrap().message,
        "the function failed: no power"
    );
}

#[tokio::test]
async fn a_write_planned_from_words_waits_for_approval() {
    let router = Router::builder()
        .policy(|policy| policy.allow_mutations = true)
        .build();
    router.add_function(weather(Effect::Mutating)).unwrap();
    let plan = router
        .plan(&PlanRequest::new("current_weather").argument("city", "Seoul"))
        .await
        .unwrap();
    assert_eq!(
        router
            .run(&plan, &RunOptions::default())
            .await
            .unwrap()
            .error
            .unwrap()
            .code,
        ErrorCode::NotApproved
    );
    assert_eq!(
        router
            .run(&plan, &RunOptions::default().approving(|_| true))
            .await
            .unwrap()
            .error,
        None
    );
    assert_eq!(
        router
            .execute(&plan, &RunOptions::default())
            .await
            .unwrap()
            .error,
        None
    );
}

#[tokio::test]
async fn a_tool_that_is_declared_anew_loses_its_invoker() {
    let router = Router::new();
    router.add_function(weather(Effect::ReadOnly)).unwrap();
    let record = router.tool(&"current_weather".parse().unwrap()).unwrap();
    let spec = router.registry().tool(&record).unwrap().unwrap().to_spec();
    router
        .declare(spec, None, schemarouter::IfExists::Replace)
        .unwrap();
    let call = call("current_weather.current_weather").argument("city", "Seoul");
    let run = router.call(call, &RunOptions::default()).await;
    assert_eq!(run.error.unwrap().code, ErrorCode::Unbound);
}

#[tokio::test]
async fn an_imported_tool_does_not_run_the_function_that_it_replaces() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("python.sqlite3");
    let tool = serde_json::json!({
        "name": "current_weather", "description": "", "metadata": {},
        "endpoints": [{
            "name": "current_weather", "description": "", "read_only": true, "metadata": {},
            "parameters": [], "output_fields": [], "input_schema": {}, "output_schema": {},
        }],
    });
    let table = "CREATE TABLE schemarouter_registry_tools AS
                 SELECT 'current_weather' AS key, ? AS document, 0 AS position";
    let connection = rusqlite::Connection::open(&file).unwrap();
    connection.execute(table, [tool.to_string()]).unwrap();

    let router = Router::new();
    router.add_function(weather(Effect::ReadOnly)).unwrap();
    router.import(&file, IfExists::Replace).await.unwrap();
    let route = "current_weather.current_weather";
    let run = router.call(call(route), &RunOptions::default()).await;
    assert_eq!(run.into_results().unwrap_err().code, ErrorCode::Unbound);
}
