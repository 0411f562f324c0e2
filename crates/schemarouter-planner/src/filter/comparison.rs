//! The words and signs that compare: `at most 3`, `above 1.5`, `>= 2`, `3 or fewer`.

use std::ops::Range;

use crate::request::Request;

/// The operator around the value at `at`, and the tokens of the whole phrase. No words mean equality.
pub(super) fn operator(request: &Request<'_>, at: usize) -> (&'static str, Range<usize>) {
    let word = |back: usize| request.word(at.wrapping_sub(back));
    let before = request
        .query
        .get(..request.tokens[at].span.start)
        .unwrap_or_default()
        .trim_end();
    let signs = [
        ("<=", "<="),
        (">=", ">="),
        ("≤", "<="),
        ("≥", ">="),
        ("!=", "!="),
        ("<", "<"),
        (">", ">"),
    ];
    if let Some((_, operator)) = signs.iter().find(|(sign, _)| before.ends_with(sign)) {
        return (operator, at..at + 1);
    }
    let (operator, length) = match (word(2), word(1)) {
        ("at", "most") | ("up", "to") => ("<=", 2),
        ("at", "least") => (">=", 2),
        ("fewer" | "less" | "lower" | "smaller", "than") => ("<", 2),
        ("greater" | "higher" | "larger" | "more", "than") => (">", 2),
        ("other", "than") => ("!=", 2),
        (_, "before" | "below" | "under") => ("<", 1),
        (_, "above" | "after" | "exceeding" | "over") => (">", 1),
        (_, "since" | "minimum") => (">=", 1),
        (_, "maximum") => ("<=", 1),
        (_, "exactly") => ("=", 1),
        _ => return trailing(request, at),
    };
    match (word(length + 1), operator) {
        ("no" | "not", "<") => (">=", at - length - 1..at + 1),
        ("no" | "not", ">") => ("<=", at - length - 1..at + 1),
        _ => (operator, at - length..at + 1),
    }
}

/// `3 or fewer`, `3 elements or more`.
fn trailing(request: &Request<'_>, at: usize) -> (&'static str, Range<usize>) {
    let phrase = (at + 1..at + 4)
        .find(|&next| request.word(next) == "or")
        .and_then(|or| match request.word(or + 1) {
            "fewer" | "less" | "lower" | "below" => Some(("<=", or)),
            "more" | "higher" | "greater" | "above" => Some((">=", or)),
            _ => None,
        });
    match phrase {
        Some((operator, or)) => (operator, at..if or == at + 1 { or + 2 } else { at + 1 }),
        None if request.word(at.wrapping_sub(1)) == "not" => ("!=", at - 1..at + 1),
        None => ("=", at..at + 1),
    }
}
