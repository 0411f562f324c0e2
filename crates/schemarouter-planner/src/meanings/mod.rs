//! One sentence model's vectors for one tool. Each is kept under the fingerprint of its sentence, so a
//! sentence is embedded once however many endpoints and editions share it.

mod sentences;

use multiversion::multiversion;
use rustc_hash::FxHashMap;
use schemarouter_core::{Error, ErrorCode, Fingerprint, Result, RouteRule, Tool};
pub(crate) use sentences::field_sentence;
use serde::{Deserialize, Serialize};

/// Raise this with any change to the layout below or to the sentences.
const FORMAT: &str = "1";
/// How quickly [`closeness`] falls.
const SHARPNESS: f32 = 8.0;

/// The start of a sentence's fingerprint.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct SentenceKey([u8; 12]);

/// The vectors of one tool.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Meanings {
    /// Covers the tool, its rules, the model and the format.
    stamp: [u8; 32],
    model: String,
    dimensions: usize,
    /// Sorted. The place of a key is its row.
    keys: Vec<SentenceKey>,
    /// For each row, what its components are multiplied by.
    scales: Vec<f32>,
    #[serde(with = "serde_bytes")]
    components: Vec<u8>,
    pub(crate) endpoints: Vec<Rows>,
    /// The cosine that this model gives unrelated sentences, and one that means the same.
    range: [f32; 2],
}

/// The sentences of one endpoint, as rows or as text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rows<T = u32> {
    /// Its title, and then each alias.
    pub(crate) heads: Vec<T>,
    pub(crate) whole: T,
    pub(crate) output: T,
}

/// [`Meanings`] that still lack some vectors.
#[derive(Debug)]
pub struct Draft {
    meanings: Meanings,
    known: FxHashMap<SentenceKey, Packed>,
    missing: Vec<String>,
}

/// A unit vector in bytes.
#[derive(Debug, Clone)]
pub(crate) struct Packed {
    scale: f32,
    components: Vec<u8>,
}

impl SentenceKey {
    pub(crate) fn of(sentence: &str) -> Self {
        Self(std::array::from_fn({
            let whole = Fingerprint::of([sentence]);
            move |place| whole.0[place]
        }))
    }
}

impl Packed {
    pub(crate) fn new(vector: &[f32]) -> Self {
        let length = vector
            .iter()
            .map(|component| component * component)
            .sum::<f32>()
            .sqrt();
        let step = vector.iter().fold(f32::MIN_POSITIVE, |most, component| {
            most.max(component.abs())
        }) / 127.0;
        Self {
            scale: step / length.max(f32::MIN_POSITIVE),
            components: vector
                .iter()
                .map(|component| ((component / step).round() as i8).cast_unsigned())
                .collect(),
        }
    }
}

impl Meanings {
    /// The stamp of a tool's vectors, from that of its [`Segment`](crate::Segment) and the model's identity.
    pub fn stamp(segment: Fingerprint, model: &str) -> Fingerprint {
        Fingerprint::of([FORMAT.as_bytes(), segment.as_ref(), model.as_bytes()])
    }

    /// Whether these are the vectors that `stamp` stands for.
    pub fn is_current(&self, stamp: Fingerprint) -> bool {
        self.stamp == stamp.0
    }

    /// The length of its vectors.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// The vectors for storing.
    pub fn to_bytes(&self) -> Vec<u8> {
        crate::sealed::seal(self)
    }

    /// Reads stored vectors, unless they are damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        crate::sealed::open(bytes)
    }

    pub(crate) fn row(&self, key: SentenceKey) -> Option<u32> {
        self.keys.binary_search(&key).ok().map(|row| row as u32)
    }

    fn components(&self, row: u32) -> &[u8] {
        &self.components[row as usize * self.dimensions..][..self.dimensions]
    }

    pub(crate) fn vector(&self, row: u32) -> Packed {
        Packed {
            scale: self.scales[row as usize],
            components: self.components(row).to_vec(),
        }
    }

    pub(crate) fn cosine(&self, vector: &Packed, row: u32) -> f32 {
        dot(&vector.components, self.components(row)) as f32
            * vector.scale
            * self.scales[row as usize]
    }

    /// A cosine on the same scale for every model: 0 for unrelated sentences, and 1 for those that mean the same.
    pub(crate) fn nearness(&self, vector: &Packed, row: u32) -> f32 {
        (self.cosine(vector, row) - self.range[0]) / self.spread()
    }

    pub(crate) fn spread(&self) -> f32 {
        (self.range[1] - self.range[0]).max(0.01)
    }
}

