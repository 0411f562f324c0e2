//! What an endpoint's path, name and title say that it does.

use schemarouter_core::{Effect, identifier_words};

use crate::words::english::{self, Action};

/// The segments of a path that name something: no variables, versions or file endings.
pub(crate) fn literal_segments(path: &str) -> Vec<String> {
    let literal = |segment: &str| {
        let outside: Vec<&str> = segment
            .split(['{', '}'])
            .step_by(2)
            .flat_map(|part| part.split('.'))
            .collect();
        let is_noise = |part: &&str| {
            matches!(*part, "json" | "api" | "rest")
                || !part
                    .trim_start_matches(['v', 'V'])
                    .contains(char::is_alphabetic)
        };
        outside
            .into_iter()
            .filter(|part| !is_noise(part))
            .map(str::to_owned)
            .collect::<Vec<_>>()
    };
    path.split('/').flat_map(literal).collect()
}

/// The words that say what an endpoint does, and the kind of action.
pub(super) fn verb(
    title: &str,
    name: &str,
    method: Option<&str>,
    effect: Effect,
) -> (String, Option<Action>) {
    let listed = |word: &str| {
        english::action(word)
            .or_else(|| english::action(word.strip_suffix('s')?))
            .or_else(|| english::action(word.strip_suffix("es")?))
    };
    let lower = |text: &str| {
        identifier_words(text)
            .map(str::to_lowercase)
            .collect::<Vec<_>>()
    };
    let (title, name) = (lower(title), lower(name));
    let is_method = |word: &&String| {
        method.is_some_and(|method| method.eq_ignore_ascii_case(word))
            && *word != "delete"
            && *word != "get"
    };
    let plain_verbs = name
        .iter()
        .filter(|word| english::action(word).is_some() && !is_method(word));
    let named = plain_verbs
        .clone()
        .find(|word| !english::is_often_no_verb(word))
        .or(plain_verbs.clone().next());
    let titled = title.first().filter(|word| listed(word).is_some());
    let said = if method.is_some() {
        titled.or(named)
    } else {
        named.or(titled)
    }
    .and_then(|word| listed(word));
    let action = match (method, effect, said) {
        (_, Effect::ReadOnly, Some(Action::Compute)) => said,
        (_, Effect::ReadOnly, _) => Some(Action::Read),
        (Some("DELETE"), ..) => Some(Action::Delete),
        (Some("PUT" | "PATCH"), _, None) => Some(Action::Update),
        (_, Effect::Mutating | Effect::Destructive, None) => Some(Action::Act),
        _ => said,
    };
    let words = title
        .first()
        .into_iter()
        .chain(named)
        .map(String::as_str)
        .chain(action.and_then(Action::usual_verb));
    (words.collect::<Vec<_>>().join(" "), action)
}
