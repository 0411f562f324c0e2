use schemarouter_core::Host;
use schemarouter_models::{Prompt, propose, read_page};
use serde_json::{Value, json};

const PAGE: &str = "<!doctype html><html><head><script>DELETE /everything</script></head><body>
    <h2><code>GET /books/:isbn/loans</code></h2><p>Lists a book&#39;s loans.
    Pass <b>overdue</b> to keep late ones. Each has a <code>due_date</code>.</p></body></html>";

#[tokio::test]
async fn only_what_the_page_bears_out_is_proposed() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    std::fs::write(&file, PAGE).unwrap();
    let page = read_page(file.to_str().unwrap(), Host::default())
        .await
        .unwrap();
    let quote = "GET /books/:isbn/loans";
    let parameters = json!([
        {"name": "overdue", "location": "query", "type": "boolean", "quote": "book's loans. Pass overdue to keep"},
        {"name": "admin", "location": "query", "quote": "Pass admin"},
        {"name": "due", "location": "query", "quote": "Pass overdue"},
    ]);
    let answer = json!({"endpoints": [
        {"method": "GET", "path": "/books/:isbn/loans", "quote": quote, "parameters": parameters, "fields": [{"name": "due_date", "quote": "Each has a due_date"}]},
        {"method": "DELETE", "path": "/books/:isbn/loans", "quote": quote},
        {"method": "GET", "path": "/books", "quote": quote},
        {"method": "GET", "path": "/loans", "quote": quote},
        {"method": "DELETE", "path": "/everything", "quote": "DELETE /everything"},
        {"method": "GET", "path": "https://elsewhere.test/", "quote": quote},
    ]});
    let proposal = propose(&|_: &Prompt| Ok(answer.to_string()), "library", &page)
        .await
        .unwrap();
    assert_eq!(
        (proposal.endpoints, proposal.dropped.len()),
        (vec!["GET /books/{isbn}/loans".to_owned()], 7)
    );
    let document: Value = proposal.document.read().unwrap();
    let parameters = document["paths"]["/books/{isbn}/loans"]["get"]["parameters"]
        .as_array()
        .unwrap();
    assert_eq!(
        parameters
            .iter()
            .map(|parameter| &parameter["name"])
            .collect::<Vec<_>>(),
        ["isbn", "overdue"]
    );
    assert_eq!(document.get("servers"), None);

    let error = propose(
        &|_: &Prompt| Ok(answer.to_string()),
        "library",
        "Nothing here.",
    )
    .await
    .unwrap_err();
    assert!(error.message.contains("not on the page"), "{error}");
}

#[tokio::test]
async fn a_quotation_cannot_be_cut_to_say_something_else() {
    let page = "DELETE /carts/{id}/items-old. There is no PUT here; use GET/orders/:id.\n\ncurl -X POST \"https://shop.test/v1/refunds?dry=1\" get /coupons";
    for (method, path, quote, is_kept) in [
        ("DELETE", "/carts/{id}/items-old", "DELETE /carts", true),
        ("DELETE", "/carts", "DELETE /carts", false),
        (
            "DELETE",
            "/carts/{id}/items",
            "DELETE /carts/{id}/items",
            false,
        ),
        (
            "PUT",
            "/orders/{id}",
            "no PUT here; use GET /orders/:id",
            false,
        ),
        ("DELETE", "/orders/{id}", page, false),
        ("GET", "/orders/{id}", "GET /orders/:id", true),
        ("POST", "/refunds", "curl -X POST", true),
        ("GET", "/coupons", "get /coupons", true),
    ] {
        let answer = json!({"endpoints": [{"method": method, "path": path, "quote": quote}]});
        assert_eq!(
            propose(&|_: &Prompt| Ok(answer.to_string()), "shop", page)
                .await
                .is_ok(),
            is_kept,
            "{method} {path}"
        );
    }
}
