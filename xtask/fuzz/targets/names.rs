//! What people type: field paths, routes, keys, patterns, digests and `config.toml`.
#![no_main]

use libfuzzer_sys::fuzz_target;
use schemarouter::{
    Config, FieldPath, Json, Route, ToolKey,
    core::{Fingerprint, RoutePattern, excerpt, first_sentence, identifier_words, inert, nearest},
};

fuzz_target!(|text: &str| {
    if let Ok(path) = text.parse::<FieldPath>() {
        assert_eq!(path.to_string().parse(), Ok(path));
    }
    let any: FieldPath = text.split(' ').take(100).collect();
    assert_eq!(any.to_string().parse(), Ok(any));

    let key = ToolKey::from_title(text);
    assert_eq!(key.as_str().parse(), Ok(key));

    let (pattern, route) = text.split_once(' ').unwrap_or((text, text));
    if let Ok(parsed) = route.parse::<Route>() {
        assert_eq!(parsed.to_string(), route);
        // Denials and hooks are looked up through these two shortcuts.
        let pattern = RoutePattern::from(pattern);
        if pattern.matches(route) && !text.contains('\0') {
            assert!(pattern.reaches(&parsed.tool) && route.contains(pattern.longest_literal()));
        }
    }
    if let Ok(digest) = Json::from(text).read::<Fingerprint>() {
        assert_eq!(digest.to_string(), text.to_lowercase());
    }
    assert!(excerpt(text, 8).chars().count() <= 9);
    assert!(text.contains(first_sentence(text)));
    assert!(!inert(text, true).contains('\u{1b}'));
    nearest(pattern, identifier_words(text));
    Config::parse(text).ok();
});
