//! Everything that can be planned, as one immutable value.

use std::sync::{Arc, OnceLock};

use quick_cache::sync::Cache;
use schemarouter_core::{Effect, Provenance, Route, RoutePattern, Tool, ToolKey};

use crate::{
    Segment,
    index::{Entry, EntryId, Merged},
    model::Weights,
    profile::Profile,
};

/// The most endpoints whose schemas stay in memory. Others are loaded again when they are needed.
pub const MAX_LOADED_ENDPOINTS: usize = 512;

/// One tool of a [`Catalog`].
#[derive(Debug, Clone)]
pub struct Listing {
    /// The tool's key.
    pub key: ToolKey,
    /// Where its data comes from.
    pub provenance: Provenance,
    /// Its index.
    pub segment: Arc<Segment>,
}

impl From<&Tool> for Listing {
    fn from(tool: &Tool) -> Self {
        Self {
            key: tool.key().clone(),
            provenance: tool.header().provenance.clone(),
            segment: Arc::new(Segment::new(tool, &[])),
        }
    }
}

type Standing = dyn Fn(&Route, Effect) -> Option<Effect> + Send + Sync;

/// The tools that requests are planned over. Making one is cheap: the segments are merged by the
/// first search.  Planning never waits for a change of the tools.
pub struct Catalog {
    pub(crate) version: u64,
    pub(crate) listings: Vec<Listing>,
    /// In place of the shipped ones, while they are fitted.
    pub(crate) weights: Option<Arc<Weights>>,
    standing: Option<Box<Standing>>,
    prepared: OnceLock<Prepared>,
}

pub(crate) struct Prepared {
    pub(crate) index: Merged,
    /// What is known of the schemas of the entries that plans have needed lately.
    pub(crate) profiles: Cache<EntryId, Arc<Profile>>,
    /// For each entry, the effect that counts, once it has been asked for.
    effects: Vec<OnceLock<Option<Effect>>>,
    /// The entries in the order of a hash of their endpoint's name.
    by_name: Vec<(u64, EntryId)>,
}

impl Catalog {
    /// A catalog of `listings`, in whatever order, as of a registry's `version`.
    pub fn new(version: u64, listings: impl IntoIterator<Item = Listing>) -> Self {
        let mut listings: Vec<_> = listings.into_iter().collect();
        listings.sort_by(|left, right| left.key.cmp(&right.key));
        Self {
            version,
            listings,
            weights: None,
            standing: None,
            prepared: OnceLock::new(),
        }
    }

    /// Applies local policy: `standing` turns a route's claimed effect into the one that counts, or
    /// into nothing for a route that must never be offered.
    #[must_use]
    pub fn with_standing(
        mut self,
        standing: impl Fn(&Route, Effect) -> Option<Effect> + Send + Sync + 'static,
    ) -> Self {
        self.standing = Some(Box::new(standing));
        if let Some(prepared) = self.prepared.get_mut() {
            prepared.effects.fill(OnceLock::new());
        }
        self
    }

    /// Whether some route, denied or not, fits a pattern.
    pub fn has_match(&self, pattern: &RoutePattern) -> bool {
        let mut reached = self
            .listings
            .iter()
            .filter(|listing| pattern.reaches(&listing.key));
        reached.any(|listing| {
            listing
                .segment
                .entries
                .iter()
                .any(|entry| pattern.matches(&Route::new(&listing.key, &entry.name).to_string()))
        })
    }

    pub(crate) fn prepared(&self) -> &Prepared {
        self.prepared.get_or_init(|| {
            let index = Merged::new(self.listings.iter().map(|listing| listing.segment.clone()));
            let mut by_name = Vec::with_capacity(index.len());
            for part in &index.parts {
                by_name.extend(
                    part.segment
                        .endpoint_names()
                        .map(name_hash)
                        .zip(part.first..),
                );
            }
            by_name.sort_unstable();
            Prepared {
                profiles: Cache::new(MAX_LOADED_ENDPOINTS),
                effects: vec![OnceLock::new(); index.len()],
                index,
                by_name,
            }
        })
    }

    /// The endpoints of a name, in whatever style it is written.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = EntryId> {
        let (all, hash) = (&self.prepared().by_name, name_hash(name));
        let rest = all
            .iter()
            .skip(all.partition_point(|(other, _)| *other < hash));
        (rest
            .take_while(move |(other, _)| *other == hash)
            .map(|(_, id)| *id))
        .filter(move |&id| name_letters(&self.entry(id).name).eq(name_letters(name)))
    }

    pub(crate) fn index(&self) -> &Merged {
        &self.prepared().index
    }

    pub(crate) fn entry(&self, id: EntryId) -> &Entry {
        self.index().entry(id).1
    }

    pub(crate) fn listing(&self, id: EntryId) -> &Listing {
        &self.listings[self.index().part_of(id)]
    }

    pub(crate) fn route(&self, id: EntryId) -> Route {
        Route::new(&self.listing(id).key, &self.entry(id).name)
    }

    /// The effect that counts, unless the route is denied.
    pub(crate) fn effect(&self, id: EntryId) -> Option<Effect> {
        *self.prepared().effects[id as usize].get_or_init(|| {
            let claimed = self.entry(id).effect;
            self.standing
                .as_ref()
                .map_or(Some(claimed), |standing| standing(&self.route(id), claimed))
        })
    }
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Catalog")
            .field("version", &self.version)
            .field("tools", &self.listings.len())
            .finish_non_exhaustive()
    }
}

/// The letters and digits of a name in lower case, so that `getUser` and `get_user` are one.
pub(crate) fn name_letters(name: &str) -> impl Iterator<Item = char> {
    name.chars()
        .filter(|letter| letter.is_alphanumeric())
        .flat_map(char::to_lowercase)
}

fn name_hash(name: &str) -> u64 {
    let add = |hash: u64, letter: char| hash.wrapping_mul(0x100_0000_01b3) ^ u64::from(letter);
    if !name.is_ascii() {
        return name_letters(name).fold(0, add);
    }
    let letters = name.chars().filter(char::is_ascii_alphanumeric);
    letters
        .map(|letter| letter.to_ascii_lowercase())
        .fold(0, add)
}
