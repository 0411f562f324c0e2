//! Chat models that answer in JSON.

use schemarouter_core::{BoxFuture, Host, Json, Result, model::ModelInfo};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::json;

use crate::{
    Service,
    service::{Line, read, unusable},
};

/// One question to a chat model.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prompt {
    /// What the model is to do. Only this crate's own words are in it.
    pub instructions: String,
    /// What it is to do it with.
    pub data: String,
    /// The JSON Schema of its answer.
    pub schema: Json,
}

/// Answers a [`Prompt`] with JSON text.
pub trait ChatModel: Send + Sync {
    /// What it is.
    fn info(&self) -> ModelInfo {
        ModelInfo::new("function")
    }

    /// Its answer.
    fn complete<'a>(&'a self, prompt: &'a Prompt) -> BoxFuture<'a, Result<String>>;
}

impl<F: Fn(&Prompt) -> Result<String> + Send + Sync> ChatModel for F {
    fn complete<'a>(&'a self, prompt: &'a Prompt) -> BoxFuture<'a, Result<String>> {
        Box::pin(async move { self(prompt) })
    }
}

/// The protocols of chat models.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChatApi {
    /// `POST /api/chat`, with the schema as `format`.
    Ollama,
    /// `POST /chat/completions`, with the schema in `response_format`.
    Openai,
}

/// A [`ChatModel`] on a server.
#[derive(Debug)]
pub struct Chat {
    api: ChatApi,
    line: Line,
}

#[derive(Deserialize)]
struct Completion {
    choices: Vec<Turn>,
}

#[derive(Deserialize)]
struct Turn {
    message: Message,
}

#[derive(Deserialize)]
struct Message {
    content: Option<String>,
}

impl Chat {
    /// The model of `service`, whose credential is looked up through `host`.
    pub fn new(api: ChatApi, service: Service, host: Host) -> Self {
        Self {
            api,
            line: Line::new(service, host),
        }
    }
}

impl ChatModel for Chat {
    fn info(&self) -> ModelInfo {
        self.line.info(if self.api == ChatApi::Ollama {
            "ollama"
        } else {
            "openai"
        })
    }

    fn complete<'a>(
        &'a self,
        Prompt {
            instructions,
            data,
            schema,
        }: &'a Prompt,
    ) -> BoxFuture<'a, Result<String>> {
        Box::pin(async move {
            let messages = json!([
                {"role": "system", "content": instructions},
                {"role": "user", "content": data},
            ]);
            let common = [
                ("model", self.line.service.model.as_str().into()),
                ("messages", messages.into()),
                ("stream", false.into()),
            ];
            // The schema stays text, as the order of its properties is the order in which a model writes them.
            let turn = match self.api {
                ChatApi::Ollama => {
                    let own = [
                        ("format", schema.clone()),
                        ("options", json!({"temperature": 0}).into()),
                    ];
                    self.line
                        .post("/api/chat", &Json::object(common.into_iter().chain(own)))
                        .await
                        .map(Some)?
                }
                // Reasoning models refuse a temperature, so none is sent.
                ChatApi::Openai => {
                    let named =
                        Json::object([("name", "answer".into()), ("schema", schema.clone())]);
                    let format =
                        Json::object([("type", "json_schema".into()), ("json_schema", named)]);
                    let body =
                        Json::object(common.into_iter().chain([("response_format", format)]));
                    self.line
                        .post::<Completion>("/chat/completions", &body)
                        .await?
                        .choices
                        .into_iter()
                        .next()
                }
            };
            turn.and_then(|turn: Turn| turn.message.content)
                .ok_or_else(|| unusable("its answer is empty"))
        })
    }
}

/// A model's answer as `T`. Servers that ignore the schema often let their model put it in a code fence.
pub(crate) async fn ask<T: DeserializeOwned>(model: &dyn ChatModel, prompt: &Prompt) -> Result<T> {
    let answer = model.complete(prompt).await?;
    let fenced = answer
        .trim()
        .strip_prefix("```")
        .and_then(|rest| rest.strip_suffix("```"));
    read(fenced.map_or(&answer, |inner| inner.trim_start_matches("json")))
}

/// The schema of an object with exactly these members, in this order.
pub(crate) fn record<const N: usize>(members: [(&str, Json); N]) -> Json {
    let required = Json::array(members.iter().map(|(name, _)| Json::from(*name)));
    Json::object([
        ("type", "object".into()),
        ("properties", Json::object(members)),
        ("required", required),
        ("additionalProperties", false.into()),
    ])
}
