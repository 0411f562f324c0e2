//! The few tools through which an agent reaches a catalog of any size. The gateway serves them over MCP.

mod citing;
mod kept;
mod offers;

use std::num::NonZeroU16;

use citing::Citing;
use kept::Kept;
use schemarouter_core::{
    Arguments, Call, CallResult, Effect, Error, ErrorCode, FieldPath, Json, PlanRequest,
    PlanStatus, Result, Route, Run,
};
use schemarouter_executor::RunOptions;
use serde::{Deserialize, de::DeserializeOwned};
use tokio::sync::Semaphore;

use crate::{Router, keep::Intent};

/// Longer arguments are not repeated to the agent that sent them.
const MAX_ECHO_BYTES: usize = 1000;
const WRITE_TOOL: &str = "call_write_tool";
const DEFAULT_CANDIDATES: usize = 5;
const MAX_CANDIDATES: usize = 20;
const MAX_NAMED_TOOLS: usize = 40;
/// No budget is smaller, so that a page always gets somewhere.
const LEAST_RESULT_BYTES: usize = 256;

/// How much an agent is shown at once, how much is kept for it to read on, and how much it may start.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Budget {
    /// The most bytes of data in one answer.
    pub result_bytes: usize,
    /// The most bytes of cut results in memory. The oldest go first, and the newest always stays.
    pub kept_bytes: usize,
    /// The most calls under way at once. A further one is refused, and does not wait.
    pub max_calls: NonZeroU16,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            result_bytes: 16_000,
            kept_bytes: 32 << 20,
            max_calls: const { NonZeroU16::new(1024).unwrap() },
        }
    }
}

/// What an agent is told.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    /// A JSON object.
    pub value: Json,
    /// Images and the like, as MCP content blocks.
    pub attachments: Vec<Json>,
    /// Whether the call failed. `value` then has an `error`.
    pub is_error: bool,
}

