use proptest::{prelude::*, test_runner::RngSeed};
use schemarouter_core::Json;
use schemarouter_http::{Credential, Placement, REDACTED, Redactor, encode};

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_secret_is_found_in_each_encoding_and_json_stays_json(secret in "k[a-z0-9+/=\"\\\\é&]{9,16}z") {
        let redactor = Redactor::new([&secret]).unwrap();
        let escaped: String = secret.chars().map(|c| if c.is_ascii_alphanumeric() { c.to_string() } else { format!("\\u{:04X}", c as u32) }).collect();
        let twice = Json::from(Json::from(secret.as_str()).text());
        for echo in [Json::from(secret.as_str()).to_string(), format!("\"{escaped}\""), format!("\"?key={}\"", encode(&secret)), twice.to_string()] {
            let clean = Json::parse(&redactor.redact(&format!("{{\"n\": 1.10, \"echo\": {echo}}}"))).unwrap();
            prop_assert!(clean.get("echo").unwrap().text().contains(REDACTED) && clean.get("n").unwrap().text() == "1.10", "{}", clean);
        }
    }
}

#[test]
fn a_short_secret_is_not_found_inside_other_words() {
    let redactor = Redactor::new(["1234"]).unwrap();
    assert_eq!(
        redactor.redact(r#"{"id":91234,"pin":1234,"text":"pin 1234"}"#),
        r#"{"id":91234,"pin":"[redacted]","text":"pin [redacted]"}"#
    );
}

#[test]
fn a_value_given_for_a_name_is_refused_without_being_repeated() {
    for value in ["abc_9fK2mQ7xLp4Rt8Vw1Yz5", "two words", "a-b"] {
        assert!(
            !format!(
                "{:?}",
                Credential::new(value, Placement::Bearer).unwrap_err()
            )
            .contains(value)
        );
    }
}

#[test]
fn a_short_secret_is_found_after_an_encoded_character() {
    let redactor = Redactor::new(["hunter2"]).unwrap();
    for before in [r"\n", r"\\t", r"\u003a", "%3A", "%253a"] {
        for text in [
            format!("ada{before}hunter2"),
            format!(r#"["ada{before}hunter2"]"#),
        ] {
            let clean = redactor.redact(&text);
            let expected = text.replace("hunter2", REDACTED);
            match Json::parse(&expected) {
                Ok(json) => assert_eq!(
                    Json::parse(&clean).unwrap().read::<Vec<String>>().unwrap(),
                    json.read::<Vec<String>>().unwrap()
                ),
                Err(_) => assert_eq!(clean, expected),
            }
        }
    }
    assert_eq!(
        redactor.redact("nhunter2 %3Ahunter22"),
        "nhunter2 %3Ahunter22"
    );
}

#[test]
fn a_secret_with_control_characters_is_found_in_json() {
    let secret = "-----KEY-----\r\nabc\tdef\u{8}\u{c}\u{0}'";
    let echo = Json::from(secret);
    let redactor = Redactor::new([secret]).unwrap();
    for echo in [Json::from(echo.text()), echo] {
        let clean = redactor.redact(echo.text());
        assert!(
            clean.contains(REDACTED) && !clean.contains("abc"),
            "{clean}"
        );
    }
}

#[test]
fn a_token_is_found_without_what_stood_around_it() {
    let redactor = Redactor::new(["https://eu2.example.com/mcp/a1b2c3d4e5f6g7?team=blue"]).unwrap();
    assert_eq!(
        redactor.redact("no /mcp/a1b2c3d4e5f6g7 for blue at eu2.example.com"),
        "no /mcp/[redacted] for blue at eu2.example.com"
    );
}

#[test]
fn a_secret_as_long_as_a_private_key_can_be_looked_for() {
    let line = |number: u64| format!("{:x}+{:x}/\n", number * 0x9e37_79b9_7f4a, !number);
    let secret: String = (1..120).map(line).collect();
    assert_eq!(Redactor::new([&secret]).unwrap().redact(&secret), REDACTED);
}
