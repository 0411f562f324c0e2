//! What a sentence model adds to ranking: the phrases of a request, and their nearness to endpoints and fields.

use std::{ops::Range, sync::Arc};

use schemarouter_core::excerpt;

use super::{Ask, RankSignals, Ranker, shortlist::take_best};
use crate::{
    Meanings,
    index::{EntryId, Merged},
    meanings::{Packed, Rows, SentenceKey, closeness},
    request::{Form, Gap, Request},
};

const MAX_PHRASE_CHARACTERS: usize = 600;
/// Further parts of a request are ranked by their words alone.
const MAX_HEARD_PARTS: usize = 8;

/// One ask as a sentence model has it.
pub(crate) struct Heard<'r> {
    tools: &'r [Arc<Meanings>],
    /// Without its values.
    sentence: Packed,
    wording: Packed,
}

pub(crate) fn phrases(request: &Request<'_>) -> Vec<String> {
    let parts = Ask::parts(request)
        .into_iter()
        .take(MAX_HEARD_PARTS)
        .map(|ask| ask.tokens);
    let asks = std::iter::once(0..request.tokens.len()).chain(parts);
    let mut phrases: Vec<String> = asks.flat_map(|tokens| both(request, &tokens)).collect();
    phrases.sort_unstable();
    phrases.dedup();
    phrases
}

/// Some tokens without their values, and as they were written. Of a part, only the first is embedded.
fn both(request: &Request<'_>, tokens: &Range<usize>) -> [String; 2] {
    let written = if tokens.is_empty() {
        request.query
    } else {
        request.span(tokens).0
    };
    let mut bare = String::new();
    for token in &request.tokens[tokens.clone()] {
        let word = match token.form {
            Some(form) if !token.is_catalog_word && !matches!(form, Form::Name) => {
                token.assigned_to.or(form.usual_noun())
            }
            _ => Some(token.text),
        };
        let gap = if token.gap == Gap::Space { " " } else { ", " };
        bare.extend(word.into_iter().flat_map(|word| [gap, word]));
    }
    let bare = Some(bare.trim_start_matches([',', ' ']))
        .filter(|bare| !bare.is_empty())
        .unwrap_or(written);
    let is_whole = tokens.len() == request.tokens.len();
    [bare, if is_whole { written } else { bare }]
        .map(|phrase| excerpt(phrase, MAX_PHRASE_CHARACTERS).into_owned())
}

impl<'r> Ranker<'r> {
    /// The ask of these tokens, or the whole request where that part was not embedded.
    pub(crate) fn heard(&self, tokens: &Range<usize>) -> Option<Heard<'r>> {
        let sense = self
            .advice
            .sense
            .filter(|sense| sense.tools.len() == self.catalog.listings.len())?;
        let find = |tokens: &Range<usize>| {
            let [sentence, wording] = both(self.request, tokens).map(|phrase| {
                let (_, vector) = sense
                    .phrases
                    .iter()
                    .zip(sense.vectors)
                    .find(|(own, _)| **own == phrase)?;
                Some(Packed::new(vector))
            });
            Some(Heard {
                tools: sense.tools,
                sentence: sentence?,
                wording: wording?,
            })
        };
        find(tokens).or_else(|| find(&(0..self.request.tokens.len())))
    }
}

impl Heard<'_> {
    fn rows(&self, index: &Merged, id: EntryId) -> Option<(&Meanings, &Rows)> {
        let meanings = self.tools.get(index.part_of(id))?;
        Some((
            meanings,
            meanings
                .endpoints
                .get(index.entry(id).1.endpoint as usize)?,
        ))
    }

    /// The endpoints that are nearest to the ask, the nearest first.
    pub(super) fn nearest(
        &self,
        index: &Merged,
        length: usize,
        admits: &dyn Fn(EntryId) -> bool,
    ) -> Vec<(f32, EntryId)> {
        let mut all = Vec::with_capacity(index.len());
        for (part, meanings) in index.parts.iter().zip(self.tools) {
            let endpoints = meanings.endpoints.iter().take(part.segment.endpoint_count);
            all.extend(
                endpoints
                    .map(|rows| meanings.nearness(&self.sentence, rows.whole))
                    .zip(part.first..),
            );
        }
        take_best(&mut all, length, admits);
        all
    }

    pub(super) fn measure(
        &self,
        index: &Merged,
        id: EntryId,
        nearest: &[(f32, EntryId)],
        signals: &mut RankSignals,
    ) {
        let Some((meanings, rows)) = self.rows(index, id) else {
            return;
        };
        let to_head = |vector| {
            rows.heads
                .iter()
                .map(|&row| meanings.nearness(vector, row))
                .fold(-1.0, f32::max)
        };
        signals.sentence_and_head = to_head(&self.sentence);
        signals.sentence_and_whole = meanings.nearness(&self.sentence, rows.whole);
        signals.sentence_and_output = meanings.nearness(&self.sentence, rows.output);
        signals.sentence_squared = signals
            .sentence_and_head
            .midpoint(signals.sentence_and_whole)
            .max(0.0)
            .powi(2);
        signals.sentence_is_nearest = closeness(
            signals.sentence_and_whole,
            nearest.first().map_or(0.0, |(best, _)| *best),
        );
        signals.wording_and_head = to_head(&self.wording);
        signals.wording_and_whole = meanings.nearness(&self.wording, rows.whole);
    }

    /// For each field, its nearness to the ask, and to what the ask says beyond the endpoint's title.
    pub(crate) fn fields(
        &self,
        index: &Merged,
        id: EntryId,
        fields: &[SentenceKey],
    ) -> Vec<[f32; 2]> {
        let Some((meanings, &head)) = self
            .rows(index, id)
            .and_then(|(meanings, rows)| Some((meanings, rows.heads.first()?)))
        else {
            return Vec::new();
        };
        let (title, overlap) = (meanings.vector(head), meanings.cosine(&self.sentence, head));
        let nearness = |row: u32| {
            let beyond =
                meanings.cosine(&self.sentence, row) - overlap * meanings.cosine(&title, row);
            [
                meanings.nearness(&self.sentence, row),
                beyond / meanings.spread(),
            ]
        };
        fields
            .iter()
            .map(|&field| meanings.row(field).map_or([0.0; 2], nearness))
            .collect()
    }
}
