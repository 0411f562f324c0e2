use schemarouter_core::{Fingerprint, Json, Tool};

const SPEC: &str = r##"{
    "name": "lab",
    "metadata": {"owner": "a"},
    "endpoints": [
        {"name": "get", "description": "Gets one", "output": {"$ref": "#/$defs/Sample"}},
        {"name": "other", "output": {"$ref": "#/$defs/Unrelated"}}
    ],
    "definitions": {
        "Sample": {"type": "object", "properties": {"next": {"$ref": "#/$defs/Link"}}},
        "Link": {"properties": {"to": {"$ref": "#/$defs/Sample"}, "id": {"$ref": "#/$defs/Id"}}},
        "Id": {"const": 123456789012345678901234567890},
        "Unrelated": {"title": "apart"}
    }
}"##;

fn after(from: &str, to: &str) -> Fingerprint {
    assert!(SPEC.contains(from));
    let tool = Tool::new(
        Json::parse(&SPEC.replace(from, to))
            .unwrap()
            .read()
            .unwrap(),
    )
    .unwrap();
    tool.endpoint("get").unwrap().fingerprint()
}

#[test]
fn what_a_model_or_the_wire_sees_changes_it() {
    for (from, to) in [
        ("Gets one", "Gets two"),
        ("567890}", "567891}"),
        (r#""object""#, r#""array""#),
        (
            r#""name": "get""#,
            r#""name": "get", "effect": "read_only""#,
        ),
    ] {
        assert_ne!(after(from, to), after("", ""), "{to}");
    }
}

#[test]
fn layout_metadata_and_other_endpoints_leave_it_alone() {
    let reordered = (
        r##""type": "object", "properties": {"next": {"$ref": "#/$defs/Link"}}"##,
        r##""properties": {"next": {"$ref": "#/$defs/Link"}}, "type": "\u006fbject""##,
    );
    for (from, to) in [
        ("\n", "\r\n\t"),
        (r#""owner": "a""#, r#""owner": "b""#),
        ("apart", "changed"),
        (r#""other""#, r#""another""#),
        reordered,
    ] {
        assert_eq!(after(from, to), after("", ""), "{to}");
    }
}

/// Stored plans and registries hold fingerprints, so the recipe may never change, in any build.
#[test]
fn the_recipe_is_fixed() {
    assert_eq!(after("", "").short(), "9621235ca95b");
}
