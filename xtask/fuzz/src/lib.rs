//! What the targets share: a mutator that keeps JSON valid, and routers that reach nothing.

mod mutation;
mod routers;

pub use mutation::mutate_json;
pub use routers::{Canned, block_on, exercise, scratch_file, tracker};
