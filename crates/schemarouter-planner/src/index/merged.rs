//! The segments of all tools as one inverted index.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Entry, Segment, Zone};
use crate::words::{Lexicon, TermId, Vocabulary, english, stem, table::Known};

/// Rarity is reckoned as if the catalog had this many more endpoints, so that it means something in a small one.
const IMAGINED_ENTRIES: f32 = 20.0;
const IMPACT_BITS: u32 = 8;

/// An entry's number in the whole catalog.
pub(crate) type EntryId = u32;

#[derive(Debug)]
pub(crate) struct Merged {
    pub(crate) lexicon: Lexicon,
    pub(crate) parts: Vec<Part>,
    /// For each entry, the place of its part.
    part_of: Vec<u32>,
    /// For each term, the start of its postings; then the end of the last.
    starts: Vec<u32>,
    postings: Vec<u32>,
    pub(crate) facts: Vec<TermFacts>,
    acronyms: FxHashMap<String, (u32, Vec<TermId>)>,
    /// Finding a word's terms compares it with every term, so it is done once. The word table bounds this map.
    meanings: Mutex<FxHashMap<Known, Meanings>>,
}

/// The terms that a word may mean, and how well.
type Meanings = Arc<[(TermId, f32)]>;

#[derive(Debug)]
pub(crate) struct Part {
    pub(crate) segment: Arc<Segment>,
    pub(crate) first: EntryId,
    /// The catalog's number for each term of the segment.
    pub(crate) terms: Vec<TermId>,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct TermFacts {
    /// From 0, in every title, to 1, in a single one.
    pub(crate) head_rarity: f32,
    /// The same for standing anywhere.
    pub(crate) rarity: f32,
    /// The word's own weight.
    pub(crate) weight: f32,
    /// In how many entries it names the endpoint, a parameter or a field.
    named: u32,
}

impl Merged {
    pub(crate) fn new(segments: impl Iterator<Item = Arc<Segment>>) -> Self {
        let (mut vocabulary, mut parts, mut part_of) =
            (Vocabulary::default(), Vec::new(), Vec::new());
        let mut acronyms: FxHashMap<String, (u32, Vec<TermId>)> = FxHashMap::default();
        for segment in segments {
            let terms: Vec<TermId> = segment
                .vocabulary
                .terms
                .iter()
                .map(|(stem, known)| vocabulary.intern(stem, |_| *known))
                .collect();
            for (initials, phrase, count) in &segment.acronyms {
                if acronyms.get(initials).is_none_or(|(most, _)| count > most) {
                    acronyms.insert(
                        initials.clone(),
                        (
                            *count,
                            phrase.iter().map(|&term| terms[term as usize]).collect(),
                        ),
                    );
                }
            }
            let first = part_of.len() as EntryId;
            part_of.extend(std::iter::repeat_n(
                parts.len() as u32,
                segment.entries.len(),
            ));
            parts.push(Part {
                segment,
                first,
                terms,
            });
        }
        let mut merged = Self {
            lexicon: Lexicon::new(vocabulary),
            parts,
            part_of,
            starts: Vec::new(),
            postings: Vec::new(),
            facts: Vec::new(),
            acronyms,
            meanings: Mutex::default(),
        };
        merged.invert();
        merged
    }

    pub(crate) fn meanings(&self, stem: &str, known: Option<Known>) -> Meanings {
        if let Some(found) = known.and_then(|known| self.meanings.lock().get(&known).cloned()) {
            return found;
        }
        let mut found = Vec::new();
        self.lexicon
            .matches(stem, known, &mut Vec::new(), |term, likeness| {
                found.push((term, likeness))
            });
        let found = Meanings::from(found);
        self.meanings
            .lock()
            .extend(known.map(|known| (known, found.clone())));
        found
    }

