use schemarouter_core::{Definitions, Endpoint, ErrorCode, Json, Tool, schema::Bundler};
use serde_json::{Value, json};

fn normalized(schema: Value) -> (Value, Vec<String>) {
    let (schema, notes) =
        Bundler::standalone(&schema.into(), "s", &mut Definitions::default()).unwrap();
    (
        schema.json().read().unwrap(),
        notes.into_iter().map(|note| note.message).collect(),
    )
}

fn endpoint(spec: Value) -> Endpoint {
    let spec = Json::from(json!({"name": "t", "endpoints": [spec]}))
        .read()
        .unwrap();
    Tool::new(Bundler::normalize_spec(spec).unwrap())
        .unwrap()
        .endpoints()[0]
        .clone()
}

#[test]
fn older_drafts_become_2020_12() {
    let cases = [
        (
            json!({"type": "string", "nullable": true, "enum": ["a"]}),
            json!({"type": ["string", "null"], "enum": ["a", null]}),
        ),
        (
            json!({"minimum": 1, "exclusiveMinimum": true}),
            json!({"exclusiveMinimum": 1}),
        ),
        (
            json!({"items": [{"type": "string"}], "additionalItems": false}),
            json!({"prefixItems": [{"type": "string"}], "items": false}),
        ),
        (
            json!({"dependencies": {"a": ["b"]}}),
            json!({"dependentRequired": {"a": ["b"]}}),
        ),
        (
            json!({"nullable": true, "allOf": [{"type": "object"}]}),
            json!({"anyOf": [{"allOf": [{"type": "object"}]}, {"type": "null"}]}),
        ),
        (
            json!({"pattern": "^(?!x)a", "x-vendor": 1}),
            json!({"pattern": "^(?!x)a"}),
        ),
    ];
    for (old, new) in cases {
        assert_eq!(normalized(old), (new, Vec::new()));
    }
}

#[test]
fn a_malformed_constraint_is_dropped_with_a_note() {
    let cases = [
        json!({"pattern": "(["}),
        json!({"type": "text"}),
        json!({"maxLength": "9"}),
        json!({"$ref": "#/nowhere"}),
        json!({"$ref": "#"}),
        json!({"$ref": "https://example.com/other.json"}),
    ];
    for flawed in cases {
        let (schema, notes) = normalized(flawed.clone());
        assert_eq!((schema, notes.len()), (json!({}), 1), "{flawed}");
    }
}

#[test]
fn the_field_tree_sees_through_references_unions_arrays_and_cycles() {
    let endpoint = endpoint(json!({"name": "e", "output": {
        "type": "array", "items": {"$ref": "#node"},
        "$defs": {"node": {
            "$anchor": "node",
            "allOf": [{"properties": {"children": {"type": "array", "items": {"$ref": "#node"}}}}],
            "oneOf": [{"properties": {"mass": {"type": "number", "x-unit": "g"}}}, {"properties": {"extra": {"type": "object"}}}]
        }}
    }}));
    let field = |path: &str| endpoint.field(&path.parse().unwrap());
    assert_eq!(field("children.children.mass").unwrap().unit(), Some("g"));
    assert!(field("extra.anything.at.all").is_ok());
    let error = field("children.mas").unwrap_err();
    assert_eq!(
        (error.code, error.hint.unwrap()),
        (
            ErrorCode::UnknownField,
            "did you mean `children.mass`?".to_owned()
        )
    );
    assert!(field("mass.deeper").is_err());
}

#[test]
fn body_members_are_arguments_and_are_read_by_type() {
    let endpoint = endpoint(json!({"name": "e",
        "parameters": [{"name": "id", "location": "path", "schema": {"type": "string"}}],
        "body": {"presence": "required", "schema": {"properties": {
            "id": {"type": "integer"}, "tags": {"type": "array", "items": {"type": "integer"}}, "made": {"readOnly": true}
        }}}
    }));
    let read: Vec<_> = endpoint
        .parameters()
        .iter()
        .map(|parameter| format!("{}={}", parameter.name, parameter.read("42")))
        .collect();
    assert_eq!(read, [r#"id="42""#, "body.id=42", "tags=[42]"]);
}
