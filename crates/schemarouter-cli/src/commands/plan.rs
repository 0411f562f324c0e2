//! `search` and `plan`.

use schemarouter::{
    Candidate, Plan, PlanRequest, Router,
    core::{Origin, PlannedCall, Signal},
};

use super::batch;
use crate::{
    arguments,
    exit::Outcome,
    terminal::{Page, Terminal, method_and_path},
};

const SHOWN_SIGNALS: usize = 8;

pub(super) async fn search(
    search: arguments::Search,
    router: &Router,
    terminal: &Terminal,
) -> Outcome {
    let request = search.scope.request(search.query);
    let find = async |request: &PlanRequest, limit: Option<usize>| {
        router.search(request, limit.unwrap_or(search.limit)).await
    };
    if let Some(path) = &search.batch {
        return batch::answer(path, &request, terminal, find).await;
    }
    let found = find(&request, None).await?;
    found
        .warnings
        .iter()
        .filter(|_| !terminal.json)
        .for_each(|warning| terminal.warning(warning));
    if found.candidates.is_empty() && !terminal.json {
        terminal.note(if router.tools()?.is_empty() {
            "No tool is registered; `schemarouter add` registers one."
        } else {
            "No route fits."
        });
    }
    terminal.show(&found, |page, found| {
        write_candidates(page, "", &found.candidates)
    })
}

pub(super) async fn plan(plan: arguments::Plan, router: &Router, terminal: &Terminal) -> Outcome {
    let request = plan.details.request(plan.query)?;
    match &plan.batch {
        Some(path) => {
            batch::answer(path, &request, terminal, async |request, _| {
                router.plan(request).await
            })
            .await
        }
        None => terminal.show(&router.plan(&request).await?, |page, plan| {
            write_plan(page, plan, request.explain)
        }),
    }
}

pub(super) fn write_plan(page: &mut Page, plan: &Plan, explain: bool) {
    page.line(format_args!("status: {}", plan.status));
    plan.calls
        .iter()
        .for_each(|call| write_call(page, call, explain));
    plan.warnings
        .iter()
        .for_each(|warning| page.line(format_args!("warning: {warning}")));
    if !plan.alternatives.is_empty()
        && (explain || plan.status > schemarouter::PlanStatus::NeedsArguments)
    {
        page.line(if plan.calls.is_empty() {
            "nearest:"
        } else {
            "alternatives:"
        });
        write_candidates(page, "  ", &plan.alternatives);
    }
}

fn write_call(page: &mut Page, call: &PlannedCall, explain: bool) {
    let http = call.method.as_ref().map(|_| {
        format!(
            " · {}",
            method_and_path(call.method.as_deref(), call.path.as_deref())
        )
    });
    page.line(format_args!(
        "{}{} · {} · certainty {:.2}",
        call.route(),
        http.unwrap_or_default(),
        call.effect,
        call.score
    ));
    for (name, value) in &call.arguments {
        let own = call.argument_origins.iter().filter(|(path, origin)| {
            (explain || **origin == Origin::Model)
                && (*path == name || path.starts_with(&format!("{name}.")))
        });
        let origins = own.map(|(_, origin)| match origin {
            Origin::Caller => "  ← the caller".to_owned(),
            Origin::Model => "  ← the analyzer".to_owned(),
            Origin::Request { text, start, end } => format!("  ← \"{text}\" at {start}..{end}"),
        });
        page.line(format_args!(
            "  {name} = {value}{}",
            origins.collect::<String>()
        ));
    }
    for name in &call.missing_required_arguments {
        let source = call
            .argument_sources
            .get(name)
            .map(|source| format!(" ({source} returns it)"));
        page.line(format_args!(
            "  {name} is missing{}",
            source.unwrap_or_default()
        ));
    }
    call.unused_constraints
        .iter()
        .for_each(|unused| page.line(format_args!("  unused: {unused}")));
    let fields: Vec<String> = call.fields.iter().map(ToString::to_string).collect();
    page.line(format_args!(
        "  fields: {}",
        if fields.is_empty() {
            "all".to_owned()
        } else {
            fields.join(", ")
        }
    ));
    write_signals(page, "  ", &call.explanation);
}

fn write_candidates(page: &mut Page, indent: &str, candidates: &[Candidate]) {
    for found in candidates {
        let http = found.method.as_ref().map(|_| {
            format!(
                " · {}",
                method_and_path(found.method.as_deref(), found.path.as_deref())
            )
        });
        page.line(format_args!(
            "{indent}{:.2}  {}{} · {}",
            found.score,
            found.route,
            http.unwrap_or_default(),
            found.effect
        ));
        if !found.summary.is_empty() {
            page.line(format_args!("{indent}      {}", found.summary));
        }
        write_signals(page, &format!("{indent}      "), &found.explanation);
    }
}

fn write_signals(page: &mut Page, indent: &str, signals: &[Signal]) {
    for signal in signals.iter().take(SHOWN_SIGNALS) {
        page.line(format_args!(
            "{indent}{:+6.2}  {} ({:.2})",
            signal.contribution,
            signal.name.replace('_', " "),
            signal.value
        ));
    }
}
