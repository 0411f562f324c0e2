//! Turns a request in words into a plan: a route, its arguments and the fields to return.
//!
//! A [`Segment`] indexes one tool, and a [`Catalog`] searches and plans over any number of them. All of
//! it is synchronous and deterministic, with no I/O: a small table of word vectors ships in the crate,
//! and whatever models have to say is handed in as [`Advice`].
//!
//! ```
//! use schemarouter_core::{Json, PlanStatus, Tool};
//! use schemarouter_planner::Catalog;
//!
//! let tool = Tool::new(Json::parse(r#"{"name": "lab", "endpoints": [{
//!     "name": "get_sample", "effect": "read_only",
//!     "parameters": [{"name": "sample_id", "required": true, "schema": {"type": "integer"}}],
//!     "output": {"properties": {"mass": {"type": "number"}, "notes": {"type": "string"}}}
//! }]}"#)?.read()?)?;
//! let catalog = Catalog::new(1, [(&tool).into()]);
//! let plan = catalog.plan(&"mass of sample 42".into(), &|_| Ok(tool.endpoints()[0].clone()))?;
//! assert_eq!(plan.status, PlanStatus::Ready);
//! assert_eq!(plan.calls[0].arguments["sample_id"].text(), "42");
//! assert_eq!(plan.calls[0].fields[0].to_string(), "mass");
//! # Ok::<(), schemarouter_core::Error>(())
//! ```

mod advice;
mod arguments;
mod catalog;
mod doubts;
mod evaluation;
mod evidence;
mod expectation;
mod fields;
mod filter;
#[doc(hidden)]
pub mod fitting;
mod index;
mod meanings;
mod model;
mod plan;
mod profile;
mod rank;
mod request;
mod revision;
mod sealed;
mod step;
mod words;

pub use advice::{Advice, Advised, Prospect, Sense};
pub use catalog::{Catalog, Listing, MAX_LOADED_ENDPOINTS};
pub use evaluation::{Case, Expected, Figures, Scorecard};
pub use index::Segment;
pub use meanings::{Draft, Meanings};
pub use plan::Loader;
pub use rank::{MAX_CANDIDATES, MAX_QUERY_BYTES};
pub use revision::Revision;
