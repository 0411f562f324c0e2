//! Slips of the fingers: one letter added, dropped, changed, or swapped with the next.

use crate::words::{Lexicon, english, table::Known};

/// A shorter word is one slip away from too many others.
const SHORTEST_CORRECTED: usize = 5;
/// Only a common word is a likelier reading than a name.
const LEAST_FREQUENCY: f32 = 3.0;

/// The stem that an unknown word most likely meant: the catalog's, or else a common English one.
pub(super) fn correct(word: &str, stem: &str, catalog: &Lexicon) -> Option<String> {
    let first = stem.get(..1).filter(|_| word.len() >= SHORTEST_CORRECTED)?;
    // A slip in the ending keeps it from being stemmed, so the word's start is compared as well.
    let is_near = |other: &[u8]| {
        let start = |length: usize| {
            word.as_bytes()
                .get(..length)
                .filter(|_| other.len() >= SHORTEST_CORRECTED && word.len() - length <= 3)
        };
        is_one_slip(stem.as_bytes(), other)
            || (other.len()..=other.len() + 1)
                .filter_map(start)
                .any(|start| start != other && is_one_slip(start, other))
    };
    let frequency = |known: Option<Known>| known.map_or(0.0, Known::frequency);
    let vocabulary = &catalog.vocabulary;
    let own = catalog
        .starting_with(first)
        .filter(|&term| is_near(vocabulary.stem(term).as_bytes()));
    let own = own.max_by(|&left, &right| {
        frequency(vocabulary.known(left)).total_cmp(&frequency(vocabulary.known(right)))
    });
    own.map(|term| vocabulary.stem(term).to_owned())
        .or_else(|| {
            let common = Known::starting_with(first.as_bytes()[0]).filter(|known| {
                known.frequency() >= LEAST_FREQUENCY && is_one_slip(stem.as_bytes(), known.stem())
            });
            let best = common
                .filter(|_| word.len() > SHORTEST_CORRECTED)
                .max_by(|left, right| left.frequency().total_cmp(&right.frequency()))?;
            Some(String::from_utf8_lossy(best.stem()).into_owned())
        })
}

/// The listed verb that has this stem.
pub(super) fn verb_of(stem: &str) -> Option<String> {
    [stem.to_owned(), format!("{stem}e")]
        .into_iter()
        .find(|verb| english::action(verb).is_some())
}

fn is_one_slip(typed: &[u8], meant: &[u8]) -> bool {
    if typed.len().abs_diff(meant.len()) > 1 {
        return false;
    }
    let shared = typed
        .iter()
        .zip(meant)
        .take_while(|(typed, meant)| typed == meant)
        .count();
    match (&typed[shared..], &meant[shared..]) {
        ([a, b, typed @ ..], [c, d, meant @ ..]) if (a, b) == (d, c) && typed == meant => true,
        (typed, meant) => {
            typed.get(1..) == Some(meant)
                || meant.get(1..) == Some(typed)
                || typed.get(1..) == meant.get(1..)
        }
    }
}
