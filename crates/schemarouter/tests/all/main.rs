//! The router as a program uses it.
#![cfg(test)]

mod config;
mod functions;
mod homes;
mod models;
mod operating;
mod toolbox;
