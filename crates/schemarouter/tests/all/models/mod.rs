//! Models choose among what they are offered, and no answer of theirs widens a plan.

mod analyzer;
mod decisions;
mod embedder;

use std::sync::Arc;

use parking_lot::Mutex;
use schemarouter::{
    Config, IfExists, Json, OpenApiSource, Plan, PlanRequest, Result, Router, RouterBuilder,
    core::{
        SourceSettings,
        model::{
            Analysis, AnalysisRequest, DecisionFallback, DecisionPolicy, DecisionRequest, Question,
        },
    },
};

const TRACKER: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../fixtures/openapi/tracker.json"
);
const READ: &str = "list the issues in acme/app";
const ROUTES: DecisionPolicy = DecisionPolicy {
    enabled: true,
    tool_selection: false,
    endpoint_selection: true,
    field_selection: false,
    evidence_sufficiency: false,
    fallback: DecisionFallback::Deterministic,
};

async fn with_tracker(builder: RouterBuilder) -> Router {
    let router = builder.build();
    router
        .add_source(
            &OpenApiSource::new(TRACKER).to_source().unwrap(),
            IfExists::Replace,
        )
        .await
        .unwrap();
    router
}

async fn planned(builder: RouterBuilder, request: impl Into<PlanRequest>) -> Result<Plan> {
    with_tracker(builder).await.plan(&request.into()).await
}

#[tokio::test]
async fn models_see_nothing_that_is_denied_withheld_or_the_callers_own() {
    let seen = Arc::new(Mutex::new(String::new()));
    let (by_backend, by_analyzer) = (seen.clone(), seen.clone());
    let decide = move |request: &DecisionRequest| {
        by_backend.lock().push_str(Json::of(request)?.text());
        Ok(Vec::from_iter(
            (request.question == Question::Evidence).then(|| "sufficient".to_owned()),
        ))
    };
    let analyze = move |request: &AnalysisRequest| {
        by_analyzer.lock().push_str(Json::of(request)?.text());
        Ok(Analysis::default())
    };
    let config = Config::parse(
        "policy.deny = ['*.pulls/*']\n[[route]]\nmatch = 'tracker.*'\nwithhold = ['user.login', \
         'login']",
    )
    .unwrap();
    let policy = DecisionPolicy {
        field_selection: true,
        evidence_sufficiency: true,
        ..ROUTES
    };
    let builder = Router::builder()
        .config(config)
        .decision_backend(decide, policy)
        .analyzer(analyze, DecisionFallback::Error);
    planned(
        builder,
        PlanRequest::new(READ).argument("labels", Json::parse(r#"["private-label"]"#).unwrap()),
    )
    .await
    .unwrap();
    let seen = seen.lock();
    assert_eq!(
        [
            "issues/get",
            "title",
            "sufficient",
            "pulls",
            "\"user.login",
            "private-label"
        ]
        .map(|text| seen.contains(text)),
        [true, true, true, false, false, false],
        "{seen}"
    );
}
