use proptest::prelude::*;
use schemarouter_core::{ErrorCode, Json, Tree, read_text};
use serde_json::Value;

fn values() -> impl Strategy<Value = Value> {
    let text = "[a-c\"\\\\ ,:\\[\\]{}\n\u{1}é😀]{0,6}";
    let leaf = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        text.prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::vec((text, inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn layout_agrees_with_serde_json(value in values()) {
        let json = Json::parse(&format!("{value:#}")).unwrap();
        prop_assert_eq!(json.text(), value.to_string());
        prop_assert_eq!(json.pretty(), format!("{value:#}"));
        prop_assert_eq!(Tree::parse(json.text()).unwrap().canonical().read::<Value>().unwrap(), value);
    }

    #[test]
    fn taking_apart_and_putting_together_changes_nothing(value in values()) {
        let json = Json::from(value);
        let again = json.items().map(Json::array).or(json.members().map(Json::object));
        prop_assert_eq!(again.unwrap_or(json.clone()), json);
    }

    #[test]
    fn any_text_is_accepted_as_serde_json_would(text in "[\\[\\]{}\",:a1. \\\\-]{0,12}") {
        let expected = serde_json::from_str::<Value>(&text).is_ok();
        prop_assert_eq!((Json::parse(&text).is_ok(), Tree::parse(&text).is_ok()), (expected, expected));
    }
}

#[test]
fn every_digit_survives() {
    let text = "[123456789012345678901234567890,1.10,0.1234567890123456789,1E400]";
    let json = Json::parse(text).unwrap();
    assert_eq!(serde_json::to_string(&json).unwrap(), text);
    assert_eq!(serde_json::from_str::<Json>(text).unwrap(), json);
}

#[test]
fn endless_nesting_is_refused() {
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert!(Json::parse(&nested(127)).is_ok() && Tree::parse(&nested(127)).is_ok());
    assert_eq!(
        Json::parse(&nested(128)).unwrap_err().code,
        ErrorCode::LimitExceeded
    );
    assert_eq!(
        Tree::parse(&nested(1_000_000)).unwrap_err().code,
        ErrorCode::LimitExceeded
    );
    assert!(Json::parse(&nested(1_000_000)).is_err());
}

#[test]
fn text_is_read_whatever_its_byte_order_mark() {
    let utf16: Vec<u8> = "\u{feff}é"
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for bytes in ["é".as_bytes(), "\u{feff}é".as_bytes(), &utf16] {
        assert_eq!(read_text(bytes, 10).unwrap(), "é");
    }
    assert_eq!(
        read_text(&b"a\nb\xe9"[..], 10).unwrap_err().message,
        "line 2 is not valid UTF-8"
    );
    assert_eq!(
        read_text(&b"abc"[..], 2).unwrap_err().code,
        ErrorCode::LimitExceeded
    );
}
