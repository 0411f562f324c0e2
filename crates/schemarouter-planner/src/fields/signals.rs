//! What is measured about one field for the words of a request that nothing else accounts for.

use super::{
    Chooser,
    outputs::{Holds, Identity, Output},
};
use crate::{
    meanings::closeness,
    model::{flag, signals},
    words::{
        TermId, english,
        vector::{self, Sum},
    },
};

signals! {
    FieldSignals {
        constant,
        /// The share of its name that is asked for.
        name_asked,
        whole_name_asked,
        /// The same, counting words that also name the endpoint or an argument.
        name_mentioned,
        best_word,
        /// It is the best field for some word.
        best_for_a_word,
        description_asked,
        best_description_for_a_word,
        meaning,
        parent_asked,
        parent_unasked,
        parent_and_name_asked,
        level,
        beside_envelope,
        object,
        list,
        link,
        label,
        key,
        state,
        kind_asked,
        kind_asked_and_named,
        total_asked,
        crowd,
        /// Other fields are named by all of the words, and this one by none.
        left_over,
        /// The rest need a sentence model: the nearness of the request to its name and description.
        sentence,
        sentence_is_nearest,
        /// The same for what the request says beyond the endpoint's title.
        sentence_beyond_title,
        sentence_beyond_is_nearest,
        sentence_of_parent,
    }
}

/// What the question words ask for.
struct Cues {
    holds: Vec<Holds>,
    total: bool,
}

