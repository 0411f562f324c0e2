//! Text as terms: lower-case stems without accents, and what they mean to each other.

pub(crate) mod english;
mod lexicon;
mod script;
pub(crate) mod table;
pub(crate) mod vector;

use frostem::{Algorithm, Stemmer};
pub(crate) use lexicon::{Lexicon, TermId, UNKNOWN_WEIGHT, Vocabulary};
use schemarouter_core::identifier_words;
pub(crate) use script::is_unspaced;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_segmentation::UnicodeSegmentation;

/// A longer run of letters is an identifier or noise.
const MAX_WORD_BYTES: usize = 48;

/// Calls `emit` with each word of `text` in lower case, whatever its script or identifier style.
/// Numbers are left out.
pub(crate) fn each_word(text: &str, mut emit: impl FnMut(&str)) {
    let mut lower = String::new();
    let mut emit_parts = |text: &str, emit: &mut dyn FnMut(&str)| {
        for word in identifier_words(text)
            .filter(|word| word.len() <= MAX_WORD_BYTES && !word.starts_with(char::is_numeric))
        {
            lower.clear();
            if word.is_ascii() {
                lower.push_str(word);
                lower.make_ascii_lowercase();
            } else {
                lower.extend(word.chars().flat_map(char::to_lowercase));
            }
            emit(&lower);
        }
    };
    if text.is_ascii() {
        return emit_parts(text, &mut emit);
    }
    let composed: String = text.nfkc().collect();
    for (is_unspaced, run) in script::runs(&composed) {
        if is_unspaced {
            script::each_unit(run, &mut emit);
            continue;
        }
        for word in run.unicode_words() {
            // In other scripts the marks are vowels, not accents.
            match word
                .chars()
                .all(|letter| letter < '\u{530}' || ('\u{1e00}'..'\u{2100}').contains(&letter))
            {
                true => emit_parts(
                    &word
                        .nfd()
                        .filter(|&letter| !is_combining_mark(letter))
                        .collect::<String>(),
                    &mut emit,
                ),
                false => emit(&word.to_lowercase()),
            }
        }
    }
}

/// The stem of a lower-case word.
pub(crate) fn stem(word: &str) -> String {
    if word.is_ascii() {
        Stemmer::new(Algorithm::English).stem(word).into_owned()
    } else {
        word.to_owned()
    }
}

/// A hash that tells `follower` from `following`, which share a stem, but not from `followers`. It is 0 for no word.
pub(crate) fn spelling_hash(word: &str) -> u16 {
    let base = word
        .trim_end_matches('s')
        .trim_end_matches("ie")
        .trim_end_matches(['e', 'y']);
    base.bytes().fold(0, |hash: u16, byte| {
        hash.wrapping_mul(31).wrapping_add(byte.into())
    })
}

/// Prose without its markup and links, which say nothing about meaning. Only the start is read.
pub(crate) fn plain_prose(text: &str, most_bytes: usize) -> String {
    let mut plain = String::new();
    let mut closer = None;
    let mut previous = ' ';
    for character in text.chars().take(most_bytes * 4) {
        match (closer, character) {
            (Some(end), _) => closer = Some(end).filter(|&end| end != character),
            (None, '<') if !text.contains('>') => plain.push(' '),
            (None, '<') => {
                closer = Some('>');
                plain.push(' ');
            }
            (None, '(') if previous == ']' => closer = Some(')'),
            (None, '/') if plain.ends_with(":/") => {
                plain.truncate(
                    plain
                        .trim_end_matches(|letter: char| !letter.is_whitespace())
                        .len(),
                );
                closer = Some(' ');
            }
            (None, _) if plain.len() >= most_bytes && !character.is_ascii_alphanumeric() => break,
            (None, _) => plain.push(character),
        }
        previous = character;
    }
    plain
}
