//! An MCP client on one HTTP connection. It parses no JSON, so that the server gets the processor.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

use super::product::greeting;

pub(super) const TOKEN: &str = "bench";
const STATELESS_VERSION: &str = "2026-07-28";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Handshake {
    Stateless,
    Session,
}

pub(super) struct Client {
    stream: BufReader<TcpStream>,
    handshake: Handshake,
    /// The lines that every request starts with.
    head: String,
    body: Vec<u8>,
    sent: u64,
}

impl Client {
    pub(super) async fn connect(address: &str, handshake: Handshake) -> Result<Self> {
        let stream = TcpStream::connect(address).await?;
        stream.set_nodelay(true)?;
        let mut client = Self {
            stream: BufReader::new(stream),
            handshake,
            head: format!(
                "POST /mcp HTTP/1.1\r\nhost: {address}\r\nauthorization: Bearer \
                 {TOKEN}\r\naccept: application/json, text/event-stream\r\ncontent-type: \
                 application/json\r\n"
            ),
            body: Vec::new(),
            sent: 0,
        };
        if handshake == Handshake::Session {
            let hello =
                json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": greeting()});
            client.post("", &hello).await?;
            let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
            client.post("", &ready).await?;
        }
        Ok(client)
    }

    /// The body of the reply.
    pub(super) async fn call(&mut self, tool: &str, arguments: Value) -> Result<&str> {
        let (mut params, mut headers) =
            (json!({"name": tool, "arguments": arguments}), String::new());
        if self.handshake == Handshake::Stateless {
            params["_meta"] = json!({
                "io.modelcontextprotocol/protocolVersion": STATELESS_VERSION,
                "io.modelcontextprotocol/clientCapabilities": {},
            });
            headers = format!(
                "mcp-protocol-version: {STATELESS_VERSION}\r\nmcp-method: tools/call\r\nmcp-name: \
                 {tool}\r\n"
            );
        }
        self.sent += 1;
        let call =
            json!({"jsonrpc": "2.0", "id": self.sent, "method": "tools/call", "params": params});
        self.post(&headers, &call).await?;
        Ok(str::from_utf8(&self.body)?)
    }

    async fn post(&mut self, headers: &str, message: &Value) -> Result<()> {
        let (head, body) = (&self.head, message.to_string());
        let request = format!(
            "{head}{headers}content-length: {}\r\n\r\n{body}",
            body.len()
        );
        self.stream.write_all(request.as_bytes()).await?;
        let (status, mut length) = (self.line().await?, None);
        ensure!(status.starts_with("HTTP/1.1 20"), "{status}");
        while let Some((name, value)) = self.line().await?.split_once(": ") {
            match name {
                "content-length" => length = Some(value.parse()?),
                "mcp-session-id" => self.head += &format!("{name}: {value}\r\n"),
                _ => {}
            }
        }
        self.body.clear();
        if let Some(length) = length {
            return self.take(length).await;
        }
        loop {
            let chunk = u64::from_str_radix(&self.line().await?, 16)?;
            self.take(chunk).await?;
            self.line().await?;
            if chunk == 0 {
                return Ok(());
            }
        }
    }

    async fn line(&mut self) -> Result<String> {
        let mut line = String::new();
        self.stream.read_line(&mut line).await?;
        Ok(line.trim_end().to_owned())
    }

    async fn take(&mut self, bytes: u64) -> Result<()> {
        let mut part = (&mut self.stream).take(bytes);
        Ok(part.read_to_end(&mut self.body).await.map(drop)?)
    }
}
