//! YAML as JSON text, so that one parser serves both.

use schemarouter_core::{Error, ErrorCode, Result, excerpt, json::MAX_DEPTH};
use serde_saphyr::{DuplicateKeyPolicy, alias_limits, budget, options};

use super::MAX_DESCRIPTION_BYTES;

/// Aliases may repeat this many nodes, or one for each byte of a larger document.
const LEAST_ALIAS_ALLOWANCE: usize = 1_000_000;

pub(super) fn to_json(yaml: &str) -> Result<String> {
    let allowance = yaml.len().max(LEAST_ALIAS_ALLOWANCE);
    let options = options! {
        strict_booleans: true,
        with_snippet: false,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        alias_limits: alias_limits! { max_total_replayed_events: allowance },
        budget: budget! {
            max_depth: MAX_DEPTH,
            max_events: usize::MAX,
            max_nodes: usize::MAX,
            max_aliases: allowance,
            max_anchors: allowance,
            max_merge_keys: allowance,
            max_recorded_anchor_events: 4 * allowance,
            max_recorded_anchor_bytes: MAX_DESCRIPTION_BYTES,
            max_total_scalar_bytes: MAX_DESCRIPTION_BYTES.min(32 * allowance),
            enforce_alias_anchor_ratio: false,
        },
    };
    let mut json = Vec::with_capacity(yaml.len());
    let written = serde_saphyr::with_deserializer_from_str_with_options(yaml, options, |reader| {
        serde_transcode::transcode(reader, &mut serde_json::Serializer::new(&mut json))
            .map_err(serde::de::Error::custom)
    });
    let invalid = |cause: String| {
        Error::new(
            ErrorCode::InvalidSource,
            format!("neither JSON nor valid YAML: {}", excerpt(&cause, 200)),
        )
    };
    written.map_err(|error| invalid(innermost(&error.to_string())))?;
    String::from_utf8(json).map_err(|error| invalid(error.to_string()))
}

/// The cause and its place. The reader adds the place of every level around it.
fn innermost(message: &str) -> String {
    let cause_and_place: Vec<_> = message.split(" at line ").take(2).collect();
    cause_and_place.join(" at line ").replace(
        &format!("budget breached: Depth {{ depth: {} }}", MAX_DEPTH + 1),
        &format!("nested deeper than {MAX_DEPTH} levels"),
    )
}
