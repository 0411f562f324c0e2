//! `eval`: a user's own cases on their own registry.

use std::{collections::BTreeMap, path::Path, time::Instant};

use schemarouter::{
    Case, Error, ErrorCode, Figures, Json, PlanStatus, Result, Route, Router, Scorecard,
    core::model::ModelInfo,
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
    p95_plan_ms: f64,
    /// By role.
    models: BTreeMap<&'static str, ModelInfo>,
    /// How many plans were made without a model's answer, although one was asked.
    fallbacks: usize,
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

pub(super) async fn eval(path: &Path, router: &Router, terminal: &Terminal) -> Outcome {
    let (text, tools) = (read_input(path)?, router.tools()?);
    let mut fallbacks = 0;
    let (mut card, mut times, mut misses) = (Scorecard::default(), Vec::new(), Vec::new());
    for (text, line) in text
        .lines()
        .zip(1..)
        .filter(|(text, _)| !text.trim().is_empty())
    {
        let mut score = async || -> Result<()> {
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
            let (candidates, started) = (
                router.search(&request, Scorecard::DEPTH).await?.candidates,
                Instant::now(),
            );
            let plan = router.plan(&request).await?;
            times.push(started.elapsed());
            fallbacks += usize::from(
                plan.warnings
                    .iter()
                    .any(|warning| warning.ends_with(schemarouter::FELL_BACK)),
            );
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
        score()
            .await
            .map_err(|error| error.about(format!("`{}`, line {line}", path.display())))?;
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
            p95_plan_ms: times[times.len() * 95 / 100].as_micros() as f64 / 1e3,
            models: router.models().into_iter().collect(),
            fallbacks,
            misses,
        },
        write,
    )
}

fn write(page: &mut Page, report: &Report) {
    page.line(format_args!(
        "{}, median plan {:.2} ms, 95th percentile {:.2} ms",
        counted(report.cases, "case"),
        report.median_plan_ms,
        report.p95_plan_ms
    ));
    for (
        role,
        ModelInfo {
            backend,
            model,
            device,
            ..
        },
    ) in &report.models
    {
        page.line(format_args!(
            "  {role:10} {backend} {} on {}",
            model.as_deref().unwrap_or_default(),
            device.as_deref().unwrap_or("an unknown device")
        ));
    }
    if !report.models.is_empty() {
        page.line(format_args!("  {:10} {}", "fallbacks", report.fallbacks));
    }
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
