//! `serve` on standard input and output: its size in tokens and memory, and what it adds to a call.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wait4::Wait4;

use super::{median, timed};
use crate::shell;

const CALLS: usize = 101;
const SEARCHES: [&str; 4] = [
    "titles of open issues in acme/app",
    "create a release",
    "who may push to a protected branch",
    "failed workflow runs",
];

pub(super) fn run(corpus: &Path) -> Result<()> {
    footprint(corpus)?;
    [1_000, 1_000_000].into_iter().try_for_each(overhead)
}

fn footprint(corpus: &Path) -> Result<()> {
    let home = tempfile::tempdir()?;
    add(
        home.path(),
        &fs_err::canonicalize(corpus.join("github/generated/api.github.com.json"))?,
    )?;
    let serve = || Session::start(schemarouter(home.path(), "serve --allow-mutations"));
    let starts = (0..9)
        .map(|_| timed(serve).and_then(|(time, session)| session.end().map(|_| time)))
        .collect::<Result<_>>()?;
    let (mut session, encoding) = (serve()?, tiktoken_rs::o200k_base()?);
    let listed = encoding
        .encode_ordinary(session.ask("tools/list", &json!({}))?)
        .len();
    let mut found = 0;
    for query in SEARCHES {
        let reply: Value = serde_json::from_str(session.ask(
            "tools/call",
            &json!({"name": "search_tools", "arguments": {"query": query}}),
        )?)?;
        found = found.max(
            encoding
                .encode_ordinary(
                    reply["result"]["content"][0]["text"]
                        .as_str()
                        .context("the search failed")?,
                )
                .len(),
        );
    }
    println!(
        "GitHub, `serve`: first reply {:.1} ms, tools/list {listed} tokens, largest search {found} tokens, {} MB",
        median(starts),
        session.end()?
    );
    Ok(())
}

fn overhead(bytes: usize) -> Result<()> {
    let row = |id: usize| json!({"id": 100_000 + id, "name": format!("item {id:06}"), "price": 12.5, "tags": ["red", "large"], "note": "kept in the back room"});
    let body = json!({"items": (0..bytes / row(0).to_string().len()).map(row).collect::<Value>()})
        .to_string();
    let reply = format!(
        "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let (address, mut buffer) = (listener.local_addr()?, vec![0; reply.len()]);
    std::thread::spawn(move || {
        listener
            .incoming()
            .flatten()
            .try_for_each(|stream| answer(&stream, &reply).or(Ok::<_, ()>(())))
    });
    let mut stream = TcpStream::connect(address)?;
    let direct = median_of(|| {
        Ok(stream
            .write_all(b"GET /items HTTP/1.1\r\n\r\n")
            .and_then(|()| stream.read_exact(&mut buffer))?)
    })?;
    drop(stream);

    let text = json!({"type": "string"});
    let item = json!({"type": "object", "required": ["id"], "properties": {"id": {"type": "integer"}, "name": text, "price": {"type": "number"}, "tags": {"type": "array", "items": text}, "note": text}});
    let schema =
        json!({"type": "object", "properties": {"items": {"type": "array", "items": item}}});
    let operation = json!({"operationId": "items", "responses": {"200": {"description": "Items", "content": {"application/json": {"schema": schema}}}}});
    let home = tempfile::tempdir()?;
    let file = home.path().join("shop.json");
    fs_err::write(&file, json!({"openapi": "3.1.0", "info": {"title": "shop", "version": "1"}, "servers": [{"url": format!("http://{address}")}], "paths": {"/items": {"get": operation}}}).to_string())?;
    shell::run(
        schemarouter(
            home.path(),
            &format!("add openapi --base-url http://{address}"),
        )
        .arg(&file)
        .stdout(Stdio::null()),
    )?;
    let added = |command: Command, call: Value| {
        let mut session = Session::start(command)?;
        ensure!(
            session.ask("tools/call", &call)?.contains("item 000000"),
            "the call failed: {}",
            session.line
        );
        let time = median_of(|| session.ask("tools/call", &call).map(drop))?;
        session.end().map(|_| time - direct)
    };
    let ours = || {
        added(
            schemarouter(home.path(), "serve"),
            json!({"name": "call_tool", "arguments": {"route": "shop.items"}}),
        )
    };
    let cut = ours()?;
    fs_err::write(
        home.path().join("config.toml"),
        "[gateway]\nresult_bytes = 2000000\n",
    )?;
    let whole = ours()?;
    let mut peer = shell::command(
        shell::python_environment("bench", "xtask/bench/requirements.txt")?.join("python"),
        "xtask/bench/fastmcp_server.py",
    );
    peer.arg(&file);
    let peer = added(peer, json!({"name": "items", "arguments": {}}))?;
    println!(
        "A read of {bytes} bytes adds {cut:.2} ms, or {whole:.2} ms with no budget; FastMCP adds {peer:.2} ms"
    );
    Ok(())
}

fn answer(mut stream: &TcpStream, reply: &str) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    for line in BufReader::new(stream).lines() {
        if line?.is_empty() {
            stream.write_all(reply.as_bytes())?;
        }
    }
    Ok(())
}

fn median_of(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    Ok(median(
        (0..CALLS)
            .map(|_| Ok(timed(&mut work)?.0))
            .collect::<Result<_>>()?,
    ))
}

pub(super) fn schemarouter(home: &Path, arguments: &str) -> Command {
    let mut command = shell::command(shell::target().join("release/schemarouter"), arguments);
    command.arg("--home").arg(home);
    command
}

fn add(home: &Path, file: &Path) -> Result<()> {
    shell::run(
        schemarouter(home, "add openapi --name github")
            .arg(file)
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    )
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
        session.ask("initialize", &json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}))?;
        session.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))?;
        Ok(session)
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        Ok(self
            .server
            .stdin
            .as_mut()
            .context("no input")?
            .write_all(format!("{message}\n").as_bytes())?)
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

    /// The peak resident memory in megabytes.
    pub(super) fn end(mut self) -> Result<u64> {
        drop(self.server.stdin.take());
        Ok(self.server.wait4()?.rusage.maxrss / 1_000_000)
    }
}
