//! Servers that differ from the reference one, which `cargo xtask qualify` tests against.
#![cfg(test)]

use schemarouter_core::{Call, Host, Imported, Json, Result, SourceAdapter, Tool};
use schemarouter_executor::{Executor, RunOptions, SingleTool};
use schemarouter_optimade::{OptimadeAdapter, OptimadeSource};
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, ResponseTemplate, matchers::path};

async fn serving(replies: &[(&str, Value)]) -> MockServer {
    let server = MockServer::start().await;
    for (at, reply) in replies {
        let body = reply.as_str().map_or(reply.to_string(), str::to_owned);
        Mock::given(path(*at))
            .respond_with(ResponseTemplate::new(200).set_body_raw(body, "application/vnd.api+json"))
            .mount(&server)
            .await;
    }
    server
}

async fn read(server: &MockServer) -> Result<Imported> {
    OptimadeAdapter
        .read(
            &Json::of(&OptimadeSource::new(server.uri()))?,
            &Host::default(),
        )
        .await
}

fn info(is_index: bool) -> Value {
    let attributes = json!({"api_version": "1.2.0", "is_index": is_index, "entry_types_by_format": {"json": ["structures"]}, "available_licenses": ["CC-BY-4.0"]});
    json!({"data": {"attributes": attributes}, "meta": {"provider": {"name": "A lab", "prefix": "lab"}}})
}

#[tokio::test]
async fn provider_properties_units_and_warnings_arrive() {
    let properties = json!({"_lab_band_gap": {"type": ["number", "null"], "x-optimade-type": "float", "x-optimade-unit": "eV"}});
    let found = r#"{"data": [{"id": "a", "type": "structures", "attributes": {"_lab_band_gap": 1.10}}], "meta": {"warnings": [{"detail": "partial"}]}}"#;
    let server = serving(&[
        ("/v1/info", info(false)),
        (
            "/v1/info/structures",
            json!({"data": {"properties": properties}}),
        ),
        ("/v1/structures", found.into()),
    ])
    .await;
    let imported = read(&server).await.unwrap();
    assert_eq!(
        (
            imported.spec.provenance.provider.as_deref(),
            imported.spec.provenance.license.as_deref()
        ),
        (Some("A lab"), Some("CC-BY-4.0"))
    );
    let invoker = OptimadeAdapter
        .connect(&imported.binding.unwrap(), &Host::default())
        .unwrap();
    let tool = SingleTool {
        tool: Tool::new(imported.spec).unwrap(),
        invoker,
    };
    let call = Call::new("lab.search_structures".parse().unwrap())
        .argument("filter", "a>1&b")
        .field("_lab_band_gap".parse().unwrap());
    let result = Executor::default()
        .run(&tool, &[call], &RunOptions::default())
        .await
        .results
        .remove(0);
    assert_eq!(
        (result.data.text(), &*result.warnings[0]),
        (r#"[{"_lab_band_gap":1.10}]"#, "the provider warns: partial")
    );
    assert_eq!(result.units.into_values().collect::<Vec<_>>(), ["eV"]);
    assert_eq!(
        server
            .received_requests()
            .await
            .unwrap()
            .pop()
            .unwrap()
            .url
            .query(),
        Some("filter=a%3E1%26b&response_fields=_lab_band_gap")
    );
}

#[tokio::test]
async fn an_index_lists_its_children() {
    let link = |id: &str, kind: &str| json!({"id": id, "attributes": {"link_type": kind, "base_url": {"href": format!("https://example.org/{id}")}}});
    let server = serving(&[
        ("/v1/info", info(true)),
        (
            "/v1/links",
            json!({"data": [link("oxides", "child"), link("top", "root")]}),
        ),
    ])
    .await;
    assert_eq!(
        read(&server).await.unwrap_err().hint.unwrap(),
        "add one of them: oxides at https://example.org/oxides"
    );
}

#[tokio::test]
async fn another_major_version_is_refused() {
    let error = read(&serving(&[("/versions", "version\r\n3\r\n2\r\n".into())]).await)
        .await
        .unwrap_err();
    assert!(error.message.contains("speaks OPTIMADE 3, 2"), "{error}");
}

#[tokio::test]
async fn only_an_explicit_false_cancels_a_next_link_and_surplus_warnings_are_counted() {
    for (more, has_next) in [(json!(false), false), (json!(1), true), (json!(null), true)] {
        let mut found = json!({"data": [], "meta": {"more_data_available": more}, "links": {"next": "?page_offset=1"}});
        found["meta"]["warnings"] = (0..23)
            .map(|at| json!({"detail": at.to_string()}))
            .collect();
        let server = serving(&[
            ("/v1/info", info(false)),
            ("/v1/info/structures", json!({"data": {"properties": {}}})),
            ("/v1/structures", found),
        ])
        .await;
        let imported = read(&server).await.unwrap();
        let tool = SingleTool {
            invoker: OptimadeAdapter
                .connect(&imported.binding.unwrap(), &Host::default())
                .unwrap(),
            tool: Tool::new(imported.spec).unwrap(),
        };
        let call = Call::new("lab.search_structures".parse().unwrap());
        let run = Executor::default()
            .run(&tool, &[call], &RunOptions::default())
            .await;
        assert_eq!(run.results[0].next_page.is_some(), has_next, "{more}");
        assert_eq!(
            run.results[0].warnings[20],
            "the provider gives 3 more warnings"
        );
    }
}

#[tokio::test]
async fn too_many_entry_types_are_refused_and_not_cut() {
    for (count, is_read) in [(100, true), (101, false)] {
        let mut info = info(false);
        let types: Vec<_> = (0..count).map(|number| format!("type{number}")).collect();
        info["data"]["attributes"]["entry_types_by_format"]["json"] = json!(types);
        let server = serving(&[("/v1/info", info)]).await;
        assert_eq!(read(&server).await.is_ok(), is_read);
    }
}
