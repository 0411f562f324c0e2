use proptest::{prelude::*, test_runner::RngSeed};
use schemarouter_core::{Json, json::More};
use serde_json::Value;

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        any::<i64>().prop_map(Value::from),
        "[a\"é\\n한]{0,90}".prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 60, 8, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..8).prop_map(Value::from),
            prop::collection::btree_map("[a-c/~]{0,3}", inner, 0..8).prop_map(Value::from_iter),
        ]
    })
}

/// Follows every `more`, and adds each page to the place that it names.
fn read_on(whole: &Json, more: Option<More>, budget: usize, joined: &mut Value) {
    let Some(More {
        pointer,
        offset,
        then,
        ..
    }) = more
    else {
        return;
    };
    let page = whole.at(&pointer).unwrap().page(&pointer, offset, budget);
    match (
        joined.pointer_mut(&pointer).unwrap(),
        page.data.read::<Value>().unwrap(),
    ) {
        (Value::String(text), Value::String(rest)) => text.push_str(&rest),
        (Value::Array(items), Value::Array(rest)) => items.extend(rest),
        (Value::Object(members), Value::Object(rest)) => members.extend(rest),
        (before, rest) => panic!("{rest} cannot follow {before}"),
    }
    read_on(whole, page.more, budget, joined);
    read_on(whole, then.map(|then| *then), budget, joined);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn pages_add_up_to_the_value(value in values(), budget in 32..400_usize) {
        let whole = Json::from(value.clone());
        let first = whole.page("", 0, budget);
        prop_assert!(first.data.text().len() <= budget + 40);
        let mut joined: Value = first.data.read().unwrap();
        read_on(&whole, first.more, budget, &mut joined);
        prop_assert_eq!(joined, value);
    }
}

#[test]
fn words_are_found_however_they_are_escaped() {
    let value = Json::parse(r#"{"items": [{"link": "A\/b"}, "\u0061/b", "a\\/b"]}"#).unwrap();
    let mut hits = Vec::new();
    value.find("", "a/b", 100, &mut hits);
    let pointers = hits.iter().map(|hit| hit.at("/pointer").unwrap());
    assert_eq!(Json::array(pointers).text(), r#"["/items/0","/items/1"]"#);
}

#[test]
fn an_integer_too_long_to_page_is_refused_wherever_it_stands() {
    for start in (0..2200).step_by(37) {
        let text = |digits| format!("[{}{}]", " ".repeat(start), "7".repeat(digits));
        assert_eq!(
            [4300, 4301].map(|digits| Json::from_checked(&text(digits)).is_ok()),
            [true, false]
        );
    }
}
