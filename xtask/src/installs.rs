//! The crates as a stranger gets them: each alone, and the command from git and from packages.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::{
    packages,
    shell::{self, cargo, command},
};

/// Each crate compiles with no feature, with each one, and with its defaults, and uses all that it names.
pub(crate) fn check_each_alone() -> Result<()> {
    let mut failed = Vec::new();
    for package in packages::published()? {
        let name = package["name"].as_str().unwrap_or_default();
        let features = package["features"].as_object().into_iter().flatten();
        for feature in features.map(|(feature, _)| feature.as_str()).chain([""]) {
            println!("qualify: {name} with [{feature}]");
            let options = format!("--package {name} --no-default-features --features={feature}");
            let lints = "--deny warnings --deny unused_crate_dependencies";
            let mut clippy = cargo(&format!("clippy --locked --quiet {options} -- {lints}"));
            if !clippy.status()?.success() {
                failed.push(format!("{name} with [{feature}]"));
            }
        }
    }
    ensure!(failed.is_empty(), "{}", failed.join(", "));
    Ok(())
}

/// The last commit installs by its git URL, and the working tree from its `.crate` files.
pub(crate) fn check_installs() -> Result<()> {
    // Inside the checkout, Cargo would take an unpacked crate for a member of the workspace.
    let outside = tempfile::tempdir()?;
    let url = format!("file://{}", shell::root().display());
    let commit = shell::read(&mut command("git", "rev-parse HEAD"))?;
    let from_git = ["--git", &url, "--rev", commit.trim(), "schemarouter-cli"];
    install_and_run(&from_git.map(str::to_owned), outside.path())?;
    install_and_run(&unpack(outside.path())?, outside.path())
}

/// Unpacks every crate into `folder`, and gives the options that install the command from there.
fn unpack(folder: &Path) -> Result<Vec<String>> {
    let mut pack = cargo("package --locked --quiet --allow-dirty --no-verify");
    let (mut archives, mut options) = (Vec::new(), Vec::new());
    for package in packages::published()? {
        let [name, version] = ["name", "version"].map(|key| package[key].as_str().unwrap_or(""));
        let unpacked = folder.join(format!("{name}-{version}"));
        pack.args(["--package", name]);
        archives.push(shell::target().join(format!("package/{name}-{version}.crate")));
        options.push(match name {
            "schemarouter-cli" => format!("--path={}", unpacked.display()),
            _ => format!("--config=patch.crates-io.{name}.path={unpacked:?}"),
        });
    }
    shell::run(&mut pack)?;
    for archive in archives {
        shell::run(command("tar", "-xzf").arg(archive).current_dir(folder))?;
    }
    Ok(options)
}

fn install_and_run(source: &[String], folder: &Path) -> Result<()> {
    shell::run(
        cargo("install --locked --debug --force --root .")
            .args(source)
            .current_dir(folder)
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_PROFILE_DEV_DEBUG", "false")
            .env("CARGO_TARGET_DIR", shell::target().join("installs")),
    )?;
    let installed = folder.join("bin/schemarouter");
    let printed = shell::read(command(installed, "demo --output demo").current_dir(folder))?;
    ensure!(
        printed.contains(r#""band_gap":1.42"#),
        "the demo printed: {printed}"
    );
    Ok(fs_err::remove_dir_all(folder.join("demo"))?)
}
