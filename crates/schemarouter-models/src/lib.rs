//! Models that help the planner, behind the small traits of [`schemarouter_core::model`]. None of them
//! can do more than choose among what it is shown, and nothing here opens a connection until it is used.
//!
//! | trait | implemented by |
//! |---|---|
//! | `Embedder` | `LocalModel`, with the `local` feature, and [`RemoteEmbedder`] |
//! | `DecisionBackend` | [`SystemOne`], and [`ChatDecider`] around a [`ChatModel`] |
//! | `QueryAnalyzer` | [`ModelQueryAnalyzer`] around a [`ChatModel`] |
//!
//! ```
//! use schemarouter_core::model::{DecisionBackend, DecisionOption, DecisionRequest, Question};
//! use schemarouter_models::{ChatDecider, Prompt};
//!
//! # #[tokio::main(flavor = "current_thread")] async fn main() -> schemarouter_core::Result<()> {
//! // Any function is a chat model. `Chat` is one that asks a server.
//! let backend = ChatDecider::new(|_: &Prompt| Ok(r#"{"choices": ["lab"]}"#.to_owned()));
//! let lab = DecisionOption { id: "lab".into(), label: "Lab".into(), description: "Weighs samples".into() };
//! let request = DecisionRequest {
//!     question: Question::Tool,
//!     query: "how heavy is it?".into(),
//!     context: String::new(),
//!     options: vec![lab],
//!     max_selections: 1,
//! };
//! assert_eq!(request.check(&backend.decide(&request).await?)?, [0]);
//! # Ok(()) }
//! ```

mod analyzer;
mod chat;
mod decider;
mod embeddings;
#[cfg(feature = "local")]
mod local;
mod proposal;
mod service;
mod settings;
mod system_one;

pub use analyzer::ModelQueryAnalyzer;
pub use chat::{Chat, ChatApi, ChatModel, Prompt};
pub use decider::ChatDecider;
pub use embeddings::RemoteEmbedder;
#[cfg(feature = "local")]
pub use local::{Hub, LocalModel, Manifest};
pub use proposal::{Proposal, propose, read_page};
pub use service::Service;
pub use settings::{AnalyzerSettings, DecisionApi, DecisionSettings};
pub use system_one::SystemOne;
