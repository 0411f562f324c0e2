//! A description, imported and bound to a server that records what it is sent.

use std::sync::Arc;

use schemarouter_core::{
    Call, CallResult, Host, Imported, Json, Result, Route, SourceAdapter, Tool,
};
use schemarouter_executor::{Executor, Limits, Policy, RunOptions, SingleTool};
use schemarouter_openapi::{OpenApiAdapter, OpenApiSource};
use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers::any};

pub(crate) fn host() -> Host {
    Host {
        credentials: Arc::new(|name| Some(format!("value-of-{name}"))),
        ..Host::default()
    }
}

pub(crate) async fn read(source: &OpenApiSource) -> Result<Imported> {
    OpenApiAdapter.read(&Json::of(source)?, &host()).await
}

pub(crate) async fn read_bytes(bytes: impl AsRef<[u8]>, source: OpenApiSource) -> Result<Imported> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    read(&OpenApiSource {
        location: file.path().display().to_string(),
        ..source
    })
    .await
}

/// A description with one operation, named `it`.
pub(crate) fn one(method: &str, path: &str, mut operation: Value) -> Value {
    operation["operationId"] = "it".into();
    json!({"openapi": "3.2.0", "paths": {path: {method: operation}}})
}

pub(crate) struct Api {
    pub(crate) server: MockServer,
    pub(crate) tool: SingleTool,
}

impl Api {
    pub(crate) async fn new(description: Value) -> Self {
        Self::with(description, OpenApiSource::default()).await
    }

    pub(crate) async fn with(description: Value, source: OpenApiSource) -> Self {
        let server = MockServer::start().await;
        Mock::given(any())
            .respond_with(ResponseTemplate::new(204))
            .with_priority(9)
            .mount(&server)
            .await;
        let imported = read_bytes(
            description.to_string(),
            source.base_url(format!("{}/v1", server.uri())),
        )
        .await
        .unwrap();
        let invoker = OpenApiAdapter
            .connect(&imported.binding.unwrap(), &host())
            .unwrap();
        Self {
            server,
            tool: SingleTool {
                tool: Tool::new(imported.spec).unwrap(),
                invoker,
            },
        }
    }

    pub(crate) fn call(&self, arguments: &str) -> Call {
        Call {
            arguments: Json::parse(arguments).unwrap().read().unwrap(),
            ..Call::new(Route::new(self.tool.tool.key(), "it"))
        }
    }

    pub(crate) async fn run(&self, call: Call, max_pages: usize) -> CallResult {
        let executor = Executor::new(
            Policy {
                allow: vec!["*".into()],
                ..Policy::default()
            },
            Limits::default(),
        );
        executor
            .run(
                &self.tool,
                &[call],
                &RunOptions {
                    max_pages: Some(max_pages),
                    ..RunOptions::default()
                },
            )
            .await
            .results
            .remove(0)
    }

    /// Makes the call, and gives what the server got.
    pub(crate) async fn send(&self, arguments: &str) -> Result<Request> {
        match self.run(self.call(arguments), 1).await.error {
            Some(error) => Err(error),
            None => Ok(self.received().await.pop().unwrap()),
        }
    }

    pub(crate) async fn received(&self) -> Vec<Request> {
        self.server.received_requests().await.unwrap()
    }
}

/// The path below the base URL, with the query.
pub(crate) fn target(request: &Request) -> String {
    request.url.as_str().split_once("/v1").unwrap().1.to_owned()
}
