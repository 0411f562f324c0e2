//! The terms of a catalog or of one endpoint, and those among them that a request's word may mean.

use compact_str::CompactString;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{
    each_word, english, stem,
    table::Known,
    vector::{self, Vector},
};

/// Cosines below this are chance.
const LEAST_COSINE: f32 = 0.2;
/// No other word matches as well as the word itself.
const BEST_SYNONYM: f32 = 0.9;
const ABBREVIATION: f32 = 0.75;
/// Two known words of which one starts the other must be this close to count as one: `repo` and
/// `repository`, but not `port` and `portrait`.
const LEAST_ABBREVIATION_COSINE: f32 = 0.45;
/// The weight of a word that the table lacks. Such words are rare, and so specific.
pub(crate) const UNKNOWN_WEIGHT: f32 = 1.0;

pub(crate) type TermId = u32;

/// Terms in the order in which they were met.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Vocabulary {
    pub(crate) terms: Vec<(CompactString, Option<Known>)>,
    #[serde(skip)]
    by_stem: FxHashMap<CompactString, TermId>,
    /// Spares stemming a spelling twice. `None` marks a stop word.
    #[serde(skip)]
    by_spelling: FxHashMap<CompactString, Option<TermId>>,
}

impl Vocabulary {
    /// The terms of `text` in order, without stop words.
    pub(crate) fn read(&mut self, text: &str) -> Vec<TermId> {
        let mut terms = Vec::new();
        each_word(text, |word| terms.extend(self.word(word)));
        terms
    }

    fn word(&mut self, word: &str) -> Option<TermId> {
        if let Some(&term) = self.by_spelling.get(word) {
            return term;
        }
        let term = (!english::is_stop_word(word)).then(|| self.intern(&stem(word), Known::find));
        self.by_spelling.insert(word.into(), term);
        term
    }

    pub(crate) fn intern(
        &mut self,
        stem: &str,
        known: impl FnOnce(&str) -> Option<Known>,
    ) -> TermId {
        if let Some(&term) = self.by_stem.get(stem) {
            return term;
        }
        let term = self.terms.len() as TermId;
        self.terms.push((stem.into(), known(stem)));
        self.by_stem.insert(stem.into(), term);
        term
    }

    pub(crate) fn stem(&self, term: TermId) -> &str {
        &self.terms[term as usize].0
    }

    pub(crate) fn known(&self, term: TermId) -> Option<Known> {
        self.terms[term as usize].1
    }

    pub(crate) fn weight(&self, term: TermId) -> f32 {
        self.known(term).map_or(UNKNOWN_WEIGHT, Known::weight)
    }

    /// Adds the vectors of `terms` to a sum, each by its own weight times `weight`.
    pub(crate) fn add_to(&self, sum: &mut vector::Sum, terms: &[TermId], weight: f32) {
        for known in terms.iter().filter_map(|&term| self.known(term)) {
            sum.add(known.vector(), known.weight() * weight);
        }
    }
}

/// A finished [`Vocabulary`], arranged for matching.
#[derive(Debug)]
pub(crate) struct Lexicon {
    pub(crate) vocabulary: Vocabulary,
    alphabetical: Vec<TermId>,
    /// The terms that the table knows, with their vectors side by side.
    known: Vec<TermId>,
    vectors: Vec<Vector>,
}

impl Lexicon {
    pub(crate) fn new(mut vocabulary: Vocabulary) -> Self {
        vocabulary.by_spelling = FxHashMap::default();
        let mut alphabetical: Vec<TermId> = (0..vocabulary.terms.len() as TermId).collect();
        alphabetical.sort_unstable_by_key(|&term| vocabulary.stem(term));
        let (known, vectors) = alphabetical
            .iter()
            .filter_map(|&term| Some((term, *vocabulary.known(term)?.vector())))
            .unzip();
        Self {
            vocabulary,
            alphabetical,
            known,
            vectors,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.alphabetical.len()
    }

    pub(crate) fn find(&self, stem: &str) -> Option<TermId> {
        self.vocabulary.by_stem.get(stem).copied()
    }

    pub(crate) fn starting_with<'a>(&'a self, start: &'a str) -> impl Iterator<Item = TermId> + 'a {
        let first = self
            .alphabetical
            .partition_point(|&term| self.vocabulary.stem(term) < start);
        self.alphabetical[first..]
            .iter()
            .copied()
            .take_while(move |&term| self.vocabulary.stem(term).starts_with(start))
    }

    /// Calls `emit` with each term that a word may mean, and how well: 1 for the word itself. A term
    /// may come twice. `scratch` only saves an allocation.
    pub(crate) fn matches(
        &self,
        stem: &str,
        known: Option<Known>,
        scratch: &mut Vec<f32>,
        mut emit: impl FnMut(TermId, f32),
    ) {
        let itself = self.find(stem);
        if let Some(term) = itself {
            emit(term, 1.0);
        }
        if let Some(known) = known {
            scratch.clear();
            vector::cosines(known.vector(), &self.vectors, scratch);
            for (&term, &cosine) in self.known.iter().zip(scratch.iter()) {
                if cosine > LEAST_COSINE && Some(term) != itself {
                    emit(
                        term,
                        ((cosine - LEAST_COSINE) / (1.0 - LEAST_COSINE)).min(BEST_SYNONYM),
                    );
                }
            }
        }
        if stem.len() < 3 || !stem.is_ascii() {
            return;
        }
        let longer = self
            .starting_with(stem)
            .filter(|&term| Some(term) != itself)
            .take(16);
        let shorter = (3..stem.len()).filter_map(|end| self.find(stem.get(..end)?));
        for term in longer.chain(shorter) {
            let is_same_word = match known.zip(self.vocabulary.known(term)) {
                Some((word, other)) => {
                    vector::cosine(word.vector(), other.vector()) >= LEAST_ABBREVIATION_COSINE
                }
                None => stem.len().min(self.vocabulary.stem(term).len()) >= 4,
            };
            if is_same_word {
                emit(term, ABBREVIATION);
            }
        }
    }
}
