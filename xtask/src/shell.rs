//! Running other programs from the workspace's root.

use std::{
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub(crate) fn root() -> &'static Path {
    let own = Path::new(env!("CARGO_MANIFEST_DIR"));
    own.parent().unwrap_or(own)
}

pub(crate) fn target() -> PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| root().join("target"), PathBuf::from)
}

/// A program with arguments that hold no spaces.
pub(crate) fn command(program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(root())
        .args(arguments.split_whitespace())
        .env("PYTHONDONTWRITEBYTECODE", "1");
    command
}

pub(crate) fn cargo(arguments: &str) -> Command {
    builder(env!("CARGO"), arguments)
}

/// Cargo, or a program that runs it.
fn builder(program: impl AsRef<std::ffi::OsStr>, arguments: &str) -> Command {
    let mut cargo = command(program, arguments);
    // Build scripts watch these, so passing on xtask's own would make each build undo the last.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    cargo
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(
        status.success(),
        "{:?} {:?} ended with {status}",
        command.get_program(),
        command.get_args().collect::<Vec<_>>()
    );
    Ok(())
}

/// What a program prints, if it succeeds.
pub(crate) fn read(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot start {:?}", command.get_program()))?;
    ensure!(
        output.status.success(),
        "{:?} failed: {}",
        command.get_program(),
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// The manifest of each member of the workspace.
pub(crate) fn members() -> Result<Vec<Value>> {
    let metadata = read(&mut cargo("metadata --no-deps --format-version 1"))?;
    let mut metadata: Value = serde_json::from_str(&metadata)?;
    Ok(serde_json::from_value(metadata["packages"].take())?)
}

/// The `bin` folder of a Python environment under `target/` that holds the packages of a requirements file.
pub(crate) fn python_environment(name: &str, requirements: &str) -> Result<PathBuf> {
    let (folder, wanted) = (
        target().join("python").join(name),
        fs_err::read_to_string(root().join(requirements))?,
    );
    let (bin, stamp) = (folder.join("bin"), folder.join("requirements.txt"));
    if std::fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        run(command("python3", "-m venv --clear").arg(&folder))?;
        run(command(bin.join("python"), "-m pip install --quiet --requirement").arg(requirements))?;
        fs_err::write(stamp, wanted)?;
    }
    Ok(bin)
}

/// The `bin` folder of the environment that builds and checks the Python package.
pub(crate) fn package_environment() -> Result<PathBuf> {
    python_environment(
        "package",
        "crates/schemarouter-python/tests/requirements.txt",
    )
}

/// Builds the Python package's wheel with these options of maturin, and installs it in that environment.
pub(crate) fn install_wheel(options: &str) -> Result<PathBuf> {
    let (bin, wheels) = (package_environment()?, target().join("python/wheels"));
    if wheels.exists() {
        fs_err::remove_dir_all(&wheels)?;
    }
    run(
        builder(bin.join("maturin"), &format!("build {options} --out"))
            .arg(&wheels)
            .current_dir(root().join("crates/schemarouter-python"))
            .env("CARGO_TARGET_DIR", target())
            .env("PYO3_PYTHON", bin.join("python")),
    )?;
    let install = "-m pip install --quiet --force-reinstall --no-deps --no-index schemarouter-rs";
    run(command(bin.join("python"), install)
        .arg("--find-links")
        .arg(wheels))?;
    Ok(bin)
}

/// The folder of programs, under `target/`, that the packages of a `package.json` bring.
pub(crate) fn node_packages(name: &str, manifest: &str) -> Result<PathBuf> {
    let (folder, wanted) = (
        target().join("node").join(name),
        fs_err::read_to_string(root().join(manifest))?,
    );
    let stamp = folder.join("installed.json");
    if std::fs::read_to_string(&stamp).ok().as_ref() != Some(&wanted) {
        fs_err::create_dir_all(&folder)?;
        fs_err::write(folder.join("package.json"), &wanted)?;
        run(command(
            "npm",
            "install --silent --no-audit --no-fund --ignore-scripts",
        )
        .current_dir(&folder))?;
        fs_err::write(stamp, wanted)?;
    }
    Ok(folder.join("node_modules/.bin"))
}
