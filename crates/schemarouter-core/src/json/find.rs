//! Finding words in a large value.

use super::{Json, below};

/// How much of a large match a search shows on each side of the words found.
const CONTEXT_CHARACTERS: usize = 80;

impl Json {
    /// Each place that holds `words`, in any case: a list's small items whole, as `{"pointer", "value"}`, and
    /// places in long text as `{"pointer", "offset", "text"}`.
    pub fn find(&self, pointer: &str, words: &str, largest_value: usize, hits: &mut Vec<Json>) {
        let wanted = fold(words);
        self.find_folded(
            pointer,
            (&wanted, &wanted.as_str().into()),
            largest_value,
            hits,
        );
    }

    fn find_folded(
        &self,
        pointer: &str,
        words: (&str, &Json),
        largest_value: usize,
        hits: &mut Vec<Json>,
    ) {
        let ((wanted, escaped), text) = (words, self.plain());
        let folded = fold(&text);
        if !folded.contains(wanted)
            && !folded.contains(escaped.text().trim_matches('"'))
            && !text.contains("\\u")
        {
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
                    value.find_folded(&below(pointer, key), words, largest_value, hits)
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
                for (at, _) in folded.match_indices(wanted) {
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
