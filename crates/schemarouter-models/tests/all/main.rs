//! The clients against mock servers, and proposals against a scripted model.
#![cfg(test)]

mod clients;
#[cfg(feature = "local")]
mod hub;
mod proposals;
