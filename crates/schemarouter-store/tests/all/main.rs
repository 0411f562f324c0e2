//! Each store in SQLite must behave as its twin in memory does.
#![cfg(test)]

mod files;
mod registry;
mod traces;
