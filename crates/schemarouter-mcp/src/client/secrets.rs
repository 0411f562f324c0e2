//! Telling which settings of a server are secrets, so that they are neither stored nor shown.

use std::sync::LazyLock;

use regex::Regex;
use schemarouter_core::identifier_words;
use schemarouter_http::{Url, has_secret_query};

use super::server::Template;

/// A run of letters and digits this long, with some of each, is taken for a token.
const TOKEN_LENGTH: usize = 20;

static NAMED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"(?-u)(/?[A-Za-z][\w-]*)["']?(?: += *| *: *|=)["']?(?i:bearer |basic |token )?"#)
        .ok()
});
/// The password of `user:password@`, a bearer token, or a UUID in a URL.
static UNNAMED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let forms = [
        r"npm:|jsr:|[^:/@ ]*@sha256:",
        r"[[:word:]/]:([^ :@/]+)@",
        r"(?i-u:bearer) +([^ ]+)",
        r"://[^ ]*/([[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12})",
    ];
    Regex::new(&forms.join("|")).ok()
});

pub(super) fn is_secret_name(name: &str) -> bool {
    let words: Vec<String> = identifier_words(name).map(str::to_lowercase).collect();
    let is_mark = |word: &String| {
        [
            "auth",
            "authorization",
            "bearer",
            "cookie",
            "credential",
            "credentials",
            "dsn",
            "keys",
            "passphrase",
            "pat",
            "pw",
            "session",
        ]
        .contains(&&**word)
            || [
                "key", "pass", "passwd", "password", "pwd", "secret", "token",
            ]
            .iter()
            .any(|ending| word.ends_with(ending))
    };
    let is_about_one = |word: &String| {
        [
            "dir", "enabled", "file", "limit", "method", "mode", "name", "path", "timeout", "ttl",
            "type",
        ]
        .contains(&&**word)
    };
    words.iter().any(is_mark) && !words.last().is_some_and(is_about_one)
}

/// The secrets inside a connection string, a URL, a line of shell or some JSON.
pub(super) fn embedded(text: &str) -> impl Iterator<Item = &str> {
    let named = NAMED
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text))
        .filter(|found| !found[1].starts_with('/') && is_secret_name(&found[1]));
    let values = named.filter_map(|found| {
        text.get(found.get(0)?.end()..)?
            .split([' ', ';', '&', ',', '"', '\'', '}'])
            .next()
    });
    let unnamed = UNNAMED
        .iter()
        .flat_map(|pattern| pattern.captures_iter(text))
        .filter_map(|found| Some(found.iter().skip(1).flatten().next()?.as_str()));
    values
        .chain(unnamed)
        .filter(|value| !matches!(*value, "" | "true" | "false" | "null"))
}

pub(super) fn looks_secret(text: &str) -> bool {
    let is_token = |run: &str| {
        run.len() >= TOKEN_LENGTH
            && run.contains(|digit: char| digit.is_ascii_digit())
            && run.contains(char::is_alphabetic)
    };
    let is_path =
        text.starts_with(['/', '.', '~']) || text.contains('\\') || text.contains("@sha256:");
    embedded(text).next().is_some()
        || Url::parse(text).is_ok_and(|url| {
            has_secret_query(&url) && url.query_pairs().all(|(_, value)| !value.is_empty())
        })
        || (!is_path
            && text
                .split(|mark: char| !mark.is_ascii_alphanumeric())
                .any(is_token))
}

/// Where a secret starts in the word at `place` of a command line, if it holds one.
pub(super) fn secret_start(words: &[Template], place: usize) -> Option<usize> {
    let template = words.get(place).filter(|_| place > 0)?;
    if template.has_variable() {
        return looks_secret(&template.literal()).then_some(0);
    }
    let (word, flag) = (template.0.as_str(), words[place - 1].0.as_str());
    let follows_flag = flag.starts_with('-')
        && !flag.contains('=')
        && is_secret_name(flag)
        && !word.starts_with('-');
    let named = word.split_once(['=', ':']).filter(|(name, value)| {
        is_secret_name(name) && !value.is_empty() && !name.contains(['/', ' ', '"'])
    });
    named
        .map(|(name, _)| name.len() + 1)
        .or((follows_flag || looks_secret(word)).then_some(0))
}
