//! The router as a program uses it.
#![cfg(test)]

mod config;
mod deadlines;
mod drift;
mod functions;
mod homes;
mod models;
mod operating;
mod policy;
mod toolbox;
