use proptest::prelude::*;
use schemarouter_core::{FieldPath, Route, RoutePattern, ToolKey, identifier_words};

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn any_keys_make_a_path_that_reads_back(keys in prop::collection::vec("[a._\\\\ é]{0,4}", 1..5)) {
        let path: FieldPath = keys.iter().collect();
        prop_assert_eq!(path.to_string().parse::<FieldPath>().unwrap(), path);
    }

    #[test]
    fn any_title_makes_a_valid_key(title in "\\PC{0,40}") {
        let key = ToolKey::from_title(&title);
        prop_assert_eq!(key.as_str().parse::<ToolKey>().unwrap(), key);
    }

    #[test]
    fn a_pattern_reaches_the_tool_of_each_route_that_it_matches(pattern in "[ab.*/]{1,5}", tool in "[ab]{1,2}(/[ab])?", endpoint in "[ab.]{1,3}") {
        let (pattern, tool) = (RoutePattern::from(pattern), tool.parse().unwrap());
        prop_assert!(pattern.reaches(&tool) || !pattern.matches(&Route::new(&tool, endpoint).to_string()));
    }
}

#[test]
fn a_route_splits_at_its_first_dot() {
    let route: Route = "lab/slack.auth.revoke".parse().unwrap();
    assert_eq!(
        (route.tool.namespace(), route.tool.name(), &*route.endpoint),
        (Some("lab"), "slack", "auth.revoke")
    );
    for bad in ["", "tool", "tool.", ".x", "a/b/c.x", "a b.x"] {
        assert!(bad.parse::<Route>().is_err(), "{bad}");
    }
}

#[test]
fn malformed_paths_are_refused() {
    for bad in ["", "a..b", ".a", "a.", r"a\x", "a\\"] {
        assert!(bad.parse::<FieldPath>().is_err(), "{bad}");
    }
}

#[test]
fn only_the_star_is_special_in_a_pattern() {
    assert!(RoutePattern::from("*.*delete*").matches("github.repos/delete-file"));
    assert!(!RoutePattern::from("a.?").matches("a.b"));
}

#[test]
fn identifiers_split_in_every_style() {
    let words = |text| identifier_words(text).collect::<Vec<_>>().join(" ");
    assert_eq!(words("getHTTPStatus_v2"), "get HTTP Status v 2");
    assert_eq!(words("listUserIDs/by-name"), "list User IDs by name");
}
