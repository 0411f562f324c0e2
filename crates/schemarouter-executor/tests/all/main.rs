//! Tests of the gate, against a scripted invoker.
#![cfg(test)]

mod bench;
mod bounds;
mod gate;
mod health;
mod hooks;
mod pages;
mod policy;
mod projection;
mod references;
mod replies;
mod schemas;
mod withheld;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
