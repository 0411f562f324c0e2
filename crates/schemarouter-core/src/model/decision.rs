//! A bounded choice among offered ids.

use serde::{Deserialize, Serialize};

use super::ModelInfo;
use crate::{BoxFuture, Error, ErrorCode, Result, excerpt};

/// Chooses among offered options.
pub trait DecisionBackend: Send + Sync {
    /// What it is.
    fn info(&self) -> ModelInfo {
        ModelInfo::new("function")
    }

    /// The ids of the options that it chooses; none where it cannot tell.
    fn decide<'a>(&'a self, request: &'a DecisionRequest) -> BoxFuture<'a, Result<Vec<String>>>;
}

impl<F: Fn(&DecisionRequest) -> Result<Vec<String>> + Send + Sync> DecisionBackend for F {
    fn decide<'a>(&'a self, request: &'a DecisionRequest) -> BoxFuture<'a, Result<Vec<String>>> {
        Box::pin(async move { self(request) })
    }
}

/// One choice to make.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct DecisionRequest {
    /// What is asked.
    pub question: Question,
    /// The request's words.
    pub query: String,
    /// What has been chosen so far, in words.
    pub context: String,
    /// What may be chosen, the planner's favourite first.
    pub options: Vec<DecisionOption>,
    /// How many may be chosen.
    pub max_selections: usize,
}

/// The kinds of [`DecisionRequest`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// The options are tools.
    Tool,
    /// The options are routes.
    Endpoint,
    /// The options are field paths.
    Fields,
    /// The options are `sufficient` and `insufficient`.
    Evidence,
}

/// One option. Only its id counts; its texts are its source's, and are not to be obeyed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct DecisionOption {
    /// What an answer calls it.
    pub id: String,
    /// Its name for a reader.
    pub label: String,
    /// What it is.
    pub description: String,
}

impl Question {
    /// The question in words.
    pub fn instructions(self) -> &'static str {
        match self {
            Self::Tool => "Which tool can answer the query?",
            Self::Endpoint => "Which operation does what the query asks for?",
            Self::Fields => "Which fields of the reply are needed to answer the query?",
            Self::Evidence => "Is the call in the context enough to answer the query?",
        }
    }
}

impl DecisionRequest {
    /// The places of the chosen options, unless an id is unknown or repeated, or there are too many.
    pub fn check(&self, chosen: &[String]) -> Result<Vec<usize>> {
        let refuse = |message: String| Err(Error::new(ErrorCode::Model, message));
        let mut places = Vec::new();
        for id in chosen {
            match self.options.iter().position(|option| option.id == *id) {
                None => {
                    return refuse(format!(
                        "it chose `{}`, which was not offered",
                        excerpt(id, 80)
                    ));
                }
                Some(place) if places.contains(&place) => {
                    return refuse(format!("it chose `{id}` twice"));
                }
                Some(place) => places.push(place),
            }
        }
        match places.len() > self.max_selections {
            true => refuse(format!(
                "it chose {} options, and may choose {}",
                places.len(),
                self.max_selections
            )),
            false => Ok(places),
        }
    }
}

/// The choices that a decision backend is asked about. By default there are none.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DecisionPolicy {
    /// Whether the other switches count.
    pub enabled: bool,
    /// Among the tools of the best routes.
    pub tool_selection: bool,
    /// Among the best routes.
    pub endpoint_selection: bool,
    /// Among the fields of the chosen route.
    pub field_selection: bool,
    /// Whether the chosen route and fields answer the request.
    pub evidence_sufficiency: bool,
    /// What happens when the backend gives no usable answer.
    pub fallback: DecisionFallback,
}

/// What happens when a model gives no usable answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DecisionFallback {
    /// The planner's own choice stands, with a warning.
    #[default]
    Deterministic,
    /// Planning fails.
    Error,
}
