//! Keeping results in a workspace.

/// The `[evidence]` table of `config.toml`.
#[derive(Debug, Clone, PartialEq, Default, serde::Deserialize)]
pub struct Settings {}
