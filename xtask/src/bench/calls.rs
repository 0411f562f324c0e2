//! What one read costs over a direct request: through the library, MCP and the command.

use std::{
    io::{Read, Write},
    net::TcpStream,
    process::Command,
    time::Duration,
};

use anyhow::{Result, ensure};
use schemarouter::{Call, Home, RunOptions};
use serde_json::{Value, json};

use super::{
    median_of, peer_command,
    product::{self, Session, schemarouter},
    runtime,
    shop::{FIRST_ITEM, Shop},
};

pub(super) fn run() -> Result<()> {
    // Python's time follows the number of values more than their size, so a large reply has two shapes.
    for (bytes, sentences, shape) in [
        (1_000, 1, "small records"),
        (1_000_000, 1, "small records"),
        (1_000_000, 42, "long texts"),
    ] {
        let shop = Shop::with_notes(bytes, Duration::ZERO, sentences)?;
        let direct = direct(&shop)?;
        let library = library(&shop)? - direct;
        let command = product::measure(shop.home(), &["--json", "call", "shop.items"])?.0 - direct;
        let gateway = || {
            let server = schemarouter(shop.home(), &["serve"]);
            served(server, "call_tool", &json!({"route": "shop.items"}))
        };
        let cut = gateway()? - direct;
        let no_budget = "[gateway]\nresult_bytes = 2000000\n";
        fs_err::write(shop.home().join("config.toml"), no_budget)?;
        let whole = gateway()? - direct;
        let peer = peer_command("fastmcp_server.py", &shop.description())?;
        let peer = served(peer, "items", &json!({}))? - direct;
        println!(
            "A read of {bytes} bytes of {shape} takes {direct:.3} ms. The library adds {library:.3} ms; the \
             gateway {cut:.3} ms, or {whole:.3} ms with no budget; FastMCP {peer:.2} ms; the \
             command {command:.1} ms"
        );
    }
    Ok(())
}

fn direct(shop: &Shop) -> Result<f64> {
    let (mut stream, mut reply) = (TcpStream::connect(shop.address)?, vec![0; shop.reply.len()]);
    median_of(|| {
        stream.write_all(b"GET /items HTTP/1.1\r\n\r\n")?;
        Ok(stream.read_exact(&mut reply)?)
    })
}

fn library(shop: &Shop) -> Result<f64> {
    let (runtime, router) = (runtime()?, Home::new(shop.home()).builder()?.build());
    let (call, options) = (Call::new("shop.items".parse()?), RunOptions::default());
    median_of(|| {
        let run = runtime.block_on(router.call(call.clone(), &options));
        Ok(run.into_results().map(drop)?)
    })
}

fn served(server: Command, tool: &str, arguments: &Value) -> Result<f64> {
    let mut session = Session::start(server)?;
    let reply = session.call(tool, arguments)?;
    ensure!(reply.contains(FIRST_ITEM), "the call failed: {reply}");
    let time = median_of(|| session.call(tool, arguments).map(drop))?;
    session.end().map(|_| time)
}
