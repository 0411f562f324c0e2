//! The cheap first pass: the entries worth scoring in full.

use super::{Ask, affinity::Affinity};
use crate::{
    index::{EntryId, Merged},
    words::vector,
};

/// In a larger catalog, meaning is compared only for the entries that the words found best.
const MAX_COMPARED: usize = 8192;
const MEANING_WEIGHT: f32 = 0.7;
const WRONG_ACTION_PENALTY: f32 = 0.08;

/// The `length` best entries that `admits` lets through, each with the share of the ask that its words cover.
pub(super) fn shortlist(
    index: &Merged,
    affinity: &Affinity,
    ask: &Ask<'_>,
    length: usize,
    admits: &dyn Fn(EntryId) -> bool,
) -> Vec<(EntryId, f32)> {
    let covered = cover(index, affinity, ask);
    let mut scores = Vec::new();
    let mut scored: Vec<(f32, EntryId)> = if index.len() <= MAX_COMPARED {
        index.parts.iter().for_each(|part| {
            vector::cosines(&ask.vector, part.segment.whole_vectors(), &mut scores)
        });
        let all = scores
            .iter()
            .zip(&covered)
            .map(|(cosine, covered)| covered + MEANING_WEIGHT * cosine)
            .zip(0..);
        all.filter(|(score, _)| *score > 0.0).collect()
    } else {
        let mut found: Vec<_> = covered
            .iter()
            .copied()
            .zip(0..)
            .filter(|(covered, _)| *covered > 0.0)
            .collect();
        take_best(&mut found, MAX_COMPARED / 8, admits);
        for (score, id) in &mut found {
            let (part, _) = index.entry(*id);
            *score += MEANING_WEIGHT
                * vector::cosine(
                    &ask.vector,
                    &part.segment.whole_vectors()[(*id - part.first) as usize],
                );
        }
        found
    };
    take_best(&mut scored, 2 * length, admits);
    let writes = ask.action().is_some_and(|action| action.is_write());
    for (score, id) in &mut scored {
        *score -= WRONG_ACTION_PENALTY
            * f32::from(u8::from(
                index
                    .entry(*id)
                    .1
                    .action
                    .is_some_and(|action| action.is_write() != writes),
            ));
    }
    take_best(&mut scored, length, &|_| true);
    scored
        .into_iter()
        .map(|(_, id)| (id, covered[id as usize]))
        .collect()
}

fn cover(index: &Merged, affinity: &Affinity, ask: &Ask<'_>) -> Vec<f32> {
    let mut covered = vec![0.0; index.len()];
    // A stem counts once an entry, by its best reading. Adding the stem's number tells this stem's marks from older ones.
    let mut best = vec![0.0_f32; index.len()];
    let total: f32 = (0..affinity.searched.len())
        .map(|stem| ask.weight(stem))
        .sum();
    for (stem, readings) in affinity
        .searched
        .iter()
        .enumerate()
        .filter(|(stem, _)| ask.weight(*stem) > 0.0)
    {
        let (share, floor) = (ask.weight(stem) / total, stem as f32);
        for &(term, likeness) in readings {
            let facts = &index.facts[term as usize];
            let worth = likeness * (0.2 + 0.4 * (facts.rarity + facts.head_rarity));
            for (id, impact) in index.postings(term) {
                let before = best[id as usize].max(floor);
                let now = before.max(floor + worth * impact);
                covered[id as usize] += share * (now - before);
                best[id as usize] = now;
            }
        }
    }
    covered
}

/// Keeps the best entries that pass, in order. `admits` may be slow, so it sees few more than are kept.
pub(super) fn take_best(
    scored: &mut Vec<(f32, EntryId)>,
    length: usize,
    admits: &dyn Fn(EntryId) -> bool,
) {
    let order = |left: &(f32, EntryId), right: &(f32, EntryId)| {
        right.0.total_cmp(&left.0).then(left.1.cmp(&right.1))
    };
    let (mut kept, mut rest, mut batch) = (
        Vec::with_capacity(length),
        scored.as_mut_slice(),
        length.max(1),
    );
    while kept.len() < length && !rest.is_empty() {
        if batch < rest.len() {
            rest.select_nth_unstable_by(batch, order);
        }
        let (best, others) = rest.split_at_mut(batch.min(rest.len()));
        best.sort_unstable_by(order);
        kept.extend(
            best.iter()
                .filter(|(_, id)| admits(*id))
                .take(length - kept.len()),
        );
        (rest, batch) = (others, batch * 4);
    }
    *scored = kept;
}
