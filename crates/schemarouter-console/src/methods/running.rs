//! Planning, running and verifying. Calls go through the router's one gate, and nobody here can approve one.

use schemarouter::{
    Call, CallResult, Error, ErrorCode, Json, PlanRequest, Result, Run, RunOptions,
    core::json::written_size,
    keep::{Intent, Kept, verify},
};

use super::{
    Handler::{Calling, Exclusive, Unlocked},
    Method, delete,
};
use crate::{
    Service,
    request::{Request, usage},
};

pub(super) const METHODS: &[Method] = &[
    Method {
        name: "preview_plan",
        signature: "source? page",
        summary: "Check the plan request, or a draft of it, against the registry and plan it. \
                  Nothing is sent.",
        handler: Calling(|service, request| Box::pin(preview(service, request))),
    },
    Method {
        name: "run",
        signature: "query? route? arguments? fields? request? expected_revision? max_pages?",
        summary: "Run a `query`, an exact `route`, a whole plan `request`, or else the authored \
                  one; and keep the results under a receipt.",
        handler: Calling(|service, request| Box::pin(run(service, request))),
    },
    Method {
        name: "receipts",
        signature: "page",
        summary: "List the receipts of kept runs, oldest first.",
        handler: Unlocked(|service, request| request.paged(&service.runs.receipts()?)),
    },
    Method {
        name: "inspect_result",
        signature: "resource_id page",
        summary: "Read a kept result: its receipt, plan, data and attachments.",
        handler: Unlocked(|service, request| {
            request.paged(
                &service
                    .runs
                    .inspect(&request.get::<String>("resource_id")?)?,
            )
        }),
    },
    Method {
        name: "verify",
        signature: "resource_id?",
        summary: "Recheck a reference, snapshot, run or result, or everything, and report schema \
                  drift. It calls no tool.",
        handler: Unlocked(|service, request| {
            let id: Option<String> = request.get("resource_id")?;
            Json::of(&verify(
                &service.workspace.read(),
                &service.router,
                id.as_deref(),
            )?)
        }),
    },
    Method {
        name: "delete_run",
        signature: "run_id",
        summary: "Delete a kept run from which no snapshot was made.",
        handler: Exclusive(|workspace, request| {
            delete(request, "run_id", |id| workspace.delete_run(id))
        }),
    },
];

fn plan_request(source: &str) -> Result<PlanRequest> {
    Json::parse(source)?;
    serde_json::from_str(source)
        .map_err(|cause| usage(format!("this is not a plan request: {cause}")))
}

async fn preview(service: &Service, request: &Request) -> Result<Json> {
    let source = match request.get("source")? {
        Some(draft) => draft,
        None => authored(service, None).await?,
    };
    let plan = service.router.plan(&plan_request(&source)?).await?;
    request.paged(&plan)
}

async fn run(service: &Service, request: &Request) -> Result<Json> {
    let ways = ["query", "route", "request", "expected_revision"];
    let chosen: Vec<&str> = request.names().filter(|name| ways.contains(name)).collect();
    let has_details = request
        .names()
        .any(|name| matches!(name, "arguments" | "fields"));
    if chosen.len() > 1 || (has_details && !matches!(chosen[..], ["query" | "route"])) {
        return Err(
            usage("give one of `query`, `route`, `request` and `expected_revision`")
                .with_hint("`arguments` and `fields` go with the first two"),
        );
    }
    let (arguments, fields) = (
        request.get_or_default("arguments")?,
        request.get_or_default("fields")?,
    );
    let options = RunOptions {
        max_pages: request.get::<Option<u16>>("max_pages")?.map(usize::from),
        ..RunOptions::default()
    };
    let router = &service.router;
    let (intent, run) = if let Some(route) = request.get("route")? {
        let mut call = Call {
            arguments,
            fields,
            ..Call::new(route)
        };
        (
            Intent::of_call(router, &mut call),
            router.call(call, &options).await,
        )
    } else {
        let wanted = match request.get::<Option<String>>("query")? {
            Some(query) => PlanRequest {
                arguments,
                fields,
                ..PlanRequest::new(query)
            },
            None => given_or_authored(service, request).await?,
        };
        let plan = router.plan(&wanted).await?;
        (
            Intent::of_plan(router, &plan),
            router.run(&plan, &options).await?,
        )
    };
    let keep =
        move |service: &Service| Ok((intent.keep(&service.router, &run, &service.runs), run));
    let (kept, run) = service.apart(keep).await?;
    // Traces are a record beside the receipt, and their failure is none of the run's.
    router.flush().await.unwrap_or_default();
    match run.error {
        Some(error) if !run.sent_anything() => Err(with_way_out(error)),
        _ => report(run, &kept, request.budget()),
    }
}

async fn given_or_authored(service: &Service, request: &Request) -> Result<PlanRequest> {
    match request.get("request")? {
        Some(given) => Ok(given),
        None => plan_request(&authored(service, request.get("expected_revision")?).await?),
    }
}

async fn authored(service: &Service, expected: Option<u64>) -> Result<String> {
    let read = move |service: &Service| {
        let workspace = service.workspace.read();
        expected.map_or_else(|| Ok(workspace.document()), |at| workspace.document_at(at))
    };
    Ok(service.apart(read).await?.source)
}

fn with_way_out(error: Error) -> Error {
    match error.code {
        ErrorCode::NotApproved => {
            error.with_hint("`schemarouter run --keep DIR` asks at a terminal")
        }
        _ => error,
    }
}

/// The run and its receipt. What was sent is always told, so whatever is too large gives way.
fn report(run: Run, kept: &Kept, budget: usize) -> Result<Json> {
    let share = budget.saturating_sub(written_size(kept)) / 2 / run.results.len().max(1);
    let shown = |result: &CallResult| {
        let mut members = Json::of(&CallResult {
            data: Json::null(),
            ..result.clone()
        })?
        .members()
        .unwrap_or_default();
        let page = result.data.page("/data", 0, share.max(64));
        let large = members.extract_if(.., |_, value| value.text().len() > share / 4);
        let left_out: Vec<_> = large.map(|(name, _)| name).collect();
        if !left_out.is_empty() {
            members.insert("left_out".to_owned(), Json::of(&left_out)?);
        }
        members.extend(Json::of(&page)?.members().unwrap_or_default());
        Ok(Json::object(members))
    };
    let bare = |result: &CallResult| {
        let left_out = Json::of(&["*"])?;
        Ok(Json::object([
            ("outcome", Json::of(&result.outcome)?),
            ("left_out", left_out),
        ]))
    };
    let whole = |each: &dyn Fn(&CallResult) -> Result<Json>, kept: &Kept| {
        let results = run.results.iter().map(each).collect::<Result<Vec<_>>>()?;
        let mut members = vec![
            ("run_id".to_owned(), Json::of(&run.run_id)?),
            ("results".to_owned(), Json::array(results)),
        ];
        members.extend(
            run.error
                .as_ref()
                .map(Json::of)
                .transpose()?
                .map(|error| ("error".to_owned(), error)),
        );
        members.extend(Json::of(kept)?.members().unwrap_or_default());
        Ok::<_, Error>(Json::object(members))
    };
    let full = whole(&shown, kept)?;
    match full.text().len() <= budget {
        true => Ok(full),
        false => whole(
            &bare,
            &Kept {
                receipt: None,
                ..kept.clone()
            },
        ),
    }
}
