//! Models choose among what they are offered, and no answer of theirs widens a plan.

use std::sync::Arc;

use parking_lot::Mutex;
use schemarouter::{
    Config, Effect, Error, ErrorCode, FELL_BACK, Home, IfExists, Json, OpenApiSource, Plan,
    PlanRequest, PlanStatus, Result, Router, RouterBuilder,
    core::{
        BoxFuture, Origin, SourceSettings,
        model::{
            Analysis, AnalysisRequest, DecisionBackend, DecisionFallback, DecisionPolicy,
            DecisionRequest, Embedder, ModelInfo, Question,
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

fn choosing(ids: &'static [&str], policy: DecisionPolicy) -> RouterBuilder {
    Router::builder().decision_backend(
        |_: &DecisionRequest| Ok(ids.iter().map(ToString::to_string).collect()),
        policy,
    )
}

fn reading(answer: &'static str) -> RouterBuilder {
    Router::builder().analyzer(
        |_: &AnalysisRequest| Json::parse(answer)?.read::<Analysis>(),
        DecisionFallback::Deterministic,
    )
}

struct Silent;

impl DecisionBackend for Silent {
    fn decide<'a>(&'a self, _: &'a DecisionRequest) -> BoxFuture<'a, Result<Vec<String>>> {
        Box::pin(std::future::pending())
    }
}

#[tokio::test]
async fn a_backend_settles_a_read_and_its_fields() {
    let plan = planned(choosing(&["tracker.pulls/list"], ROUTES), READ)
        .await
        .unwrap();
    assert_eq!(
        (plan.status, &*plan.calls[0].endpoint),
        (PlanStatus::Ready, "pulls/list")
    );
    assert_eq!(plan.calls[0].arguments["repo"].plain(), "app");

    let fields = DecisionPolicy {
        endpoint_selection: false,
        field_selection: true,
        ..ROUTES
    };
    let call = planned(choosing(&["state"], fields), READ)
        .await
        .unwrap()
        .calls
        .remove(0);
    let names: Vec<_> = call.fields.iter().map(ToString::to_string).collect();
    assert_eq!(
        (names.join(" "), call.supporting_fields.len()),
        ("id number state".to_owned(), 2)
    );

    let evidence = DecisionPolicy {
        endpoint_selection: false,
        evidence_sufficiency: true,
        ..ROUTES
    };
    assert_eq!(
        planned(choosing(&["sufficient"], evidence), READ)
            .await
            .unwrap()
            .status,
        PlanStatus::Ready
    );
    assert_eq!(
        planned(choosing(&["insufficient"], evidence), READ)
            .await
            .unwrap()
            .status,
        PlanStatus::Ambiguous
    );

    let off = DecisionPolicy {
        enabled: false,
        ..ROUTES
    };
    assert_eq!(
        planned(choosing(&["tracker.pulls/list"], off), READ)
            .await
            .unwrap(),
        planned(Router::builder(), READ).await.unwrap()
    );
}

#[tokio::test]
async fn a_backend_picks_between_twin_tools() {
    let router = with_tracker(choosing(
        &["twin"],
        DecisionPolicy {
            tool_selection: true,
            endpoint_selection: false,
            ..ROUTES
        },
    ))
    .await;
    router
        .add(&OpenApiSource::new(TRACKER).name("twin".parse().unwrap()))
        .await
        .unwrap();
    let plan = router.plan(&READ.into()).await.unwrap();
    assert_eq!(
        (plan.status, plan.calls[0].route().to_string()),
        (PlanStatus::Ready, "twin.issues/list".to_owned())
    );
}

#[tokio::test(start_paused = true)]
async fn an_unusable_answer_leaves_the_plan_as_it_was_or_fails_it() {
    let own = planned(Router::builder(), READ).await.unwrap();
    for fallback in [DecisionFallback::Deterministic, DecisionFallback::Error] {
        let policy = DecisionPolicy { fallback, ..ROUTES };
        let broken = |_: &DecisionRequest| Err(Error::new(ErrorCode::Io, "down"));
        for (builder, cause) in [
            (
                choosing(&["tracker.issues/delete"], policy),
                "was not offered",
            ),
            (
                choosing(&["tracker.auth.revoke"], policy),
                "was not offered",
            ),
            (
                choosing(&["tracker.pulls/list", "tracker.pulls/list"], policy),
                "twice",
            ),
            (
                choosing(&["tracker.pulls/list", "tracker.issues/list"], policy),
                "may choose 1",
            ),
            (Router::builder().decision_backend(broken, policy), "down"),
            (
                Router::builder().decision_backend(Silent, policy),
                "no answer within 30s",
            ),
        ] {
            match planned(builder, READ).await {
                Ok(plan) => {
                    assert_eq!(
                        (fallback, plan.status, &plan.calls),
                        (DecisionFallback::Deterministic, own.status, &own.calls)
                    );
                    assert!(
                        plan.warnings[0].contains(cause) && plan.warnings[0].ends_with(FELL_BACK),
                        "{plan:?}"
                    );
                }
                Err(error) => assert_eq!(
                    (fallback, error.code, error.message.contains(cause)),
                    (DecisionFallback::Error, ErrorCode::Model, true)
                ),
            }
        }
    }
}

#[tokio::test]
async fn whatever_is_chosen_no_plan_does_more_or_readies_a_write() {
    let strength = |plan: &Plan| {
        plan.calls.first().map(|call| {
            [
                Effect::ReadOnly,
                Effect::Unclassified,
                Effect::Mutating,
                Effect::Destructive,
            ]
            .iter()
            .position(|effect| *effect == call.effect)
        })
    };
    let plain = with_tracker(Router::builder()).await;
    for place in 0..8 {
        let pick = move |request: &DecisionRequest| {
            Ok(vec![
                request.options[place % request.options.len()].id.clone(),
            ])
        };
        let router = with_tracker(Router::builder().decision_backend(
            pick,
            DecisionPolicy {
                tool_selection: true,
                field_selection: true,
                ..ROUTES
            },
        ))
        .await;
        for query in [
            READ,
            "issue 7 of acme/app",
            "how do I delete issue 7 of acme/app?",
            "create an issue \"Leak\" in acme/app",
            "merge 7 in acme/app",
            "delete issue 7 of acme/app",
            "bake a cake",
        ] {
            let (own, advised) = (
                plain.plan(&query.into()).await.unwrap(),
                router.plan(&query.into()).await.unwrap(),
            );
            assert!(strength(&advised) <= strength(&own), "{query}: {advised:?}");
            if advised.status == PlanStatus::Ready && advised.calls[0].effect != Effect::ReadOnly {
                assert_eq!(
                    (own.status, &own.calls[0].endpoint),
                    (PlanStatus::Ready, &advised.calls[0].endpoint),
                    "{query}"
                );
            }
        }
    }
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

#[tokio::test]
async fn an_analyzers_answer_is_checked_like_any_input() {
    let answer = r#"{"route": "tracker.issues/list", "arguments": {"state": "closed", "page": null, "per_page": 5}, "fields": ["title", "title"]}"#;
    let plan = planned(reading(answer), READ).await.unwrap();
    let call = &plan.calls[0];
    assert_eq!(
        Json::of(&call.arguments).unwrap().text(),
        r#"{"owner":"acme","per_page":5,"repo":"app","state":"closed"}"#
    );
    assert_eq!(
        (
            plan.status,
            &call.argument_origins["state"],
            call.fields.len()
        ),
        (PlanStatus::Ready, &Origin::Model, 3)
    );

    let write = "create an issue in acme/app about the leaking roof";
    let stated = planned(
        reading(
            r#"{"route": "tracker.issues/create", "arguments": {"title": "the leaking roof"}}"#,
        ),
        write,
    )
    .await
    .unwrap();
    assert_eq!(
        stated.calls[0].arguments["title"].plain(),
        "the leaking roof"
    );
    for (query, answer, cause) in [
        (READ, r#"{"route": "tracker.issues/delete"}"#, "not offered"),
        (
            "list closed issues in acme/app",
            r#"{"route": "tracker.issues/list", "arguments": {"state": "open", "repo": "other"}}"#,
            "read otherwise",
        ),
        (
            "list issues in acme/app not labeled bug",
            r#"{"route": "tracker.issues/list", "arguments": {"labels": ["bug"]}}"#,
            "rules out",
        ),
        (
            "delete an issue of acme/app in 2024",
            r#"{"route": "tracker.issues/delete", "arguments": {"issue_number": 20}}"#,
            "`issue_number`",
        ),
        (
            write,
            r#"{"route": "tracker.issues/create", "arguments": {"title": "an issue"}}"#,
            "does not stand in the request",
        ),
        (
            write,
            r#"{"route": "tracker.issues/create", "arguments": {"title": "leak"}}"#,
            "does not stand in the request",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "arguments": {"Authorization": "x"}}"#,
            "has no argument",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "arguments": {"state": "bogus"}}"#,
            "`state` of `tracker.issues/list` is invalid",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "arguments": {"per_page": 101}}"#,
            "`per_page`",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "fields": ["salary"]}"#,
            "salary",
        ),
        (
            READ,
            r#"{"route": "tracker.issues/list", "allow": true}"#,
            "unknown field",
        ),
        (
            write,
            r#"{"route": "tracker.issues/create", "arguments": {"title": "pay me"}}"#,
            "does not stand in the request",
        ),
        (
            write,
            r#"{"route": "tracker.issues/create", "arguments": {"title": 7}}"#,
            "`title`",
        ),
    ] {
        let (own, advised) = (
            planned(Router::builder(), query).await.unwrap(),
            planned(reading(answer), query).await.unwrap(),
        );
        let essence = |plan: &Plan| {
            (
                plan.status,
                plan.calls[0].route(),
                plan.calls[0].arguments.clone(),
            )
        };
        assert_eq!(essence(&advised), essence(&own), "{answer}");
        assert!(
            advised
                .warnings
                .iter()
                .any(|warning| warning.contains(cause)),
            "{advised:?}"
        );
    }
}

/// Counts letters, and remembers what it was asked. It fails once `texts` is none.
struct Letters {
    identity: &'static str,
    texts: Mutex<Option<Vec<String>>>,
}

impl Embedder for Letters {
    fn info(&self) -> ModelInfo {
        ModelInfo::new("letters")
    }

    fn identity(&self) -> &str {
        self.identity
    }

    fn embed<'a>(&'a self, texts: &'a [String]) -> BoxFuture<'a, Result<Vec<Vec<f32>>>> {
        let noted = self
            .texts
            .lock()
            .as_mut()
            .map(|all| all.extend_from_slice(texts));
        let vectors = texts.iter().map(|text| {
            ('a'..='z')
                .map(|letter| text.matches(letter).count() as f32)
                .collect()
        });
        Box::pin(std::future::ready(
            noted
                .map(|()| vectors.collect())
                .ok_or(Error::new(ErrorCode::Model, "down")),
        ))
    }
}

#[tokio::test]
async fn each_sentence_is_embedded_once_for_a_model_and_a_failure_leaves_the_words() {
    let folder = tempfile::tempdir().unwrap();
    let home = Home::new(folder.path());
    let embedded = async |identity| {
        let letters = Arc::new(Letters {
            identity,
            texts: Mutex::new(Some(Vec::new())),
        });
        let router = with_tracker(home.untraced().unwrap().embedder(letters.clone())).await;
        let texts = letters.texts.lock().take().unwrap();
        let plan = router.plan(&READ.into()).await.unwrap();
        assert_eq!(
            (plan.status, plan.warnings),
            (
                PlanStatus::Ready,
                vec![format!("the sentence model failed: down; {FELL_BACK}")]
            )
        );
        texts
    };
    let first = embedded("one").await;
    assert!(first.len() > 30);
    assert!(embedded("one").await.is_empty());
    std::fs::write(
        folder.path().join("config.toml"),
        "[[route]]\nmatch = '*.users/get'\naliases = ['who is that']",
    )
    .unwrap();
    assert_eq!(embedded("one").await, ["who is that"]);
    assert_eq!(embedded("two").await.len(), first.len() + 1);
}

#[tokio::test]
async fn a_choice_drops_no_filter_or_field_that_the_request_states() {
    let plan = planned(
        choosing(&["tracker.pulls/list"], ROUTES),
        "list closed issues in acme/app",
    )
    .await
    .unwrap();
    assert_eq!(
        (plan.status, plan.calls[0].unused_constraints.join(" ")),
        (PlanStatus::NeedsArguments, "closed".to_owned())
    );
    let fields = DecisionPolicy {
        endpoint_selection: false,
        field_selection: true,
        ..ROUTES
    };
    let plan = planned(
        choosing(&["state"], fields),
        "titles of the issues in acme/app",
    )
    .await
    .unwrap();
    assert!(
        ["title", "state"]
            .iter()
            .all(|name| plan.calls[0].fields.contains(&name.parse().unwrap())),
        "{plan:?}"
    );
}

#[tokio::test]
async fn what_is_not_known_to_read_is_treated_as_a_write() {
    let folder = tempfile::tempdir().unwrap();
    let input = r#"{"properties": {"account": {"type": "string"}, "iban": {"type": "string"}}}"#;
    let path = folder.path().join("bank.json");
    std::fs::write(&path, format!(r#"{{"tools": [{{"name": "account_balance", "inputSchema": {input}}}, {{"name": "account_payout", "inputSchema": {input}}}]}}"#)).unwrap();
    let router =
        reading(r#"{"route": "bank.account_payout", "arguments": {"iban": "XX00"}}"#).build();
    router
        .add(&schemarouter::ToolFile { path, name: None })
        .await
        .unwrap();
    let plan = router.plan(&"balance of account 42".into()).await.unwrap();
    assert_eq!(
        (plan.status, plan.calls[0].arguments.get("iban")),
        (PlanStatus::Ambiguous, None)
    );
}