impl Draft {
    /// Lists a tool's sentences, and takes the vectors that `earlier` has of them from the same model.
    pub fn new(tool: &Tool, rules: &[RouteRule], model: &str, earlier: Option<&Meanings>) -> Self {
        let (endpoints, fields) = sentences::of_tool(tool, rules);
        let own = endpoints
            .iter()
            .flat_map(|rows| rows.heads.iter().chain([&rows.whole, &rows.output]));
        let all = own
            .chain(&fields)
            .map(String::as_str)
            .chain(sentences::YARDSTICK.into_iter().flatten());
        let mut keyed: Vec<_> = all
            .map(|sentence| (SentenceKey::of(sentence), sentence))
            .collect();
        keyed.sort_unstable();
        keyed.dedup();
        let (earlier, mut known, mut missing) = (
            earlier.filter(|earlier| earlier.model == model),
            FxHashMap::default(),
            Vec::new(),
        );
        for &(key, sentence) in &keyed {
            match earlier.and_then(|earlier| Some(earlier.vector(earlier.row(key)?))) {
                Some(vector) => drop(known.insert(key, vector)),
                None => missing.push(sentence.to_owned()),
            }
        }
        let mut meanings = Meanings {
            stamp: Meanings::stamp(
                crate::Segment::stamp(tool.key(), tool.fingerprint(), rules),
                model,
            )
            .0,
            model: model.to_owned(),
            keys: keyed.iter().map(|(key, _)| *key).collect(),
            ..Meanings::default()
        };
        let row = |sentence: &String| meanings.row(SentenceKey::of(sentence)).unwrap_or_default();
        let rows = endpoints.iter().map(|texts| Rows {
            heads: texts.heads.iter().map(row).collect(),
            whole: row(&texts.whole),
            output: row(&texts.output),
        });
        meanings.endpoints = rows.collect();
        Self {
            meanings,
            known,
            missing,
        }
    }

    /// The sentences that are still to be embedded.
    pub fn missing(&self) -> &[String] {
        &self.missing
    }

    /// Takes the vectors of the last of the [missing](Self::missing) sentences, in their order.
    pub fn take(&mut self, vectors: &[Vec<f32>]) {
        let sentences = self
            .missing
            .split_off(self.missing.len().saturating_sub(vectors.len()));
        self.known.extend(
            sentences
                .iter()
                .zip(vectors)
                .map(|(sentence, vector)| (SentenceKey::of(sentence), Packed::new(vector))),
        );
    }

    /// The vectors, if none is missing and all are of one length.
    pub fn finish(self) -> Result<Meanings> {
        let Self {
            mut meanings,
            known,
            ..
        } = self;
        meanings.dimensions = known
            .values()
            .next()
            .map_or(0, |vector| vector.components.len());
        for key in &meanings.keys {
            let vector = known
                .get(key)
                .filter(|vector| vector.components.len() == meanings.dimensions);
            let vector = vector.ok_or_else(|| {
                Error::new(
                    ErrorCode::Model,
                    "its vectors are too few, or not all of one length",
                )
            })?;
            meanings.scales.push(vector.scale);
            meanings.components.extend(&vector.components);
        }
        let rows = sentences::YARDSTICK.map(|pair| {
            pair.map(|sentence| meanings.row(SentenceKey::of(sentence)).unwrap_or_default())
        });
        let mut sums = [0.0; 2];
        for [request, own] in rows {
            let request = meanings.vector(request);
            rows.iter().for_each(|&[_, title]| {
                sums[usize::from(title == own)] += meanings.cosine(&request, title)
            });
        }
        let pairs = rows.len() as f32;
        meanings.range = [sums[0] / (pairs * (pairs - 1.0)), sums[1] / pairs];
        Ok(meanings)
    }
}

/// 1 for the best nearness, and falling quickly below it.
pub(crate) fn closeness(nearness: f32, best: f32) -> f32 {
    (SHARPNESS * (nearness - best).min(0.0)).exp()
}

#[multiversion(targets("x86_64+avx512f+avx512bw+avx512vl+avx512vnni", "x86_64+avx2"))]
fn dot(left: &[u8], right: &[u8]) -> i32 {
    left.iter()
        .zip(right)
        .map(|(left, right)| i32::from(left.cast_signed()) * i32::from(right.cast_signed()))
        .sum()
}
