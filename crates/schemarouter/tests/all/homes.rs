use std::{fs, sync::Arc};

use schemarouter::{
    Call, Effect, ErrorCode, Home, IfExists, PlanRequest, Router, RunOptions, ToolFile,
    core::{BoxFuture, Failure, Invocation, Invoker, Reply, SourceSettings, Trust},
};

use crate::functions::weather;

struct Silent;

impl Invoker for Silent {
    fn invoke<'a>(&'a self, _: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async { Ok(Reply::default()) })
    }
}

fn open(home: &Home) -> Router {
    home.builder().unwrap().build()
}

async fn add(router: &Router, home: &Home, description: &str) {
    let path = home.folder().join("clock.json");
    fs::write(&path, format!(r#"{{"tools": [{{"name": "now", "description": "{description}", "annotations": {{"readOnlyHint": true}}}}]}}"#)).unwrap();
    router
        .add_source(
            &ToolFile { path, name: None }.to_source().unwrap(),
            IfExists::Replace,
        )
        .await
        .unwrap();
}

#[tokio::test]
async fn another_routers_changes_show_at_once_and_outdate_plans_and_bindings() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::new(folder.path());
    let (ours, theirs, key) = (open(&home), open(&home), "clock".parse().unwrap());
    let call = async || {
        ours.call(
            Call::new("clock.now".parse().unwrap()),
            &RunOptions::default(),
        )
        .await
        .error
        .map(|error| error.code)
    };
    assert_eq!(call().await, Some(ErrorCode::UnknownTool));
    add(&theirs, &home, "Get the time").await;
    assert_eq!(call().await, Some(ErrorCode::PolicyDenied));
    theirs.trust(&key).unwrap();
    assert_eq!(call().await, Some(ErrorCode::Unbound));
    ours.bind(&key, Arc::new(Silent)).unwrap();
    assert_eq!(call().await, None);

    let plan = ours.plan(&"clock.now".into()).await.unwrap();
    add(&theirs, &home, "Get the time, and more").await;
    assert_eq!(call().await, Some(ErrorCode::PolicyDenied));
    theirs.trust(&key).unwrap();
    assert_eq!(call().await, Some(ErrorCode::StaleBinding));
    assert_eq!(
        ours.execute(&plan, &RunOptions::default())
            .await
            .unwrap()
            .error
            .unwrap()
            .code,
        ErrorCode::StalePlan
    );
}

#[tokio::test]
async fn a_program_registers_its_functions_again_at_each_start() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::new(folder.path());
    for (function, version) in [
        (weather(Effect::ReadOnly), 1),
        (weather(Effect::ReadOnly), 1),
        (weather(Effect::ReadOnly).alias("how warm"), 2),
    ] {
        let router = open(&home);
        router.add_function(function).unwrap();
        assert_eq!(router.registry().version().unwrap(), version);
        assert!(
            router
                .invoke(PlanRequest::new("temperature").argument("city", "Seoul"))
                .await
                .is_ok()
        );
    }
}

#[tokio::test]
async fn a_changed_configuration_rebuilds_the_index() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::new(folder.path());
    add(&open(&home), &home, "Get the time").await;
    let finds = async || {
        open(&home)
            .search(&"zorblax".into(), 1)
            .await
            .unwrap()
            .candidates
            .len()
    };
    assert_eq!(finds().await, 0);
    fs::write(
        folder.path().join("config.toml"),
        "[[route]]\nmatch = 'clock.now'\naliases = ['zorblax']",
    )
    .unwrap();
    assert_eq!([finds().await, finds().await], [1, 1]);
}

#[tokio::test]
async fn accepting_new_claims_of_effects_ends_trust() {
    let tool = |name: &str, description: &str, reads: bool| {
        format!(
            r#"{{"name": "{name}", "description": "{description}", "annotations": {{"readOnlyHint": {reads}}}}}"#
        )
    };
    let added = [tool("now", "Time", true), tool("wipe", "Wipe", true)].join(",");
    for (tools, expected) in [
        (tool("now", "Other words", true), Trust::Trusted),
        (tool("now", "Time", false), Trust::Untrusted),
        (added, Trust::Untrusted),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::new(folder.path());
        let (router, key) = (open(&home), "clock".parse().unwrap());
        add(&router, &home, "Time").await;
        router.trust(&key).unwrap();
        let path = home.folder().join("clock.json");
        fs::write(path, format!(r#"{{"tools": [{tools}]}}"#)).unwrap();
        router.accept(&router.refresh(&key).await.unwrap()).unwrap();
        assert_eq!(router.tools().unwrap()[0].registration.trust, expected);
    }
}
