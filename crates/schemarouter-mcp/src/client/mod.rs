//! The adapter for live servers.

mod client_file;
mod connection;
mod invoker;
mod nesting;
mod process;
mod result;
mod secrets;
mod server;

use std::sync::Arc;

pub use client_file::{ClientEntry, Variable, read_client_file};
use connection::{Connection, Handshake};
use schemarouter_core::{
    Binding, BoxFuture, Host, Imported, Invoker, Json, Result, SourceAdapter, SourceSettings,
    ToolKey, Trust,
};
use serde::{Deserialize, Serialize};
pub use server::{Server, Template};

/// An MCP server to register as one tool, whose endpoints are the server's tools.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct McpSource {
    /// The tool's key.
    pub name: ToolKey,
    /// How to reach it.
    pub server: Server,
    /// Whether its annotations decide which of its tools are read-only.
    pub trust_annotations: bool,
}

impl SourceSettings for McpSource {
    const ADAPTER: &'static str = "mcp";
}

/// The stored form of a binding.
#[derive(Serialize, Deserialize)]
struct Destination {
    server: Server,
    /// The one that worked. It is tried first, because some old servers leave the new one unanswered.
    handshake: Handshake,
}

/// Reads [`McpSource`]s. Reading starts the server, lists its tools and ends it.
#[derive(Debug, Clone, Copy, Default)]
pub struct McpAdapter;

impl SourceAdapter for McpAdapter {
    fn kind(&self) -> &str {
        McpSource::ADAPTER
    }

    fn read<'a>(&'a self, settings: &'a Json, host: &'a Host) -> BoxFuture<'a, Result<Imported>> {
        Box::pin(async move {
            let McpSource {
                name,
                server,
                trust_annotations,
            } = settings.read()?;
            server.check_storable()?;
            (host.progress)(&format!("connecting to {name}"));
            let about =
                |error: schemarouter_core::Error| error.about(format!("the server `{name}`"));
            let connection = Connection::open(&server, Handshake::Either, host)
                .await
                .map_err(about)?;
            let mut spec = connection.list(&name).await.map_err(about)?;
            let target = server.target();
            spec.provenance.source_url =
                matches!(server, Server::Http { .. }).then(|| target.clone());
            let binding = Binding {
                target,
                settings: Json::of(&Destination {
                    handshake: connection.handshake(),
                    server,
                })?,
            };
            let trust = if trust_annotations {
                Trust::Trusted
            } else {
                Trust::Untrusted
            };
            Ok(Imported {
                spec,
                trust,
                binding: Some(binding),
                refresh: Some(settings.clone()),
            })
        })
    }

    fn connect(&self, binding: &Binding, host: &Host) -> Result<Arc<dyn Invoker>> {
        Ok(Arc::new(invoker::McpInvoker::new(
            binding.settings.read()?,
            host.clone(),
        )))
    }
}
