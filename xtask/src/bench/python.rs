//! The Python package beside two versions of Python schemarouter, each in an environment of its own.

use std::path::Path;

use anyhow::Result;

use crate::shell;

const PEERS: [(&str, &str); 2] = [
    ("original", "xtask/peers/original/requirements.txt"),
    ("latest-original", "xtask/bench/latest_original.txt"),
];

pub(super) fn run(corpus: &Path) -> Result<()> {
    let own = shell::install_wheel("--release")?.join("python");
    let mut compare = shell::command(&own, "xtask/bench/python_compare.py");
    compare.arg(fs_err::canonicalize(corpus)?).arg(&own);
    for (name, requirements) in PEERS {
        compare.arg(shell::python_environment(name, requirements)?.join("python"));
    }
    shell::run(&mut compare)
}
