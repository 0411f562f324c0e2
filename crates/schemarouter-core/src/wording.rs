//! Taking other people's text apart, and fitting it into messages.

use std::borrow::Cow;

use crate::Error;

/// Below this likeness a suggestion misleads more than it helps.
const LEAST_LIKENESS: f64 = 0.5;

/// The known name that `typed` most likely meant.
pub fn nearest<S: AsRef<str>>(typed: &str, known: impl IntoIterator<Item = S>) -> Option<String> {
    let typed = excerpt(typed, 200).to_lowercase();
    let mut best: Option<(f64, S)> = None;
    for name in known {
        let lower = name.as_ref().to_lowercase();
        let mut likeness = strsim::normalized_damerau_levenshtein(&typed, &lower);
        if typed.len() > 2 && lower.contains(&typed) {
            likeness = f64::midpoint(likeness, 1.0);
        }
        if likeness >= LEAST_LIKENESS && best.as_ref().is_none_or(|(most, _)| likeness > *most) {
            best = Some((likeness, name));
        }
    }
    best.map(|(_, name)| name.as_ref().to_owned())
}

impl Error {
    /// Where the message is serde's refusal of an unknown member or choice, hints at the nearest of those
    /// that it lists.
    #[must_use]
    pub fn suggesting_listed(self) -> Self {
        let refusal = ["unknown field `", "unknown variant `"]
            .iter()
            .find_map(|opening| {
                self.message
                    .split_once(opening)?
                    .1
                    .split_once("`, expected")
            });
        let Some((typed, expected)) = refusal.map(|(a, b)| (a.to_owned(), b.to_owned())) else {
            return self;
        };
        self.suggesting(&typed, expected.split('`').skip(1).step_by(2))
    }
}

/// At most `characters` of `text`, with an ellipsis where it was cut.
pub fn excerpt(text: &str, characters: usize) -> Cow<'_, str> {
    match text.char_indices().nth(characters) {
        Some((end, _)) => Cow::Owned(format!("{}…", text.split_at(end).0)),
        None => Cow::Borrowed(text),
    }
}

/// Names in backticks, separated by commas, with a count of those past the first twelve.
pub fn listed<S: std::fmt::Display>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<String> = names
        .by_ref()
        .take(12)
        .map(|name| format!("`{name}`"))
        .collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The first sentence or line of a description.
pub fn first_sentence(text: &str) -> &str {
    let text = text.trim_start();
    let ends = text.char_indices().find(|&(at, character)| {
        let (before, rest) = text.split_at(at);
        let full_stop =
            rest.starts_with(". ") && !["e.g", "i.e"].iter().any(|a| before.ends_with(a));
        full_stop || matches!(character, '\n' | '。')
    });
    ends.map_or(text, |(at, _)| text.split_at(at).0).trim_end()
}

/// The words of an identifier or phrase in any style: `getHTTPStatus_v2` gives `get`, `HTTP`,
/// `Status`, `v` and `2`.
pub fn identifier_words(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|character: char| !character.is_alphanumeric());
        let mut characters = rest.char_indices();
        let (_, mut last) = characters.next()?;
        let end = characters.find(|&(at, next)| {
            let before = std::mem::replace(&mut last, next);
            // An acronym ends before the capital that starts a word, but keeps a plural `s`: `IDs`.
            let starts_word = || {
                let mut after = rest
                    .split_at(at)
                    .1
                    .chars()
                    .skip(1)
                    .take_while(|letter| letter.is_lowercase());
                after
                    .next()
                    .is_some_and(|first| first != 's' || after.next().is_some())
            };
            !next.is_alphanumeric()
                || before.is_numeric() != next.is_numeric()
                || (next.is_uppercase() && (!before.is_uppercase() || starts_word()))
        });
        let (word, after) = rest.split_at(end.map_or(rest.len(), |(at, _)| at));
        rest = after;
        Some(word)
    })
}

/// Text that cannot act on a terminal or reorder its surroundings: control and direction characters are
/// in JSON's `\u` form, which leaves JSON text meaning what it did.
pub fn inert(text: &str, keeps_lines: bool) -> Cow<'_, str> {
    let is_active = |character: char| {
        let is_layout = keeps_lines && matches!(character, '\n' | '\t');
        (character.is_control() && !is_layout)
            || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    // Only these bytes can start such a character, and they are found many at a time.
    let may_start = |byte: u8| {
        byte < b' ' && (byte != b'\n' || !keeps_lines) || matches!(byte, 0x7f | 0xc2 | 0xe2)
    };
    if !text
        .bytes()
        .fold(false, |found, byte| found | may_start(byte))
        || !text.contains(is_active)
    {
        return text.into();
    }
    let mut safe = String::with_capacity(text.len() + 16);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '\r' if characters.peek() == Some(&'\n') => safe.extend(keeps_lines.then_some('\r')),
            '\n' | '\t' if !keeps_lines => safe.push(' '),
            _ if is_active(character) => safe.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => safe.push(character),
        }
    }
    safe.into()
}

/// The URL without its user, query and fragment, any of which may hold a secret.
pub fn public_url(url: &url::Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}
