//! What each published crate would hold, checked without building it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::shell;

/// crates.io allows this much after compression, so files that fit without it are safe.
const MAX_PACKAGE_BYTES: u64 = 10_000_000;

/// The manifests of the crates that are published, as `cargo metadata` gives them.
pub(crate) fn published() -> Result<Vec<Value>> {
    let mut members = shell::members()?;
    members.retain(|package| package["publish"].is_null());
    Ok(members)
}

pub(crate) fn check() -> Result<()> {
    published()?.iter().try_for_each(|package| {
        let name = package["name"].as_str().unwrap_or_default();
        check_package(name, package).with_context(|| name.to_owned())
    })
}

fn check_package(name: &str, package: &Value) -> Result<()> {
    ensure!(
        package["description"].is_string()
            && package["license"].is_string()
            && package["keywords"][0].is_string(),
        "it needs a description, a licence and keywords"
    );
    let folder =
        Path::new(package["manifest_path"].as_str().unwrap_or_default()).with_file_name("");
    let list = format!("package --quiet --list --allow-dirty --exclude-lockfile --package {name}");
    let listed = shell::read(&mut shell::cargo(&list))?;
    let mut notices = vec!["LICENSE"];
    if folder.join("data").exists() {
        notices.extend([
            "data/README.md",
            "data/LICENSE-APACHE",
            "data/LICENSE-WORDNET",
        ]);
    }
    for notice in notices {
        ensure!(
            listed.lines().any(|file| file == notice),
            "it lacks {notice}"
        );
    }
    // The files that Cargo makes as it packs are not on the disk.
    let files: Vec<PathBuf> = listed
        .lines()
        .filter_map(|file| folder.join(file).canonicalize().ok())
        .collect();
    let mut bytes = 0;
    for file in &files {
        bytes += fs_err::metadata(file)?.len();
        if file.extension().is_some_and(|kind| kind == "rs") {
            check_source(file, &files).with_context(|| file.display().to_string())?;
        }
    }
    ensure!(bytes <= MAX_PACKAGE_BYTES, "it holds {bytes} bytes");
    Ok(())
}

fn check_source(file: &Path, packaged: &[PathBuf]) -> Result<()> {
    let source = fs_err::read_to_string(file)?;
    ensure!(
        !source.contains("CARGO_MANIFEST_DIR") && !source.contains("#[path"),
        "it may depend on its place in the workspace"
    );
    let uses = ["include!(", "include_str!(", "include_bytes!("]
        .iter()
        .flat_map(|opening| source.split(opening).skip(1));
    for path in uses.filter_map(|rest| rest.split('"').nth(1)) {
        // A path that a macro completes is the folder that it starts with.
        let included = file.with_file_name(path).canonicalize()?;
        ensure!(
            packaged.iter().any(|own| own.starts_with(&included)),
            "it includes {path}, which is not in the package"
        );
    }
    if file.ends_with("src/lib.rs") {
        let fence = source.lines().find(|line| line.starts_with("//! ```"));
        ensure!(fence == Some("//! ```"), "it needs an example that runs");
    }
    Ok(())
}
