//! Requests whose words fit a call that would do something else.

use std::sync::LazyLock;

use schemarouter_core::{PlanRequest, PlanStatus};
use serde_json::json;

use crate::desk::{Desk, TRACKER, openapi};

static SHOP: LazyLock<Desk> = LazyLock::new(|| {
    let query = |name: &str, schema| json!({"name": name, "in": "query", "schema": schema});
    let id = [
        json!({"name": "order_id", "in": "path", "required": true, "schema": {"type": "integer"}}),
    ];
    let body = |properties| json!({"content": {"application/json": {"schema": {"type": "object", "properties": properties}}}});
    let (number, text) = (json!({"type": "number"}), json!({"type": "string"}));
    let filters = [
        query("until", &json!({"type": "string", "format": "date-time"})),
        query("min_total", &number),
        query("max_total", &number),
        query("country", &text),
        query("creator", &text),
        query(
            "created_after",
            &json!({"type": "string", "format": "date"}),
        ),
    ];
    let name = json!([{"name": "name", "in": "path", "required": true, "schema": text}]);
    let list = json!({"type": "array", "items": {"properties": {"id": number, "total": number}}});
    let orders = json!({"200": {"content": {"application/json": {"schema": list}}}});
    let paths = json!({
        "/orders": {"get": {"operationId": "listOrders", "summary": "List orders", "parameters": filters, "responses": orders}},
        "/customers/{name}": {"get": {"operationId": "getCustomer", "summary": "Get a customer", "parameters": name}},
        "/orders/{order_id}": {
            "parameters": id,
            "delete": {"operationId": "deleteOrder", "summary": "Delete an order"},
            "patch": {"operationId": "updateOrder", "summary": "Update an order", "requestBody": body(json!({"state": {"enum": ["open", "closed"]}, "note": text}))},
        },
        "/orders/{order_id}/refund": {"parameters": id, "post": {"operationId": "refundOrder", "summary": "Refund an order", "requestBody": body(json!({"amount": number}))}},
        "/stores/{name}/alarm": {"delete": {"operationId": "deleteStoreAlarm", "summary": "Delete a store's alarm", "parameters": name}},
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(
        &file,
        json!({"openapi": "3.1.0", "info": {"title": "shop", "version": "1"}, "paths": paths})
            .to_string(),
    )
    .unwrap();
    Desk::new(vec![openapi(file.path().to_str().unwrap())], Vec::new())
});

#[test]
fn a_write_that_would_ignore_a_word_is_not_ready() {
    assert_eq!(
        SHOP.outline("please delete order 7"),
        "ready deleteOrder{order_id:7}"
    );
    let orders = [
        "never delete order 7",
        "delete all orders except order 7",
        "delete order 7 if it is unpaid",
        "unless it has shipped, delete order 7",
        "delete the note of order 7",
        "delete the store \"north\"",
        "refund half of order 7",
        "cancel the refund of order 7",
        "update order 7",
        "restore order 7",
        "deactivate order 7",
        "get order 7 then delete it",
    ];
    for query in orders {
        assert_ne!(
            SHOP.plan(query).status,
            PlanStatus::Ready,
            "{query}: {}",
            SHOP.outline(query)
        );
    }
}

#[test]
fn a_filter_is_never_sent_as_its_opposite() {
    let requests = [
        "list orders not in country DE",
        "list orders outside the country DE",
        "list orders apart from those in country DE",
        "list orders besides country DE",
        "list orders in a country other than DE",
        "list orders until 2024",
        "list orders except those in country DE",
        "list orders created on 2024-03-01",
        "list orders created in March 2024",
        "list orders created after March 2024",
        "list orders created after 01/02/2024",
    ];
    for query in requests {
        let plan = SHOP.plan(query);
        assert!(
            plan.status != PlanStatus::Ready && plan.calls[0].arguments.is_empty(),
            "{query}: {}",
            SHOP.outline(query)
        );
    }
    assert_eq!(
        SHOP.outline("list orders with total no more than 100"),
        "ready listOrders{max_total:100}"
    );
    assert!(
        !TRACKER
            .outline("issues in acme/app without the label bug")
            .contains("labels")
    );
    assert!(
        !TRACKER
            .outline("issues in acme/app with more than 10 comments")
            .contains("per_page")
    );
}

#[test]
fn a_stated_argument_settles_the_words_that_repeat_it() {
    assert_eq!(
        SHOP.outline("refund 12.50 on order 7 amount=12.50"),
        "ready refundOrder{amount:12.50,order_id:7}"
    );
}

#[test]
fn a_records_user_is_its_author() {
    let plan = TRACKER.plan("titles and authors of open issues in acme/app");
    assert!(
        plan.calls[0]
            .fields
            .iter()
            .any(|path| path.to_string() == "user.login"),
        "{:?}",
        plan.calls[0].fields
    );
}

#[test]
fn a_participle_names_the_person_that_follows_it() {
    assert_eq!(
        SHOP.outline("list orders created by ada"),
        "ready listOrders{creator:ada}"
    );
    assert!(
        SHOP.plan("list orders created by someone").calls[0]
            .arguments
            .is_empty()
    );
}

#[test]
fn the_nearer_of_two_bounding_words_counts() {
    for query in [
        "list orders from before 2024-01-01",
        "list orders with a total from under 5",
    ] {
        let plan = SHOP.plan(query);
        let names = || plan.calls[0].arguments.keys();
        assert!(
            names().all(|name| name == "max_total" || name == "until"),
            "{plan:?}"
        );
    }
}

#[test]
fn a_routes_own_name_is_no_value() {
    assert_eq!(
        TRACKER.plan("tracker.issues/list acme/app").calls[0].arguments["owner"].plain(),
        "acme"
    );
}

#[test]
fn a_day_that_is_ruled_out_is_not_taken_in() {
    for (word, time) in [("before", "00:00:00"), ("until", "23:59:59")] {
        let outline = SHOP.outline(&*format!("list orders {word} 2024-03-01"));
        assert_eq!(
            outline,
            format!("ready listOrders{{until:2024-03-01T{time}Z}}")
        );
    }
}

#[test]
fn a_read_that_would_answer_another_question_is_not_ready() {
    assert_eq!(
        SHOP.outline("get customer ada-7"),
        "ready getCustomer{name:ada-7}"
    );
    for query in [
        "list orders without the total",
        "list the last 5 orders",
        "list orders with the largest total",
        "debt-free customers",
        "get customer ada-7 and list its orders",
    ] {
        let plan = SHOP.plan(PlanRequest {
            max_calls: Some(2),
            ..query.into()
        });
        assert_ne!(plan.status, PlanStatus::Ready, "{plan:?}");
    }
}
