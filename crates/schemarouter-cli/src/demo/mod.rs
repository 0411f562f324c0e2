//! `demo`: the whole path on a small API of its own, without touching the user's home.

mod api;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use schemarouter::{
    CallResult, Error, ErrorCode, Home, IfExists, OpenApiSource, Router, RunOptions,
    core::{MemoryTraces, SourceSettings},
    inspect::inspect_activity,
};
use serde::Serialize;

use crate::{
    exit::Outcome,
    terminal::{Page, Terminal, counted},
};

const REQUESTS: [&str; 4] = [
    "band gap of material mat-2",
    "list the hexagonal materials with their formula and density",
    "what is the crystal system of material mat-5?",
    "delete material mat-1",
];

#[derive(Serialize)]
struct Story {
    added: schemarouter::Added,
    requests: Vec<Answer>,
    response_bytes: usize,
    result_bytes: usize,
    home: Option<PathBuf>,
    dashboard: PathBuf,
}

#[derive(Serialize)]
struct Answer {
    query: &'static str,
    results: Vec<CallResult>,
}

pub(crate) async fn run(output: Option<PathBuf>, terminal: &Terminal) -> Outcome {
    let router = output
        .as_ref()
        .map_or(
            Ok(Router::builder().traces(Arc::new(MemoryTraces::default()))),
            |folder| Home::new(folder).builder(),
        )?
        .build();
    let source = OpenApiSource::new(api::start().await?)
        .name("demo/materials".parse()?)
        .to_source()?;
    let added = router.add_source(&source, IfExists::Replace).await?;
    let mut requests = Vec::new();
    for query in REQUESTS {
        let run = router
            .run(&router.plan(&query.into()).await?, &RunOptions::default())
            .await?;
        if let Some(error) = run
            .error
            .filter(|error| error.code != ErrorCode::PolicyDenied)
        {
            return Err(Error::about(error, "the demo failed").into());
        }
        requests.push(Answer {
            query,
            results: run.results,
        });
    }
    let answered = || {
        requests
            .iter()
            .flat_map(|answer| &answer.results)
            .filter(|result| result.error.is_none())
    };
    let (response_bytes, result_bytes) = (
        answered().map(|result| result.response_bytes).sum(),
        answered().map(|result| result.data.text().len()).sum(),
    );
    let dashboard = write_dashboard(&router, output.as_deref())?;
    terminal.show(
        &Story {
            added,
            requests,
            response_bytes,
            result_bytes,
            home: output,
            dashboard,
        },
        write,
    )
}

fn write_dashboard(router: &Router, folder: Option<&Path>) -> schemarouter::Result<PathBuf> {
    let folder = match folder {
        Some(folder) => folder.to_owned(),
        None => tempfile::TempDir::with_prefix("schemarouter-demo-")
            .map_err(|cause| Error::file(&std::env::temp_dir(), &cause))?
            .keep(),
    };
    let (path, activity) = (
        folder.join("dashboard.html"),
        router.traces().map(inspect_activity).transpose()?,
    );
    schemarouter_dashboard::write_dashboard(&path, &router.inspect()?.registry, activity.as_ref())?;
    Ok(path)
}

fn write(page: &mut Page, story: &Story) {
    let address = story.added.bound_to.as_deref().unwrap_or_default();
    page.line(format_args!(
        "Started a materials API at {address} and imported its {}.",
        counted(story.added.endpoint_count, "endpoint")
    ));
    for Answer { query, results } in &story.requests {
        page.line("");
        page.line(format_args!("> {query}"));
        for result in results {
            let arguments: Vec<String> = result
                .arguments
                .iter()
                .map(|(name, value)| format!("{name}={value}"))
                .collect();
            page.line(format_args!(
                "  call     {}({})",
                result.endpoint,
                arguments.join(", ")
            ));
            match &result.error {
                Some(error) => page.line(format_args!("  refused  {error}; nothing was sent")),
                None => page.line(format_args!("  result   {}", result.data)),
            }
            result
                .units
                .iter()
                .for_each(|(path, unit)| page.line(format_args!("  unit     {path} in {unit}")));
        }
    }
    let saved = 100.0 * (1.0 - story.result_bytes as f64 / story.response_bytes.max(1) as f64);
    page.line("");
    page.line(format_args!(
        "The API sent {} bytes and the results hold {}: {saved:.0}% smaller.",
        story.response_bytes, story.result_bytes
    ));
    page.line(format_args!(
        "Its dashboard is {}",
        story.dashboard.display()
    ));
    match &story.home {
        Some(home) => page.line(format_args!(
            "Look inside with `schemarouter --home {} inspect registry`.",
            home.display()
        )),
        None => page.line(
            "Try your own API: `schemarouter add openapi FILE --base-url URL`, then `schemarouter \
             run \"…\"`.",
        ),
    }
}
