//! From what a tool sent to what the caller gets.

use base64::{Engine, engine::general_purpose::STANDARD};
use schemarouter_core::{
    Call, Endpoint, Error, ErrorCode, Failure, Json, JsonKind, Payload, Result, Types, excerpt,
};

use crate::{
    project,
    validate::{Validators, Wanted, check_output},
};

const MAX_EXPLANATION_CHARACTERS: usize = 600;

/// One page of a reply, validated and projected.
pub(crate) struct Page {
    pub(crate) data: Json,
    pub(crate) warnings: Vec<String>,
    /// The violation that fails a read.
    pub(crate) violation: Option<Error>,
}

pub(crate) fn read_page(
    payload: Payload,
    call: &Call,
    endpoint: &Endpoint,
    strict: bool,
    validators: &Validators,
) -> Result<Page> {
    let route = endpoint.route();
    let wants_fields = !call.fields.is_empty() || !endpoint.withheld().is_empty();
    let promises_json = || {
        let types = endpoint
            .output()
            .map(|output| output.types())
            .unwrap_or_default();
        types.has(Types::OBJECT | Types::ARRAY) && !types.has(Types::STRING)
    };
    let data = match payload {
        Payload::Unreadable(error) => return Err(error),
        Payload::Json(text) => return read_json(&text, call, endpoint, strict, validators),
        // Servers mislabel JSON, and a withheld field must not get out that way.
        Payload::Text(text) if (wants_fields || promises_json()) && is_record_or_list(&text) => {
            return read_json(&text, call, endpoint, strict, validators);
        }
        Payload::Empty => {
            return Ok(Page {
                data: Json::null(),
                warnings: Vec::new(),
                violation: None,
            });
        }
        _ if !endpoint.withheld().is_empty() => {
            let message = format!(
                "the reply of `{route}` is not JSON, so its withheld fields cannot be removed"
            );
            return Err(Error::new(ErrorCode::InvalidOutput, message));
        }
        _ if promises_json() => {
            return Err(Error::new(
                ErrorCode::InvalidOutput,
                format!("the reply of `{route}` is not the JSON that it declares"),
            )
            .with_hint(
                "check the base URL and the credentials: a login or error page looks like this",
            ));
        }
        Payload::Text(text) => text.into(),
        Payload::Binary { media_type, bytes } => Json::object([
            ("media_type", media_type.into()),
            ("bytes", bytes.len().into()),
            ("base64", STANDARD.encode(bytes).into()),
        ]),
    };
    let warning = wants_fields.then(|| "the reply is not JSON, so it is returned whole".to_owned());
    Ok(Page {
        data,
        warnings: warning.into_iter().collect(),
        violation: None,
    })
}

fn is_record_or_list(text: &str) -> bool {
    Json::parse(text).is_ok_and(|json| matches!(json.kind(), JsonKind::Object | JsonKind::Array))
}

fn read_json(
    text: &str,
    call: &Call,
    endpoint: &Endpoint,
    strict: bool,
    validators: &Validators,
) -> Result<Page> {
    let wanted = Wanted {
        fields: &call.fields,
        supporting: &call.supporting_fields,
        strict,
    };
    let mut findings = check_output(text, endpoint, wanted, validators)?;
    let projection = project(text, &call.fields, endpoint.withheld()).map_err(|error| {
        Error::new(
            ErrorCode::InvalidOutput,
            format!(
                "the reply of `{}` cannot be read: {error}",
                endpoint.route()
            ),
        )
    })?;
    let named = projection
        .unmatched
        .iter()
        .filter(|path| !call.supporting_fields.contains(path));
    findings
        .warnings
        .extend(named.map(|path| format!("the field `{path}` matched nothing in the reply")));
    Ok(Page {
        data: projection.data,
        warnings: findings.warnings,
        violation: findings.failure,
    })
}

/// Pages as one reply: lists are joined, at any depth, and anything else is the last page's.
pub(crate) fn join_pages(mut pages: Vec<Json>) -> Json {
    let Some(last) = pages.pop() else {
        return Json::null();
    };
    if pages.is_empty() {
        return last;
    }
    pages.push(last.clone());
    if pages.iter().any(|page| page.kind() == JsonKind::Array) {
        return Json::array(pages.iter().filter_map(Json::items).flatten());
    }
    let records: Vec<_> = pages.iter().filter_map(Json::members).collect();
    let Some(mut all) = records.first().cloned() else {
        return last;
    };
    records.iter().for_each(|record| all.extend(record.clone()));
    Json::object(all.keys().filter_map(|key| {
        let values: Vec<Json> = records
            .iter()
            .filter_map(|record| record.get(key).cloned())
            .collect();
        // A cursor that only earlier pages had is spent.
        let is_spent = !records.last()?.contains_key(key)
            && values
                .iter()
                .all(|value| !matches!(value.kind(), JsonKind::Array | JsonKind::Object));
        (!is_spent).then(|| (key, join_pages(values)))
    }))
}

/// The failure's error, followed by a bounded part of the tool's own words.
pub(crate) fn explain(failure: Failure, endpoint: &Endpoint) -> Error {
    let Failure {
        mut error,
        mut explanation,
        ..
    } = failure;
    if let Ok(projection) = project(&explanation, &[], endpoint.withheld()) {
        explanation = projection.data.plain().into_owned();
    } else if !endpoint.withheld().is_empty() && explanation.trim_start().starts_with(['{', '[']) {
        explanation.clear();
    }
    let words: Vec<&str> = explanation
        .split_whitespace()
        .take(MAX_EXPLANATION_CHARACTERS)
        .collect();
    if !words.is_empty() {
        error.message = format!(
            "{}: {}",
            error.message,
            excerpt(&words.join(" "), MAX_EXPLANATION_CHARACTERS)
        );
    }
    error
}
