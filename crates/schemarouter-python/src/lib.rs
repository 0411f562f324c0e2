//! `schemarouter._native`, the engine under the Python package.
//!
//! Python hands an `Engine` a request in JSON and gets a `Job`, whose messages it reads: values, and
//! questions that only the user's code can answer. No Rust thread calls Python or holds one of its
//! objects. So nothing here waits for the interpreter's lock, the user's code runs in its caller's
//! context, and the interpreter can end at any moment.

mod bell;
mod callbacks;
mod catalog;
mod engine;
mod job;
mod line;
mod request;
mod runs;
mod runtime;
mod views;

use pyo3::prelude::*;
use schemarouter::{Error, ErrorCode, Json};

pyo3::create_exception!(
    schemarouter._native,
    Refusal,
    pyo3::exceptions::PyException,
    "An error of the engine. Its argument is the JSON of its code, message and hint."
);

fn refusal(error: Error) -> PyErr {
    Refusal::new_err(Json::of(&error).unwrap_or_default().to_string())
}

/// A hint at the known name that `typed` most likely meant, if any is near.
#[pyfunction]
fn suggestion(typed: &str, known: Vec<String>) -> Option<String> {
    Error::new(ErrorCode::Usage, "")
        .suggesting(typed, known)
        .hint
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        Refusal, bell::Bell, engine::Engine, job::Job, line::Message, suggestion, views::Snapshot,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
