//! Durations and quantities in configuration, which are never negative.

use std::time::Duration;

use serde::{Deserialize, Deserializer, de::Error};

/// Longer waits are mistakes, and would overflow a deadline.
pub(crate) const MAX_WAIT: Duration = Duration::from_secs(365 * 24 * 60 * 60);

#[derive(Deserialize)]
#[serde(transparent)]
struct Seconds(#[serde(with = "seconds")] Duration);

/// A duration that is written as a number of seconds, for `#[serde(with)]`.
pub mod seconds {
    use serde::Serializer;

    use super::{Deserialize, Deserializer, Duration, Error, MAX_WAIT};

    /// Writes it.
    pub fn serialize<S: Serializer>(duration: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(duration.as_secs_f64())
    }

    /// Reads it.
    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
        let duration = Duration::try_from_secs_f64(f64::deserialize(deserializer)?).ok();
        duration
            .filter(|duration| *duration <= MAX_WAIT)
            .ok_or_else(|| D::Error::custom("expected a number of seconds from 0 to a year"))
    }
}

pub(crate) fn optional_seconds<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Option<Duration>, D::Error> {
    Ok(Option::deserialize(deserializer)?.map(|Seconds(duration)| duration))
}

pub(crate) fn quantity<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Some(f64::deserialize(deserializer)?)
        .filter(|number| number.is_finite() && *number >= 0.0)
        .ok_or_else(|| D::Error::custom("expected a number that is not negative"))
}
