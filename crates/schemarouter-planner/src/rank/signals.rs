//! What is measured about one endpoint for one ask. The whole call is judged, not its description alone.

use schemarouter_core::Effect;

use super::{Ask, affinity::Affinity, needs};
use crate::{
    index::{Entry, EntryId, Merged, Zone},
    model::{flag, signals},
    words::{english::Action, vector},
};

signals! {
    /// Shares are of the ask's weight, unless they are of the endpoint's.
    RankSignals {
        /// The shortlist's own score.
        words_found,
        /// The request's words that stand in the title, name or path, or are like those that do.
        words_in_head,
        words_in_description,
        words_in_parameters,
        words_in_fields,
        words_in_nested_fields,
        words_in_field_descriptions,
        words_in_group,
        /// Each word by its best place anywhere.
        words_anywhere,
        /// The same, without regard to how rare each word is.
        words_explained,
        /// `words_anywhere`, not divided by the length of the ask: much evidence counts more than little.
        amount_of_evidence,
        /// The heaviest word that the endpoint does not explain.
        worst_unexplained_word,
        /// `words_in_head` without the verb and the words that only label a value: `members` in `members of team 7`.
        topic_in_head,
        topic_in_output,
        core_in_head,
        core_is_last_segment,
        details_in_output,
        /// Words of the head that only the details mention: `region` in `my servers: name, region`.
        head_named_by_details,
        /// Words that share only their stem with the head.
        other_inflection,
        value_words_in_head,
        value_words_elsewhere,
        /// The share of the endpoint's own title that is asked for.
        title_asked,
        name_asked,
        path_asked,
        last_segment_asked,
        /// The most telling word of the path or name that nobody asked for.
        worst_unasked_word,
        /// All that the path and name say and nobody asked for.
        amount_unasked,
        /// High only where the endpoint explains the request and the request asks for the endpoint.
        fit_both_ways,
        phrases_in_title,
        object_in_head,
        object_is_last_segment,
        meaning_of_head,
        meaning_of_whole,
        verb_likeness,
        same_action,
        write_for_a_read,
        write_for_a_question,
        /// The endpoint is a write by its method or its source's claim, not just by its verb.
        declared_write_for_a_read,
        declared_read_for_a_write,
        write_for_no_verb,
        read_for_a_write,
        removal_unasked,
        creation_mismatch,
        plural_for_a_list,
        singular_for_a_list,
        many_for_one,
        about_self,
        about_self_unasked,
        path_values_given,
        path_values_missing,
        /// The same, where the ask gives no name that a search could turn into the value.
        path_values_unobtainable,
        /// The same, where the ask does give other identifiers.
        path_values_left_out,
        last_path_value_missing,
        identifiers_without_a_place,
        pair_without_a_place,
        other_values_missing,
        values_without_a_place,
        values_taken_by_options,
        value_named_like_need,
        identifier_prefix_fits,
        identifier_prefix_clashes,
        discouraged,
        path_depth,
        resource_size,
        record_centrality,
        /// The rest need a sentence model. These compare the request without its values.
        sentence_and_head,
        sentence_and_whole,
        sentence_and_output,
        sentence_squared,
        /// 1 for the catalog's nearest endpoint, and falling quickly with the distance from it.
        sentence_is_nearest,
        /// These compare the request as it was written.
        wording_and_head,
        wording_and_whole,
    }
}

const GIVEN_BY_VALUE: f32 = 0.7;

/// A stem's best match in each part of an endpoint.
#[derive(Clone, Copy, Default)]
struct Found {
    head: f32,
    /// Without regard to rarity.
    head_likeness: f32,
    last_likeness: f32,
    text: f32,
    parameter: f32,
    field: f32,
    deep_field: f32,
    field_text: f32,
    group: f32,
    /// Without regard to rarity.
    anywhere_likeness: f32,
    /// Its place among the title's terms, plus one.
    title_place: usize,
}

