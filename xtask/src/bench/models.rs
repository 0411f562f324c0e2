//! The sentence model on GitHub, and the size of what an analyzer is sent.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    path::Path,
    sync::mpsc,
};

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{
    product::{self, GITHUB, peak_megabytes, schemarouter},
    timed,
};
use crate::shell;

/// Requests to another code host, which GitHub's description mostly answers too.
const REQUESTS: [&str; 2] = [
    "fixtures/routing/gitea/cases.jsonl",
    "fixtures/routing/gitea-plain/cases.jsonl",
];

pub(super) fn run(corpus: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (home, cases) = (folder.path(), folder.path().join("cases.jsonl"));
    let mut lines = String::new();
    for file in REQUESTS {
        for line in fs_err::read_to_string(shell::root().join(file))?.lines() {
            lines += &format!(
                "{}\n",
                json!({"query": serde_json::from_str::<Value>(line)?["query"], "expect": []})
            );
        }
    }
    fs_err::write(&cases, lines)?;
    let evaluate = || {
        let output = schemarouter(home, &["--json", "eval"])
            .arg(&cases)
            .output()?;
        anyhow::Ok(serde_json::from_slice::<Value>(&output.stdout)?)
    };
    peak_megabytes(home, &["model", "install"])?;
    let (added, megabytes) = timed(|| product::add(home, &corpus.join(GITHUB), &[]))?;
    let (one_shot, _) = product::measure(home, &["plan", "who starred rust-lang/rust"])?;
    let report = evaluate()?;
    println!(
        "GitHub with the sentence model: `add` {:.1} s and {megabytes} MB; `plan` {one_shot:.0} \
         ms; in process {} ms, 95th percentile {} ms, over {} requests",
        added.as_secs_f64(),
        report["median_plan_ms"],
        report["p95_plan_ms"],
        report["cases"]
    );

    let (listener, (sender, prompts)) = (TcpListener::bind("127.0.0.1:0")?, mpsc::channel());
    fs_err::write(
        home.join("config.toml"),
        format!(
            "[analyzer]\nbackend = 'openai'\nmodel = 'none'\nurl = 'http://{}'",
            listener.local_addr()?
        ),
    )?;
    std::thread::spawn(move || {
        listener
            .incoming()
            .try_for_each(|stream| anyhow::Ok(sender.send(take_prompt(&stream?)?)?))
    });
    evaluate()?;
    let encoding = tiktoken_rs::o200k_base()?;
    let largest = prompts
        .try_iter()
        .map(|prompt| encoding.encode_ordinary(&prompt).len())
        .max();
    println!(
        "The analyzer's largest prompt, with its schema: {} tokens",
        largest.context("no prompt was sent")?
    );
    Ok(())
}

/// Reads one chat request, and refuses it.
fn take_prompt(mut stream: &TcpStream) -> Result<String> {
    let (mut reader, mut length) = (BufReader::new(stream), 0);
    for line in reader
        .by_ref()
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
    {
        length = line
            .strip_prefix("content-length: ")
            .map_or(Ok(length), str::parse)?;
    }
    let request: Value = serde_json::from_reader(reader.take(length))?;
    stream
        .write_all(b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\ncontent-length: 0\r\n\r\n")?;
    let messages = request["messages"]
        .as_array()
        .context("no messages")?
        .iter()
        .filter_map(|message| message["content"].as_str());
    Ok(format!(
        "{}{}",
        messages.collect::<String>(),
        request["response_format"]
    ))
}
