//! The System One protocol, which Jev, Laya and Ollama serve.

use std::collections::BTreeMap;

use schemarouter_core::{
    BoxFuture, Host, Json, Result,
    model::{DecisionBackend, DecisionRequest, ModelInfo},
};
use serde::Deserialize;
use serde_json::json;

use crate::{
    Service,
    service::{Line, unusable},
};

const CHOICE: &str = "choice";

/// A [`DecisionBackend`] on `POST /v1/systemone`. One of several is a `choice` question, and any of
/// several is a yes-or-no question about each.
#[derive(Debug)]
pub struct SystemOne {
    line: Line,
    min_confidence: f64,
}

#[derive(Deserialize)]
struct Answers {
    answers: BTreeMap<String, Answer>,
}

#[derive(Deserialize)]
struct Answer {
    choice: Option<String>,
    confidence: Option<f64>,
    /// The probability of a yes.
    noul: Option<f64>,
}

impl SystemOne {
    /// The model of `service`, whose credential is looked up through `host`.
    pub fn new(service: Service, host: Host) -> Self {
        Self {
            line: Line::new(service, host),
            min_confidence: 0.0,
        }
    }

    /// Takes a choice with less confidence for none. Each service reckons confidence in its own way.
    #[must_use]
    pub fn min_confidence(self, min_confidence: f64) -> Self {
        Self {
            min_confidence,
            ..self
        }
    }

    async fn ask(
        &self,
        request: &DecisionRequest,
        questions: Json,
    ) -> Result<BTreeMap<String, Answer>> {
        let state = json!({"query": request.query, "context": request.context});
        let body = Json::object([
            ("model", self.line.service.model.as_str().into()),
            ("state", state.into()),
            ("questions", questions),
        ]);
        Ok(self
            .line
            .post::<Answers>("/v1/systemone", &body)
            .await?
            .answers)
    }

    async fn choose_one(&self, request: &DecisionRequest) -> Result<Vec<String>> {
        let criteria = request.options.iter().map(|option| {
            (
                &option.id,
                json!({"label": option.label, "description": option.description}).into(),
            )
        });
        let question = Json::object([
            ("type", "choice".into()),
            ("instructions", request.question.instructions().into()),
            ("criteria", Json::object(criteria)),
        ]);
        let answer = self
            .ask(request, Json::object([(CHOICE, question)]))
            .await?
            .remove(CHOICE);
        let (choice, confidence) = answer
            .and_then(|answer| answer.choice.zip(answer.confidence))
            .ok_or_else(|| unusable("its answer holds no choice with a confidence"))?;
        Ok(Vec::from_iter(
            (confidence >= self.min_confidence).then_some(choice),
        ))
    }

    async fn choose_any(&self, request: &DecisionRequest) -> Result<Vec<String>> {
        let questions = request.options.iter().map(|option| {
            let instructions = format!(
                "{} Is `{}` one of them? {}",
                request.question.instructions(),
                option.id,
                option.description
            );
            (
                &option.id,
                json!({"type": "noul", "instructions": instructions.trim_end()}).into(),
            )
        });
        let answers = self.ask(request, Json::object(questions)).await?;
        let mut chosen = Vec::new();
        for option in &request.options {
            let probability = answers.get(&option.id).and_then(|answer| answer.noul);
            let probability = probability
                .ok_or_else(|| unusable(format!("its answer says nothing of `{}`", option.id)))?;
            chosen.extend((probability >= 0.5).then(|| option.id.clone()));
        }
        Ok(chosen)
    }
}

impl DecisionBackend for SystemOne {
    fn info(&self) -> ModelInfo {
        self.line.info("system_one")
    }

    fn decide<'a>(&'a self, request: &'a DecisionRequest) -> BoxFuture<'a, Result<Vec<String>>> {
        match request.max_selections {
            1 => Box::pin(self.choose_one(request)),
            _ => Box::pin(self.choose_any(request)),
        }
    }
}
