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
    let mut scored = if index.len() <= MAX_COMPARED {
        let mut scores = Vec::with_capacity(index.len());
        for part in &index.parts {
            vector::cosines(&ask.vector, part.segment.whole_vectors(), &mut scores);
        }
        for (score, covered) in scores.iter_mut().zip(&covered) {
            *score = covered + MEANING_WEIGHT * *score;
        }
        best_of_all(&scores, 2 * length, admits)
    } else {
        let mut found = best_of_all(&covered, MAX_COMPARED / 8, admits);
        for (score, id) in &mut found {
            let (part, _) = index.entry(*id);
            let meaning = &part.segment.whole_vectors()[(*id - part.first) as usize];
            *score += MEANING_WEIGHT * vector::cosine(&ask.vector, meaning);
        }
        take_best(&mut found, 2 * length, admits);
        found
    };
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

/// The best entries that pass and have a score above 0, in order. `scores` has one for each entry.
fn best_of_all(
    scores: &[f32],
    length: usize,
    admits: &dyn Fn(EntryId) -> bool,
) -> Vec<(f32, EntryId)> {
    let from = |floor: f32| {
        let mut found = Vec::with_capacity(4 * length);
        found.extend(
            scores
                .iter()
                .copied()
                .zip(0..)
                .filter(|(score, _)| *score >= floor),
        );
        take_best(&mut found, length, admits);
        found
    };
    // The best of each column is cheap to find, and half of those are at least their median.
    let mut columns = vec![0.0_f32; 4 * length.max(1)];
    for row in scores.chunks(columns.len()) {
        for (best, &score) in columns.iter_mut().zip(row) {
            *best = if score > *best { score } else { *best };
        }
    }
    let (_, &mut floor, _) = columns.select_nth_unstable_by(2 * length, f32::total_cmp);
    Some(from(floor.max(f32::MIN_POSITIVE)))
        .filter(|found| found.len() == length || floor < f32::MIN_POSITIVE)
        .unwrap_or_else(|| from(f32::MIN_POSITIVE))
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

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn the_best_of_all_are_those_that_sorting_finds(
            scores in prop::collection::vec((-3..40_i8).prop_map(f32::from), 0..300),
            length in 0..12_usize,
            admitted_of in 1..9_u32,
        ) {
            let admits = |id: EntryId| id.is_multiple_of(admitted_of);
            let mut sorted: Vec<_> = scores.iter().copied().zip(0..).collect();
            sorted.retain(|&(score, id)| score > 0.0 && admits(id));
            sorted.sort_by(|left, right| right.0.total_cmp(&left.0));
            sorted.truncate(length);
            prop_assert_eq!(best_of_all(&scores, length, &admits), sorted);
        }
    }
}
