use std::fs;

use proptest::{prelude::*, test_runner::RngSeed};
use schemarouter_core::{ErrorCode, Fingerprint, Imported, Tool};
use schemarouter_openapi::{MAX_DESCRIPTION_BYTES, OpenApiSource};
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, ResponseTemplate, matchers::path};

use crate::api::{one, read, read_bytes};

const JSON: &str = r#"{"openapi": "3.0.3", "paths": {"/국가": {"get": {"summary": "Lists 国 🌍",
  "responses": {"200": {"content": {"application/json": {"schema": {"type": "string", "enum": ["NO", "on", "2026-01-01"]}}}}}}}}}"#;
const YAML: &str = "# A comment\npaths:\n  /국가:\n    get:\n      responses:\n        200:\n          \
     content:\n            application/json:\n              schema: {enum: [NO, on, 2026-01-01], \
     type: string}\n      summary: >-\n        Lists\n        国 🌍\nopenapi: 3.0.3\n";

async fn fingerprint(bytes: impl AsRef<[u8]>) -> Fingerprint {
    Tool::new(
        read_bytes(bytes, OpenApiSource::default())
            .await
            .unwrap()
            .spec,
    )
    .unwrap()
    .fingerprint()
}

#[tokio::test]
async fn a_description_imports_alike_however_it_was_saved() {
    let clean = fingerprint(JSON).await;
    assert_eq!(fingerprint(format!("# A comment\n{JSON}")).await, clean);
    for text in [JSON, YAML] {
        let utf16: Vec<u8> = format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for saved in [
            text.as_bytes(),
            format!("\u{feff}{text}").as_bytes(),
            text.replace('\n', "\r\n").as_bytes(),
            &utf16,
        ] {
            assert_eq!(fingerprint(saved).await, clean);
        }
    }
}

#[tokio::test]
async fn what_is_no_description_gets_an_error_that_names_the_cause() {
    let levels = (1..12).map(|level| {
        format!(
            "a{level}: &a{level} [{}]\n",
            format!("*a{},", level - 1).repeat(9)
        )
    });
    let cases = [
        (JSON.split_at(60).0.to_owned(), "invalid JSON"),
        (String::new(), "no `openapi` or `swagger` version"),
        (
            r#"{"name": "package"}"#.to_owned(),
            "no `openapi` or `swagger` version",
        ),
        (format!("// exported\n{JSON}"), "starts with a comment"),
        (
            format!("/* see:\n {{a}} */ {JSON}"),
            "starts with a comment",
        ),
        (
            format!("const spec = {JSON};"),
            "before its JSON: `const spec",
        ),
        ("openapi: 4.0.0\npaths: {}".to_owned(), "version `4.0.0`"),
        (
            "openapi: 3.0.3\ninfo: {title: cut short}".to_owned(),
            "no `paths`",
        ),
        ("openapi: [3".to_owned(), "nor valid YAML"),
        (
            format!("a0: &a0 x\n{}", levels.collect::<String>()),
            "alias",
        ),
        ("[".repeat(100_000), "nested deeper"),
        (format!("a: {}", "[".repeat(100_000)), "YAML"),
    ];
    for (text, cause) in cases {
        let error = read_bytes(&text, OpenApiSource::default())
            .await
            .unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
    let huge = tempfile::NamedTempFile::new().unwrap();
    huge.as_file()
        .set_len(MAX_DESCRIPTION_BYTES as u64 + 1)
        .unwrap();
    assert_eq!(
        read(&OpenApiSource::new(huge.path().to_string_lossy()))
            .await
            .unwrap_err()
            .code,
        ErrorCode::LimitExceeded
    );
}

fn referring_to(reference: &str) -> String {
    one("get", "/", json!({"responses": {"200": {"content": {"application/json": {"schema": {"$ref": reference}}}}}})).to_string()
}

/// The fields of its one endpoint, or else the first note.
fn fields(imported: Imported) -> String {
    let note = imported
        .spec
        .compatibility
        .first()
        .map(|note| note.message.clone());
    let tool = Tool::new(imported.spec).unwrap();
    let endpoint = &tool.endpoints()[0];
    note.unwrap_or_else(|| {
        endpoint
            .fields_in(&endpoint.root_field())
            .iter()
            .map(|field| field.path.to_string())
            .collect()
    })
}

#[tokio::test]
async fn a_files_references_stay_under_its_folder() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("api/my parts")).unwrap();
    fs::write(
        root.path().join("outside.yaml"),
        "properties: {outside: {}}",
    )
    .unwrap();
    fs::write(
        root.path().join("api/my parts/a.yaml"),
        "A: {allOf: [{$ref: 'b.json#thing'}]}",
    )
    .unwrap();
    fs::write(
        root.path().join("api/my parts/b.json"),
        r#"{"x": {"$anchor": "thing", "properties": {"inside": {"$ref": "a.yaml#/A"}}}}"#,
    )
    .unwrap();
    let entry = root.path().join("api/entry.json");
    let cases = [
        ("my%20parts/a.yaml#/A", false, "inside"),
        ("../outside.yaml", false, "--ref-root"),
        ("../outside.yaml", true, "outside"),
        ("absent.yaml", false, "no such file"),
    ];
    for (reference, is_widened, expected) in cases {
        fs::write(&entry, referring_to(reference)).unwrap();
        let source = OpenApiSource {
            ref_root: is_widened.then(|| root.path().to_owned()),
            ..OpenApiSource::new(entry.to_string_lossy())
        };
        let found = fields(read(&source).await.unwrap());
        assert!(
            found == expected || (expected.contains([' ', '-']) && found.contains(expected)),
            "{reference}: {found}"
        );
    }
}

