use proptest::prelude::*;
use schemarouter_core::FieldPath;
use schemarouter_executor::project;
use serde_json::Value;

fn paths(texts: &[&str]) -> Vec<FieldPath> {
    texts.iter().map(|text| text.parse().unwrap()).collect()
}

/// Projection on a tree, as plainly as it can be written. No `keep` means everything.
fn model(value: &Value, keep: Option<Vec<&[String]>>, hide: &[&[String]]) -> Value {
    fn below<'a>(paths: &[&'a [String]], key: &str) -> Vec<&'a [String]> {
        paths
            .iter()
            .filter(|path| path[0] == key)
            .map(|path| &path[1..])
            .collect()
    }
    match value {
        Value::Array(items) => items
            .iter()
            .map(|item| model(item, keep.clone(), hide))
            .collect(),
        Value::Object(members) => Value::from_iter(members.iter().filter_map(|(key, member)| {
            let (kept, hidden) = (keep.as_ref().map(|keep| below(keep, key)), below(hide, key));
            let is_dropped = kept.as_ref().is_some_and(Vec::is_empty)
                || hidden.iter().any(|path| path.is_empty());
            (!is_dropped).then(|| {
                (
                    key,
                    model(
                        member,
                        kept.filter(|kept| kept.iter().all(|path| !path.is_empty())),
                        &hidden,
                    ),
                )
            })
        })),
        _ => value.clone(),
    }
}

fn values() -> impl Strategy<Value = Value> {
    prop_oneof![
        Just(Value::Null),
        any::<i32>().prop_map(Value::from),
        "[a,\"}]{0,3}".prop_map(Value::from)
    ]
    .prop_recursive(4, 40, 4, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::vec(("[ab.\"]", inner), 0..4).prop_map(Value::from_iter)
        ]
    })
}

fn some_paths() -> impl Strategy<Value = Vec<FieldPath>> {
    prop::collection::vec(
        prop::collection::vec("[ab.\"]", 1..4).prop_map(FieldPath::from_iter),
        0..4,
    )
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn copying_spans_agrees_with_a_tree(value in values(), wanted in some_paths(), withheld in some_paths()) {
        let keep = Some(wanted.iter().map(FieldPath::keys).collect::<Vec<_>>()).filter(|keep| !keep.is_empty());
        let expected = model(&value, keep, &withheld.iter().map(FieldPath::keys).collect::<Vec<_>>());
        prop_assert_eq!(project(&format!("{value:#}"), &wanted, &withheld).unwrap().data.to_string(), expected.to_string());
    }
}

#[test]
fn order_and_digits_are_the_replys() {
    let kept = project(
        r#"{"z": 1.10, "skip": 0, "a": 123456789012345678901234567890}"#,
        &paths(&["a", "z"]),
        &[],
    )
    .unwrap();
    assert_eq!(
        kept.data.text(),
        r#"{"z":1.10,"a":123456789012345678901234567890}"#
    );
}

#[test]
fn a_repeated_key_has_the_value_that_was_validated() {
    assert_eq!(
        project(r#"{"a":"x","b":1,"\u0061":2}"#, &paths(&["a", "b"]), &[])
            .unwrap()
            .data
            .text(),
        r#"{"a":2,"b":1}"#
    );
    assert_eq!(
        project(r#"{"s":1,"\u0073":2,"t":3}"#, &[], &paths(&["s"]))
            .unwrap()
            .data
            .text(),
        r#"{"t":3}"#
    );
}

#[test]
fn a_path_is_unmatched_only_where_it_could_have_matched() {
    let unmatched = |text| {
        project(text, &paths(&["items.name"]), &[])
            .unwrap()
            .unmatched
            .len()
    };
    assert_eq!(
        [
            r#"{"items":[]}"#,
            r#"{"items":null}"#,
            r#"{"items":[{},{"name":1}]}"#
        ]
        .map(unmatched),
        [0; 3]
    );
    assert_eq!(
        [r#"{"items":[{"nme":1}]}"#, r#"{"item":[]}"#, "3"].map(unmatched),
        [1; 3]
    );
}
