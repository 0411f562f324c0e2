//! The fitted weights. Every judgement of the planner is a weighted sum of named signals, and
//! `cargo xtask fit` finds the weights.

use std::{collections::BTreeMap, sync::LazyLock};

/// Declares a struct of signals, whose field names are the names of the weights.
macro_rules! signals {
    ($(#[$about:meta])* $name:ident { $($(#[$doc:meta])* $field:ident,)* }) => {
        $(#[$about])*
        #[derive(Debug, Clone, Copy, Default)]
        pub(crate) struct $name {
            $($(#[$doc])* pub(crate) $field: f32,)*
        }

        impl $name {
            pub(crate) const NAMES: &[&str] = &[$(stringify!($field)),*];

            pub(crate) fn values(&self) -> [f32; Self::NAMES.len()] {
                [$(self.$field),*]
            }
        }
    };
}
pub(crate) use signals;

/// One of the planner's judgements.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Judgement {
    /// How well an endpoint fits a request or one of its clauses. Each signal has a second weight, which
    /// is added as far as the candidates are REST resources: there structure says more, and wording less.
    Rank,
    /// How the ranks of the whole and of its clauses add up.
    Blend,
    /// How well a value fits a parameter.
    Argument,
    /// Whether that pair beats its rivals.
    Assignment,
    /// Whether a field is asked for.
    Field,
    /// Whether the best endpoint is the right one.
    Certainty,
    /// Whether any endpoint does what is asked.
    Scope,
}

impl Judgement {
    /// All of them, each after those that it builds on.
    pub const ALL: [Self; 7] = [
        Self::Rank,
        Self::Blend,
        Self::Argument,
        Self::Assignment,
        Self::Field,
        Self::Certainty,
        Self::Scope,
    ];

    /// The names of its signals.
    pub fn signal_names(self) -> Vec<String> {
        let extra = self
            .own_names()
            .iter()
            .filter(|_| self == Self::Rank)
            .map(|name| format!("rest_{name}"));
        self.own_names()
            .iter()
            .map(|name| (*name).to_owned())
            .chain(extra)
            .collect()
    }

    fn own_names(self) -> &'static [&'static str] {
        match self {
            Self::Rank => crate::rank::RankSignals::NAMES,
            Self::Blend => crate::rank::BlendSignals::NAMES,
            Self::Certainty | Self::Scope => crate::rank::CertaintySignals::NAMES,
            Self::Argument => crate::arguments::ArgumentSignals::NAMES,
            Self::Assignment => crate::arguments::AssignmentSignals::NAMES,
            Self::Field => crate::fields::FieldSignals::NAMES,
        }
    }

    /// Its name in the weights file.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// The weights of every judgement, in the order of [`Judgement::ALL`].
#[derive(Debug, Clone)]
pub struct Weights(pub [Vec<f32>; Judgement::ALL.len()]);

impl Weights {
    /// The weights that this crate ships, for planning with a sentence model or without.
    pub fn fitted(has_sentences: bool) -> &'static Self {
        static WORDS: LazyLock<Weights> =
            LazyLock::new(|| Weights::read(include_str!("../data/weights.json")));
        static SENTENCES: LazyLock<Weights> =
            LazyLock::new(|| Weights::read(include_str!("../data/weights-sentences.json")));
        if has_sentences { &SENTENCES } else { &WORDS }
    }

    fn read(text: &str) -> Self {
        let file: BTreeMap<String, BTreeMap<&str, f32>> =
            serde_json::from_str(text).unwrap_or_default();
        Self(Judgement::ALL.map(|judgement| {
            let named = file.get(&judgement.name());
            let weight = |name: &String| {
                named
                    .and_then(|named| named.get(name.as_str()))
                    .copied()
                    .unwrap_or(0.0)
            };
            judgement.signal_names().iter().map(weight).collect()
        }))
    }

    pub(crate) fn score(&self, judgement: Judgement, values: &[f32]) -> f32 {
        weighted_sum(&self.0[judgement as usize], values)
    }

    pub(crate) fn probability(&self, judgement: Judgement, values: &[f32]) -> f32 {
        1.0 / (1.0 + (-self.score(judgement, values)).exp())
    }

    /// One weight for each signal of [`Judgement::Rank`], where this share of the candidates are REST resources.
    pub(crate) fn for_ranking(&self, rest: f32) -> Vec<f32> {
        let both = &self.0[Judgement::Rank as usize];
        let (own, extra) = both.split_at(both.len() / 2);
        own.iter()
            .zip(extra)
            .map(|(own, extra)| own + rest * extra)
            .collect()
    }
}

pub(crate) fn weighted_sum(weights: &[f32], values: &[f32]) -> f32 {
    weights
        .iter()
        .zip(values)
        .map(|(weight, value)| weight * value)
        .sum()
}

/// A figure for output, to four places.
pub(crate) fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e4).round() / 1e4
}

/// A yes or no as a signal.
pub(crate) fn flag(holds: bool) -> f32 {
    f32::from(u8::from(holds))
}
