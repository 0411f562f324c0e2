//! `model` and `propose`.

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use schemarouter::{
    Error, ErrorCode, Home,
    core::Host,
    models::{Hub, LocalModel, propose, read_page},
};
use serde::Serialize;
use serde_json::json;

use super::progress::Progress;
use crate::{
    arguments::{Model, Propose},
    exit::Outcome,
    terminal::{Terminal, counted},
};

#[derive(Serialize)]
struct Proposed {
    output: PathBuf,
    endpoints: Vec<String>,
    dropped: Vec<String>,
}

pub(super) async fn model(command: Model, home: &Home, terminal: &Terminal) -> Outcome {
    let Model::Install { name } = command else {
        let removed = LocalModel::remove(&home.model_path())?;
        return terminal.show(&json!({"removed": removed}), |page, _| {
            page.line(if removed {
                "Removed the model."
            } else {
                "No model is installed."
            })
        });
    };
    if home.config()?.embeddings.is_some() {
        terminal
            .warning("config.toml has [embeddings], which is used in place of an installed model");
    }
    // The home is made for its owner alone before anything is put into it.
    schemarouter::SqliteRegistry::open(home.registry_path())?;
    let progress = Progress::new(terminal);
    let (name, source) = match Path::new(&name).canonicalize() {
        Ok(folder) if !["default", "multilingual"].contains(&&*name) => (
            folder
                .file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned(),
            folder,
        ),
        _ => {
            Hub::new(Host {
                progress: std::sync::Arc::new(progress.reporter()),
                ..Host::default()
            })?
            .fetch(&name)
            .await?
        }
    };
    let model = LocalModel::install(&name, &source, &home.model_path())?;
    home.untraced()?
        .progress(progress.reporter())
        .build()
        .embed_tools()
        .await?;
    drop(progress);
    terminal.show(model.manifest(), |page, manifest| {
        page.line(format_args!(
            "Installed {}: {}. This home now plans with it.",
            manifest.name,
            schemarouter::inspect::units::size(manifest.bytes)
        ));
    })
}

pub(super) async fn propose_tool(
    Propose { page, name, output }: Propose,
    home: &Home,
    terminal: &Terminal,
) -> Outcome {
    let settings = home.config()?.analyzer.ok_or_else(|| {
        Error::new(ErrorCode::Usage, "config.toml names no chat model").with_hint(
            "add [analyzer] with `backend`, `url` and `model`; `enabled = false` keeps it out of \
             planning",
        )
    })?;
    let output = output.unwrap_or_else(|| format!("{}.proposal.json", name.name()).into());
    if output.exists() {
        return Err(Error::new(
            ErrorCode::Usage,
            format!("`{}` exists already", output.display()),
        )
        .with_hint("name another `--output`")
        .into());
    }
    let proposal = propose(
        &settings.chat(Host::default()),
        name.name(),
        &read_page(&page, Host::default()).await?,
    )
    .await?;
    let written =
        tempfile::NamedTempFile::new_in(Path::new(".").join(output.parent().unwrap_or(&output)))
            .and_then(|mut file| {
                writeln!(file, "{}", proposal.document.pretty())?;
                file.persist_noclobber(&output)
                    .map_err(|refused| refused.error)
            });
    written.map_err(|cause| Error::file(&output, &cause))?;
    terminal.show(
        &Proposed {
            output,
            endpoints: proposal.endpoints,
            dropped: proposal.dropped,
        },
        |page,
         Proposed {
             output,
             endpoints,
             dropped,
         }| {
            page.line(format_args!(
                "Proposed {}:",
                counted(endpoints.len(), "endpoint")
            ));
            endpoints
                .iter()
                .for_each(|endpoint| page.line(format_args!("- {endpoint}")));
            dropped
                .iter()
                .for_each(|part| page.line(format_args!("left out {part}")));
            page.line(format_args!(
                "Nothing is registered. Read {}, and to approve it:",
                output.display()
            ));
            page.line(format_args!(
                "  schemarouter add openapi {} --name {name} --base-url URL",
                output.display()
            ));
            page.line(format_args!("  schemarouter trust {name}"));
        },
    )
}
