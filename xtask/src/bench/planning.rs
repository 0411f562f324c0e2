//! Searches and plans in process, beside ratel's search of the same endpoints.

use anyhow::Result;
use schemarouter_core::{Endpoint, PlanRequest};
use serde_json::{Map, Value, json};

use super::{median, peer, timed};
use crate::sets::Set;

const PASSES: usize = 5;
const DEPTH: usize = 10;

pub(super) fn run(set: &Set) -> Result<()> {
    let requests: Vec<PlanRequest> = set
        .cases
        .iter()
        .map(|labelled| labelled.case.query.as_str().into())
        .collect();
    let time = |passes: usize, work: &dyn Fn(&PlanRequest) -> Result<()>| {
        let times = requests
            .iter()
            .cycle()
            .take(passes * requests.len())
            .map(|request| Ok(timed(|| work(request))?.0));
        times.collect::<Result<_>>().map(median)
    };
    let search = |request: &PlanRequest| Ok(set.catalog.search(request, DEPTH).map(drop)?);
    // A word's first use also finds the terms that it may mean.
    let (unseen, search) = (time(1, &search)?, time(PASSES, &search)?);
    let plan = |request: &PlanRequest| {
        Ok(set
            .catalog
            .plan(request, &|route| set.endpoint(route))
            .map(drop)?)
    };
    // The first plan of a route also reads its schemas.
    let (first, later) = (time(1, &plan)?, time(PASSES, &plan)?);
    let long = PlanRequest::new(
        requests
            .iter()
            .flat_map(|request| request.query.split(' '))
            .cycle()
            .take(10_000)
            .collect::<Vec<_>>()
            .join(" "),
    );
    let long = median(vec![timed(|| plan(&long))?.0]);
    let endpoints: Vec<&Endpoint> = set.tools.iter().flat_map(|tool| tool.endpoints()).collect();
    println!(
        "{}, {} endpoints: search {search:.3} ms, on first use {unseen:.3} ms, ratel {:.3} ms; \
         plan {later:.3} ms, on first use {first:.3} ms, of 10,000 words {long:.1} ms",
        set.name,
        endpoints.len(),
        ratel(&endpoints, &requests)?
    );
    Ok(())
}

fn ratel(endpoints: &[&Endpoint], requests: &[PlanRequest]) -> Result<f64> {
    let tool = |endpoint: &&Endpoint| {
        let spec = endpoint.spec();
        let properties: Map<_, _> = endpoint
            .parameters()
            .iter()
            .map(|one| {
                (
                    one.name.to_string(),
                    json!({"description": one.description}),
                )
            })
            .collect();
        json!({
            "id": endpoint.route(),
            "name": spec.name,
            "description": format!("{} {}", spec.summary, spec.description),
            "input_schema": {"properties": properties},
        })
    };
    let queries: Vec<&str> = requests
        .iter()
        .map(|request| request.query.as_str())
        .collect();
    let input = tempfile::NamedTempFile::new()?;
    fs_err::write(
        input.path(),
        json!({"tools": endpoints.iter().map(tool).collect::<Value>(), "queries": queries})
            .to_string(),
    )?;
    peer("ratel_search.py", input.path())
}
