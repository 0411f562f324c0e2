//! From what a tool sent to what the caller gets.

use base64::{Engine, engine::general_purpose::STANDARD};
use jsonschema::json::JsonText;
use schemarouter_core::{
    Call, Effect, Endpoint, Error, ErrorCode, Failure, Json, JsonKind, Payload, Result, Types,
    excerpt,
};

use crate::{
    project::project_parsed,
    validate::{Validators, Wanted, check_output},
    withheld::WithheldValues,
};

const MAX_EXPLANATION_CHARACTERS: usize = 600;

/// One page of a reply, validated and projected.
pub(crate) struct Page {
    pub(crate) data: Json,
    pub(crate) warnings: Vec<String>,
    /// The violation that fails a read.
    pub(crate) violation: Option<Error>,
}

impl Page {
    fn empty(warning: Option<String>) -> Self {
        Self {
            data: Json::null(),
            warnings: warning.into_iter().collect(),
            violation: None,
        }
    }
}

pub(crate) fn read_page(
    payload: Payload,
    call: &Call,
    endpoint: &Endpoint,
    effect: Effect,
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
        Payload::Json(text) | Payload::Text(text) if text.trim().is_empty() && promises_json() => {
            return match effect {
                Effect::ReadOnly => read_json("null", call, endpoint, strict, validators),
                _ => Ok(Page::empty(None)),
            };
        }
        Payload::Json(text) => return read_json(&text, call, endpoint, strict, validators),
        // Servers mislabel JSON, and a withheld field must not get out that way.
        Payload::Text(text) if (wants_fields || promises_json()) && is_record_or_list(&text) => {
            return read_json(&text, call, endpoint, strict, validators);
        }
        Payload::Empty => {
            let may_be_empty = effect != Effect::ReadOnly
                || endpoint.spec().method.as_deref() == Some("HEAD")
                || endpoint
                    .output()
                    .is_some_and(|output| output.types().has(Types::NULL));
            let warning = (promises_json() && !may_be_empty)
                .then(|| format!("the reply is empty, although `{route}` declares JSON"));
            return Ok(Page::empty(warning));
        }
        _ if !endpoint.withheld().is_empty() => {
            let message = format!(
                "the reply of `{route}` is not JSON, so its withheld fields cannot be removed"
            );
            return Err(Error::new(ErrorCode::InvalidOutput, message));
        }
        Payload::Binary { media_type, .. } if promises_json() && media_type.contains("json") => {
            let message =
                format!("the reply of `{route}` is not UTF-8, and names no other charset");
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
    let unreadable = |cause: &dyn std::fmt::Display| {
        let message = format!("the reply of `{}` is not JSON: {cause}", endpoint.route());
        Error::new(ErrorCode::InvalidOutput, message)
    };
    let document = JsonText::parse(text.as_bytes()).map_err(|cause| unreadable(&cause))?;
    let mut findings = check_output(text, document.root(), endpoint, wanted, validators)?;
    let projection = project_parsed(document.root(), &call.fields, endpoint.withheld())
        .map_err(|cause| unreadable(&cause))?;
    let named = projection
        .unmatched
        .iter()
        .filter(|path| !call.supporting_fields.contains(path));
    findings
        .warnings
        .extend(named.map(|path| format!("the field `{path}` matched nothing in the reply")));
    // Where a schema says which fields there are, a misspelt path is reported without a reply.
    let bare = || endpoint.clone().annotated(&[]);
    let idle = projection
        .unmatched_withheld
        .iter()
        .filter(|path| bare().field(path).is_ok_and(|field| field.shape.is_none()));
    findings.warnings.extend(idle.map(|path| {
        format!("`{path}` under `withhold` in config.toml matched nothing in the reply")
    }));
    Ok(Page {
        data: projection.data,
        warnings: findings.warnings,
        violation: findings.failure,
    })
}

/// The failure's error, followed by a bounded part of the tool's own words.
pub(crate) fn explain(
    failure: Failure,
    endpoint: &Endpoint,
    withheld: &mut WithheldValues,
) -> Error {
    let Failure {
        mut error,
        mut explanation,
        ..
    } = failure;
    if !endpoint.withheld().is_empty() && !explanation.trim().is_empty() {
        explanation = withheld
            .screen(&explanation, endpoint.withheld())
            .unwrap_or_else(|| {
                "the explanation is left out, because it may hold withheld fields".to_owned()
            });
    } else if let Ok(json) = Json::parse(&explanation) {
        explanation = json.plain().into_owned();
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
