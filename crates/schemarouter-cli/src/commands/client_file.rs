//! `add mcp-config`: every server of a client's file, and the one entry that replaces them.

use std::collections::BTreeMap;

use schemarouter::{
    Added, Error, ErrorCode, Home, IfExists, Json, Result, ToolKey,
    core::SourceSettings,
    mcp::{ClientEntry, McpSource, read_client_file},
};
use serde::Serialize;
use serde_json::{Value, json};

use super::tools::write_added;
use crate::{
    arguments::McpConfig,
    exit::{Outcome, Stop},
    terminal::{Page, Terminal},
};

#[derive(Serialize)]
struct Report {
    added: Vec<Added>,
    skipped: BTreeMap<ToolKey, String>,
    failed: BTreeMap<ToolKey, Error>,
    /// What to paste into the client's file.
    entry: Value,
    advice: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Error>,
}

pub(super) async fn add(
    options: McpConfig,
    if_exists: IfExists,
    home: &Home,
    terminal: &Terminal,
) -> Outcome {
    let (list_key, entries) =
        read_client_file(&schemarouter::read_file(&options.file)?, &options.file)?;
    confirm(&entries, options.yes, terminal).await?;
    let mut report = Report {
        added: Vec::new(),
        skipped: BTreeMap::new(),
        failed: BTreeMap::new(),
        entry: Value::Null,
        advice: Vec::new(),
        error: None,
    };
    let registered = home.untraced()?.build().tools()?;
    let (mut env, mut untrusted) = (BTreeMap::new(), Vec::new());
    for ClientEntry {
        name,
        server,
        variables,
    } in entries
    {
        let server = match server {
            Ok(server) => server,
            Err(cause) => {
                report.skipped.insert(name, cause);
                continue;
            }
        };
        // The entry replaces an earlier one, so it names the variables of the servers from that import too.
        let needed = variables
            .iter()
            .map(|variable| (variable.name.clone(), variable.placeholder.clone()));
        if matches!(if_exists, IfExists::Refuse) && registered.iter().any(|tool| tool.key == name) {
            env.extend(needed);
            report.skipped.insert(
                name,
                "it is registered already; `--replace` reads it again".to_owned(),
            );
            continue;
        }
        let question = format!(
            "Trust what {name} says about which of its tools only read? Those then run without \
             asking."
        );
        let trust_annotations = options.trust_annotations
            || (!options.yes && terminal.confirm(question).await == Some(true));
        let values: BTreeMap<String, String> = variables
            .iter()
            .filter_map(|variable| Some((variable.name.clone(), variable.value.clone()?)))
            .collect();
        let router = home
            .untraced()?
            .credentials(move |name| {
                values
                    .get(name)
                    .cloned()
                    .or_else(|| std::env::var(name).ok())
            })
            .build();
        match router
            .add_source(
                &McpSource {
                    name: name.clone(),
                    server,
                    trust_annotations,
                }
                .to_source()?,
                if_exists,
            )
            .await
        {
            Ok(added) => {
                env.extend(needed);
                untrusted.extend((!trust_annotations).then(|| name.to_string()));
                report.added.push(added);
            }
            Err(error) => drop(report.failed.insert(name, error)),
        }
    }
    report.advice.extend((!env.is_empty()).then(|| {
        "The values that this entry's `env` names were not stored. Move each one there before you \
         delete the old entries."
            .to_owned()
    }));
    report.advice.push(
        "If the file has a `schemarouter` entry already, keep it and add these to its `env`."
            .to_owned(),
    );
    report.advice.extend(
        (!report.failed.is_empty() || !report.skipped.is_empty())
            .then(|| "Keep the old entries of the servers that are not registered.".to_owned()),
    );
    report.advice.extend((!untrusted.is_empty()).then(|| {
        format!(
            "Nothing of {} runs until `schemarouter trust NAME`, or until policy allows it.",
            untrusted.join(", ")
        )
    }));
    report.entry = json!({list_key: {"schemarouter": entry(home, env)?}});
    report.error = report
        .failed
        .values()
        .next()
        .filter(|_| report.added.is_empty())
        .cloned();
    terminal.show(&report, write)?;
    report
        .failed
        .iter()
        .filter(|_| !terminal.json)
        .for_each(|(name, error)| {
            terminal.error(&error.clone().about(format!("{name} was not added")))
        });
    report
        .error
        .map_or(Ok(()), |error| Err(Stop::Reported(error.code)))
}

async fn confirm(entries: &[ClientEntry], has_agreed: bool, terminal: &Terminal) -> Result<()> {
    terminal.note("These servers will be started or contacted:");
    for (name, server) in entries
        .iter()
        .filter_map(|entry| Some((&entry.name, entry.server.as_ref().ok()?)))
    {
        terminal.note(format_args!("  {name}: {}", server.target()));
    }
    if has_agreed || terminal.confirm("Go ahead?".to_owned()).await == Some(true) {
        return Ok(());
    }
    Err(Error::new(
        ErrorCode::NotApproved,
        "starting these servers was not approved",
    )
    .with_hint("answer at a terminal, or pass `--yes`"))
}

/// Clients start servers without the user's `PATH` or environment, so the entry has whole paths.
fn entry(home: &Home, env: BTreeMap<String, String>) -> Result<Value> {
    let folder =
        std::path::absolute(home.folder()).map_err(|cause| Error::file(home.folder(), &cause))?;
    let program = std::env::current_exe().unwrap_or_else(|_| "schemarouter".into());
    Ok(
        json!({"command": program.to_string_lossy(), "args": ["serve", "--home", folder.to_string_lossy()], "env": env}),
    )
}

fn write(page: &mut Page, report: &Report) {
    report
        .added
        .iter()
        .for_each(|added| write_added(page, added));
    report
        .skipped
        .iter()
        .for_each(|(name, cause)| page.line(format_args!("Skipped {name}: {cause}")));
    if !report.added.is_empty() {
        page.line("");
        page.line(
            "Put this entry into your client's file, in place of the servers that were added:",
        );
        page.block("", &Json::from(report.entry.clone()).pretty());
        report.advice.iter().for_each(|advice| page.line(advice));
    }
}
