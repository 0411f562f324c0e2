//! `serve` on standard input and output, with GitHub: its size in tokens and memory.

use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use super::{
    median, median_of,
    product::{self, GITHUB, REPEATS, Session, schemarouter},
    timed,
};

const SEARCHES: [&str; 4] = [
    "titles of open issues in acme/app",
    "create a release",
    "who may push to a protected branch",
    "failed workflow runs",
];

pub(super) fn run(corpus: &Path) -> Result<()> {
    let home = tempfile::tempdir()?;
    product::add(home.path(), &corpus.join(GITHUB), &["--name", "github"])?;
    let serve = || Session::start(schemarouter(home.path(), &["serve", "--allow-mutations"]));
    let starts = (0..REPEATS)
        .map(|_| timed(serve).and_then(|(time, session)| session.end().map(|_| time)))
        .collect::<Result<_>>()?;
    let (mut session, encoding) = (serve()?, tiktoken_rs::o200k_base()?);
    let tokens = |text: &str| encoding.encode_ordinary(text).len();
    let listed = tokens(session.ask("tools/list", &json!({}))?);
    let (mut found, searches) = (0, SEARCHES.map(|query| json!({"query": query})));
    for search in &searches {
        let reply: Value = serde_json::from_str(session.call("search_tools", search)?)?;
        let text = reply["result"]["content"][0]["text"].as_str();
        found = found.max(tokens(text.context("the search failed")?));
    }
    let mut endless = searches.iter().cycle();
    let search = median_of(|| {
        let search = endless.next().context("no search")?;
        session.call("search_tools", search).map(drop)
    })?;
    println!(
        "GitHub, `serve`: first reply {:.1} ms, tools/list {listed} tokens, `search_tools` \
         {search:.2} ms and at most {found} tokens, {} MB",
        median(starts),
        session.end()?
    );
    Ok(())
}
