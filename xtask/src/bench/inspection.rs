//! Listing runs and writing the dashboard, with many runs stored.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use schemarouter_core::{
    BoxFuture, Call, Error, ErrorCode, Failure, Invocation, Invoker, Json, Payload, Reply, Tool,
};
use schemarouter_executor::{Executor, RunOptions, SingleTool};
use schemarouter_store::SqliteTraces;
use serde_json::json;

use super::{
    product::{self, GITHUB, GRAPH},
    runtime, timed,
};

const RUNS: usize = 100_000;
const ROUTES: usize = 50;

struct Stub;

impl Invoker for Stub {
    fn invoke<'a>(&'a self, call: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(std::future::ready(
            match call.endpoint.spec().name.as_str() {
                "e0" => Err(Failure::refused(Error::new(ErrorCode::HttpStatus, "404"))),
                _ => Ok(Payload::Json(r#"{"id": 1, "rest": [1, 2, 3]}"#.into()).into()),
            },
        ))
    }
}

pub(super) fn run(corpus: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (home, page) = (
        folder.path(),
        folder.path().join("page.html").display().to_string(),
    );
    let (took, ()) = timed(|| fill(&home.join("traces.sqlite3")))?;
    println!("{RUNS} runs made and stored in {:.2} s", took.as_secs_f64());
    let time = |label: &str, arguments: &[&str]| {
        println!("{label}: {:.0} ms", product::measure(home, arguments)?.0);
        anyhow::Ok(())
    };
    time("a page of runs", &["inspect", "traces"])?;
    time("a page of failures", &["inspect", "traces", "--failed"])?;
    time(
        "a filter by completion that nothing passes",
        &["inspect", "traces", "--incomplete"],
    )?;
    time(
        "a filter by route that nothing passes",
        &["inspect", "traces", "--route", "stub.*x"],
    )?;
    for (name, file) in [("GitHub", GITHUB), ("Graph beta too", GRAPH)] {
        product::add(home, &corpus.join(file), &[])?;
        time(
            &format!("the dashboard with {name}"),
            &["dashboard", "--output", &page],
        )?;
    }
    Ok(())
}

fn fill(path: &Path) -> Result<()> {
    let endpoints: Vec<_> = (0..ROUTES)
        .map(|place| json!({"name": format!("e{place}"), "effect": "read_only"}))
        .collect();
    let tool = Tool::new(Json::from(json!({"name": "stub", "endpoints": endpoints})).read()?)?;
    let (stub, executor) = (
        SingleTool {
            tool,
            invoker: Arc::new(Stub),
        },
        Executor::default().with_traces(Arc::new(SqliteTraces::open(path)?)),
    );
    runtime()?.block_on(async {
        for endpoint in stub.tool.endpoints().iter().cycle().take(RUNS) {
            let call = Call::new(endpoint.route().clone()).field("id".parse()?);
            executor.run(&stub, &[call], &RunOptions::default()).await;
        }
        Ok(executor.flush().await?)
    })
}
