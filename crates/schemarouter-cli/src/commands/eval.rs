//! `eval`: a user's own cases on their own registry.

use std::{path::Path, time::Instant};

use schemarouter::{
    Case, Error, ErrorCode, Figures, Json, PlanStatus, Result, Route, Router, Scorecard,
};
use serde::Serialize;

use super::read_input;
use crate::{
    exit::Outcome,
    terminal::{Page, Terminal, counted},
};

#[derive(Serialize)]
struct Report {
    cases: usize,
    #[serde(flatten)]
    figures: Figures,
    median_plan_ms: f64,
    misses: Vec<Miss>,
}

/// A case whose plan went to a wrong route, or to none.
#[derive(Serialize)]
struct Miss {
    line: usize,
    query: String,
    status: PlanStatus,
    planned: Option<Route>,
}

pub(super) fn eval(path: &Path, router: &Router, terminal: &Terminal) -> Outcome {
    let (text, tools) = (read_input(path)?, router.tools()?);
    let (mut card, mut times, mut misses) = (Scorecard::default(), Vec::new(), Vec::new());
    for (text, line) in text
        .lines()
        .zip(1..)
        .filter(|(text, _)| !text.trim().is_empty())
    {
        let mut score = || -> Result<()> {
            let case: Case = Json::parse(text)?.read()?;
            for expected in &case.expect {
                if tools.iter().all(|tool| tool.key != expected.tool) {
                    return Err(Error::unknown_tool(
                        &expected.tool,
                        tools.iter().map(|tool| &tool.key),
                    ));
                }
                expected.endpoint.iter().try_for_each(|name| {
                    router
                        .describe(&Route::new(&expected.tool, name), &Default::default())
                        .map(drop)
                })?;
            }
            let request = case.query.as_str().into();
            let (candidates, started) =
                (router.search(&request, Scorecard::DEPTH)?, Instant::now());
            let plan = router.plan(&request)?;
            times.push(started.elapsed());
            if card.add(&case, &candidates, &plan) {
                misses.push(Miss {
                    line,
                    query: case.query,
                    status: plan.status,
                    planned: plan.calls.first().map(|call| call.route()),
                });
            }
            Ok(())
        };
        score().map_err(|error| error.about(format!("`{}`, line {line}", path.display())))?;
    }
    times.sort_unstable();
    let median = times.get(times.len() / 2).ok_or_else(|| {
        Error::new(
            ErrorCode::Usage,
            format!("`{}` holds no case", path.display()),
        )
    })?;
    terminal.show(
        &Report {
            cases: times.len(),
            figures: card.figures(),
            median_plan_ms: median.as_micros() as f64 / 1e3,
            misses,
        },
        write,
    )
}

fn write(page: &mut Page, report: &Report) {
    page.line(format_args!(
        "{}, median plan {:.2} ms",
        counted(report.cases, "case"),
        report.median_plan_ms
    ));
    for (name, value) in Scorecard::FIGURES
        .iter()
        .filter_map(|name| Some((name, report.figures.0.get(name)?)))
    {
        page.line(format_args!("  {name:10} {value:.3}"));
    }
    for Miss {
        line,
        query,
        status,
        planned,
    } in &report.misses
    {
        let planned = planned
            .as_ref()
            .map(|route| format!(" {route}"))
            .unwrap_or_default();
        page.line(format_args!(
            "line {line}: {} → {status}{planned}",
            schemarouter::core::excerpt(query, 100)
        ));
    }
}
