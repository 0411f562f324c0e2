//! What a server may make of a secret before it repeats it.

use base64::{
    Engine,
    engine::general_purpose::{STANDARD, STANDARD_NO_PAD, URL_SAFE_NO_PAD},
};
use percent_encoding::percent_decode_str;

/// A shorter secret would be found inside ordinary words, and inside unrelated base64.
pub(crate) const SHORTEST_DISTINCT_SECRET: usize = 8;
/// So many letters and digits in a row, with some of each, make a token.
const TOKEN_LENGTH: usize = 12;

/// The secret, each token inside it, and all of those in base64.
pub(crate) fn echoes(secret: &str) -> Vec<String> {
    let mut parts = vec![secret.to_owned()];
    let decoded = percent_decode_str(secret).decode_utf8_lossy();
    let runs = decoded.split(|mark: char| !mark.is_ascii_alphanumeric() && !"-._".contains(mark));
    parts.extend(runs.filter(|run| is_token(run)).map(str::to_owned));
    parts.sort_unstable();
    parts.dedup();
    let distinct = parts
        .iter()
        .filter(|part| part.len() >= SHORTEST_DISTINCT_SECRET);
    let encoded: Vec<String> = distinct.flat_map(|part| in_base64(part)).collect();
    parts.extend(encoded);
    parts
}

/// The secrets in the value of a header: the `abc` of `Token abc`, what `Basic …` encodes, or else all of it.
pub fn header_secrets(value: &str) -> Vec<String> {
    let is_scheme =
        |word: &str| (word.bytes()).all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    let (scheme, secret) = (value.split_once(' '))
        .filter(|(scheme, rest)| is_scheme(scheme) && !rest.contains(' '))
        .unwrap_or(("", value));
    let mut secrets = vec![secret.to_owned()];
    if scheme.eq_ignore_ascii_case("basic")
        && let Ok(pair) = STANDARD.decode(secret)
    {
        secrets.extend(of_pair(&String::from_utf8_lossy(&pair)));
    }
    secrets
}

/// The secrets in `user:password`.
pub(crate) fn of_pair(pair: &str) -> Vec<String> {
    /// A user name this long is an API key.
    const KEY_LENGTH: usize = 20;
    let (user, password) = pair.split_once(':').unwrap_or((pair, ""));
    let is_key = user.len() >= KEY_LENGTH || password.is_empty();
    // The `x` of `key:x` only fills the place, and is common in replies.
    let is_filler = is_key && password.len() <= 1;
    let mut secrets = Vec::from_iter(is_key.then(|| user.to_owned()));
    if !is_filler {
        secrets.extend([password.to_owned(), pair.to_owned()]);
    }
    secrets
}

fn is_token(run: &str) -> bool {
    run.split(['-', '.', '_']).any(|word| {
        word.len() >= TOKEN_LENGTH
            && word.bytes().any(|byte| byte.is_ascii_digit())
            && word.bytes().any(|byte| byte.is_ascii_alphabetic())
    })
}

/// The characters that `part` alone decides, at each of the three places where it can start.
fn in_base64(part: &str) -> impl Iterator<Item = String> {
    (0..3).flat_map(move |before: usize| {
        let text = " ".repeat(before) + part;
        let own = (before * 4).div_ceil(3)..text.len() * 4 / 3;
        [&STANDARD_NO_PAD, &URL_SAFE_NO_PAD]
            .map(|alphabet| alphabet.encode(&text).drain(own.clone()).collect())
    })
}
