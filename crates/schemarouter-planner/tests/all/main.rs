//! Requests in, plans out.
#![cfg(test)]

mod arguments;
mod desk;
mod fields;
mod filters;
mod properties;
mod ranking;
mod statuses;
