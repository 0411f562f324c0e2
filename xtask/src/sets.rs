//! Sets of labelled requests with their tools.

use std::{path::Path, sync::Arc};

use anyhow::{Context, Result};
use schemarouter_core::{
    Endpoint, Error, FieldPath, Host, Json, Route, SourceAdapter, Tool, ToolKey,
};
use schemarouter_openapi::{OpenApiAdapter, OpenApiSource};
use schemarouter_planner::{Advice, Case, Catalog, Meanings, Sense, fitting::Labels};

pub(crate) struct Set {
    /// The name of the folder above the set's own.
    pub(crate) group: String,
    pub(crate) name: String,
    pub(crate) tools: Vec<Tool>,
    pub(crate) catalog: Catalog,
    pub(crate) cases: Vec<Labelled>,
    /// None without a sentence model.
    pub(crate) meanings: Vec<Arc<Meanings>>,
}

#[derive(Clone)]
pub(crate) struct Labelled {
    pub(crate) case: Case,
    pub(crate) routes: Vec<Route>,
    pub(crate) phrases: Vec<String>,
    pub(crate) vectors: Vec<Vec<f32>>,
}

impl Set {
    pub(crate) fn read(folder: &Path, corpus: &Path) -> Result<Self> {
        let mut tools = Vec::new();
        for line in std::fs::read_to_string(folder.join("catalog.txt"))
            .unwrap_or_default()
            .lines()
        {
            let (name, path) = line
                .split_once(' ')
                .context("a line of catalog.txt is a name and a path")?;
            tools.push(read_description(name.parse()?, &corpus.join(path))?);
        }
        for file in std::fs::read_dir(folder.join("catalog"))
            .into_iter()
            .flatten()
        {
            let path = file?.path();
            let file_name = path.file_name().unwrap_or_default().to_string_lossy();
            tools.push(match file_name.split('.').collect::<Vec<_>>()[..] {
                [name, "openapi", _] => read_description(name.parse()?, &path)?,
                [name, ..] => {
                    let list = Json::parse(&fs_err::read_to_string(&path)?)?
                        .get("tools")
                        .and_then(|tools| tools.items());
                    Tool::new(schemarouter_mcp::read_tool_list(
                        name.parse()?,
                        &list.context("no tool list")?,
                    )?)?
                }
                [] => continue,
            });
        }
        let label = |line: &str| -> Result<Labelled> {
            let case: Case = serde_json::from_str(line)?;
            let routes = case.expect.iter().filter_map(|expected| {
                let endpoints = tools
                    .iter()
                    .find(|tool| *tool.key() == expected.tool)?
                    .endpoints();
                let is_it = |one: &&Endpoint| {
                    expected.is(
                        &one.route().tool,
                        &one.spec().name,
                        one.spec().method.as_deref(),
                        one.spec().path.as_deref(),
                    )
                };
                Some(endpoints.iter().find(is_it)?.route().clone())
            });
            let routes: Vec<_> = routes.collect();
            anyhow::ensure!(
                routes.len() == case.expect.len(),
                "this case expects an unknown endpoint: {line}"
            );
            Ok(Labelled {
                routes,
                case,
                phrases: Vec::new(),
                vectors: Vec::new(),
            })
        };
        let cases = fs_err::read_to_string(folder.join("cases.jsonl"))?
            .lines()
            .map(label)
            .collect::<Result<_>>()?;
        let folder = fs_err::canonicalize(folder)?;
        let mut names = folder
            .iter()
            .rev()
            .map(|name| name.to_string_lossy().into_owned());
        Ok(Self::new(
            names.next().unwrap_or_default(),
            names.next().unwrap_or_default(),
            tools,
            cases,
        ))
    }

    pub(crate) fn new(name: String, group: String, tools: Vec<Tool>, cases: Vec<Labelled>) -> Self {
        Self {
            group,
            name,
            catalog: Catalog::new(0, tools.iter().map(Into::into)),
            tools,
            cases,
            meanings: Vec::new(),
        }
    }

    pub(crate) fn advice<'a>(
        &'a self,
        Labelled {
            phrases, vectors, ..
        }: &'a Labelled,
    ) -> Advice<'a> {
        Advice {
            sense: self.meanings.first().map(|_| Sense {
                tools: &self.meanings,
                phrases,
                vectors,
            }),
            ..Advice::default()
        }
    }

    pub(crate) fn endpoint(&self, route: &Route) -> Result<Endpoint, Error> {
        let tool = self.tools.iter().find(|tool| *tool.key() == route.tool);
        tool.and_then(|tool| tool.endpoint(&route.endpoint))
            .cloned()
            .ok_or_else(|| Error::unknown_route(route, [""]))
    }
}

pub(crate) fn read_description(name: ToolKey, path: &Path) -> Result<Tool> {
    // Descriptions of several files keep shared parts beside their own folder.
    let ref_root = path.ancestors().nth(2).map(Path::to_owned);
    let source = Json::of(&OpenApiSource {
        ref_root,
        ..OpenApiSource::new(path.to_string_lossy()).name(name)
    })?;
    let runtime = tokio::runtime::Builder::new_current_thread().build()?;
    Ok(Tool::new(
        runtime
            .block_on(OpenApiAdapter.read(&source, &Host::default()))?
            .spec,
    )?)
}

impl Labels for Labelled {
    fn routes(&self) -> &[Route] {
        &self.routes
    }

    fn argument(&self, keys: &[String], value: &Json) -> Option<bool> {
        let labels = self.case.arguments.as_ref()?;
        // A label may hold a whole object, of which this is one member.
        if let Some(wholes) = labels.get(&keys[0]).filter(|_| keys.len() > 1) {
            let member = |whole: &Json| {
                keys[1..]
                    .iter()
                    .try_fold(whole.clone(), |inside, key| inside.get(key))
            };
            return Some(
                wholes
                    .iter()
                    .filter_map(member)
                    .any(|member| member.plain() == value.plain()),
            );
        }
        // Where some arguments are labelled, one that is not is far more often wrong than forgotten.
        self.case
            .accepts(&keys.join("."), value)
            .or((!labels.is_empty()).then_some(false))
    }

    fn fields(&self) -> &[FieldPath] {
        &self.case.fields
    }
}
