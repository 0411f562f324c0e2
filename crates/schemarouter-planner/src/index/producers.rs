//! Which endpoint yields the identifier that another one needs.

use rustc_hash::FxHashMap;

use super::{Entry, Need, Segment, Zone};
use crate::{
    expectation::Expects,
    words::{TermId, english::Action},
};

/// In a tool with more endpoints about one thing than this, only these are looked at.
const MAX_RIVALS: usize = 64;

/// Sets the producer of each identifying need: a read about the same thing that lists or searches, needs
/// the least itself, and is about the least else.
pub(super) fn link(segment: &mut Segment) {
    let mut finders: FxHashMap<TermId, Vec<u32>> = FxHashMap::default();
    for entry in segment
        .entries
        .iter()
        .filter(|entry| entry.action == Some(Action::Read) && !entry.is_discouraged)
    {
        let about = if entry.path.is_some() {
            Zone::LAST
        } else {
            Zone::NAME
        };
        if entry.returns_list || entry.searches() || entry.path.is_none() {
            let terms = segment
                .terms_of(entry)
                .filter(|(_, zones)| zones & about != 0);
            terms.for_each(|(term, _)| finders.entry(term).or_default().push(entry.endpoint));
        }
    }
    for rivals in finders.values_mut() {
        rivals.sort_by_key(|&rival| {
            (
                segment.entries[rival as usize].needs.len(),
                segment.entries[rival as usize].depth,
            )
        });
        rivals.truncate(MAX_RIVALS);
    }
    let producers: Vec<Vec<Option<u32>>> = (segment.entries.iter())
        .map(|entry| {
            entry
                .needs
                .iter()
                .map(|need| producer(segment, entry, need, &finders))
                .collect()
        })
        .collect();
    for (entry, producers) in segment.entries.iter_mut().zip(producers) {
        entry
            .needs
            .iter_mut()
            .zip(producers)
            .for_each(|(need, producer)| need.producer = producer);
    }
}

fn producer(
    segment: &Segment,
    consumer: &Entry,
    need: &Need,
    finders: &FxHashMap<TermId, Vec<u32>>,
) -> Option<u32> {
    if !need.is_in_path && need.expects != Expects::Identifier {
        return None;
    }
    let collection = consumer
        .path
        .as_deref()
        .and_then(|path| path.split_once(&format!("/{{{}}}", need.name)))
        .map(|(before, _)| before);
    let rivals = finders
        .get(need.terms.last()?)?
        .iter()
        .map(|&rival| &segment.entries[rival as usize]);
    let usable = rivals.filter(|rival| {
        let is_shared = |own: &Need| {
            own.name != need.name && consumer.needs.iter().any(|theirs| theirs.name == own.name)
        };
        rival
            .needs
            .iter()
            .all(|own| is_shared(own) || (!own.is_in_path && own.expects != Expects::Identifier))
    });
    let cost = |rival: &&Entry| {
        let is_collection = collection.is_some_and(|collection| {
            rival
                .path
                .as_deref()
                .is_some_and(|path| path.trim_end_matches(".json") == collection)
        });
        let other_words = segment.terms_of(rival).filter(|(term, zones)| {
            zones & (Zone::PATH | Zone::NAME) != 0 && !need.terms.contains(term)
        });
        (
            !is_collection,
            !rival.searches(),
            other_words.count(),
            rival.endpoint,
        )
    };
    usable.min_by_key(cost).map(|rival| rival.endpoint)
}
