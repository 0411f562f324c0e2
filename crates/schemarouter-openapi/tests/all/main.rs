//! Descriptions in, requests out.
#![cfg(test)]

mod api;
mod binding;
mod documents;
mod operations;
mod outcomes;
mod paging;
mod wire;
