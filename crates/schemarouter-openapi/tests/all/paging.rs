use serde_json::{Value, json};
use wiremock::{Mock, ResponseTemplate, matchers::any};

use crate::api::{Api, one, target};

async fn listing(first: ResponseTemplate, last: Value) -> Api {
    let parameters: Vec<_> = ["page", "cursor", "pageToken", "starting_after"]
        .iter()
        .map(|name| json!({"name": name, "in": "query", "schema": {"type": "string"}}))
        .collect();
    let api = Api::new(one("get", "/items", json!({"parameters": parameters}))).await;
    Mock::given(any())
        .respond_with(first)
        .up_to_n_times(1)
        .with_priority(1)
        .mount(&api.server)
        .await;
    Mock::given(any())
        .respond_with(ResponseTemplate::new(200).set_body_json(last))
        .mount(&api.server)
        .await;
    api
}

#[tokio::test]
async fn each_way_of_paging_is_announced_and_followed() {
    let body = |mut marks: Value| {
        marks["data"] = json!([{"id": "a"}]);
        ResponseTemplate::new(200).set_body_json(marks)
    };
    let cases = [
        (
            body(json!({})).insert_header(
                "link",
                r#"</v1/items?page=1>; rel="prev", </v1/other?page=2>; rel="next""#,
            ),
            "/other?page=2",
        ),
        // A link to another origin gives only its arguments.
        (
            body(json!({}))
                .insert_header("link", r#"<https://example.com/items?page=2>; rel="next""#),
            "/items?page=2",
        ),
        (
            body(json!({"links": {"next": {"href": "?page=2"}}})),
            "/items?page=2",
        ),
        (
            body(json!({"@odata.nextLink": "/v1/items?$skip=1"})),
            "/items?$skip=1",
        ),
        (
            body(json!({"has_more": 1, "next": "?page=2"})),
            "/items?page=2",
        ),
        (body(json!({"NEXT_PAGE": "?page=2"})), "/items?page=2"),
        (
            body(json!({"has_more": "maybe", "next": "?page=2"})),
            "/items?page=2",
        ),
        (
            body(json!({"facets": {"has_more": false}, "next": "?page=2"})),
            "/items?page=2",
        ),
        (
            body(json!({"facets": {"meta": {"has_more": false}}, "next_cursor": "c"})),
            "/items?cursor=c",
        ),
        (body(json!({"nextPageToken": "t"})), "/items?pageToken=t"),
        (
            body(json!({"response_metadata": {"next_cursor": "c"}})),
            "/items?cursor=c",
        ),
        (body(json!({"has_more": true})), "/items?starting_after=a"),
    ];
    for (first, expected) in cases {
        let last = json!({"data": [{"id": "b"}], "next": null});
        let api = listing(first.clone(), last.clone()).await;
        assert!(
            api.run(api.call("{}"), 1).await.next_page.is_some(),
            "{expected}"
        );
        let api = listing(first, last).await;
        let result = api.run(api.call("{}"), 5).await;
        assert_eq!(
            (result.data.get("data").unwrap().text(), result.next_page),
            (r#"[{"id":"a"},{"id":"b"}]"#, None),
            "{expected}"
        );
        assert_eq!(target(&api.received().await[1]), expected);
    }
}

#[tokio::test]
async fn a_last_page_or_a_single_record_has_no_next() {
    for reply in [
        json!({"data": [], "next_cursor": ""}),
        json!({"data": [1], "next_cursor": 0}),
        json!({"data": [1], "next_page": "0"}),
        json!({"data": [1], "has_more": false, "next_cursor": "c"}),
        json!({"data": [1], "meta": {"has_more": false}, "next": "?page=2"}),
        json!({"data": {"items": [1], "has_more": false, "next_cursor": "c"}}),
        json!({"next": "/v1/items/2"}),
    ] {
        let api = listing(ResponseTemplate::new(200).set_body_json(&reply), json!([])).await;
        assert_eq!(api.run(api.call("{}"), 1).await.next_page, None, "{reply}");
    }
}

#[tokio::test]
async fn json_served_as_text_has_its_next_page() {
    let first = ResponseTemplate::new(200).set_body_string(r#"{"items": [1], "next": "?page=2"}"#);
    let api = listing(first, json!([])).await;
    let next = api.run(api.call("{}"), 1).await.next_page.unwrap();
    assert_eq!(next.arguments["page"].plain(), "2");
}