impl Chooser<'_> {
    pub(crate) fn measure(&self) -> Vec<FieldSignals> {
        let (fields, cues) = (&self.outputs.fields, self.cues());
        let mut sum = Sum::default();
        for (stem, &openness) in self.request.stems.iter().zip(&self.openness) {
            stem.known.into_iter().for_each(|known| {
                sum.add(
                    known.vector(),
                    known.weight() * (0.25 * flag(openness >= 0.0) + openness.max(0.0)),
                )
            });
        }
        let meaning = sum.direction();
        let mut all: Vec<FieldSignals> = Vec::with_capacity(fields.len());
        for field in fields {
            let best_name = |floor: f32| {
                field
                    .names
                    .iter()
                    .map(|name| self.asked(name, floor))
                    .fold(0.0, f32::max)
            };
            let (name_asked, name_mentioned) = (best_name(0.25), best_name(1.0));
            let parent = field
                .parent
                .filter(|&parent| !fields[parent].is_envelope)
                .map(|parent| &all[parent]);
            let parent_asked = parent.map_or(0.0, |parent| {
                parent.name_mentioned.max(0.7 * parent.kind_asked)
            });
            let kind_asked = flag(cues.holds.contains(&field.holds));
            all.push(FieldSignals {
                constant: 1.0,
                name_asked,
                whole_name_asked: flag(name_asked > 0.85),
                name_mentioned,
                best_word: self.best_word(&field.names.concat()),
                description_asked: self.best_word(&field.about),
                meaning: vector::cosine(&meaning, &field.meaning),
                parent_asked,
                parent_unasked: parent
                    .map_or(0.0, |parent| parent.parent_unasked + 1.0 - parent_asked),
                parent_and_name_asked: parent_asked * name_asked,
                level: f32::from(field.level.max(1) - 1),
                beside_envelope: flag(field.level == 0),
                object: flag(matches!(field.holds, Holds::Object | Holds::Person)),
                list: flag(field.is_list),
                link: flag(field.holds == Holds::Link),
                label: flag(matches!(field.identity, Identity::Label | Identity::Handle))
                    * if self.outputs.is_list { 1.0 } else { 0.5 },
                key: flag(field.identity == Identity::Key),
                state: flag(field.holds == Holds::State),
                kind_asked,
                kind_asked_and_named: kind_asked * name_mentioned,
                total_asked: flag(
                    cues.total
                        && field.holds == Holds::Number
                        && ["count", "total", "size"]
                            .iter()
                            .any(|word| field.path.name().to_lowercase().contains(word)),
                ),
                crowd: (fields.len() as f32).ln(),
                ..FieldSignals::default()
            });
        }
        for (stem, &openness) in self
            .openness
            .iter()
            .enumerate()
            .filter(|(_, openness)| **openness > 0.0)
        {
            let by_name = |field: &Output| {
                field
                    .names
                    .iter()
                    .map(|name| self.likeness.best(stem, name))
                    .fold(0.0, f32::max)
            };
            self.reward_best(&mut all, openness, &by_name, |signals| {
                &mut signals.best_for_a_word
            });
            self.reward_best(
                &mut all,
                openness,
                &|field| self.likeness.best(stem, &field.about),
                |signals| &mut signals.best_description_for_a_word,
            );
        }
        let open = || {
            self.openness
                .iter()
                .enumerate()
                .filter(|(_, openness)| **openness > 0.3)
                .map(|(stem, openness)| (stem, openness * self.request.stems[stem].weight))
        };
        let named: Vec<&Output> = fields
            .iter()
            .zip(&all)
            .filter(|(_, signals)| signals.name_mentioned > 0.7 && signals.parent_unasked < 0.5)
            .map(|(field, _)| field)
            .collect();
        let spelled = |stem: usize| {
            named
                .iter()
                .flat_map(|field| &field.names)
                .map(|name| self.likeness.best(stem, name))
                .fold(0.0, f32::max)
                .powi(2)
        };
        let settled = open()
            .map(|(stem, weight)| weight * spelled(stem))
            .sum::<f32>()
            / open().map(|(_, weight)| weight).sum::<f32>().max(0.2);
        all.iter_mut().for_each(|signals| {
            signals.left_over =
                settled * settled * (1.0 - signals.best_for_a_word.max(signals.name_asked).min(1.0))
        });
        self.hear(&mut all);
        all
    }

    fn hear(&self, all: &mut [FieldSignals]) {
        let fields = &self.outputs.fields;
        let best = |which: usize| {
            self.nearness
                .iter()
                .map(|nearness| nearness[which])
                .fold(0.0, f32::max)
        };
        let (best, best_beyond) = (best(0), best(1));
        for ((signals, field), &[near, beyond]) in all.iter_mut().zip(fields).zip(&self.nearness) {
            signals.sentence = near;
            signals.sentence_is_nearest = closeness(near, best);
            signals.sentence_beyond_title = beyond;
            signals.sentence_beyond_is_nearest = closeness(beyond, best_beyond);
            signals.sentence_of_parent = field
                .parent
                .filter(|&parent| !fields[parent].is_envelope)
                .map_or(beyond, |parent| self.nearness[parent][1]);
        }
    }

    /// Raises a signal of the field that matches a word best, and of those close behind it.
    fn reward_best(
        &self,
        all: &mut [FieldSignals],
        openness: f32,
        likeness: &dyn Fn(&Output) -> f32,
        signal: fn(&mut FieldSignals) -> &mut f32,
    ) {
        let worth = |(field, signals): (&Output, &FieldSignals)| {
            likeness(field) * (1.0 + 0.3 * signals.name_mentioned)
                / (1.0 + 0.4 * signals.parent_unasked)
        };
        let worths: Vec<f32> = self
            .outputs
            .fields
            .iter()
            .zip(all.iter())
            .map(worth)
            .collect();
        let best = worths.iter().copied().fold(0.15, f32::max);
        let equals = worths
            .iter()
            .filter(|worth| **worth > 0.9 * best)
            .count()
            .max(1) as f32;
        for (signals, worth) in all.iter_mut().zip(worths) {
            let value = signal(signals);
            *value =
                value.max(openness * (worth / best).powi(4) * best.min(1.0).sqrt() / equals.sqrt());
        }
    }

    /// The share of `terms` that is asked for, where a word that is accounted for still counts `floor`.
    fn asked(&self, terms: &[TermId], floor: f32) -> f32 {
        let present = || {
            self.openness
                .iter()
                .enumerate()
                .filter(|(_, openness)| **openness >= 0.0)
        };
        let (asked, total) = terms.iter().fold((0.0, 0.0), |(asked, total), &term| {
            let weight = self.outputs.lexicon.vocabulary.weight(term);
            (
                asked
                    + weight
                        * present()
                            .map(|(stem, openness)| {
                                self.likeness.of(stem, term) * openness.max(floor)
                            })
                            .fold(0.0, f32::max),
                total + weight,
            )
        });
        if total > 0.0 { asked / total } else { 0.0 }
    }

    fn best_word(&self, terms: &[TermId]) -> f32 {
        self.openness
            .iter()
            .enumerate()
            .filter(|(_, openness)| **openness > 0.0)
            .map(|(stem, openness)| openness * self.likeness.best(stem, terms))
            .fold(0.0, f32::max)
    }

    fn cues(&self) -> Cues {
        let mut cues = Cues {
            holds: Vec::new(),
            total: false,
        };
        for at in self.tokens.clone() {
            let (word, next) = (self.request.word(at), self.request.word(at + 1));
            let starts_clause = self.request.clauses.iter().any(|clause| {
                clause.tokens.start == at
                    || clause.tokens.start + 1 == at && self.request.word(at - 1) == "and"
            });
            cues.total |= matches!((word, next), ("how", "many") | ("number", "of"));
            cues.holds
                .extend_from_slice(match word.trim_end_matches('s') {
                    "when" | "date" => &[Holds::Time],
                    "how" if matches!(next, "many" | "much" | "big" | "long" | "large") => {
                        &[Holds::Number]
                    }
                    "who" | "whose" | "author" | "creator" | "reporter" | "poster" | "sender" => {
                        &[Holds::Person]
                    }
                    "link" | "url" => &[Holds::Link],
                    _ if word == "whether"
                        || (starts_clause && english::is_auxiliary(word) && next != "you") =>
                    {
                        &[Holds::Flag, Holds::State]
                    }
                    _ => &[],
                });
        }
        cues
    }

    /// Whether any question word asks for a kind of value.
    pub(super) fn has_cue(&self) -> bool {
        !self.cues().holds.is_empty()
    }
}
