//! Copying a registry or trace store of Python schemarouter 0.6.

mod events;
mod tools;

use std::path::Path;

use schemarouter_core::{
    Error, ErrorCode, Expected, Json, Registration, Result, Tool, ToolKey, ToolSpec, Trust,
    schema::Bundler,
};
use schemarouter_store::PythonFile;
use serde::Serialize;

use crate::{Added, IfExists, Router};

/// What an import copied.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Copied {
    /// The tools. They are unbound, as the Python package stores no binding.
    pub tools: Vec<Added>,
    /// How many runs.
    pub runs: usize,
}

impl Router {
    /// Reads a `ToolSpec` in the JSON form that Python gives it, for [`add_tool`](Self::add_tool) or
    /// [`declare`](Self::declare).
    pub fn read_python_tool(document: &Json) -> Result<ToolSpec> {
        Ok(tools::read(document.text())?.0)
    }

    /// Copies the tools and runs of a file that Python schemarouter 0.6 wrote. The file is left as it is,
    /// and is checked whole before anything is stored. Importing it again changes nothing.
    pub async fn import(&self, path: &Path, if_exists: IfExists) -> Result<Copied> {
        let file = PythonFile::open(path)?;
        let about = |what: &'static str| {
            move |name: &str, error: Error| {
                error.about(format_args!(
                    "`{}`: the {what} `{name}` cannot be read",
                    path.display()
                ))
            }
        };
        let mut tools: Vec<(Tool, String)> = Vec::new();
        file.tools(|key, document| {
            let read = tools::read(document).and_then(|(spec, adapter)| {
                Ok((Tool::new(Bundler::normalize_spec(spec)?)?, adapter))
            });
            tools.push(read.map_err(|error| about("tool")(key, error))?);
            Ok(())
        })?;
        let mut runs = 0;
        let read_events = |take: &mut dyn FnMut(_)| {
            let mut reader = events::Reader::default();
            file.events(|run, document| {
                reader
                    .read(document)
                    .map(&mut *take)
                    .map_err(|error| about("run")(run, error))
            })
        };
        read_events(&mut |event: schemarouter_core::RunEvent| {
            runs += usize::from(event.sequence == 0)
        })?;
        let stored = self.tools()?;
        let found = |tool: &Tool| stored.iter().find(|record| record.key == *tool.key());
        let is_there = |tool: &Tool| {
            found(tool).is_some_and(|record| record.fingerprint == tool.fingerprint())
        };
        for (place, (tool, _)) in tools.iter().enumerate() {
            let key = tool.key();
            if tools[..place]
                .iter()
                .any(|(earlier, _)| earlier.key() == key)
            {
                return Err(Error::new(
                    ErrorCode::ToolExists,
                    format!(
                        "two tools of `{}` would both be named `{key}`",
                        path.display()
                    ),
                ));
            }
            if if_exists == IfExists::Refuse && found(tool).is_some() && !is_there(tool) {
                return Err(Error::new(
                    ErrorCode::ToolExists,
                    format!("a different tool named `{key}` is registered already"),
                )
                .with_hint("pass `--replace`, or import into another `--home`"));
            }
        }
        if runs > 0 {
            let traces = self.traces().ok_or_else(|| {
                Error::new(
                    ErrorCode::Usage,
                    "this router has no trace store to copy runs into",
                )
            })?;
            read_events(&mut |event| traces.append(event))?;
            traces.flush().await?;
        }
        let copy = |(tool, adapter): &(Tool, String)| match found(tool) {
            Some(record) if is_there(tool) => Ok(Added::new(record.clone(), tool)),
            earlier => {
                // Their effects are the user's own declarations, or follow from HTTP methods.
                let registration = Registration {
                    adapter: adapter.clone(),
                    trust: Trust::Trusted,
                    ..Registration::default()
                };
                let expected = earlier.map_or(Expected::Absent, |record| {
                    Expected::Revision(record.revision)
                });
                self.register(tool, registration, expected)
            }
        };
        Ok(Copied {
            tools: tools.iter().map(copy).collect::<Result<_>>()?,
            runs,
        })
    }
}

/// Python joins a namespace and a name with a dot, and allows any characters in both.
fn tool_key(key: &str) -> ToolKey {
    let part = |name: &str| {
        name.parse()
            .ok()
            .filter(|_| !name.contains('/'))
            .unwrap_or_else(|| ToolKey::from_title(name))
    };
    let namespaced = key
        .split_once('.')
        .and_then(|(namespace, name)| format!("{}/{}", part(namespace), part(name)).parse().ok());
    namespaced.unwrap_or_else(|| part(key))
}

fn parse<T: serde::de::DeserializeOwned>(document: &str) -> Result<T> {
    Json::parse(document)?.read()
}
