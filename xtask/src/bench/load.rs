//! `serve --http` under load. The clients and the upstream share the machine with it.

use std::{
    io::{BufRead, BufReader},
    process::{Child, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use schemarouter_core::TraceStore;
use schemarouter_store::SqliteTraces;
use serde_json::json;
use tokio::task::JoinSet;

use super::{
    http_client::{Client, Handshake, TOKEN},
    median, percentile,
    product::schemarouter,
    runtime,
    shop::{FIRST_ITEM, Shop},
};
use crate::shell;

const CONNECTIONS: usize = 256;
const STEADY: Duration = Duration::from_secs(60);
/// More than the gateway runs at once.
const CROWD: usize = 2_000;
const SLOW_REPLY: Duration = Duration::from_secs(3);

pub(super) fn run() -> Result<()> {
    rlimit::increase_nofile_limit(u64::MAX)?;
    steady(Handshake::Stateless)?;
    steady(Handshake::Session)?;
    overloaded()
}

/// Each connection sends its next call as soon as the last is answered.
fn steady(handshake: Handshake) -> Result<()> {
    let shop = Shop::open(1_000, Duration::ZERO)?;
    let (server, end) = (Server::start(&shop)?, Instant::now() + STEADY);
    let (times, megabytes) = runtime()?.block_on(async {
        let mut clients = JoinSet::new();
        for _ in 0..CONNECTIONS {
            let mut client = Client::connect(&server.address, handshake).await?;
            clients.spawn(async move {
                let mut times = Vec::new();
                while Instant::now() < end {
                    let (time, is_answered) = read(&mut client).await?;
                    ensure!(is_answered, "a call was refused");
                    times.push(time);
                }
                Ok(times)
            });
        }
        let mut megabytes = Vec::new();
        for _ in 0..6 {
            tokio::time::sleep(STEADY / 6).await;
            megabytes.push(server.megabytes()?);
        }
        let times: Result<Vec<_>> = clients.join_all().await.into_iter().collect();
        anyhow::Ok((times?.concat(), megabytes))
    })?;
    server.stop()?;
    let stored = SqliteTraces::open_read_only(shop.home().join("traces.sqlite3"))?.totals()?;
    println!(
        "{handshake:?}, {CONNECTIONS} connections: {} calls, {:.0} a second; {:.1} ms, 99th \
         percentile {:.1} ms; MB every ten seconds {megabytes:?}; {stored:?}",
        times.len(),
        times.len() as f64 / STEADY.as_secs_f64(),
        median(times.clone()),
        percentile(times, 99),
    );
    Ok(())
}

/// Slow calls fill the gateway, and further ones come one at a time.
fn overloaded() -> Result<()> {
    let shop = Shop::open(1_000, SLOW_REPLY)?;
    let server = Server::start(&shop)?;
    let (crowd, late) = runtime()?.block_on(async {
        let mut crowd = JoinSet::new();
        for _ in 0..CROWD {
            let mut client = Client::connect(&server.address, Handshake::Stateless).await?;
            crowd.spawn(async move { read(&mut client).await });
        }
        tokio::time::sleep(SLOW_REPLY / 3).await;
        let (mut client, mut late) = (
            Client::connect(&server.address, Handshake::Stateless).await?,
            Vec::new(),
        );
        while let (time, false) = read(&mut client).await? {
            late.push(time);
        }
        let crowd: Result<Vec<_>> = crowd.join_all().await.into_iter().collect();
        anyhow::Ok((crowd?, late))
    })?;
    let answered = crowd.iter().filter(|(_, is_answered)| *is_answered).count();
    println!(
        "Of {CROWD} slow calls at once, {answered} were answered. Meanwhile {} more were refused \
         in {:.2} ms each; {} MB",
        late.len(),
        median(late),
        server.megabytes()?
    );
    server.stop()
}

/// How long a read took, and whether it gave the data.
async fn read(client: &mut Client) -> Result<(Duration, bool)> {
    let started = Instant::now();
    let reply = client
        .call("call_tool", json!({"route": "shop.items"}))
        .await?;
    Ok((started.elapsed(), reply.contains(FIRST_ITEM)))
}

struct Server {
    process: Child,
    address: String,
}

impl Server {
    fn start(shop: &Shop) -> Result<Self> {
        let mut process = schemarouter(shop.home(), &["serve", "--http", "0"])
            .env("SCHEMAROUTER_TOKEN", TOKEN)
            .stderr(Stdio::piped())
            .spawn()?;
        let mut notes = BufReader::new(process.stderr.as_mut().context("no output")?).lines();
        let note = notes.next().context("the server ended")??;
        let address = note.split('/').nth(2).context("no URL")?.to_owned();
        Ok(Self { process, address })
    }

    /// Its resident memory now.
    fn megabytes(&self) -> Result<u64> {
        let listed = shell::command("ps", &format!("-o rss= -p {}", self.process.id())).output()?;
        Ok(String::from_utf8(listed.stdout)?.trim().parse::<u64>()? * 1024 / 1_000_000)
    }

    /// Ends it as a supervisor would.
    fn stop(mut self) -> Result<()> {
        let id = self.process.id();
        shell::run(shell::command("sh", "-c").arg(format!("kill -TERM {id}")))?;
        Ok(self.process.wait().map(drop)?)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.process.kill().unwrap_or_default();
    }
}
