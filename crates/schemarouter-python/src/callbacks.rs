//! The user's Python code in the roles that the router has for local code.

use schemarouter::{
    Approver, CallResult, Error, ErrorCode, Hook, Json, Pending, Result,
    core::{
        BoxFuture, Failure, Invocation, Invoker, Payload, Reply as ToolReply,
        model::{DecisionBackend, DecisionRequest, ModelInfo},
    },
    models::{ChatModel, Prompt},
};
use serde::Deserialize;
use serde_json::json;

use crate::{
    line::{Content, Reply, ask},
    runs::apart,
};

/// A function or an invoker, by the number that Python knows it under.
#[derive(Deserialize)]
pub(crate) struct PythonInvoker {
    number: u64,
    is_remote: bool,
}

impl Invoker for PythonInvoker {
    fn invoke<'a>(&'a self, call: Invocation<'a>) -> BoxFuture<'a, Result<ToolReply, Failure>> {
        Box::pin(async move {
            let route = call.endpoint.route();
            let question = Content {
                document: Json::of(&json!({
                    "invoker": self.number,
                    "tool": route.tool,
                    "endpoint": route.endpoint,
                    "fields": call.fields,
                    "schema_fingerprint": call.endpoint.fingerprint(),
                }))?,
                data: vec![Json::of(call.arguments)?],
            };
            // An exception does not say how much of a write was done before it.
            let raised = |explanation| Failure {
                explanation,
                ..Failure::unknown(Error::new(
                    ErrorCode::ToolFailed,
                    format!("`{route}` raised an exception"),
                ))
            };
            let payload = match ask("invoke", question).await {
                Reply::Returned(text) if text.len() > call.max_response_bytes => {
                    Payload::too_large(call.max_response_bytes)
                }
                Reply::Returned(text) => Payload::Json(text),
                Reply::Unusable(cause) => Payload::Unreadable(Error::new(
                    ErrorCode::InvalidOutput,
                    format!("what `{route}` returned has no JSON form: {cause}"),
                )),
                Reply::Rejected(cause) => {
                    let message = format!("`{route}` cannot take these arguments: {cause}");
                    return Err(Error::new(ErrorCode::InvalidArguments, message).into());
                }
                Reply::Raised(words) => return Err(raised(words)),
                Reply::Transient(words) => return Err(raised(words).transient()),
            };
            Ok(payload.into())
        })
    }

    fn is_remote(&self) -> bool {
        self.is_remote
    }
}

/// The approval callback.
/// Asks one question at a time, so that an answer at a terminal is for the one that is shown.
#[derive(Default)]
pub(crate) struct PythonApprover(tokio::sync::Mutex<()>);

impl Approver for PythonApprover {
    fn approve<'a>(&'a self, pending: Pending<'a>) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            let _turn = self.0.lock().await;
            let reply = ask("approve", about(pending, 0)?.into()).await;
            Ok(returned(reply, ErrorCode::NotApproved, "the approval callback")? == "true")
        })
    }
}

/// One hook, by its place in its list.
pub(crate) enum PythonHook {
    Before(usize),
    After(usize),
}

impl Hook for PythonHook {
    fn before<'a>(&'a self, pending: Pending<'a>) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let Self::Before(place) = *self else {
                return Ok(());
            };
            let reply = ask("before", about(pending, place)?.into()).await;
            returned(reply, ErrorCode::PolicyDenied, "a `before_call` hook").map(drop)
        })
    }

    fn after<'a>(
        &'a self,
        pending: Pending<'a>,
        result: &'a CallResult,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            let (&Self::After(place), None) = (self, &result.error) else {
                return Ok(());
            };
            let mut result = result.clone();
            let data = apart(std::slice::from_mut(&mut result));
            let mut members = about(pending, place)?.members().unwrap_or_default();
            members.insert("result".to_owned(), Json::of(&result)?);
            let document = Json::object(members);
            let reply = ask("after", Content { document, data }).await;
            returned(reply, ErrorCode::PolicyDenied, "an `after_call` hook").map(drop)
        })
    }
}

/// A decision backend or an analyzer's model, by the name of its class.
pub(crate) struct PythonModel(pub(crate) String);

impl DecisionBackend for PythonModel {
    fn info(&self) -> ModelInfo {
        ModelInfo::new(&self.0)
    }

    fn decide<'a>(&'a self, request: &'a DecisionRequest) -> BoxFuture<'a, Result<Vec<String>>> {
        Box::pin(async move {
            let question = json!({
                "query": request.query,
                "options": request.options,
                "max_selections": request.max_selections,
                "context": {
                    "question": request.question,
                    "instructions": request.question.instructions(),
                    "chosen": request.context,
                },
            });
            let reply = ask("decide", Json::from(question).into()).await;
            Json::parse(&returned(reply, ErrorCode::Model, "the callable")?)?.read()
        })
    }
}

impl ChatModel for PythonModel {
    fn info(&self) -> ModelInfo {
        ModelInfo::new(&self.0)
    }

    fn complete<'a>(&'a self, prompt: &'a Prompt) -> BoxFuture<'a, Result<String>> {
        Box::pin(async move {
            let question = Json::object([
                ("instructions", prompt.instructions.as_str().into()),
                ("data", Json::parse(&prompt.data)?),
                ("schema", prompt.schema.clone()),
            ]);
            let reply = ask("analyze", question.into()).await;
            returned(reply, ErrorCode::Model, "the callable")
        })
    }
}

fn about(
    Pending {
        call,
        endpoint,
        effect,
    }: Pending<'_>,
    hook: usize,
) -> Result<Json> {
    let call = Json::object([
        ("tool", call.route.tool.as_str().into()),
        ("endpoint", call.route.endpoint.as_str().into()),
        ("effect", Json::of(&effect)?),
        ("arguments", Json::of(&call.arguments)?),
        ("fields", Json::of(&call.fields)?),
        ("schema_fingerprint", Json::of(&endpoint.fingerprint())?),
    ]);
    Ok(Json::object([("hook", Json::of(&hook)?), ("call", call)]))
}

fn returned(reply: Reply, code: ErrorCode, who: &str) -> Result<String> {
    let how = match reply {
        Reply::Returned(text) => return Ok(text),
        Reply::Rejected(cause) | Reply::Unusable(cause) => {
            format!("gave an unusable answer: {cause}")
        }
        Reply::Raised(words) | Reply::Transient(words) => format!("raised {words}"),
    };
    Err(Error::new(code, format!("{who} {how}")))
}
