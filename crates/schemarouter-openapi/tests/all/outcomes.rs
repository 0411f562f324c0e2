use schemarouter_core::Outcome;
use serde_json::json;
use wiremock::{
    Mock, ResponseTemplate,
    matchers::{any, method},
};

use crate::api::{Api, one};

#[tokio::test]
async fn a_write_made_by_get_is_in_doubt_after_a_server_error() {
    let mut description = one("get", "/items/delete", json!({}));
    description["paths"]["/items/delete"]["get"]["summary"] = "Delete an item".into();
    let api = Api::new(description).await;
    Mock::given(any())
        .respond_with(ResponseTemplate::new(500))
        .mount(&api.server)
        .await;
    assert_eq!(api.run(api.call("{}"), 1).await.outcome, Outcome::Unknown);
}

#[tokio::test]
async fn a_link_in_the_result_of_a_303_is_not_offered_for_posting() {
    let api = Api::new(one("post", "/reports", json!({}))).await;
    let elsewhere = ResponseTemplate::new(303).insert_header("location", "/v1/reports/1");
    let report = ResponseTemplate::new(200).set_body_json(json!({"rows": [1], "next": "?page=2"}));
    for (verb, answer) in [("POST", elsewhere), ("GET", report)] {
        Mock::given(method(verb))
            .respond_with(answer)
            .mount(&api.server)
            .await;
    }
    let result = api.run(api.call("{}"), 1).await;
    assert_eq!(result.data.get("rows").unwrap().text(), "[1]");
    assert_eq!(result.next_page.unwrap().url, None);
}
