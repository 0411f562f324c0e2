use schemarouter::{Json, core::Tool, inspect::Drift};
use serde_json::{Value, json};

fn tool(fields: usize, last_type: &str) -> Tool {
    let members = (0..fields).map(|number| (format!("f{number}"), json!({"type": "string"})));
    let last = ("last".to_owned(), json!({"type": last_type}));
    let output = json!({"properties": Value::from_iter(members.chain([last]))});
    let spec = json!({"name": "t", "endpoints": [{"name": "e", "output": output}]});
    Tool::new(Json::from(spec).read().unwrap()).unwrap()
}

#[test]
fn a_change_beyond_what_is_compared_is_not_called_harmless() {
    for fields in [100, 2100] {
        let drift = Drift::between(&tool(fields, "string"), &tool(fields, "integer"));
        assert!(drift.changed[0].breaking, "{fields} fields");
    }
}
