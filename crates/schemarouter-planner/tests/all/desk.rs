//! Tools to plan over.

use std::sync::LazyLock;

use schemarouter_core::{
    Host, Json, Plan, PlanRequest, Result, RouteRule, SourceAdapter, Tool, schema::Bundler,
};
use schemarouter_openapi::{OpenApiAdapter, OpenApiSource};
use schemarouter_planner::{Catalog, Listing, Segment};
use serde_json::Value;

pub(crate) struct Desk {
    pub(crate) catalog: Catalog,
    tools: Vec<Tool>,
    rules: Vec<RouteRule>,
}

pub(crate) static TRACKER: LazyLock<Desk> =
    LazyLock::new(|| Desk::new(vec![tracker()], Vec::new()));

pub(crate) fn tracker() -> Tool {
    openapi(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../fixtures/openapi/tracker.json"
    ))
}

pub(crate) fn openapi(path: &str) -> Tool {
    let source = Json::of(&OpenApiSource::new(path)).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .unwrap();
    Tool::new(
        runtime
            .block_on(OpenApiAdapter.read(&source, &Host::default()))
            .unwrap()
            .spec,
    )
    .unwrap()
}

pub(crate) fn tool(spec: Value) -> Tool {
    Tool::new(Bundler::normalize_spec(Json::from(spec).read().unwrap()).unwrap()).unwrap()
}

impl Desk {
    /// Each index goes through its stored form.
    pub(crate) fn new(tools: Vec<Tool>, rules: Vec<RouteRule>) -> Self {
        let list = |tool: &Tool| {
            let stored = Segment::new(tool, &rules)
                .to_index(tool.fingerprint())
                .bytes;
            Listing {
                segment: Segment::from_bytes(&stored).unwrap().into(),
                key: tool.key().clone(),
                provenance: tool.header().provenance.clone(),
            }
        };
        Self {
            catalog: Catalog::new(1, tools.iter().map(list)),
            tools,
            rules,
        }
    }

    pub(crate) fn try_plan(&self, request: &PlanRequest) -> Result<Plan> {
        self.catalog.plan(request, &|route| {
            let tool = self
                .tools
                .iter()
                .find(|tool| *tool.key() == route.tool)
                .unwrap();
            Ok(tool
                .endpoint(&route.endpoint)
                .unwrap()
                .clone()
                .annotated(&self.rules))
        })
    }

    pub(crate) fn plan(&self, request: impl Into<PlanRequest>) -> Plan {
        self.try_plan(&request.into()).unwrap()
    }

    pub(crate) fn best(&self, request: impl Into<PlanRequest>) -> String {
        self.catalog
            .search(&request.into(), 1)
            .unwrap()
            .first()
            .map(|best| best.route.to_string())
            .unwrap_or_default()
    }

    /// The plan in a line: its status, and each call with its arguments.
    pub(crate) fn outline(&self, request: impl Into<PlanRequest>) -> String {
        let plan = self.plan(request);
        let calls = plan.calls.iter().map(|call| {
            format!(
                " {}{}",
                call.endpoint,
                Json::of(&call.arguments).unwrap().text().replace('"', "")
            )
        });
        format!("{}{}", plan.status, calls.collect::<String>())
    }
}