    fn invert(&mut self) {
        // For each term: entries with it in the head, anywhere, as a name, and with a posting.
        let mut counts = vec![[0_u32; 4]; self.lexicon.len()];
        for part in &self.parts {
            for (term, zones) in part
                .segment
                .entries
                .iter()
                .flat_map(|entry| part.segment.terms_of(entry))
            {
                let named = Zone::HEAD | Zone::PARAMETER | Zone::CHOICE | Zone::FIELD | Zone::GROUP;
                let found = [
                    zones & Zone::HEAD != 0,
                    true,
                    zones & named != 0,
                    impact(zones) > 0,
                ];
                counts[part.terms[term as usize] as usize]
                    .iter_mut()
                    .zip(found)
                    .for_each(|(count, found)| *count += u32::from(found));
            }
        }
        let total = self.len() as f32 + IMAGINED_ENTRIES;
        let rarity = |count: u32| ((total / (count.max(1) as f32)).ln() / total.ln()).max(0.0);
        let vocabulary = &self.lexicon.vocabulary;
        let facts = counts
            .iter()
            .zip(0..)
            .map(|(&[head, anywhere, named, _], term)| TermFacts {
                head_rarity: rarity(head),
                rarity: rarity(anywhere),
                weight: vocabulary.weight(term),
                named,
            });
        self.facts = facts.collect();
        self.starts = [0]
            .into_iter()
            .chain(counts.iter().scan(0, |end, count| {
                Some(*end + count[3]).inspect(|next| *end = *next)
            }))
            .collect();
        let mut next = self.starts.clone();
        self.postings = vec![0; next.last().map_or(0, |&end| end as usize)];
        for part in &self.parts {
            for (entry, id) in part.segment.entries.iter().zip(part.first..) {
                for (term, zones) in part
                    .segment
                    .terms_of(entry)
                    .filter(|(_, zones)| impact(*zones) > 0)
                {
                    let place = &mut next[part.terms[term as usize] as usize];
                    self.postings[*place as usize] = id << IMPACT_BITS | impact(zones);
                    *place += 1;
                }
            }
        }
    }

    /// The number of entries.
    pub(crate) fn len(&self) -> usize {
        self.part_of.len()
    }

    pub(crate) fn part_of(&self, id: EntryId) -> usize {
        self.part_of[id as usize] as usize
    }

    pub(crate) fn entry(&self, id: EntryId) -> (&Part, &Entry) {
        let part = &self.parts[self.part_of(id)];
        (part, &part.segment.entries[(id - part.first) as usize])
    }

    /// The entries that hold a term, each with how much its place there counts, up to 1.
    pub(crate) fn postings(&self, term: TermId) -> impl Iterator<Item = (EntryId, f32)> + '_ {
        let postings = &self.postings
            [self.starts[term as usize] as usize..self.starts[term as usize + 1] as usize];
        postings
            .iter()
            .map(|posting| (posting >> IMPACT_BITS, f32::from(*posting as u8) / 100.0))
    }

    /// Whether the term names something in the catalog, and is not just mentioned.
    pub(crate) fn is_about(&self, term: TermId) -> bool {
        self.facts[term as usize].named > 0
    }

    /// Whether several endpoints have the term in their title, name or path.
    pub(crate) fn is_topic(&self, term: TermId) -> bool {
        self.facts[term as usize].head_rarity < 0.8
    }

    /// The stems of the phrase that an abbreviation such as `PRs` stands for in this catalog.
    pub(crate) fn spell_out(&self, text: &str) -> Option<Vec<&str>> {
        let letters = Some(
            text.strip_suffix('s')
                .filter(|letters| letters.len() > 1)
                .unwrap_or(text),
        )
        .filter(|letters| letters.len() <= 3)?;
        let lower = letters.to_ascii_lowercase();
        let (count, phrase) = self.acronyms.get(&lower)?;
        let is_word = english::is_stop_word(&lower)
            || Known::find(&stem(&text.to_lowercase())).is_some_and(Known::is_common_word);
        let is_capitals = letters.bytes().all(|letter| letter.is_ascii_uppercase());
        let own_uses = self
            .lexicon
            .find(&lower)
            .map_or(0, |term| self.facts[term as usize].named);
        let least_uses = if is_capitals { 2 } else { 10 };
        ((is_capitals || !is_word) && *count >= least_uses && own_uses < *count).then(|| {
            phrase
                .iter()
                .map(|&term| self.lexicon.vocabulary.stem(term))
                .collect()
        })
    }
}

/// How much a term counts towards the shortlist, in hundredths.
fn impact(zones: u32) -> u32 {
    match zones {
        _ if zones & Zone::HEAD != 0 => 100,
        _ if zones & Zone::TEXT != 0 => 55,
        _ if zones & (Zone::PARAMETER | Zone::FIELD | Zone::CHOICE | Zone::GROUP) != 0 => 45,
        _ => 0,
    }
}
