//! Checking arguments and replies against an endpoint's schemas.

mod compile;
mod direction;
mod input;
mod output;
mod references;
mod stack;
mod subschemas;
mod unevaluated;
mod unions;

pub(crate) use compile::Validators;
pub use compile::check_schemas;
pub(crate) use input::{Completeness, Input, check_input};
pub(crate) use output::{Wanted, check_output};
