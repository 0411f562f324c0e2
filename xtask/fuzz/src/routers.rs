//! Routers whose tools answer from memory.

use std::{
    path::PathBuf,
    sync::{Arc, LazyLock},
};

use schemarouter::{
    FieldPath, OpenApiSource, Router, ToolKey,
    core::{BoxFuture, Failure, Invocation, Invoker, Payload, Reply},
};
use schemarouter_executor::check_schemas;
use tempfile::TempDir;
use tokio::runtime::{Builder, Runtime};

/// Answers every call with this JSON text.
pub struct Canned(pub String);

impl Invoker for Canned {
    fn invoke<'a>(&'a self, _: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async { Ok(Payload::Json(self.0.clone()).into()) })
    }
}

pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    static RUNTIME: LazyLock<Runtime> =
        LazyLock::new(|| Builder::new_current_thread().enable_all().build().unwrap());
    RUNTIME.block_on(work)
}

/// A file that is alone in its folder, so that no reference leads to another.
pub fn scratch_file(content: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    let path = FOLDER.path().join("input");
    std::fs::write(&path, content).unwrap();
    path
}

/// A router over the tracker fixture.
pub fn tracker() -> Router {
    let description = include_bytes!("../../../fixtures/openapi/tracker.json");
    let source = OpenApiSource::new(scratch_file(description).to_string_lossy());
    let router = Router::new();
    let added = block_on(router.add(&source)).unwrap();
    let issue =
        r#"{"id": 1, "number": 2, "title": "Ünï \"code\"", "user": {"id": 3, "login": "ada"}}"#;
    let issues = format!("[{}]", [issue; 12].join(","));
    router.bind(&added.tool, Arc::new(Canned(issues))).unwrap();
    router
}

/// Whatever was imported must compile, be described and be planned over.
pub fn exercise(router: &Router, key: &ToolKey) {
    let record = router.tools().unwrap().remove(0);
    assert_eq!(record.key, *key);
    let tool = router.registry().tool(&record).unwrap().unwrap();
    for endpoint in tool.endpoints().iter().take(3) {
        check_schemas(endpoint).unwrap();
        let described = router.describe(endpoint.route(), &FieldPath::default());
        described.unwrap();
        let query = format!("{} with id 7 named \"x\", a/b", endpoint.route());
        block_on(router.plan(&query.as_str().into())).unwrap();
    }
}
