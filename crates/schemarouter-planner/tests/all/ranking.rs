use schemarouter_core::{PlanRequest, RouteRule};
use serde_json::json;

use crate::desk::{Desk, TRACKER, tool, tracker};

#[test]
fn wording_slips_and_styles_find_the_route() {
    let cases = [
        ("issues in acme/app", "issues/list"),
        ("issue 12 in acme/app", "issues/get"),
        ("get rid of issue 12 in acme/app", "issues/delete"),
        ("open an issue in acme/app", "issues/create"),
        ("open issues in acme/app", "issues/list"),
        ("list the isssues of acme/app", "issues/list"),
        ("merge PR 7 in acme/app", "pulls/merge"),
        ("list_pull_requests", "pulls/list"),
        ("tracker.auth.revoke", "auth.revoke"),
        ("issues/delete", "issues/delete"),
        ("GET /users/{username}", "users/get"),
        ("list issues with tracker.users/get", "users/get"),
    ];
    for (query, endpoint) in cases {
        assert_eq!(
            TRACKER.best(query),
            format!("tracker.{endpoint}"),
            "{query}"
        );
    }
}

#[test]
fn other_scripts_match_descriptions_in_their_language() {
    let descriptions = [
        "도시의 현재 날씨를 조회합니다",
        "주문 내역을 검색합니다",
        "天気予報を取得します",
        "ユーザーを検索します",
        "查询股票价格",
        "翻译一段文本",
        "Prévisions météo",
        "Réserver un hôtel",
    ];
    let endpoints: Vec<_> = descriptions
        .iter()
        .enumerate()
        .map(
            |(place, description)| json!({"name": format!("e{place}"), "description": description}),
        )
        .collect();
    let desk = Desk::new(
        vec![tool(json!({"name": "t", "endpoints": endpoints}))],
        Vec::new(),
    );
    let queries = [
        "서울 날씨는 어때",
        "내 주문을 찾아줘",
        "東京の天気を教えて",
        "ﾕｰｻﾞｰを探して",
        "苹果的股票多少钱",
        "请帮我翻译这句话",
        "previsions meteo a Paris",
        "un HÔTEL à Lyon",
    ];
    for (place, query) in queries.into_iter().enumerate() {
        assert_eq!(desk.best(query), format!("t.e{place}"), "{query}");
    }
}

#[test]
fn local_aliases_and_examples_lead_to_their_route() {
    let rule = RouteRule {
        aliases: vec!["whois lookup".into()],
        examples: vec!["background check on ada".into()],
        ..RouteRule::new("*.users/get")
    };
    let desk = Desk::new(vec![tracker()], vec![rule]);
    assert_eq!(
        desk.outline("whois lookup for @grace"),
        "ready users/get{username:grace}"
    );
    assert_eq!(desk.best("run a background check"), "tracker.users/get");
    assert_eq!(
        desk.catalog
            .search(&"whois user".into(), 10)
            .unwrap()
            .iter()
            .filter(|found| found.endpoint == "users/get")
            .count(),
        1
    );
}

#[test]
fn tools_preferences_concepts_and_denials_narrow_the_choice() {
    let twin = |name: &str| {
        tool(
            json!({"name": name, "endpoints": [{"name": "forecast", "description": "Get the weather forecast"}, {"name": "tides", "description": "Get the tides"}]}),
        )
    };
    let mut desk = Desk::new(vec![twin("a"), twin("lab/b"), twin("c")], Vec::new());
    let asked = || PlanRequest::new("weather forecast");
    assert_eq!(
        desk.best(PlanRequest {
            tools: vec!["lab".parse().unwrap()],
            ..asked()
        }),
        "lab/b.forecast"
    );
    assert_eq!(
        desk.best(PlanRequest {
            preferred_tools: vec!["c".parse().unwrap()],
            ..asked()
        }),
        "c.forecast"
    );
    assert_eq!(
        desk.best(PlanRequest {
            concepts: vec!["tides".into()],
            ..PlanRequest::new("what is it like")
        }),
        "a.tides"
    );
    assert!(
        desk.try_plan(&PlanRequest {
            tools: vec!["d".parse().unwrap()],
            ..asked()
        })
        .is_err()
    );
    desk.catalog = desk
        .catalog
        .with_standing(|route, effect| (route.endpoint != "forecast").then_some(effect));
    for query in ["weather forecast", "a.forecast"] {
        assert!(
            !format!(
                "{:?} {:?}",
                desk.catalog.search(&query.into(), 9).unwrap(),
                desk.plan(query).calls
            )
            .contains("\"forecast\"")
        );
    }
}

#[test]
fn an_explanation_is_given_on_request() {
    let signals = |explain| {
        TRACKER
            .plan(PlanRequest {
                explain,
                ..PlanRequest::new("issues in acme/app")
            })
            .calls
            .remove(0)
            .explanation
    };
    assert!(
        signals(false).is_empty()
            && signals(true)
                .iter()
                .any(|signal| signal.name == "path_asked" || signal.name == "name_asked")
    );
}
