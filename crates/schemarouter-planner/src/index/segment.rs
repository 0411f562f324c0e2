//! What ranking needs to know about one tool, without its schemas.

use std::ops::Range;

use compact_str::CompactString;
use schemarouter_core::{Effect, Fingerprint, Index, Json, RouteRule, ToolKey};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{
    expectation::Expects,
    words::{
        TermId, Vocabulary,
        english::Action,
        vector::{self, Vector},
    },
};

/// Raise this with any change to the layout below, to how text is read, or to the word table.
const FORMAT: &str = "1";

/// The index of one tool. It is made from the tool alone, so adding a tool costs only its own size.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Segment {
    pub(crate) vocabulary: Vocabulary,
    /// One an endpoint, sorted by name, and then one for each of their aliases.
    pub(crate) entries: Vec<Entry>,
    pub(crate) endpoint_count: usize,
    #[serde(with = "serde_bytes")]
    pub(crate) occurrences: Vec<u8>,
    /// For each entry, the meaning of its title and path.
    #[serde(with = "serde_bytes")]
    pub(crate) head_vectors: Vec<u8>,
    /// For each entry, the meaning of all that is known about it.
    #[serde(with = "serde_bytes")]
    pub(crate) whole_vectors: Vec<u8>,
    /// Initials, the phrase that most often has them, and how often.
    pub(crate) acronyms: Vec<(String, Vec<TermId>, u32)>,
}

/// Short values are held inline, because a command on a large catalog would allocate each of them anew.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    /// The entry of the endpoint itself: its own place, unless this is an alias.
    pub(crate) endpoint: u32,
    pub(crate) name: String,
    pub(crate) method: Option<CompactString>,
    pub(crate) path: Option<String>,
    pub(crate) summary: String,
    pub(crate) effect: Effect,
    pub(crate) action: Option<Action>,
    /// The title's terms come first, in their order.
    pub(crate) occurrences: Range<u32>,
    /// Hashes of how the words of its title, name and path are spelled.
    pub(crate) spellings: SmallVec<[u16; 16]>,
    pub(crate) needs: Vec<Need>,
    /// The bits of what its optional parameters expect.
    pub(crate) accepts: u16,
    /// The prefixes of the identifiers that its optional parameters take.
    pub(crate) accepted_prefixes: Vec<String>,
    pub(crate) returns_list: bool,
    pub(crate) ends_in_value: bool,
    /// Whether it belongs to an HTTP API whose paths hold identifiers.
    pub(crate) is_resource: bool,
    /// Whether it is about the caller's own account.
    pub(crate) is_about_self: bool,
    /// Whether it is deprecated, or cannot run.
    pub(crate) is_discouraged: bool,
    /// The literal segments of its path.
    pub(crate) depth: u8,
    /// How many of the tool's endpoints concern the same resource.
    pub(crate) siblings: u16,
    /// The share of the tool's endpoints that return its record or something that holds one.
    pub(crate) centrality: f32,
}

impl Entry {
    /// Whether it needs words to search for.
    pub(crate) fn searches(&self) -> bool {
        self.needs.iter().any(|need| need.expects == Expects::Query)
    }
}

/// A required argument.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Need {
    pub(crate) name: CompactString,
    pub(crate) expects: Expects,
    pub(crate) is_numeric: bool,
    pub(crate) is_in_path: bool,
    /// Whether it directly follows the need before it in the path, as in `{owner}/{repo}`.
    pub(crate) is_second_of_pair: bool,
    /// What it names or identifies, in words and in terms.
    pub(crate) label: CompactString,
    pub(crate) terms: SmallVec<[TermId; 4]>,
    /// The terms that a value for it stands for: its own, and those of the segment before it.
    pub(crate) implies: SmallVec<[TermId; 4]>,
    /// The share of the tool's endpoints that need it too.
    pub(crate) ubiquity: f32,
    pub(crate) prefixes: Vec<String>,
    /// The entry whose result holds such a value.
    pub(crate) producer: Option<u32>,
}

/// Where in an endpoint a term stands, as bits.
pub(crate) struct Zone;

impl Zone {
    pub(crate) const TITLE: u32 = 1;
    pub(crate) const NAME: u32 = 1 << 1;
    pub(crate) const PATH: u32 = 1 << 2;
    /// The last literal segment of the path, or the last word of the name.
    pub(crate) const LAST: u32 = 1 << 3;
    pub(crate) const VERB: u32 = 1 << 4;
    pub(crate) const TEXT: u32 = 1 << 5;
    pub(crate) const PARAMETER: u32 = 1 << 6;
    pub(crate) const CHOICE: u32 = 1 << 7;
    pub(crate) const PARAMETER_TEXT: u32 = 1 << 8;
    pub(crate) const FIELD: u32 = 1 << 9;
    pub(crate) const DEEP_FIELD: u32 = 1 << 10;
    pub(crate) const FIELD_TEXT: u32 = 1 << 11;
    /// The tool's name and title, and the endpoint's tags.
    pub(crate) const GROUP: u32 = 1 << 12;
    pub(crate) const HEAD: u32 = Self::TITLE | Self::NAME | Self::PATH;
    pub(super) const BITS: u32 = 13;
}

impl Segment {
    /// The stamp of the index of a tool with this fingerprint under these rules.
    pub fn stamp(tool: &ToolKey, fingerprint: Fingerprint, rules: &[RouteRule]) -> Fingerprint {
        let reaching = rules.iter().filter(|rule| rule.pattern.reaches(tool));
        let rules: String = reaching
            .map(|rule| Json::of(rule).unwrap_or_default().to_string())
            .collect();
        Fingerprint::of([
            FORMAT.as_bytes(),
            env!("CARGO_PKG_VERSION").as_bytes(),
            fingerprint.as_ref(),
            rules.as_bytes(),
        ])
    }

    /// The segment for storing.
    pub fn to_index(&self, stamp: Fingerprint) -> Index {
        Index {
            stamp,
            bytes: crate::sealed::seal(self).into(),
        }
    }

    /// Reads a stored segment, unless it is damaged.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        crate::sealed::open(bytes)
    }

    /// The names of the tool's endpoints, sorted.
    pub fn endpoint_names(&self) -> impl Iterator<Item = &str> {
        self.entries[..self.endpoint_count]
            .iter()
            .map(|entry| entry.name.as_str())
    }

    /// Each term of an entry, with its zones.
    pub(crate) fn terms_of(&self, entry: &Entry) -> impl Iterator<Item = (TermId, u32)> + '_ {
        let packed = &self.occurrences.as_chunks().0
            [entry.occurrences.start as usize..entry.occurrences.end as usize];
        packed
            .iter()
            .map(|&bytes| u32::from_le_bytes(bytes))
            .map(|packed| (packed >> Zone::BITS, packed & ((1 << Zone::BITS) - 1)))
    }

    pub(super) fn push_terms(&mut self, terms: &[(TermId, u32)]) -> Range<u32> {
        let start = self.occurrences.len() as u32 / 4;
        let fitting = terms
            .iter()
            .filter(|(term, _)| term.leading_zeros() >= Zone::BITS);
        self.occurrences
            .extend(fitting.flat_map(|(term, zones)| (term << Zone::BITS | zones).to_le_bytes()));
        start..self.occurrences.len() as u32 / 4
    }

    pub(crate) fn head_vectors(&self) -> &[Vector] {
        vector::from_bytes(&self.head_vectors)
    }

    pub(crate) fn whole_vectors(&self) -> &[Vector] {
        vector::from_bytes(&self.whole_vectors)
    }
}
