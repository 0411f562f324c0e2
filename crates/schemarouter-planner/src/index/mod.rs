//! The index: one stored segment a tool, merged in memory for searching.

mod acronyms;
mod build;
mod merged;
mod naming;
mod producers;
mod segment;
mod standing;

pub(crate) use merged::{EntryId, Merged, Part};
pub(crate) use naming::literal_segments;
pub use segment::Segment;
pub(crate) use segment::{Entry, Need, Zone};