/// The agent's tools over one router.
#[derive(Debug)]
pub struct Toolbox {
    router: Router,
    kept: Kept,
    citing: Option<Citing>,
    room: Semaphore,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Search {
    query: String,
    limit: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Describe {
    route: Route,
    field: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ask {
    query: String,
    arguments: Option<Arguments>,
    fields: Option<Vec<FieldPath>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Invoke {
    route: Route,
    arguments: Option<Arguments>,
    fields: Option<Vec<FieldPath>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Read {
    result: String,
    pointer: Option<String>,
    offset: Option<usize>,
    find: Option<String>,
}

impl Toolbox {
    /// The tools over `router`.
    pub fn new(router: Router, budget: Budget) -> Self {
        let result_bytes = budget.result_bytes.max(LEAST_RESULT_BYTES);
        Self {
            router,
            kept: Kept::new(Budget {
                result_bytes,
                ..budget
            }),
            citing: None,
            room: Semaphore::new(budget.max_calls.get().into()),
        }
    }

    /// The router.
    pub fn router(&self) -> &Router {
        &self.router
    }

    /// What an agent is told before its first call.
    pub fn instructions(&self) -> String {
        let mut names = self
            .router
            .first_keys(MAX_NAMED_TOOLS + 1)
            .unwrap_or_default();
        let others = if names.len() > MAX_NAMED_TOOLS {
            " and more"
        } else {
            ""
        };
        names.truncate(MAX_NAMED_TOOLS);
        format!(
            "One gateway to the user's tools: {}{others}. Start with `ask` or `search_tools`.",
            names.join(", ")
        )
    }

    /// The tools as MCP defines them. The list depends on local settings alone, never on the catalog.
    pub fn definitions(&self) -> Vec<Json> {
        let writes = self.router.policy().allows_writes();
        defined(include_str!("definitions.json"), |name| {
            writes || name != WRITE_TOOL
        })
        .chain(self.citing.iter().flat_map(Citing::definitions))
        .collect()
    }

    /// Runs one of the tools; none where there is no such tool. A failure is an answer too.
    pub async fn call(&self, tool: &str, input: &Json, options: RunOptions) -> Option<Answer> {
        let Ok(_place) = self.room.try_acquire() else {
            let message = "too many calls are under way, so this one was not started";
            let busy = Error::new(ErrorCode::LimitExceeded, message).with_hint(
                "send it again shortly; the user can raise `max_calls` under `[gateway]`",
            );
            return Some(Answer::failure(&busy));
        };
        let reading = |options| RunOptions {
            read_only: true,
            ..options
        };
        let answered = match tool {
            "search_tools" => self.search(input).await,
            "describe_tool" => self.describe(input),
            "ask" => self.ask(input, reading(options)).await,
            "call_tool" => self.invoke(input, reading(options)).await,
            // Unlisted, it still answers: policy's refusal tells the user how to allow the call.
            WRITE_TOOL => self.invoke(input, options).await,
            "read_result" => self.read_on(input),
            _ => (self.citing.as_ref()?.call(tool, input, self).await?).map(Answer::of),
        };
        Some(answered.unwrap_or_else(|error| Answer::failure(&error)))
    }

    fn read_on(&self, input: &Json) -> Result<Answer> {
        let Read {
            result,
            pointer,
            offset,
            find,
        } = read(input)?;
        let (pointer, find) = (
            pointer.unwrap_or_default(),
            find.filter(|words| !words.is_empty()),
        );
        let page = self
            .kept
            .read(&result, &pointer, offset.unwrap_or(0), find.as_deref());
        page.map(Answer::of)
    }

    async fn search(&self, input: &Json) -> Result<Answer> {
        let Search { query, limit } = read(input)?;
        let (candidates, warnings) = offers::candidates(
            &self.router,
            &PlanRequest::new(query),
            limit.unwrap_or(DEFAULT_CANDIDATES).clamp(1, MAX_CANDIDATES),
        )
        .await?;
        let warnings = warnings.first().map(|_| Json::of(&warnings)).transpose()?;
        Ok(Answer::of(Json::object(
            [("candidates", candidates)]
                .into_iter()
                .chain(warnings.map(|warnings| ("warnings", warnings))),
        )))
    }

    fn describe(&self, input: &Json) -> Result<Answer> {
        let Describe { route, field } = read(input)?;
        let field = field
            .filter(|field| !field.is_empty())
            .map(|field| field.parse())
            .transpose()?;
        let described = offers::description(
            self.router
                .describe(&route, &field.clone().unwrap_or_default())?,
            field.is_none(),
        )?;
        self.kept.fit_object(&described).map(Answer::of)
    }

    async fn ask(&self, input: &Json, options: RunOptions) -> Result<Answer> {
        let Ask {
            query,
            arguments,
            fields,
        } = read(input)?;
        let request = PlanRequest {
            arguments: arguments.unwrap_or_default(),
            fields: fields.unwrap_or_default(),
            ..PlanRequest::new(query)
        };
        let plan = self.router.plan(&request).await?;
        if plan.status == PlanStatus::Ready
            && plan
                .calls
                .iter()
                .all(|call| call.effect == Effect::ReadOnly)
        {
            let intent = self
                .citing
                .as_ref()
                .map(|_| Intent::of_plan(&self.router, &plan));
            return self.answer(self.router.run(&plan, &options).await?, intent);
        }
        offers::instead(&self.router, &request, &plan, DEFAULT_CANDIDATES)
            .await
            .map(Answer::of)
    }

    async fn invoke(&self, input: &Json, options: RunOptions) -> Result<Answer> {
        let Invoke {
            route,
            arguments,
            fields,
        } = read(input)?;
        let mut call = Call {
            arguments: arguments.unwrap_or_default(),
            fields: fields.unwrap_or_default(),
            ..Call::new(route)
        };
        let intent = self
            .citing
            .as_ref()
            .map(|_| Intent::of_call(&self.router, &mut call));
        let route = call.route.clone();
        let mut run = self.router.call(call, &options).await;
        let refusal = run
            .results
            .iter_mut()
            .filter_map(|result| result.error.as_mut());
        refusal
            .filter(|error| {
                error.code == ErrorCode::PolicyDenied && options.read_only && self.writes(&route)
            })
            .for_each(|error| _ = error.hint.get_or_insert(format!("use `{WRITE_TOOL}`")));
        self.answer(run, intent)
    }

    fn writes(&self, route: &Route) -> bool {
        self.router
            .describe(route, &FieldPath::default())
            .is_ok_and(|endpoint| endpoint.brief.effect != Effect::ReadOnly)
    }

    fn answer(&self, mut run: Run, intent: Option<Intent>) -> Result<Answer> {
        let citable = intent.and_then(|intent| intent.publication(&self.router, &run).ok()?);
        let id = citable.map(|run| self.kept.hold_for_citing(run));
        let mut result: CallResult = run
            .results
            .pop()
            .ok_or_else(|| Error::new(ErrorCode::NotReady, "nothing was called"))?;
        let mut attachments = std::mem::take(&mut result.attachments);
        let long_text = self.kept.fit_text(&mut attachments)?;
        let (data, more) = self
            .kept
            .fit(&std::mem::take(&mut result.data), id.clone())?;
        // The data goes in last, so that it is not read again.
        let mut members = Json::of(&result)?.members().unwrap_or_default();
        members.insert("data".to_owned(), data);
        members.retain(|name, value| name != "arguments" || value.text().len() <= MAX_ECHO_BYTES);
        members.extend(id.map(|id| ("result".to_owned(), id.into())));
        Ok(Answer {
            value: Json::object(members.into_iter().chain(more).chain(long_text)),
            attachments,
            is_error: result.error.is_some(),
        })
    }
}

impl Answer {
    fn of(value: Json) -> Self {
        Self {
            value,
            attachments: Vec::new(),
            is_error: false,
        }
    }

    fn failure(error: &Error) -> Self {
        let value = Json::object([("error", Json::of(error).unwrap_or_default())]);
        Self {
            is_error: true,
            ..Self::of(value)
        }
    }
}

/// The tools in a file of definitions whose names are offered.
fn defined(file: &str, is_offered: impl Fn(&str) -> bool) -> impl Iterator<Item = Json> {
    let all = Json::parse(file).ok().and_then(|all| all.items());
    (all.into_iter().flatten())
        .filter(move |tool| is_offered(&tool.get("name").unwrap_or_default().plain()))
}

fn read<T: DeserializeOwned>(input: &Json) -> Result<T> {
    let mut input = serde_json::Deserializer::from_str(input.text());
    serde_path_to_error::deserialize(&mut input).map_err(|error| {
        let cause = error.inner().to_string();
        let cause = schemarouter_core::json::without_place(&cause);
        let error = Error::new(ErrorCode::Usage, format!("in `{}`: {cause}", error.path()));
        match cause.contains("`arguments`") {
            true => error.with_hint("a route's own arguments go inside `arguments`"),
            false => error.suggesting_listed(),
        }
    })
}
