//! What a decision backend's choice may change.

use schemarouter::{
    Effect, Error, ErrorCode, FELL_BACK, OpenApiSource, Plan, PlanStatus, Result, Router,
    RouterBuilder,
    core::{
        BoxFuture,
        model::{DecisionBackend, DecisionFallback, DecisionPolicy, DecisionRequest},
    },
};

use super::{READ, ROUTES, TRACKER, planned, with_tracker};

fn choosing(ids: &'static [&str], policy: DecisionPolicy) -> RouterBuilder {
    Router::builder().decision_backend(
        |_: &DecisionRequest| Ok(ids.iter().map(ToString::to_string).collect()),
        policy,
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
