//! Importing every description under some folders, to count what can run.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::atomic::{AtomicUsize, Ordering},
};

use anyhow::{Result, ensure};
use schemarouter_core::{Effect, Tree};

use crate::sets::read_description;

const METHODS: [&str; 9] = [
    "get", "put", "post", "delete", "options", "head", "patch", "trace", "query",
];

type Counts = BTreeMap<&'static str, usize>;

pub(crate) fn run(folders: &[PathBuf]) -> Result<()> {
    let (mut files, next) = (Vec::new(), AtomicUsize::new(0));
    folders
        .iter()
        .try_for_each(|folder| gather(folder, &mut files))?;
    let work = || {
        let mut counts = Counts::new();
        while let Some(file) = files.get(next.fetch_add(1, Ordering::Relaxed)) {
            if let Err(error) = check(file, &mut counts) {
                println!("{}: {error:#}", file.display());
                *counts.entry("documents that failed").or_default() += 1;
            }
        }
        counts
    };
    let mut total = Counts::new();
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..std::thread::available_parallelism().map_or(1, usize::from))
            .map(|_| scope.spawn(work))
            .collect();
        workers
            .into_iter()
            .flat_map(|worker| {
                worker
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            })
            .for_each(|(name, count)| *total.entry(name).or_default() += count);
    });
    total
        .iter()
        .for_each(|(name, count)| println!("{count:8} {name}"));
    ensure!(
        !total.contains_key("documents that failed"),
        "some documents failed"
    );
    Ok(())
}

fn gather(folder: &Path, files: &mut Vec<PathBuf>) -> Result<()> {
    for entry in fs_err::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            gather(&path, files)?;
        } else if path.extension().is_some_and(|extension| {
            ["json", "yaml", "yml"]
                .iter()
                .any(|known| extension == *known)
        }) {
            files.push(path);
        }
    }
    Ok(())
}

fn check(file: &Path, counts: &mut Counts) -> Result<()> {
    let mut count = |name, amount| *counts.entry(name).or_default() += amount;
    let tool = match read_description("tool".parse()?, file) {
        Err(error) if error.to_string().contains("not an OpenAPI description") => {
            count("files that are only parts", 1);
            return Ok(());
        }
        tool => tool?,
    };
    count("documents", 1);
    // Counted apart from the importer. A path item that is a reference only adds to the count.
    let text = fs_err::read_to_string(file)?;
    let written = Tree::parse(&text).map_or(0, |root| {
        root.at("paths")
            .members()
            .filter(|(path, _)| !path.starts_with("x-"))
            .flat_map(|(_, item)| item.members())
            .filter(|(key, _)| METHODS.contains(key))
            .count()
    });
    ensure!(
        tool.endpoints().len() >= written,
        "{} endpoints for {written} operations",
        tool.endpoints().len()
    );
    count("operations", tool.endpoints().len());
    count("compatibility notes", tool.header().compatibility.len());
    for endpoint in tool.endpoints() {
        count(
            "operations that are reads by method and unclassified",
            usize::from(endpoint.spec().effect == Effect::Unclassified),
        );
        match endpoint
            .spec()
            .unsupported
            .clone()
            .or(schemarouter_executor::check_schemas(endpoint)
                .err()
                .map(|error| error.message))
        {
            Some(cause) => println!("{}: {}: {cause}", file.display(), endpoint.spec().name),
            None => count("operations that can run, with validators that compile", 1),
        }
    }
    Ok(())
}
