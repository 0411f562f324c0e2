//! Everything that Python can ask of an engine.

use std::{collections::HashMap, sync::Arc};

use schemarouter::{
    Error, ErrorCode, FieldPath, IfExists, Json, PlanRequest, Result, Route, Router, ToolKey,
    core::{Invoker, RunEvent, RunFilter, RunId, RunSummary, Source, TraceStore},
    inspect::{TraceView, inspect_tool, inspect_trace, inspect_traces},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    callbacks::PythonInvoker,
    catalog,
    engine::Parts,
    line::{Content, Line},
    runs::{self, RunConfig, Task},
};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Request {
    /// A source, the values of the credentials that it names, and whether to replace.
    AddSource(Source, HashMap<String, String>, bool),
    /// A Python `ToolSpec`, its invoker, and whether to replace.
    AddTool(Json, Option<PythonInvoker>, bool),
    Bind(ToolKey, PythonInvoker),
    Trust(ToolKey),
    Remove(ToolKey),
    Version(),
    Keys(),
    Record(ToolKey),
    Tool(ToolKey),
    /// The endpoints of a tool that a model may be shown, or one of them.
    Offers(ToolKey, Option<String>),
    Describe(Route, Option<FieldPath>),
    InspectTool(ToolKey),
    IdleGuards(),
    Search(PlanRequest, usize),
    Plan(PlanRequest),
    Run(Task, Option<RunConfig>),
    Stream(PlanRequest, Option<RunConfig>),
    /// With whether a failure keeps further runs from starting.
    Batch(Vec<PlanRequest>, bool, Option<RunConfig>),
    MetaTools(),
    MetaCall(String, Json, Option<RunConfig>),
    Append(RunEvent),
    Flush(),
    /// Whether complete, and how many.
    Traces(Option<bool>, Option<usize>),
    Trace(RunId),
    Events(RunId),
    Summary(Vec<RunEvent>),
}

pub(crate) fn read<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let json = Json::parse(&String::from_utf8_lossy(json)).map_err(|error| match error.code {
        ErrorCode::InvalidJson => Error::new(ErrorCode::Usage, "a number has no JSON form")
            .with_hint("NaN, infinity and integers of more than 4,300 digits cannot be sent"),
        _ => error,
    })?;
    json.read().map_err(|error| {
        let cause = schemarouter::core::json::without_place(&error.message);
        Error::new(ErrorCode::Usage, cause).suggesting_listed()
    })
}

pub(crate) async fn perform(parts: &Arc<Parts>, request: Request, line: &Line) -> Result<Content> {
    let router = &parts.router;
    match request {
        Request::AddSource(source, secrets, replace) => {
            parts.secrets.write().extend(secrets.clone());
            let added = router
                .add_source(&source, IfExists::replace_if(replace))
                .await;
            match added {
                Ok(added) => Ok(catalog::document(router, &added.tool)?.into()),
                Err(error) => {
                    let mut kept = parts.secrets.write();
                    kept.retain(|name, _| !secrets.contains_key(name));
                    Ok(runs::failed(&error))
                }
            }
        }
        Request::AddTool(document, invoker, replace) => {
            let spec = Router::read_python_tool(&document)?;
            let key = spec.name.clone();
            let invoker = invoker.map(|invoker| Arc::new(invoker) as Arc<dyn Invoker>);
            router.declare(spec, invoker, IfExists::replace_if(replace))?;
            value(key)
        }
        Request::Bind(key, invoker) => value(router.bind(&key, Arc::new(invoker))?),
        Request::Trust(key) => value(router.trust(&key)?),
        Request::Remove(key) => value(router.remove(&key)?),
        Request::Version() => value(router.registry().version()?),
        Request::Keys() => {
            let keys: Vec<_> = router.tools()?.into_iter().map(|tool| tool.key).collect();
            value(keys)
        }
        Request::Record(key) => value(catalog::record(router, &key)?),
        Request::Tool(key) => Ok(catalog::document(router, &key)?.into()),
        Request::Offers(key, name) => Ok(catalog::offers(router, &key, name)?.into()),
        Request::Describe(route, field) => {
            value(router.describe(&route, &field.unwrap_or_default())?)
        }
        Request::InspectTool(key) => {
            value(inspect_tool(router.registry(), &key, &router.policy().routes)?.tool)
        }
        Request::IdleGuards() => value(router.idle_guards()?),
        Request::Search(request, limit) => value(router.search(&request, limit).await?),
        Request::Plan(request) => value(router.plan(&request).await?),
        Request::Run(task, config) => runs::run(router, task, &runs::options(parts, config)).await,
        Request::Stream(request, config) => runs::stream(parts, request, config, line).await,
        Request::Batch(requests, stops, config) => {
            runs::batch(parts, requests, stops, config, line).await
        }
        Request::MetaTools() => value(parts.toolbox.definitions()),
        Request::MetaCall(name, input, config) => {
            let options = runs::options(parts, config);
            let answer = parts.toolbox.call(&name, &input, options).await;
            let unknown = || {
                let listed = parts.toolbox.definitions().into_iter();
                let names = listed.filter_map(|tool| Some(tool.get("name")?.plain().into_owned()));
                Error::new(ErrorCode::UnknownTool, format!("no meta-tool `{name}`"))
                    .suggesting(&name, names)
            };
            let answer = answer.ok_or_else(unknown)?;
            value((answer.value, answer.attachments))
        }
        Request::Append(event) => {
            traces(router)?.append(event);
            value(())
        }
        Request::Flush() => value(router.flush().await?),
        Request::Traces(complete, limit) => {
            let filter = RunFilter {
                complete,
                limit,
                ..RunFilter::default()
            };
            value(inspect_traces(traces(router)?, &filter)?.traces)
        }
        Request::Trace(run) => value(inspect_trace(traces(router)?, &run)?.run),
        Request::Summary(events) => value(RunSummary::of(&events).map(TraceView::from)),
        Request::Events(run) => {
            let events = traces(router)?.events(&run)?;
            let mut labels = Default::default();
            let shown = events.iter().map(|event| runs::event(event, &mut labels));
            match shown.collect::<Result<Vec<_>>>()? {
                shown if shown.is_empty() => Err(Error::unknown_run(&run)),
                shown => value(shown),
            }
        }
    }
}

fn value(value: impl Serialize) -> Result<Content> {
    Json::of(&value).map(Content::from)
}

fn traces(router: &Router) -> Result<&dyn TraceStore> {
    let absent = || Error::new(ErrorCode::Usage, "this router has no trace store");
    router.traces().ok_or_else(absent)
}
