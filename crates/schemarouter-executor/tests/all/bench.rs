//! A tool whose replies are scripted, and which remembers what it was sent.

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;
use schemarouter_core::{
    BoxFuture, Call, CallResult, Error, ErrorCode, Failure, Invocation, Invoker, Json, NextPage,
    Payload, Reply, Result, Route, Tool,
};
use schemarouter_executor::{Executor, Resolver, RunOptions, SingleTool, Target};
use serde_json::json;

pub(crate) fn tool(description: &str) -> Tool {
    let user = json!({"type": "object", "required": ["login"], "properties": {"login": {"type": "string"}, "secret": {"type": "string"}}});
    let output = json!({"type": "array", "items": {"type": "object", "required": ["id"], "properties": {
        "id": {"type": "integer"},
        "title": {"type": "string", "maxLength": 9},
        "user": {"anyOf": [user, {"type": "null"}]},
        "size": {"oneOf": [{"type": "integer"}, {"type": "number"}]},
    }}});
    let parameters = json!([{"name": "id", "required": true, "schema": {"type": "integer"}}, {"name": "page", "schema": {}}]);
    let endpoint = |name: &str, effect: &str| json!({"name": name, "description": description, "effect": effect, "parameters": parameters, "output": output});
    let endpoints = [
        endpoint("read", "read_only"),
        endpoint("write", "mutating"),
        endpoint("mirror", "read_only"),
        json!({"name": "free", "effect": "read_only"}),
    ];
    Tool::new(
        Json::from(json!({"name": "t", "endpoints": endpoints}))
            .read()
            .unwrap(),
    )
    .unwrap()
}

#[derive(Default)]
pub(crate) struct Script {
    /// With nothing left, the tool never answers.
    pub(crate) replies: Mutex<VecDeque<Result<Reply, Failure>>>,
    pub(crate) sent: Mutex<Vec<String>>,
}

impl Invoker for Script {
    fn invoke<'a>(&'a self, call: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        self.sent
            .lock()
            .push(Json::of(call.arguments).unwrap().to_string());
        match self.replies.lock().pop_front() {
            Some(reply) => Box::pin(async { reply }),
            None => Box::pin(std::future::pending()),
        }
    }
}

pub(crate) struct Bench {
    pub(crate) script: Arc<Script>,
    pub(crate) current: Mutex<SingleTool>,
}

impl Bench {
    pub(crate) fn new(replies: impl IntoIterator<Item = Result<Reply, Failure>>) -> Arc<Self> {
        let script = Arc::new(Script {
            replies: Mutex::new(replies.into_iter().collect()),
            ..Script::default()
        });
        Arc::new(Self {
            current: Mutex::new(SingleTool {
                tool: tool(""),
                invoker: script.clone(),
            }),
            script,
        })
    }

    pub(crate) async fn run(
        &self,
        executor: &Executor,
        call: Call,
        options: &RunOptions,
    ) -> CallResult {
        executor.run(self, &[call], options).await.results.remove(0)
    }

    pub(crate) fn sent(&self) -> usize {
        self.script.sent.lock().len()
    }
}

impl Resolver for Bench {
    fn resolve(&self, route: &Route) -> Result<Target> {
        self.current.lock().resolve(route)
    }
}

pub(crate) fn reply(json: &str) -> Result<Reply, Failure> {
    Ok(Payload::Json(json.to_owned()).into())
}

/// A failure that may pass, after which the server asks for a pause of so many milliseconds.
pub(crate) fn busy(pause: u64) -> Result<Reply, Failure> {
    Err(Failure {
        retry_after: Some(std::time::Duration::from_millis(pause)),
        ..Failure::refused(Error::new(ErrorCode::HttpStatus, "503"))
    })
}

pub(crate) fn call(endpoint: &str, fields: &[&str]) -> Call {
    let call = Call {
        fields: fields.iter().map(|path| path.parse().unwrap()).collect(),
        ..Call::new(format!("t.{endpoint}").parse().unwrap())
    };
    if endpoint == "free" {
        call
    } else {
        call.argument("id", 1)
    }
}

pub(crate) fn leading_to(next: NextPage, json: &str) -> Result<Reply, Failure> {
    reply(json).map(|reply| Reply {
        next_page: Some(next),
        ..reply
    })
}

pub(crate) fn page_argument(value: &str) -> NextPage {
    NextPage {
        arguments: [("page".to_owned(), value.into())].into(),
        url: None,
    }
}

pub(crate) fn page_link(target: &str) -> NextPage {
    NextPage {
        url: Some(format!("https://tool.test/{target}")),
        ..NextPage::default()
    }
}
