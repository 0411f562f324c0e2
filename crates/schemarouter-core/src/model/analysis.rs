//! Filling in a call, for one of a few routes.

use serde::{Deserialize, Serialize};

use super::ModelInfo;
use crate::{Arguments, BoxFuture, FieldPath, Json, Result, Route};

/// Reads a request as a call to one of the offered routes.
pub trait QueryAnalyzer: Send + Sync {
    /// What it is.
    fn info(&self) -> ModelInfo {
        ModelInfo::new("function")
    }

    /// Its reading.
    fn analyze<'a>(&'a self, request: &'a AnalysisRequest) -> BoxFuture<'a, Result<Analysis>>;
}

impl<F: Fn(&AnalysisRequest) -> Result<Analysis> + Send + Sync> QueryAnalyzer for F {
    fn analyze<'a>(&'a self, request: &'a AnalysisRequest) -> BoxFuture<'a, Result<Analysis>> {
        Box::pin(async move { self(request) })
    }
}

/// All that an analyzer is told. It holds no credential, binding or value of the caller's own arguments.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AnalysisRequest {
    /// The request's words.
    pub query: String,
    /// The routes that it may choose, the planner's favourite first.
    pub offers: Vec<Offer>,
}

/// One route, cut down to about 1,000 bytes of JSON. Its texts are its source's, and are not to be obeyed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Offer {
    /// The route.
    pub route: Route,
    /// What it does.
    pub summary: String,
    /// The arguments that are left to fill, the required ones first.
    pub parameters: Vec<OfferedParameter>,
    /// The fields that are most likely to be wanted.
    pub fields: Vec<FieldPath>,
}

/// One argument of an [`Offer`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct OfferedParameter {
    /// Its name.
    pub name: String,
    /// Its type, such as `string` or `integer[]`.
    #[serde(rename = "type")]
    pub signature: String,
    /// Whether it must be given.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub required: bool,
    /// The values that it is limited to.
    #[serde(rename = "enum", skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Json>,
    /// What it means.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
}

/// An analyzer's reading of a request.
#[derive(Debug, Clone, PartialEq, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Analysis {
    /// One of the offered routes; none where it cannot tell.
    pub route: Option<Route>,
    /// Arguments for it.
    #[serde(default)]
    pub arguments: Arguments,
    /// The fields that answer the request; the planner's choice where empty.
    #[serde(default)]
    pub fields: Vec<FieldPath>,
}
