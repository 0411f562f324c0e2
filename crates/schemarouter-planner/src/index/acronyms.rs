//! What initials such as `PR` stand for in one tool.

use std::collections::BTreeMap;

use crate::words::{
    TermId, Vocabulary, each_word,
    english::{self, Action},
};

/// How often each phrase of two or three words stands in a title, by its initials.
#[derive(Default)]
pub(super) struct Phrases(BTreeMap<(String, Vec<TermId>), u32>);

impl Phrases {
    pub(super) fn note(&mut self, title: &str, vocabulary: &mut Vocabulary) {
        let mut words: Vec<Option<(char, TermId)>> = Vec::new();
        each_word(title, |word| {
            words.push(
                word.chars()
                    .next()
                    .filter(char::is_ascii)
                    .zip(vocabulary.read(word).pop()),
            )
        });
        for phrase in words
            .windows(2)
            .chain(words.windows(3))
            .filter_map(|phrase| phrase.iter().copied().collect::<Option<Vec<_>>>())
        {
            *self.0.entry(phrase.into_iter().unzip()).or_default() += 1;
        }
    }

    /// Initials, the phrase that has them more often than all others, and how often.
    pub(super) fn acronyms(self, vocabulary: &Vocabulary) -> Vec<(String, Vec<TermId>, u32)> {
        let is_verb = |term: TermId| {
            ["", "e"].iter().any(|ending| {
                english::action(&format!("{}{ending}", vocabulary.stem(term)))
                    .is_some_and(|action| action != Action::Act)
            })
        };
        let phrases: Vec<_> = self
            .0
            .into_iter()
            .filter(|((_, terms), count)| *count > 1 && !is_verb(terms[0]))
            .collect();
        let dominant = phrases
            .chunk_by(|left, right| left.0.0 == right.0.0)
            .filter_map(|rivals| {
                let total: u32 = rivals.iter().map(|(_, count)| count).sum();
                let ((initials, terms), count) =
                    rivals.iter().find(|(_, count)| *count * 2 > total)?;
                Some((initials.clone(), terms.clone(), *count))
            });
        dominant.collect()
    }
}
