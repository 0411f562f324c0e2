//! How far the best candidate can be believed. A share says only that it beat the others; these
//! signals also say whether it fits at all.

use super::{Ask, Scored};
use crate::model::{flag, signals};

signals! {
    CertaintySignals {
        constant,
        share,
        lead_over_next,
        score,
        words_anywhere,
        words_explained,
        worst_unexplained_word,
        title_asked,
        name_asked,
        last_segment_asked,
        worst_unasked_word,
        object_in_head,
        topic_in_output,
        identifiers_without_a_place,
        last_path_value_missing,
        next_is_as_well_asked,
        has_no_lead,
        meaning_of_head,
        meaning_of_whole,
        wrong_action,
        write_verb_unmatched,
        path_values_given,
        path_values_missing,
        values_without_a_place,
        value_fits_need,
        length_of_ask,
        catalog_size,
        is_http,
        fit_both_ways,
        core_in_head,
        sentence_and_head,
        sentence_and_whole,
        sentence_is_nearest,
        sentence_lead,
        wording_and_whole,
        /// The rest are known once the call is drafted.
        words_accounted_for,
        all_accounted_for,
        constraints_unused,
        arguments_missing,
        arguments_found,
        field_named,
    }
}

/// `best` is the candidate that a plan would take, and `next` the best of the others.
pub(crate) fn certainty(
    ask: &Ask<'_>,
    best: &Scored,
    next: Option<&Scored>,
    catalog_size: usize,
) -> CertaintySignals {
    const WIDEST_LEAD: f32 = 4.0;
    let signals = &best.signals;
    let writes = ask.action().is_some_and(|action| action.is_write());
    CertaintySignals {
        constant: 1.0,
        share: best.share,
        lead_over_next: next.map_or(WIDEST_LEAD, |next| {
            (best.score - next.score).clamp(-WIDEST_LEAD, WIDEST_LEAD)
        }),
        score: best.score,
        words_anywhere: signals.words_anywhere,
        words_explained: signals.words_explained,
        worst_unexplained_word: signals.worst_unexplained_word,
        title_asked: signals.title_asked,
        name_asked: signals.name_asked,
        last_segment_asked: signals.last_segment_asked,
        worst_unasked_word: signals.worst_unasked_word,
        object_in_head: signals.object_in_head,
        topic_in_output: signals.topic_in_output,
        identifiers_without_a_place: signals.identifiers_without_a_place,
        last_path_value_missing: signals.last_path_value_missing,
        next_is_as_well_asked: next.map_or(0.0, |next| next.signals.title_asked),
        has_no_lead: flag(ask.lead.is_none()),
        meaning_of_head: signals.meaning_of_head,
        meaning_of_whole: signals.meaning_of_whole,
        wrong_action: signals.write_for_a_read
            + signals.read_for_a_write
            + signals.write_for_no_verb,
        write_verb_unmatched: flag(writes) * (1.0 - signals.verb_likeness),
        path_values_given: signals.path_values_given.min(1.0),
        path_values_missing: signals.path_values_missing.min(2.0),
        values_without_a_place: signals.values_without_a_place,
        value_fits_need: (signals.value_named_like_need + signals.identifier_prefix_fits).min(1.0),
        length_of_ask: ask.plain.iter().sum::<f32>().ln_1p(),
        catalog_size: (catalog_size.min(5000) as f32).ln_1p(),
        is_http: best.rest,
        core_in_head: signals.core_in_head,
        fit_both_ways: signals.fit_both_ways,
        sentence_and_head: signals.sentence_and_head,
        sentence_and_whole: signals.sentence_and_whole,
        sentence_is_nearest: signals.sentence_is_nearest,
        wording_and_whole: signals.wording_and_whole,
        sentence_lead: next.map_or(0.0, |next| {
            signals.sentence_and_head + signals.sentence_and_whole
                - next.signals.sentence_and_head
                - next.signals.sentence_and_whole
        }),
        ..CertaintySignals::default()
    }
}
