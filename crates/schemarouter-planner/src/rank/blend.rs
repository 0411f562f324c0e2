//! One list from the rankings of a request and of its parts, with the endpoints that yield what the
//! best ones need.

use rustc_hash::FxHashMap;

use super::{Ranked, Ranker, Scored, shares};
use crate::{
    index::EntryId,
    model::{Judgement, flag, signals},
};

/// Stands for the share of an endpoint that an ask did not shortlist.
const UNSEEN_SHARE: f32 = 1e-4;
const CONSUMERS: usize = 3;

signals! {
    BlendSignals {
        log_share_of_single_ask,
        log_share_of_whole,
        share_of_whole,
        log_best_share,
        /// Its best share of one part, by how well that part is understood.
        share_of_a_part,
        best_of_a_part,
        /// The share of the endpoints that need an identifier which this one yields.
        yields_identifier,
        finds_named_thing,
        same_tool_as_best,
        /// The share of the whole request that goes to its tool, and the best such share of a part.
        share_of_tool,
        share_of_tool_in_a_part,
        /// It searches by words, in a likely tool, and the request names something.
        searches_for_a_name,
        /// The rest are its fit to the ask that likes it most, which for a second call counts beyond its share.
        title_asked,
        sentence_of_part,
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Blended {
    pub(crate) id: EntryId,
    /// Its fit to the ask that likes it most.
    pub(crate) scored: Option<Scored>,
    pub(crate) signals: BlendSignals,
    pub(crate) share: f32,
}

impl Ranker<'_> {
    pub(crate) fn blend(&self, whole: &Ranked<'_>, parts: &[Ranked<'_>]) -> Vec<Blended> {
        let mut blended: Vec<Blended> = Vec::with_capacity(2 * whole.candidates.len());
        let mut places = FxHashMap::default();
        let mut place = |blended: &mut Vec<Blended>, id: EntryId| {
            *places.entry(id).or_insert_with(|| {
                blended.push(Blended {
                    id,
                    scored: None,
                    signals: BlendSignals::default(),
                    share: 0.0,
                });
                blended.len() - 1
            })
        };
        for (ranked, is_part) in [(whole, false)]
            .into_iter()
            .chain(parts.iter().map(|part| (part, true)))
        {
            let clarity = ranked
                .candidates
                .first()
                .map_or(0.0, |best| best.signals.meaning_of_whole.clamp(0.0, 1.0));
            for (rank, scored) in ranked.candidates.iter().enumerate() {
                let at = place(&mut blended, scored.id);
                let Blended {
                    signals,
                    scored: best,
                    ..
                } = &mut blended[at];
                if is_part {
                    signals.share_of_a_part = signals.share_of_a_part.max(scored.share * clarity);
                    signals.best_of_a_part = signals.best_of_a_part.max(flag(rank == 0) * clarity);
                } else {
                    signals.share_of_whole = scored.share;
                }
                if best.as_ref().is_none_or(|best| scored.share > best.share) {
                    *best = Some(scored.clone());
                }
            }
            let has_name = ranked.ask.has_name();
            for consumer in ranked.candidates.iter().take(CONSUMERS) {
                let (part, entry) = self.catalog.index().entry(consumer.id);
                let lack = (consumer.signals.path_values_missing
                    + consumer.signals.other_values_missing)
                    .min(1.0);
                let producers = entry
                    .needs
                    .iter()
                    .filter_map(|need| need.producer)
                    .map(|producer| part.first + producer);
                for producer in producers.filter(|&producer| lack > 0.3 && self.admits(producer)) {
                    let at = place(&mut blended, producer);
                    blended[at].signals.yields_identifier += consumer.share * lack;
                    blended[at].signals.finds_named_thing +=
                        consumer.share * flag(has_name && self.catalog.entry(producer).searches());
                }
            }
        }
        let by_tool = |ranked: &Ranked<'_>| {
            let mut shares = FxHashMap::default();
            for scored in &ranked.candidates {
                *shares
                    .entry(self.catalog.index().part_of(scored.id))
                    .or_default() += scored.share;
            }
            shares
        };
        let tool_shares: Vec<FxHashMap<usize, f32>> =
            [whole].into_iter().chain(parts).map(by_tool).collect();
        let has_name = whole.ask.has_name();
        let best_tool = whole
            .candidates
            .first()
            .map(|best| self.catalog.index().part_of(best.id));
        for Blended {
            id,
            scored,
            signals,
            ..
        } in &mut blended
        {
            let log = |share: f32| (share + UNSEEN_SHARE).ln();
            if parts.is_empty() {
                signals.log_share_of_single_ask = (std::mem::take(&mut signals.share_of_whole)
                    + UNSEEN_SHARE * UNSEEN_SHARE)
                    .ln();
            } else {
                signals.log_share_of_whole = log(signals.share_of_whole);
                signals.log_best_share = log(scored.as_ref().map_or(0.0, |scored| scored.share));
            }
            let (entry, tool) = (self.catalog.entry(*id), self.catalog.index().part_of(*id));
            let mut of_tool = tool_shares
                .iter()
                .map(|shares| shares.get(&tool).copied().unwrap_or(0.0));
            signals.share_of_tool = of_tool.next().unwrap_or(0.0);
            signals.share_of_tool_in_a_part = of_tool.fold(0.0, f32::max);
            signals.searches_for_a_name =
                flag(has_name && entry.searches()) * signals.share_of_tool;
            if let Some(Scored { signals: own, .. }) = scored {
                signals.title_asked = own.title_asked;
                signals.sentence_of_part = own.wording_and_whole * flag(!parts.is_empty());
            }
            signals.same_tool_as_best = flag(best_tool == Some(tool));
        }
        let shares = shares(blended.iter().map(|found| {
            self.weights
                .score(Judgement::Blend, &found.signals.values())
        }));
        blended
            .iter_mut()
            .zip(shares)
            .for_each(|(found, share)| found.share = share);
        let is_named =
            |found: &Blended| found.scored.as_ref().is_some_and(|scored| scored.is_named);
        blended.sort_by(|left, right| {
            is_named(right)
                .cmp(&is_named(left))
                .then(right.share.total_cmp(&left.share))
        });
        blended
    }
}
