//! `rmcp` skips a line that it cannot parse, and the client would wait for its answer without end. Half an
//! emoji is enough, as JavaScript leaves when it cuts a string.

use std::io::Cursor;

use schemarouter::Json;
use serde::Deserialize;
use serde_json::{json, value::RawValue};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio_util::io::StreamReader;

/// The method of the request that stands in for such a line. Its `cause` says what was wrong.
pub(crate) const METHOD: &str = "schemarouter/unreadable";

/// A longer line passes in pieces, and `rmcp` refuses it.
const MAX_LINE_BYTES: u64 = rmcp::transport::async_rw::DEFAULT_MAX_LINE_LENGTH as u64;

/// `input`, with a stand-in for each request that is not valid JSON and still shows its id.
pub(crate) fn replaced(input: impl AsyncRead + Unpin + Send) -> impl AsyncRead + Unpin + Send {
    let lines = futures_util::stream::try_unfold(BufReader::new(input), |mut input| async {
        let mut line = Vec::new();
        let length = (&mut input)
            .take(MAX_LINE_BYTES)
            .read_until(b'\n', &mut line)
            .await?;
        let passed = Cursor::new(stand_in(&line).unwrap_or(line));
        Ok::<_, std::io::Error>((length > 0).then_some((passed, input)))
    });
    StreamReader::new(Box::pin(lines))
}

fn stand_in(line: &[u8]) -> Option<Vec<u8>> {
    #[derive(Deserialize)]
    struct Head<'a> {
        #[serde(borrow)]
        id: &'a RawValue,
        #[serde(rename = "method")]
        _method: String,
    }
    let cause = match str::from_utf8(line) {
        Ok(text) => Json::parse(text).err()?.message,
        Err(cause) => cause.to_string(),
    };
    let text = String::from_utf8_lossy(line);
    let Head { id, .. } = serde_json::from_str(&text).ok()?;
    let request = json!({"jsonrpc": "2.0", "id": id, "method": METHOD, "params": {"cause": cause}});
    Some(format!("{request}\n").into_bytes())
}
