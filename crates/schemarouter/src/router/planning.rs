//! Searching and planning, with whatever models the router has awaited between the planner's stages.

use std::sync::Arc;

use schemarouter_core::{Candidate, Plan, PlanRequest, PlanStatus, PlannedCall, Result};
use schemarouter_planner::{Advice, Advised, Loader};
use serde::Serialize;

use super::{
    Router,
    sense::Heard,
    snapshot::{MAX_ATTEMPTS, Snapshot},
};

/// How a warning ends that says that a model was asked, and gave no usable answer.
pub const FELL_BACK: &str = "the planner's own choice stands";
const MODEL_HINT: &str = "say more, or name a route; `schemarouter model install` adds a model \
                          that understands everyday wording";

/// What a search found.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Found<T = Candidate> {
    /// The request's words.
    pub query: String,
    /// The routes, best first.
    pub candidates: Vec<T>,
    /// What the caller should know.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

/// One request on one snapshot.
pub(super) struct Sitting<'a> {
    pub(super) router: &'a Router,
    pub(super) snapshot: Arc<Snapshot>,
    heard: Result<Option<Heard>>,
}

impl Router {
    /// The routes that fit a request, best first.
    pub async fn search(&self, request: &PlanRequest, limit: usize) -> Result<Found> {
        self.find(request, |catalog, _| catalog.search(request, limit))
            .await
    }

    /// The routes that fit a request, each with the call that the request would make of it.
    pub async fn sketch(
        &self,
        request: &PlanRequest,
        limit: usize,
    ) -> Result<Found<(Candidate, PlannedCall)>> {
        self.find(request, |catalog, load| {
            catalog.sketch(request, limit, load)
        })
        .await
    }

    /// The calls that answer a request. No tool is called.
    pub async fn plan(&self, request: &PlanRequest) -> Result<Plan> {
        let (sitting, own) = self
            .sit(request, |catalog, load| catalog.plan(request, load))
            .await?;
        let mut plan = sitting.consult(request, own).await?;
        plan.warnings.extend(sitting.warning());
        let is_weak = plan.status >= PlanStatus::Ambiguous && !sitting.snapshot.tools.is_empty();
        if is_weak && self.0.models.is_suggested && self.0.models.embedder.is_none() {
            plan.warnings.push(MODEL_HINT.to_owned());
        }
        Ok(plan)
    }

    async fn find<T>(
        &self,
        request: &PlanRequest,
        work: impl Fn(Advised<'_>, &Loader<'_>) -> Result<Vec<T>>,
    ) -> Result<Found<T>> {
        let (sitting, candidates) = self.sit(request, work).await?;
        Ok(Found {
            query: request.query.clone(),
            candidates,
            warnings: sitting.warning().into_iter().collect(),
        })
    }

    /// Does `work` on the current snapshot, and again if it failed because that became outdated.
    async fn sit<T>(
        &self,
        request: &PlanRequest,
        work: impl Fn(Advised<'_>, &Loader<'_>) -> Result<T>,
    ) -> Result<(Sitting<'_>, T)> {
        let mut attempts = 1;
        loop {
            let snapshot = self.snapshot()?;
            let sitting = Sitting {
                router: self,
                heard: self.hear(&snapshot, request).await,
                snapshot,
            };
            let outcome = sitting.with(Advice::default(), &work);
            if outcome.is_ok()
                || attempts == MAX_ATTEMPTS
                || self.0.registry.version()? == sitting.snapshot.version
            {
                return Ok((sitting, outcome?));
            }
            attempts += 1;
        }
    }
}

impl Sitting<'_> {
    /// Does `work` on the catalog, with `advice` and what the sentence model has said.
    pub(super) fn with<T>(
        &self,
        advice: Advice<'_>,
        work: impl FnOnce(Advised<'_>, &Loader<'_>) -> Result<T>,
    ) -> Result<T> {
        let (shared, heard) = (
            &self.router.0,
            self.heard.as_ref().ok().and_then(Option::as_ref),
        );
        let advice = Advice {
            sense: heard.and_then(|heard| heard.sense(&self.snapshot)),
            ..advice
        };
        work(self.snapshot.catalog(shared)?.advised(&advice), &|route| {
            Ok(self.snapshot.endpoint(shared, route)?.1)
        })
    }

    fn warning(&self) -> Option<String> {
        self.heard
            .as_ref()
            .err()
            .map(|error| format!("the sentence model failed: {error}; {FELL_BACK}"))
    }
}
