//! Tests of the shared types.
#![cfg(test)]

mod fingerprints;
mod json;
mod names;
mod paging;
mod schemas;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
