//! Finding words in a large value.

use super::{Json, below};

/// The most places that one search gives.
pub const MAX_HITS: usize = 10_000;
/// How much of a large match a search shows on each side of the words found.
const CONTEXT_CHARACTERS: usize = 80;

impl Json {
    /// Each place that holds `words`, in any case: a list's small items whole, as `{"pointer", "value"}`, and
    /// places in long text as `{"pointer", "offset", "text"}`.
    /// It stops at [`MAX_HITS`].
    pub fn find(&self, pointer: &str, words: &str, largest_value: usize, hits: &mut Vec<Json>) {
        self.find_folded(pointer, &fold(words), largest_value, hits);
    }

    fn find_folded(&self, pointer: &str, wanted: &str, largest_value: usize, hits: &mut Vec<Json>) {
        if hits.len() >= MAX_HITS {
            return;
        }
        let text = self.plain();
        let folded = fold(&text);
        // An escape may stand for any character.
        if !folded.contains(wanted) && !text.contains('\\') {
            return;
        }
        let is_item = pointer
            .rsplit('/')
            .next()
            .is_some_and(|last| last.parse::<usize>().is_ok());
        match self.entries() {
            Some(entries) => {
                let before = hits.len();
                entries.iter().for_each(|(key, value)| {
                    value.find_folded(&below(pointer, key), wanted, largest_value, hits)
                });
                if hits.len() > before && is_item && text.len() <= largest_value {
                    hits.splice(
                        before..,
                        [Json::object([
                            ("pointer", pointer.into()),
                            ("value", self.clone()),
                        ])],
                    );
                }
            }
            None if text.len() <= largest_value => hits.extend(
                folded
                    .contains(wanted)
                    .then(|| Json::object([("pointer", pointer.into()), ("value", self.clone())])),
            ),
            None => {
                let characters: Vec<char> = text.chars().collect();
                let (mut offset, mut read) = (0, 0);
                for (at, _) in folded.match_indices(wanted).take(MAX_HITS - hits.len()) {
                    offset += folded
                        .get(std::mem::replace(&mut read, at)..at)
                        .map_or(0, |passed| passed.chars().count());
                    let around = &characters[offset.saturating_sub(CONTEXT_CHARACTERS)
                        ..characters
                            .len()
                            .min(offset + wanted.len() + CONTEXT_CHARACTERS)];
                    hits.push(Json::object([
                        ("pointer", pointer.into()),
                        ("offset", offset.into()),
                        ("text", String::from_iter(around).into()),
                    ]));
                }
            }
        }
    }
}

/// The text in lower case, with each character in its place.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let lower = |letter: char| letter.to_lowercase().next().unwrap_or(letter);
    text.chars().map(lower).collect()
}
