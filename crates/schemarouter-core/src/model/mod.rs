//! Models that help the planner. They hold no authority: each chooses among what it is offered, and its
//! answer is checked like any other input.

mod analysis;
mod decision;

use std::time::Duration;

pub use analysis::{Analysis, AnalysisRequest, Offer, OfferedParameter, QueryAnalyzer};
pub use decision::{
    DecisionBackend, DecisionFallback, DecisionOption, DecisionPolicy, DecisionRequest, Question,
};
use serde::Serialize;

use crate::{BoxFuture, Result};

/// What may be said of a model.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct ModelInfo {
    /// What runs it, such as `ollama`.
    pub backend: String,
    /// Its name.
    pub model: Option<String>,
    /// Where it computes, if that is known.
    pub device: Option<String>,
    /// How long a router waits for one answer.
    #[serde(skip)]
    pub timeout: Duration,
}

impl ModelInfo {
    /// How long a model has for one answer, unless it says otherwise.
    pub const USUAL_TIMEOUT: Duration = Duration::from_secs(30);

    /// A model of which only the backend is known.
    pub fn new(backend: impl Into<String>) -> Self {
        Self {
            backend: backend.into(),
            model: None,
            device: None,
            timeout: Self::USUAL_TIMEOUT,
        }
    }
}

/// Turns sentences into vectors that are near each other where they mean the same.
pub trait Embedder: Send + Sync {
    /// What it is.
    fn info(&self) -> ModelInfo;

    /// Differs between any two models whose vectors cannot be compared. Stored vectors are kept under it.
    fn identity(&self) -> &str;

    /// One vector for each text, all of one length.
    fn embed<'a>(&'a self, texts: &'a [String]) -> BoxFuture<'a, Result<Vec<Vec<f32>>>>;
}
