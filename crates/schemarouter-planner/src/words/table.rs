//! The word table: a vector, a weight and the parts of speech of each common English stem.
//!
//! `cargo xtask words` makes it; `data/README.md` gives its origin. It is read in place:
//! a count, the end of each stem, three bytes of facts a stem, the vectors, and the sorted stems.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::vector::{self, DIMENSIONS, Vector};

const KINDS: &str = "nvarp";
const WEIGHT_SCALE: f32 = 100.0;
const FREQUENCY_SCALE: f32 = 16.0;

static TABLE: LazyLock<Table> =
    LazyLock::new(|| Table::read(include_bytes!("../../data/words.bin")));

struct Table {
    ends: &'static [[u8; 4]],
    facts: &'static [[u8; 3]],
    vectors: &'static [Vector],
    stems: &'static [u8],
}

impl Table {
    fn read(bytes: &'static [u8]) -> Self {
        let (count, rest) = bytes
            .split_first_chunk()
            .map_or((0, bytes), |(count, rest)| {
                (u32::from_le_bytes(*count) as usize, rest)
            });
        let (ends, rest) = rest.split_at(4 * count);
        let (facts, rest) = rest.split_at(3 * count);
        let (vectors, stems) = rest.split_at(DIMENSIONS * count);
        Self {
            ends: ends.as_chunks().0,
            facts: facts.as_chunks().0,
            vectors: vector::from_bytes(vectors),
            stems,
        }
    }

    fn stem(&self, place: usize) -> &'static [u8] {
        let end = |place: usize| u32::from_le_bytes(self.ends[place]) as usize;
        &self.stems[place.checked_sub(1).map_or(0, end)..end(place)]
    }

    /// The place of the first stem that is not before `stem`.
    fn place(&self, stem: &[u8]) -> usize {
        let (mut low, mut high) = (0, self.ends.len());
        while low < high {
            let middle = usize::midpoint(low, high);
            if self.stem(middle) < stem {
                low = middle + 1
            } else {
                high = middle
            }
        }
        low
    }
}

/// A stem of the table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Known(u16);

impl Known {
    pub(crate) fn find(stem: &str) -> Option<Self> {
        let place = TABLE.place(stem.as_bytes());
        (place < TABLE.ends.len() && TABLE.stem(place) == stem.as_bytes())
            .then_some(Self(place as u16))
    }

    /// The stems that start with this letter.
    pub(crate) fn starting_with(letter: u8) -> impl Iterator<Item = Self> {
        (TABLE.place(&[letter])..TABLE.place(&[letter.saturating_add(1)]))
            .map(|place| Self(place as u16))
    }

    pub(crate) fn stem(self) -> &'static [u8] {
        TABLE.stem(self.0.into())
    }

    pub(crate) fn vector(self) -> &'static Vector {
        &TABLE.vectors[usize::from(self.0)]
    }

    fn fact(self, place: usize) -> u8 {
        TABLE.facts[usize::from(self.0)][place]
    }

    /// How much the word tells about a sentence: near 1 for a specific noun, near 0 for `the`.
    pub(crate) fn weight(self) -> f32 {
        f32::from(self.fact(0)) / WEIGHT_SCALE
    }

    /// The natural logarithm of its count in the table's sentences.
    pub(crate) fn frequency(self) -> f32 {
        f32::from(self.fact(1)) / FREQUENCY_SCALE
    }

    pub(crate) fn can_be(self, kind: Kind) -> bool {
        self.fact(2) >> kind as u8 & 1 == 1
    }

    /// Whether a dictionary has it other than as a name.
    pub(crate) fn is_common_word(self) -> bool {
        [Kind::Noun, Kind::Verb, Kind::Adjective, Kind::Adverb]
            .into_iter()
            .any(|kind| self.can_be(kind))
    }
}

/// Each is one bit of a stem's facts, in this order.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    Noun,
    Verb,
    Adjective,
    Adverb,
    Name,
}

/// One word, as the distilling script gives it.
#[derive(Debug, Clone)]
pub struct TableRow {
    /// Its commonest spelling.
    pub word: String,
    /// How often it was seen.
    pub count: f32,
    /// Letters for its parts of speech.
    pub kinds: String,
    /// Its vector, whose length is its weight.
    pub vector: [f32; DIMENSIONS],
}

/// The bytes of a table. Of rows with one stem, the first counts.
pub fn pack_table(rows: &[TableRow]) -> Vec<u8> {
    let mut by_stem = std::collections::BTreeMap::new();
    for row in rows.iter().take(u16::MAX.into()) {
        by_stem.entry(super::stem(&row.word)).or_insert(row);
    }
    let (mut ends, mut facts, mut vectors, mut stems) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (stem, row) in &by_stem {
        stems.extend(stem.bytes());
        ends.extend((stems.len() as u32).to_le_bytes());
        let sum = vector::Sum(row.vector);
        let kinds = KINDS
            .chars()
            .enumerate()
            .map(|(bit, kind)| u8::from(row.kinds.contains(kind)) << bit)
            .sum();
        facts.extend([
            (sum.length() * WEIGHT_SCALE).round() as u8,
            (row.count.ln() * FREQUENCY_SCALE) as u8,
            kinds,
        ]);
        vectors.extend(sum.direction().map(i8::cast_unsigned));
    }
    [
        (by_stem.len() as u32).to_le_bytes().to_vec(),
        ends,
        facts,
        vectors,
        stems,
    ]
    .concat()
}
