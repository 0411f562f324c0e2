//! SchemaRouter sits between an agent and its tools. It turns a request into a small typed plan, checks
//! it against schema and local policy, runs it, and returns only what was needed.
//!
//! ```
//! use schemarouter::{Effect, Function, Router};
//!
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct Place { city: String }
//! #[derive(serde::Serialize, schemars::JsonSchema)]
//! struct Weather { temperature: f64, humidity: f64 }
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> schemarouter::Result<()> {
//! let router = Router::new();
//! let weather = |_: Place| Weather { temperature: 20.5, humidity: 0.4 };
//! router.add_function(Function::new("current_weather", Effect::ReadOnly, weather))?;
//! let results = router.invoke("current temperature in Seoul").await?;
//! assert_eq!(results[0].arguments["city"].plain(), "Seoul");
//! assert_eq!(results[0].data.get("temperature"), Some(20.5.into()));
//! # Ok(()) }
//! ```
//!
//! [`Router`] is the way in, and [`RouterBuilder`] and [`Config`] set it up. [`agent`] has an agent's few
//! tools, [`keep`] retains results as evidence, and [`core`] has the traits for parts of your own.
//!
//! The features `mcp`, `models`, `openapi`, `optimade`, `otlp`, `sentence-model` and `sqlite` are on by
//! default. Without them a router has Rust functions, tool files and adapters of your own, in memory.

pub mod agent;
mod command_hook;
mod config;
mod files;
mod function;
#[cfg(feature = "sqlite")]
mod home;
#[cfg(feature = "sqlite")]
mod import;
pub mod keep;
mod router;
mod tool_file;

pub use command_hook::CommandHook;
pub use config::Config;
pub use files::{MAX_FILE_BYTES, read_file};
pub use function::Function;
#[cfg(feature = "sqlite")]
pub use home::Home;
#[cfg(feature = "sqlite")]
pub use import::Copied;
pub use router::{Added, CallProbe, FELL_BACK, Found, IfExists, Refresh, Router, RouterBuilder};
/// Specs, traits and the rest of the shared types, for adapters and stores of your own.
pub use schemarouter_core as core;
pub use schemarouter_core::{
    Call, CallResult, Candidate, Effect, Error, ErrorCode, FieldPath, Json, JsonKind, Outcome,
    Plan, PlanRequest, PlanStatus, Result, Route, Run, ToolKey,
};
pub use schemarouter_evidence as evidence;
pub use schemarouter_executor::{
    ApprovalMode, Approver, Cost, HealthPolicy, Hook, Limits, Pending, Policy, Retry, RunBudget,
    RunOptions, Update, after_call, before_call,
};
pub use schemarouter_inspect as inspect;
#[cfg(feature = "mcp")]
pub use schemarouter_mcp as mcp;
#[cfg(feature = "models")]
pub use schemarouter_models as models;
#[cfg(feature = "openapi")]
pub use schemarouter_openapi::OpenApiSource;
#[cfg(feature = "optimade")]
pub use schemarouter_optimade::OptimadeSource;
#[cfg(feature = "otlp")]
pub use schemarouter_otlp::Collector;
pub use schemarouter_planner::{Case, Figures, Scorecard};
#[cfg(feature = "sqlite")]
pub use schemarouter_store::{SqliteRegistry, SqliteTraces};
pub use tool_file::ToolFile;
