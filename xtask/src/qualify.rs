//! Every check that a change must pass. Test peers are installed under `target/`.

use std::{
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
    time::Instant,
};

use anyhow::{Result, ensure};
use clap::ValueEnum;

use crate::{
    installs, layers, packages,
    shell::{self, cargo, command},
};

/// The fuzz targets are a workspace of their own.
const FUZZ: &str = "--manifest-path xtask/fuzz/Cargo.toml";

const EXAMPLES: [(&str, &str); 4] = [
    ("decision_backend", "indoor_temperature is 21"),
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
    /// What each published crate holds
    Packages,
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
    /// The blocks and links of the README and docs/
    Manual,
    /// Only when named: each crate alone, with each feature
    Alone,
    /// Only when named: `cargo install` from git and from packaged crates
    Installs,
}

pub(crate) fn run(named: &[Suite]) -> Result<()> {
    let is_ci = std::env::var("CI").is_ok_and(|value| value == "true");
    let mut failed = Vec::new();
    let mut usual = Suite::value_variants().to_vec();
    usual.retain(|suite| !matches!(suite, Suite::Alone | Suite::Installs));
    for &suite in if named.is_empty() { &usual } else { named } {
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
            Self::Manual => &["python3", "bash", "git"],
            Self::Installs => &["git", "tar"],
            _ => &[],
        }
    }

    fn run(self) -> Result<()> {
        match self {
            Self::Format => {
                shell::run(&mut cargo("fmt --all --check"))?;
                shell::run(&mut cargo(&format!("fmt --check {FUZZ}")))
            }
            Self::Layers => layers::check(),
            Self::Packages => packages::check(),
            Self::Alone => installs::check_each_alone(),
            Self::Installs => installs::check_installs(),
            Self::Lint => {
                shell::run(&mut cargo(
                    "clippy --locked --workspace --all-targets --all-features -- --deny warnings",
                ))?;
                fs_err::copy(
                    shell::root().join("Cargo.lock"),
                    shell::root().join("xtask/fuzz/Cargo.lock"),
                )?;
                shell::run(
                    cargo(&format!(
                        "clippy {FUZZ} --no-default-features -- --deny warnings"
                    ))
                    .env("CARGO_TARGET_DIR", shell::target()),
                )
            }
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
                let bin = installed_wheel()?;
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
            Self::Peers => shell::run(
                peer_tests("xtask/peers --ignore xtask/peers/manual")?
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
                    ),
            ),
            Self::Manual => {
                installed_wheel()?;
                shell::run(&mut peer_tests("xtask/peers/manual")?)
            }
        }
    }
}

/// pytest in the peers' environment, on the built command.
fn peer_tests(selection: &str) -> Result<Command> {
    build_for_running()?;
    let bin = shell::python_environment("peers", "xtask/peers/requirements.txt")?;
    let mut pytest = command(bin.join("pytest"), &format!("--quiet {selection}"));
    pytest.env("SCHEMAROUTER", shell::target().join("debug/schemarouter"));
    Ok(pytest)
}

/// The `bin` folder of the environment with the wheel, which is built once for all suites.
fn installed_wheel() -> Result<&'static Path> {
    static BIN: OnceLock<PathBuf> = OnceLock::new();
    if let Some(bin) = BIN.get() {
        return Ok(bin);
    }
    let bin = shell::install_wheel("--features test-build --strip")?;
    Ok(BIN.get_or_init(|| bin))
}

/// With the features of the test build, so that nothing is compiled twice.
fn build_for_running() -> Result<()> {
    shell::run(&mut cargo("test --locked --quiet --workspace --no-run"))
}

fn run_example((name, expected): (&str, &str)) -> Result<()> {
    let printed = shell::read(&mut command(
        shell::target().join("debug/examples").join(name),
        "",
    ))?;
    ensure!(
        printed.contains(expected),
        "the example {name} printed: {printed}"
    );
    Ok(())
}
