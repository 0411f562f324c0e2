use std::time::Duration;

use schemarouter::{ApprovalMode, Config, Effect};

#[test]
fn a_file_sets_policy_limits_and_rules() {
    let config = Config::parse(
        r#"
        [policy]
        allow = ["github.issues/create*"]
        approval = "non_read_only"

        [limits]
        timeout_seconds = 2

        [[route]]
        match = "crm.searchContacts"
        effect = "read_only"
        withhold = ["items.tax_id"]
        fields = [{ path = "items.mass", unit = "g" }]
        "#,
    )
    .unwrap();
    assert_eq!(
        (config.policy.approval, config.limits.timeout),
        (ApprovalMode::NonReadOnly, Duration::from_secs(2))
    );
    assert_eq!(
        (
            config.policy.routes[0].effect,
            config.policy.routes[0].withhold[0].keys().len()
        ),
        (Some(Effect::ReadOnly), 2)
    );
}

#[test]
fn a_mistake_names_its_line_and_the_way_out() {
    let cases = [
        ("[policy]\ndenny = []", "line 2", "`deny`"),
        (
            "[[route]]\nmatch = 'a.b'\neffect = 'readonly'",
            "line 3",
            "`read_only`",
        ),
        (
            "[policy]\ndeny = ['github']",
            "can match no route",
            "`github.*`",
        ),
    ];
    for (text, message, hint) in cases {
        let error = Config::parse(text).unwrap_err();
        assert!(
            error.message.contains(message) && error.hint.as_ref().unwrap().contains(hint),
            "{error:?}"
        );
    }
    assert!(Config::parse("[limits]\ntimeout_seconds = -1").is_err());
}

#[test]
fn every_example_of_the_manual_is_valid() {
    let pages = ["configuration", "models", "operating"].map(|page| {
        std::fs::read_to_string(format!(
            "{}/../../docs/{page}.md",
            env!("CARGO_MANIFEST_DIR")
        ))
        .unwrap()
    });
    let examples: Vec<_> = pages
        .iter()
        .flat_map(|page| page.split("```toml\n").skip(1))
        .collect();
    assert!(examples.len() > 3);
    for example in examples {
        Config::parse(example.split("```").next().unwrap()).unwrap();
    }
}
