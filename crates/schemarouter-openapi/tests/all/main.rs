//! Descriptions in, requests out.
#![cfg(test)]

mod api;
mod binding;
mod documents;
mod operations;
mod paging;
mod wire;
