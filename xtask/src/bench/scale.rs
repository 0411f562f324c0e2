//! The whole corpus in one registry. It is built once, and kept under `target/`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use schemarouter::{Home, PlanRequest, ToolKey};
use serde_json::{Value, json};

use super::{
    median, percentile,
    product::{self, GITHUB, HEADLINE, Session, schemarouter},
    runtime, timed,
};
use crate::shell;

pub(super) fn run(corpus: &Path) -> Result<()> {
    let home = shell::target().join("bench/corpus");
    if !home.exists() {
        build(corpus, &home)?;
    }
    let small = [
        "add",
        "openapi",
        "fixtures/openapi/tracker.json",
        "--replace",
    ];
    let (add, _) = product::measure(&home, &small)?;
    product::peak_megabytes(&home, &["remove", "tracker"])?;
    let (plan, _) = product::measure(&home, &["plan", HEADLINE])?;
    println!("The corpus in one registry: adding a small tool {add:.0} ms; `plan` {plan:.0} ms");

    let (queries, mut times) = (queries()?, Vec::new());
    let mut session = Session::start(schemarouter(&home, &["serve"]))?;
    for query in &queries {
        let search = json!({"query": query});
        times.push(timed(|| session.call("search_tools", &search).map(drop))?.0);
    }
    println!(
        "{} different `search_tools`: {:.2} ms, 99th percentile {:.2} ms; `serve` {} MB",
        times.len(),
        median(times.clone()),
        percentile(times, 99),
        session.end()?
    );

    let (runtime, router) = (runtime()?, Home::new(&home).untraced()?.build());
    let search = |query: String| {
        let request = PlanRequest::new(query);
        Ok(timed(|| Ok(runtime.block_on(router.search(&request, 10))?))?.0)
    };
    let times: Vec<_> = queries.into_iter().map(search).collect::<Result<_>>()?;
    println!(
        "The library's search for each: {:.2} ms, 99th percentile {:.2} ms",
        median(times.clone()),
        percentile(times, 99)
    );
    Ok(())
}

fn build(corpus: &Path, home: &Path) -> Result<()> {
    let (unfinished, mut files) = (home.with_extension("new"), vec![corpus.join(GITHUB)]);
    descriptions(&corpus.join("directory/api"), &mut files)?;
    for (place, file) in files.iter().enumerate() {
        let title = ToolKey::from_title(&file.file_stem().unwrap_or_default().to_string_lossy());
        let name = format!("n{place}/{title}");
        product::add(&unfinished, file, &["--replace", "--name", &name])?;
    }
    Ok(fs_err::rename(unfinished, home)?)
}

/// The requests of every routing fixture.
fn queries() -> Result<Vec<String>> {
    let mut queries = Vec::new();
    for set in fs_err::read_dir(shell::root().join("fixtures/routing"))? {
        for line in fs_err::read_to_string(set?.path().join("cases.jsonl"))?.lines() {
            let case: Value = serde_json::from_str(line)?;
            queries.extend(case["query"].as_str().map(str::to_owned));
        }
    }
    Ok(queries)
}

fn descriptions(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    let mut paths = fs_err::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    for path in paths {
        match path.file_name().unwrap_or_default().to_string_lossy() {
            _ if path.is_dir() => descriptions(&path, files)?,
            name if name.ends_with(".json") && !name.starts_with('_') => files.push(path.clone()),
            _ => {}
        }
    }
    Ok(())
}