/// How much of a list of terms is asked for.
#[derive(Clone, Copy, Default)]
struct Asked {
    asked: f32,
    total: f32,
}

impl Asked {
    fn share(self, or: f32) -> f32 {
        if self.total > 0.0 {
            self.asked / self.total
        } else {
            or
        }
    }
}

pub(super) struct Scorer<'a> {
    index: &'a Merged,
    affinity: &'a Affinity,
    ask: &'a Ask<'a>,
    found: Vec<Found>,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(index: &'a Merged, affinity: &'a Affinity, ask: &'a Ask<'a>) -> Self {
        Self {
            index,
            affinity,
            ask,
            found: vec![Found::default(); ask.plain.len()],
        }
    }

    pub(super) fn measure(&mut self, id: EntryId, words_found: f32) -> RankSignals {
        let (part, entry) = self.index.entry(id);
        let place = (id - part.first) as usize;
        let mut signals = RankSignals {
            words_found,
            meaning_of_head: vector::cosine(&self.ask.vector, &part.segment.head_vectors()[place]),
            meaning_of_whole: vector::cosine(
                &self.ask.vector,
                &part.segment.whole_vectors()[place],
            ),
            about_self: flag(entry.is_about_self && self.ask.is_about_self),
            about_self_unasked: flag(entry.is_about_self && !self.ask.is_about_self),
            discouraged: flag(entry.is_discouraged),
            path_depth: f32::from(entry.depth),
            resource_size: f32::from(entry.siblings.max(1)).ln(),
            record_centrality: entry.centrality.sqrt(),
            ..RankSignals::default()
        };
        let filled = needs::compare(self.ask, self.affinity, part, entry, &mut signals);
        self.match_terms(id, &filled, &mut signals);
        self.cover_ask(entry, &mut signals);
        compare_actions(self.ask, entry, &mut signals);
        signals
    }

    /// Fills `found`, and measures how much of the endpoint is asked for. A value that fills a need asks
    /// for the need's noun too: `acme/app` says `repository`.
    fn match_terms(&mut self, id: EntryId, filled: &[f32], signals: &mut RankSignals) {
        let (part, entry) = self.index.entry(id);
        self.found.fill(Found::default());
        let [mut title, mut name, mut path, mut last] = [Asked::default(); 4];
        for (place, (term, zones)) in part.segment.terms_of(entry).enumerate() {
            let (own_term, term) = (term, part.terms[term as usize]);
            let (mut asked, facts) = (0.0_f32, &self.index.facts[term as usize]);
            for (stem, likeness) in self
                .affinity
                .stems_of(term)
                .filter(|(stem, _)| self.ask.presence[*stem] > 0.0)
            {
                asked = asked.max(likeness * self.ask.presence[stem]);
                if zones & Zone::VERB != 0 && self.ask.verb >> stem & 1 == 1 {
                    signals.verb_likeness = signals.verb_likeness.max(likeness);
                }
                self.found[stem].note(zones, likeness, facts.head_rarity, facts.rarity, place);
            }
            if zones & Zone::HEAD == 0 {
                continue;
            }
            let given = entry
                .needs
                .iter()
                .zip(filled)
                .filter(|(need, _)| need.is_in_path && need.implies.contains(&own_term));
            asked = given
                .map(|(_, filled)| filled * GIVEN_BY_VALUE)
                .fold(asked, f32::max);
            let weight = facts.weight * (0.15 + facts.head_rarity);
            for (zone, tally) in [
                (Zone::TITLE, &mut title),
                (Zone::NAME, &mut name),
                (Zone::PATH, &mut path),
                (Zone::LAST, &mut last),
            ] {
                if zones & zone != 0 {
                    *tally = Asked {
                        asked: tally.asked + weight * asked,
                        total: tally.total + weight,
                    };
                }
            }
            if zones & (Zone::NAME | Zone::PATH) != 0 && zones & Zone::VERB == 0 {
                signals.amount_unasked += weight.min(1.0) * (1.0 - asked);
                signals.worst_unasked_word = signals
                    .worst_unasked_word
                    .max(weight.min(1.0) * (1.0 - asked));
            }
        }
        signals.title_asked = title.share(name.share(0.0));
        signals.name_asked = name.share(signals.title_asked);
        signals.path_asked = path.share(signals.name_asked);
        signals.last_segment_asked = last.share(signals.path_asked);
    }

    /// Measures how much of the ask the endpoint explains.
    fn cover_ask(&self, entry: &Entry, signals: &mut RankSignals) {
        let ask = self.ask;
        let plain_total: f32 = ask.plain.iter().sum();
        let whole = plain_total.max(0.5);
        let with_values = whole + ask.valued.iter().sum::<f32>();
        let total_of = |stems: u64| {
            (0..ask.plain.len())
                .filter(|stem| stems >> stem & 1 == 1)
                .map(|stem| ask.plain[stem])
                .sum::<f32>()
                .max(0.5)
        };
        let (topic_total, core_total) = (total_of(ask.topic), total_of(ask.core));
        let mut last = (0.0_f32, 0);
        for (stem, found) in self
            .found
            .iter()
            .enumerate()
            .filter(|(stem, _)| ask.presence[*stem] > 0.0)
        {
            let (share, valued) = (ask.plain[stem] / whole, ask.valued[stem] / with_values);
            let elsewhere = found
                .text
                .max(found.parameter)
                .max(found.field)
                .max(0.8 * found.deep_field.max(found.field_text).max(found.group));
            let anywhere = found.head.max(0.75 * elsewhere);
            let beyond_head = |value: f32| share * (value - 0.5 * found.head).max(0.0);
            signals.words_in_head += share * found.head;
            signals.words_in_description += share * found.text.max(found.head);
            signals.words_in_parameters += beyond_head(found.parameter);
            signals.words_in_fields += beyond_head(found.field);
            signals.words_in_nested_fields += beyond_head(found.deep_field);
            signals.words_in_field_descriptions += share * found.field_text;
            signals.words_in_group += share * found.group;
            signals.words_anywhere += share * anywhere;
            signals.words_explained += share * found.anywhere_likeness;
            signals.value_words_in_head += valued * found.head;
            signals.value_words_elsewhere += valued * elsewhere;
            signals.worst_unexplained_word = signals
                .worst_unexplained_word
                .max(ask.plain[stem].min(1.2) * (1.0 - found.anywhere_likeness));
            signals.other_inflection += share
                * flag(
                    found.head_likeness == 1.0
                        && ask.spellings[stem] != 0
                        && !entry.spellings.contains(&ask.spellings[stem]),
                );
            if ask.topic >> stem & 1 == 1 {
                signals.topic_in_head += ask.plain[stem] * found.head / topic_total;
                signals.topic_in_output += ask.plain[stem]
                    * found.field.max(0.8 * found.deep_field).max(found.head)
                    / topic_total;
            }
            if ask.core >> stem & 1 == 1 {
                signals.core_in_head += ask.plain[stem] * found.head_likeness / core_total;
                signals.core_is_last_segment =
                    signals.core_is_last_segment.max(found.last_likeness);
            } else if ask.topic >> stem & 1 == 1 {
                signals.head_named_by_details = signals
                    .head_named_by_details
                    .max(found.head_likeness * flag(ask.core != 0));
                signals.details_in_output += share * found.field.max(0.8 * found.deep_field);
            }
            if ask.object >> stem & 1 == 1 {
                signals.object_in_head = signals.object_in_head.max(found.head_likeness);
                signals.object_is_last_segment =
                    signals.object_is_last_segment.max(found.last_likeness);
            }
            if found.last_likeness > last.0 && ask.plain[stem] > 0.0 {
                last = (found.last_likeness, stem);
            }
        }
        signals.amount_of_evidence = signals.words_anywhere * whole.sqrt();
        signals.amount_unasked = signals.amount_unasked.ln_1p();
        signals.fit_both_ways = signals.words_explained.powi(2)
            * signals.name_asked.max(signals.title_asked)
            * signals.path_asked.sqrt();
        let follows = |&&(first, second): &&(usize, usize)| {
            self.found[first].title_place > 0
                && self.found[second].title_place == self.found[first].title_place + 1
        };
        signals.phrases_in_title = (ask.pairs.iter().filter(follows).count() as f32).sqrt();
        if entry.action == Some(Action::Read) && entry.path.is_some() {
            let is_plural = ask.plurals >> last.1 & 1 == 1;
            signals.plural_for_a_list = last.0 * flag(is_plural && entry.returns_list);
            signals.singular_for_a_list =
                last.0 * flag(!is_plural && entry.returns_list && !ask.asks_for_many);
            signals.many_for_one = flag(!entry.returns_list)
                * (last.0 * flag(is_plural)).max(0.5 * flag(ask.asks_for_many));
        }
    }
}

