//! `--batch`: one JSON request a line in, one JSON reply a line out, in order.

use std::{
    io::{BufRead, Read},
    path::Path,
};

use schemarouter::{Error, ErrorCode, Json, PlanRequest, Result, core::read_text};
use serde::Serialize;

use crate::{
    exit::{Failure, Outcome},
    terminal::Terminal,
};

const MAX_LINE_BYTES: usize = 16 << 20;

/// Answers each line as it arrives. The command's own options are each line's defaults, and a line that
/// fails gets an error as its reply.
pub(super) async fn answer<T: Serialize>(
    path: &Path,
    defaults: &PlanRequest,
    terminal: &Terminal,
    reply: impl AsyncFn(&PlanRequest, Option<usize>) -> Result<T>,
) -> Outcome {
    let mut input: Box<dyn BufRead> = match path.to_str() {
        Some("-") => Box::new(std::io::stdin().lock()),
        _ => Box::new(std::io::Cursor::new(schemarouter::read_file(path)?)),
    };
    let defaults = Json::of(defaults)?.members().unwrap_or_default();
    let unreadable = |cause: std::io::Error| Error::file(path, &cause);
    for number in 1.. {
        let mut bytes = Vec::new();
        if input
            .by_ref()
            .take(MAX_LINE_BYTES as u64 + 1)
            .read_until(b'\n', &mut bytes)
            .map_err(unreadable)?
            == 0
        {
            break;
        }
        if !bytes.ends_with(b"\n") {
            input.skip_until(b'\n').map_err(unreadable)?;
        }
        let mut id = None;
        let answering = async {
            let line = read_text(&bytes[..], MAX_LINE_BYTES)?;
            if line.trim().is_empty() {
                return Ok(None);
            }
            let mut members = defaults.clone();
            members.extend(Json::parse(&line)?.members().ok_or_else(|| {
                Error::new(
                    ErrorCode::Usage,
                    "a request is a JSON object with a `query`",
                )
            })?);
            id = members.swap_remove("id");
            let limit = members
                .swap_remove("limit")
                .or(members.swap_remove("k"))
                .map(|limit| limit.read())
                .transpose()?;
            Json::of(&reply(&Json::object(members).read()?, limit).await?).map(Some)
        };
        let Some(answered) = answering.await.transpose() else {
            continue;
        };
        let mut answered = answered.or_else(|error| {
            Json::of(&Failure {
                error: &error.about(format!("line {number}")),
            })
        })?;
        if let Some(id) = id {
            answered = Json::object(
                [("id".to_owned(), id)]
                    .into_iter()
                    .chain(answered.members().unwrap_or_default()),
            );
        }
        terminal.text(answered.text())?;
    }
    Ok(())
}
