//! The one gate between a call and a tool.
//!
//! For each [`Call`](schemarouter_core::Call) the [`Executor`] looks the route up, applies [`Policy`],
//! compares fingerprints, validates arguments and fields, waits for approval and checks again. Only
//! then does it reach the invoker, within its [`RunBudget`] and as often as [`Retry`] allows. The reply is
//! validated whole and cut down to the wanted fields.
//!
//! ```
//! use std::sync::Arc;
//! use schemarouter_core::*;
//! use schemarouter_executor::{Executor, RunOptions, SingleTool};
//!
//! struct Scale;
//! impl Invoker for Scale {
//!     fn invoke<'a>(&'a self, _: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
//!         Box::pin(async { Ok(Payload::Json(r#"{"grams": 1.10, "raw": [3, 4]}"#.into()).into()) })
//!     }
//! }
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> Result<()> {
//! let spec = r#"{"name": "scale", "endpoints": [{"name": "weigh", "effect": "read_only"}]}"#;
//! let scale = SingleTool { tool: Tool::new(Json::parse(spec)?.read()?)?, invoker: Arc::new(Scale) };
//! let call = Call::new("scale.weigh".parse()?).field("grams".parse()?);
//! let run = Executor::default().run(&scale, &[call], &RunOptions::default()).await;
//! assert_eq!(run.results[0].data.text(), r#"{"grams":1.10}"#);
//! # Ok(()) }
//! ```

mod amounts;
mod attempts;
mod budget;
mod exchange;
mod executor;
mod gate;
mod health;
mod hook;
mod join;
mod options;
mod policy;
mod project;
mod ready;
mod recorder;
mod reply;
mod retry;
mod running;
mod target;
mod validate;
mod withheld;

pub use amounts::seconds;
pub use budget::{Cost, RunBudget};
pub use executor::Executor;
pub use health::{Health, HealthPolicy};
pub use hook::{Hook, after_call, before_call};
pub use options::{Approver, Limits, Pending, RunOptions, Update};
pub use policy::{ApprovalMode, Policy};
pub use project::{Projection, project};
pub use retry::Retry;
pub use target::{Bound, Resolver, SingleTool, Target};
pub use validate::check_schemas;