impl Found {
    fn note(&mut self, zones: u32, likeness: f32, head_rarity: f32, rarity: f32, place: usize) {
        let raise = |best: &mut f32, zone: u32, value: f32| {
            // Not `max`, whose care for NaN takes three times as long.
            let value = if zones & zone != 0 { value } else { 0.0 };
            *best = if value > *best { value } else { *best };
        };
        let (in_head, elsewhere) = (
            likeness.sqrt().midpoint(likeness) * (0.25 + 0.75 * head_rarity),
            likeness.sqrt().midpoint(likeness) * (0.25 + 0.75 * rarity),
        );
        if zones & (Zone::HEAD | Zone::LAST) != 0 {
            raise(&mut self.head, Zone::HEAD, in_head);
            raise(&mut self.head_likeness, Zone::HEAD, likeness);
            raise(&mut self.last_likeness, Zone::LAST, likeness);
        }
        raise(&mut self.text, Zone::TEXT, elsewhere);
        raise(
            &mut self.parameter,
            Zone::PARAMETER | Zone::CHOICE,
            elsewhere,
        );
        raise(&mut self.parameter, Zone::PARAMETER_TEXT, 0.7 * elsewhere);
        raise(&mut self.field, Zone::FIELD, elsewhere);
        raise(&mut self.deep_field, Zone::DEEP_FIELD, elsewhere);
        raise(&mut self.field_text, Zone::FIELD_TEXT, elsewhere);
        raise(&mut self.group, Zone::GROUP, elsewhere);
        raise(&mut self.anywhere_likeness, u32::MAX, likeness);
        if likeness == 1.0 {
            self.title_place = if zones & Zone::TITLE != 0 {
                place + 1
            } else {
                0
            };
        }
    }
}

fn compare_actions(ask: &Ask<'_>, entry: &Entry, signals: &mut RankSignals) {
    let Some(done) = entry.action else { return };
    let Some(lead) = ask.lead else {
        signals.write_for_no_verb = flag(done.is_write());
        signals.removal_unasked = flag(done == Action::Delete);
        return;
    };
    let wanted = lead.action;
    signals.same_action = flag(wanted == done && wanted != Action::Read);
    signals.write_for_a_read = flag(!wanted.is_write() && done.is_write());
    signals.write_for_a_question = signals.write_for_a_read * flag(lead.is_question);
    signals.read_for_a_write = flag(wanted.is_write() && !done.is_write());
    signals.declared_write_for_a_read =
        signals.write_for_a_read * flag(entry.effect != Effect::Unclassified);
    signals.declared_read_for_a_write =
        signals.read_for_a_write * flag(entry.effect != Effect::Unclassified);
    signals.removal_unasked = flag(done == Action::Delete && wanted != Action::Delete);
    signals.creation_mismatch = flag(
        wanted.is_write()
            && done.is_write()
            && wanted != Action::Act
            && (wanted == Action::Create) != (done == Action::Create),
    );
}
