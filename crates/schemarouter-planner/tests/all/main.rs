//! Requests in, plans out.
#![cfg(test)]

mod arguments;
mod desk;
mod doubts;
mod fields;
mod filters;
mod properties;
mod ranking;
mod statuses;
