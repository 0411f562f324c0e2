//! A tool's result as a reply: one value to validate and project, and whatever else came with it.

use rmcp::model::CallToolResult;
use schemarouter_core::{Error, ErrorCode, Failure, Json, JsonKind, Payload, Reply, Result};
use schemarouter_http::Redactor;
use serde_json::Value;

pub(super) fn read(result: &CallToolResult, redactor: &Redactor) -> Result<Reply, Failure> {
    let unreadable = |error| Reply::from(Payload::Unreadable(error));
    let reply = convert(result, redactor).unwrap_or_else(unreadable);
    match reply.payload {
        Payload::Json(explanation) | Payload::Text(explanation)
            if result.is_error == Some(true) =>
        {
            Err(Failure {
                explanation,
                ..failed()
            })
        }
        _ if result.is_error == Some(true) => Err(failed()),
        _ => Ok(reply),
    }
}

fn failed() -> Failure {
    Failure::refused(Error::new(ErrorCode::ToolFailed, "the tool failed"))
}

fn convert(result: &CallToolResult, redactor: &Redactor) -> Result<Reply> {
    let clean = |json: Json| Json::parse(&redactor.redact(json.text()));
    let texts: Vec<String> = result
        .content
        .iter()
        .filter_map(|block| block.as_text())
        .map(|block| redactor.redact(&block.text).into_owned())
        .collect();
    let others = result
        .content
        .iter()
        .filter(|block| block.as_text().is_none());
    let mut attachments = others
        .map(|block| clean(Json::of(block)?))
        .collect::<Result<Vec<_>>>()?;
    let as_record = |text: &str| {
        Json::parse(text)
            .ok()
            .filter(|json| matches!(json.kind(), JsonKind::Object | JsonKind::Array))
    };
    let payload = match (&result.structured_content, &texts[..]) {
        (Some(structured), _) if result.is_error != Some(true) || texts.is_empty() => {
            let structured = clean(Json::of(structured)?)?;
            // Text usually repeats the structured content. Where it says something else, it is kept.
            let whole: Value = structured.read()?;
            let repeats = |text: &&String| {
                structured.text().contains(Json::from(text.as_str()).text())
                    || serde_json::from_str(text).is_ok_and(|part| holds(&whole, &part))
            };
            let own = texts.iter().filter(|text| !repeats(text));
            attachments.extend(own.map(|text| {
                Json::object([("type", "text".into()), ("text", text.as_str().into())])
            }));
            Payload::Json(structured.to_string())
        }
        (_, []) => Payload::Empty,
        (_, [text]) => as_record(text).map_or_else(
            || Payload::Text(text.clone()),
            |json| Payload::Json(json.to_string()),
        ),
        (_, several) => Payload::Json(
            Json::array(
                several
                    .iter()
                    .map(|text| as_record(text).unwrap_or_else(|| text.as_str().into())),
            )
            .to_string(),
        ),
    };
    Ok(Reply {
        payload,
        attachments,
        ..Reply::default()
    })
}

fn holds(whole: &Value, part: &Value) -> bool {
    whole == part
        || whole
            .as_array()
            .into_iter()
            .flatten()
            .chain(
                whole
                    .as_object()
                    .into_iter()
                    .flat_map(|members| members.values()),
            )
            .any(|inner| holds(inner, part))
}
