//! Tests of the client, against servers on loopback.
#![cfg(test)]

mod client;
mod outcomes;
mod redaction;
