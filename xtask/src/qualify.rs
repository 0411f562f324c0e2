//! Every check that a change must pass. Test peers are installed under `target/`.

use std::{process::Command, time::Instant};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;

use crate::{
    layers,
    shell::{self, cargo, command},
};

const EXAMPLES: [(&str, &str); 3] = [
    ("weather", r#""temperature":20.5"#),
    ("custom_adapter", r#""moons":"2""#),
    (
        "inspection_dashboard",
        "artifacts/inspection-demo/dashboard.html",
    ),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Suite {
    /// rustfmt
    Format,
    /// Each crate depends only on lower layers
    Layers,
    /// clippy, with warnings denied
    Lint,
    /// rustdoc, with warnings denied
    Docs,
    /// Rust tests and doc tests
    Tests,
    /// Runs each example and checks what it prints
    Examples,
    /// ruff and mypy
    Python,
    /// Builds the Python package's wheel, and tests it as installed
    Wheel,
    /// Biome and `tsc --checkJs` on browser scripts and styles
    Scripts,
    /// The command against real servers, clients and a browser
    Peers,
}

pub(crate) fn run(named: &[Suite]) -> Result<()> {
    let is_ci = std::env::var("CI").is_ok_and(|value| value == "true");
    let mut failed = Vec::new();
    for &suite in if named.is_empty() {
        Suite::value_variants()
    } else {
        named
    } {
        let (name, started) = (format!("{suite:?}").to_lowercase(), Instant::now());
        println!("qualify: {name}");
        let outcome = match suite
            .programs()
            .iter()
            .find(|program| Command::new(program).arg("--version").output().is_err())
        {
            Some(absent) if is_ci => Err(anyhow::anyhow!("`{absent}` is not installed")),
            Some(absent) => {
                println!("qualify: {name} was skipped: `{absent}` is not installed");
                continue;
            }
            None => suite.run(),
        };
        match outcome {
            Ok(()) => println!(
                "qualify: {name} passed in {} s",
                started.elapsed().as_secs()
            ),
            Err(error) => {
                println!("qualify: {name} FAILED: {error:#}");
                failed.push(name);
            }
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

impl Suite {
    /// The system programs that it needs.
    fn programs(self) -> &'static [&'static str] {
        match self {
            Self::Python | Self::Wheel => &["python3"],
            Self::Scripts => &["npm"],
            Self::Peers => &["python3", "npm", "git", "ps", "chromium"],
            _ => &[],
        }
    }

    fn run(self) -> Result<()> {
        match self {
            Self::Format => shell::run(&mut cargo("fmt --all --check")),
            Self::Layers => layers::check(),
            Self::Lint => shell::run(&mut cargo(
                "clippy --locked --workspace --all-targets --all-features -- --deny warnings",
            )),
            Self::Docs => shell::run(
                cargo("doc --locked --workspace --all-features --no-deps")
                    .env("RUSTDOCFLAGS", "--deny warnings"),
            ),
            Self::Tests => shell::run(&mut cargo("test --locked --workspace --no-fail-fast")),
            Self::Examples => {
                build_for_running()?;
                EXAMPLES.into_iter().try_for_each(run_example)
            }
            Self::Python => {
                let bin = shell::package_environment()?;
                for task in ["check", "format --check"] {
                    let options = "--no-cache --config xtask/pyproject.toml crates examples xtask";
                    shell::run(&mut command(bin.join("ruff"), &format!("{task} {options}")))?;
                }
                shell::run(&mut command(
                    bin.join("mypy"),
                    "--config-file xtask/pyproject.toml",
                ))
            }
            Self::Wheel => {
                let bin = shell::install_wheel("--features test-build --strip")?;
                shell::run(&mut command(
                    bin.join("pytest"),
                    "--quiet crates/schemarouter-python/tests",
                ))
            }
            Self::Scripts => {
                let tools = shell::node_packages("scripts", "xtask/scripts/package.json")?;
                let folders = fs_err::read_dir(shell::root().join("crates"))?
                    .flatten()
                    .map(|entry| entry.path().join("web"))
                    .filter(|web| web.is_dir());
                shell::run(
                    command(
                        tools.join("biome"),
                        "ci --error-on-warnings --config-path xtask/scripts",
                    )
                    .args(folders),
                )?;
                shell::run(&mut command(
                    tools.join("tsc"),
                    "--checkJs --project xtask/scripts",
                ))
            }
            Self::Peers => {
                build_for_running()?;
                let bin = shell::python_environment("peers", "xtask/peers/requirements.txt")?;
                shell::run(
                    command(bin.join("pytest"), "--quiet xtask/peers")
                        .env(
                            "NODE_PEERS",
                            shell::node_packages("peers", "xtask/peers/package.json")?,
                        )
                        .env(
                            "ORIGINAL_PYTHON",
                            shell::python_environment(
                                "original",
                                "xtask/peers/original/requirements.txt",
                            )?
                            .join("python"),
                        )
                        .env("SCHEMAROUTER", shell::target().join("debug/schemarouter")),
                )
            }
        }
    }
}

/// With the features of the test build, so that nothing is compiled twice.
fn build_for_running() -> Result<()> {
    shell::run(&mut cargo("test --locked --quiet --workspace --no-run"))
}

fn run_example((name, expected): (&str, &str)) -> Result<()> {
    let output = command(shell::target().join("debug/examples").join(name), "").output()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    if !output.status.success() || !printed.contains(expected) {
        bail!(
            "the example {name} printed: {printed}{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
    Ok(())
}
