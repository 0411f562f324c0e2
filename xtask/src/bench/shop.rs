//! An API on loopback with one reply, and a home in which it is registered as `shop.items`.

use std::{
    net::SocketAddr,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::Result;
use schemarouter::Json;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpSocket, TcpStream},
};

use super::{product, runtime};

/// Every reply has these words.
pub(super) const FIRST_ITEM: &str = "item 000000";

pub(super) struct Shop {
    pub(super) address: SocketAddr,
    /// The whole answer, with its head.
    pub(super) reply: Arc<str>,
    folder: TempDir,
}

impl Shop {
    /// A shop whose reply has about `bytes`, and comes after `delay`.
    pub(super) fn open(bytes: usize, delay: Duration) -> Result<Self> {
        Self::with_notes(bytes, delay, 1)
    }

    /// Likewise, where each record has a note of some `sentences`.
    pub(super) fn with_notes(bytes: usize, delay: Duration, sentences: usize) -> Result<Self> {
        let note = vec!["kept in the back room"; sentences].join(" ");
        let row = |id| row(id, &note);
        let rows = (0..bytes / row(0).to_string().len()).map(|id| row(id).into());
        let body = Json::object([("items", Json::array(rows))]).to_string();
        let reply = Arc::<str>::from(format!(
            "HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        ));
        let (runtime, socket) = (runtime()?, TcpSocket::new_v4()?);
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let listener = runtime.block_on(async { socket.listen(4096) })?;
        let shop = Self {
            address: listener.local_addr()?,
            reply: reply.clone(),
            folder: tempfile::tempdir()?,
        };
        std::thread::spawn(move || {
            runtime.block_on(async {
                while let Ok((stream, _)) = listener.accept().await {
                    tokio::spawn(answer(stream, reply.clone(), delay));
                }
            });
        });
        let url = format!("http://{}", shop.address);
        fs_err::write(shop.description(), description(&url).to_string())?;
        product::add(shop.home(), &shop.description(), &["--base-url", &url])?;
        Ok(shop)
    }

    pub(super) fn home(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn description(&self) -> PathBuf {
        self.home().join("shop.json")
    }
}

fn row(id: usize, note: &str) -> Value {
    json!({
        "id": 100_000 + id,
        "name": format!("item {id:06}"),
        "price": 12.5,
        "tags": ["red", "large"],
        "note": note,
    })
}

fn description(url: &str) -> Value {
    let text = json!({"type": "string"});
    let members = json!({
        "id": {"type": "integer"},
        "name": text,
        "price": {"type": "number"},
        "tags": {"type": "array", "items": text},
        "note": text,
    });
    let item = json!({"type": "object", "required": ["id"], "properties": members});
    let list = json!({"type": "object", "properties": {"items": {"type": "array", "items": item}}});
    let found = json!({"description": "Items", "content": {"application/json": {"schema": list}}});
    json!({
        "openapi": "3.1.0",
        "info": {"title": "shop", "version": "1"},
        "servers": [{"url": url}],
        "paths": {"/items": {"get": {"operationId": "items", "responses": {"200": found}}}},
    })
}

async fn answer(mut stream: TcpStream, reply: Arc<str>, delay: Duration) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    let (input, mut output) = stream.split();
    let mut lines = BufReader::new(input).lines();
    while let Some(line) = lines.next_line().await? {
        if line.is_empty() {
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            output.write_all(reply.as_bytes()).await?;
        }
    }
    Ok(())
}