#[tokio::test]
async fn remote_references_are_opt_in_and_of_the_same_origin() {
    let elsewhere = MockServer::start().await;
    let (other_origin, file) = (
        format!("{}/part", elsewhere.uri()),
        format!("file://{}/Cargo.toml", env!("CARGO_MANIFEST_DIR")),
    );
    let cases = [
        ("part", false, "--remote-refs"),
        ("part", true, "remote"),
        (&other_origin, true, "not the approved origin"),
        (&file, true, "never reads a file"),
    ];
    for (reference, remote_refs, expected) in cases {
        let server = MockServer::start().await;
        Mock::given(path("/api"))
            .respond_with(ResponseTemplate::new(200).set_body_string(referring_to(reference)))
            .mount(&server)
            .await;
        Mock::given(path("/part"))
            .respond_with(ResponseTemplate::new(200).set_body_string("properties: {remote: {}}"))
            .mount(&server)
            .await;
        let found = fields(
            read(&OpenApiSource {
                remote_refs,
                ..OpenApiSource::new(format!("{}/api", server.uri()))
            })
            .await
            .unwrap(),
        );
        assert!(found.contains(expected), "{found}");
        assert_eq!(
            server.received_requests().await.unwrap().len(),
            if found == "remote" { 2 } else { 1 }
        );
    }
    assert!(elsewhere.received_requests().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_schema_is_found_by_its_id() {
    let mut description: Value =
        serde_json::from_str(&referring_to("https://example.com/schemas/a")).unwrap();
    description["components"] = json!({"schemas": {
        "A": {"$id": "https://example.com/schemas/a", "$ref": "b#/$defs/inner"},
        "B": {"$id": "https://example.com/schemas/b", "$defs": {"inner": {"properties": {"found": {}}}}},
    }});
    assert_eq!(
        fields(
            read_bytes(description.to_string(), OpenApiSource::default())
                .await
                .unwrap()
        ),
        "found"
    );
}

fn odd_schemas() -> impl Strategy<Value = Value> {
    let keywords = "type|enum|const|items|prefixItems|properties|required|allOf|oneOf|not|nullable|pattern|patternProperties|minimum|exclusiveMinimum|maxLength|multipleOf|dependencies|additionalProperties|\\$ref|format|title";
    let texts = "string|array|null|#/components/schemas/S|#/components/schemas/S/items|\\(\\[|a";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-1..3).prop_map(Value::from),
        texts.prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 30, 4, move |inner| {
        prop_oneof![1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from), 3 => prop::collection::vec((keywords, inner), 0..4).prop_map(Value::from_iter)]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_schema_imports_and_compiles(schema in odd_schemas()) {
        let mut description: Value = serde_json::from_str(&referring_to("#/components/schemas/S")).unwrap();
        description["components"] = json!({"schemas": {"S": schema}});
        let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
        let tool = Tool::new(runtime.block_on(read_bytes(description.to_string(), OpenApiSource::default())).unwrap().spec).unwrap();
        prop_assert_eq!(schemarouter_executor::check_schemas(&tool.endpoints()[0]), Ok(()));
    }
}
