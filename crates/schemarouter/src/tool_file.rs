//! Tools from a file: a saved MCP `tools/list` result, or a ToolSpec.

use std::{path::PathBuf, sync::Arc};

use schemarouter_core::{
    Binding, BoxFuture, CompatibilityNote, Error, ErrorCode, Host, Imported, Invoker, Json, Result,
    Severity, SourceAdapter, SourceSettings, ToolKey, ToolSpec, Trust, schema::Bundler,
};
use serde::{Deserialize, Serialize};

/// A file of tool definitions. Its tool is unbound, and its effects count once it is trusted.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolFile {
    /// The file.
    pub path: PathBuf,
    /// The tool's key; the spec's own, or the file's name, where unset.
    pub name: Option<ToolKey>,
}

impl SourceSettings for ToolFile {
    const ADAPTER: &'static str = "tools";
}

pub(crate) struct ToolFileAdapter;

impl SourceAdapter for ToolFileAdapter {
    fn kind(&self) -> &str {
        ToolFile::ADAPTER
    }

    fn read<'a>(&'a self, settings: &'a Json, _: &'a Host) -> BoxFuture<'a, Result<Imported>> {
        Box::pin(async {
            let ToolFile { path, name } = settings.read()?;
            let text = crate::read_file(&path)?;
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            let fallback = ToolKey::from_title(file_name.split('.').next().unwrap_or_default());
            let spec = Json::parse(&text).and_then(|json| read_spec(&json, name, fallback));
            let spec = spec.map_err(|error| error.about(format!("`{}`", path.display())))?;
            let again = ToolFile {
                path: path.canonicalize().unwrap_or(path),
                name: Some(spec.name.clone()),
            };
            Ok(Imported {
                spec,
                trust: Trust::Untrusted,
                binding: None,
                refresh: Json::of(&again).ok(),
            })
        })
    }

    fn connect(&self, _: &Binding, _: &Host) -> Result<Arc<dyn Invoker>> {
        Err(Error::new(
            ErrorCode::Unbound,
            "a file of tools cannot be called",
        ))
    }
}

fn read_spec(json: &Json, name: Option<ToolKey>, fallback: ToolKey) -> Result<ToolSpec> {
    let invalid = |message: String| Error::new(ErrorCode::InvalidSource, message);
    let members = json.members().unwrap_or_default();
    let listed = members
        .get("tools")
        .cloned()
        .or_else(|| members.get("result")?.get("tools"));
    if let Some(tools) = listed.as_ref().unwrap_or(json).items() {
        let mut spec = schemarouter_mcp::read_tool_list(name.unwrap_or(fallback), &tools)?;
        if members
            .get("result")
            .unwrap_or(json)
            .get("nextCursor")
            .is_some_and(|cursor| cursor.as_str().is_some())
        {
            let message = "the list has a `nextCursor`, so the server has more tools than this \
                           file"
                .to_owned();
            spec.compatibility.push(CompatibilityNote {
                endpoint: None,
                location: "#/nextCursor".into(),
                severity: Severity::Degraded,
                message,
            });
        }
        return Ok(spec);
    }
    if members.contains_key("openapi") || members.contains_key("swagger") {
        return Err(invalid("this is an OpenAPI description".into()).with_hint("use `add openapi`"));
    }
    if !members.contains_key("endpoints") {
        return Err(invalid(
            "it has neither `tools`, as an MCP tool list has, nor `endpoints`, as a ToolSpec has"
                .into(),
        ));
    }
    let mut spec: ToolSpec = json
        .read()
        .map_err(|error| invalid(format!("not a valid ToolSpec: {error}")))?;
    spec.name = name.unwrap_or(spec.name);
    Bundler::normalize_spec(spec)
}
