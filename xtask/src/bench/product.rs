//! The optimized command, run once or spoken to over MCP.

use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wait4::Wait4;

use super::{median, timed};
use crate::shell;

pub(super) const GITHUB: &str = "github/generated/api.github.com.json";
pub(super) const GRAPH: &str = "directory/api/microsoft.com/graph-beta.json";
pub(super) const HEADLINE: &str = "titles and authors of open issues in rust-lang/rust";
pub(super) const REPEATS: usize = 9;

pub(super) fn schemarouter(home: &Path, arguments: &[&str]) -> Command {
    let mut command = shell::command(shell::target().join("release/schemarouter"), "--home");
    command.arg(home).args(arguments);
    command
}

/// Runs a command, and gives its peak resident memory.
pub(super) fn peak_megabytes(home: &Path, arguments: &[&str]) -> Result<u64> {
    let used = schemarouter(home, arguments)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?
        .wait4()?;
    ensure!(used.status.success(), "{arguments:?} failed");
    Ok(used.rusage.maxrss / 1_000_000)
}

/// A command's median time in milliseconds, process start included, and its peak memory.
pub(super) fn measure(home: &Path, arguments: &[&str]) -> Result<(f64, u64)> {
    let runs = (0..REPEATS).map(|_| timed(|| peak_megabytes(home, arguments)));
    let (times, peaks): (Vec<_>, Vec<u64>) = runs.collect::<Result<_>>()?;
    Ok((median(times), peaks.into_iter().max().unwrap_or(0)))
}

/// Registers a description, and gives the command's peak memory.
pub(super) fn add(home: &Path, description: &Path, options: &[&str]) -> Result<u64> {
    let file = fs_err::canonicalize(description)?.display().to_string();
    peak_megabytes(home, &[&["add", "openapi", &file], options].concat())
}

/// What a client of the old handshake says first.
pub(super) fn greeting() -> Value {
    json!({
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "bench", "version": "1"},
    })
}

/// A client that only writes and reads lines, so that its own cost is next to nothing.
pub(super) struct Session {
    server: Child,
    replies: BufReader<ChildStdout>,
    line: String,
    sent: u64,
}

impl Session {
    pub(super) fn start(mut command: Command) -> Result<Self> {
        let mut server = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let replies = BufReader::with_capacity(1 << 16, server.stdout.take().context("no output")?);
        let mut session = Self {
            server,
            replies,
            line: String::new(),
            sent: 0,
        };
        session.ask("initialize", &greeting())?;
        session.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(session)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let input = self.server.stdin.as_mut().context("no input")?;
        Ok(input.write_all(format!("{message}\n").as_bytes())?)
    }

    pub(super) fn ask(&mut self, method: &str, params: &Value) -> Result<&str> {
        self.sent += 1;
        self.send(&json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params}))?;
        self.line.clear();
        ensure!(
            self.replies.read_line(&mut self.line)? > 0,
            "the server ended"
        );
        Ok(&self.line)
    }

    pub(super) fn call(&mut self, tool: &str, arguments: &Value) -> Result<&str> {
        self.ask("tools/call", &json!({"name": tool, "arguments": arguments}))
    }

    /// The peak resident memory in megabytes.
    pub(super) fn end(mut self) -> Result<u64> {
        drop(self.server.stdin.take());
        Ok(self.server.wait4()?.rusage.maxrss / 1_000_000)
    }
}
