//! A server's answer, read within its cap and without any credential.

use std::{
    borrow::Cow,
    num::{IntErrorKind, ParseIntError},
    time::Duration,
};

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::{
    Method, StatusCode,
    header::{
        CONTENT_ENCODING, CONTENT_RANGE, CONTENT_TYPE, HeaderMap, HeaderName, LINK, LOCATION,
        RETRY_AFTER,
    },
};
use schemarouter_core::{Error, ErrorCode, Failure, Json, Payload, Reply, excerpt, reserve_within};
use url::Url;

use crate::{
    Redactor, Request,
    client::describe,
    content::{decode, unpack},
};

/// How much of an error's body is read.
const MAX_EXPLANATION_BYTES: usize = 256 << 10;
/// What is kept of a longer one. Half a secret would not be recognised, and it can only be in the rest.
const CUT_EXPLANATION_BYTES: usize = 16 << 10;

const MAX_RANGE_CHARACTERS: usize = 80;

/// A successful answer.
#[derive(Debug)]
pub struct Response {
    /// The URL that gave it, after redirects and without credentials.
    pub url: Url,
    /// The method that got it, which is GET after a 303.
    pub method: Method,
    /// Its content, with a warning if a credential was taken out.
    pub reply: Reply,
    /// The target of its `Link: rel="next"` header, as written.
    pub next_link: Option<String>,
}

pub(crate) async fn read(
    mut response: reqwest::Response,
    request: &Request,
    redactor: &Redactor,
) -> Result<Response, Failure> {
    let (status, headers) = (response.status(), std::mem::take(response.headers_mut()));
    let succeeded = status.is_success() || status == StatusCode::SEE_OTHER;
    if !succeeded {
        let mut failure = failure(status, &headers, request);
        let explaining = explanation(response, &headers, redactor);
        failure.explanation = request.in_time(explaining).await.unwrap_or_default();
        return Err(failure);
    }
    let limit = request.max_response_bytes;
    let content = request.in_time(bytes(response, request, limit)).await;
    let payload = match content.flatten() {
        Ok(Some(bytes)) => {
            match unpack(bytes, header(&headers, CONTENT_ENCODING.as_str()), limit) {
                Ok(bytes) if bytes.len() > limit => Payload::too_large(limit),
                Ok(bytes) => decode(bytes, header(&headers, CONTENT_TYPE.as_str())),
                Err(error) => Payload::Unreadable(error),
            }
        }
        Ok(None) => Payload::too_large(limit),
        Err(error) if !request.is_write() => {
            return Err(Failure::unknown(error).transient());
        }
        Err(error) => Payload::Unreadable(error),
    };
    let mut reply = redact(payload, redactor);
    let said = |name: HeaderName| redactor.redact(header(&headers, name.as_str()));
    match status {
        StatusCode::SEE_OTHER => reply
            .warnings
            .push("the server says that the result is elsewhere, but not where".to_owned()),
        StatusCode::PARTIAL_CONTENT if headers.contains_key(CONTENT_RANGE) => {
            reply.warnings.push(format!(
                "the server sent only a part: `{}`",
                excerpt(&said(CONTENT_RANGE), MAX_RANGE_CHARACTERS)
            ))
        }
        // Without a body, this is all that names what was made.
        StatusCode::CREATED | StatusCode::ACCEPTED
            if matches!(reply.payload, Payload::Empty) && headers.contains_key(LOCATION) =>
        {
            let place = request.url.join(&said(LOCATION)).ok();
            reply.attachments.extend(place.map(|place| {
                Json::object([
                    ("type", "resource_link".into()),
                    ("name", "location".into()),
                    ("uri", place.as_str().into()),
                ])
            }));
        }
        _ => {}
    }
    Ok(Response {
        url: request.url.clone(),
        method: request.method.clone(),
        reply,
        next_link: next_link(&headers).map(|link| redactor.redact(link).into_owned()),
    })
}

/// The text of an error's body, or the start of a long one; nothing if it is binary or breaks off.
async fn explanation(
    mut response: reqwest::Response,
    headers: &HeaderMap,
    redactor: &Redactor,
) -> String {
    let mut bytes = Vec::new();
    while bytes.len() <= MAX_EXPLANATION_BYTES {
        match response.chunk().await {
            Ok(Some(chunk)) => bytes.extend_from_slice(&chunk),
            Ok(None) => break,
            Err(_) => return String::new(),
        }
    }
    let coding = header(headers, CONTENT_ENCODING.as_str());
    let mut bytes = unpack(bytes, coding, MAX_EXPLANATION_BYTES).unwrap_or_default();
    let is_cut = bytes.len() > MAX_EXPLANATION_BYTES;
    if is_cut
        && let Err(split) = str::from_utf8(&bytes)
        && split.error_len().is_none()
    {
        bytes.truncate(split.valid_up_to());
    }
    let payload = decode(bytes, header(headers, CONTENT_TYPE.as_str()));
    let (Payload::Json(mut text) | Payload::Text(mut text)) = redact(payload, redactor).payload
    else {
        return String::new();
    };
    if is_cut {
        text.truncate(text.floor_char_boundary(CUT_EXPLANATION_BYTES.min(text.len() / 2)));
    }
    text
}

async fn bytes(
    mut response: reqwest::Response,
    request: &Request,
    limit: usize,
) -> Result<Option<Vec<u8>>, Error> {
    let announced = response
        .content_length()
        .filter(|_| request.method != Method::HEAD)
        .unwrap_or(0);
    let Some(announced) = usize::try_from(announced)
        .ok()
        .filter(|&announced| announced <= limit)
    else {
        return Ok(None);
    };
    let mut bytes = Vec::with_capacity(announced);
    let broken = |error| {
        Error::new(
            ErrorCode::Transport,
            format!("the reply broke off: {}", describe(error)),
        )
    };
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        if bytes.len() + chunk.len() > limit {
            return Ok(None);
        }
        reserve_within(&mut bytes, chunk.len(), limit);
        bytes.extend_from_slice(&chunk);
    }
    Ok(Some(bytes))
}

fn header<'h>(headers: &'h HeaderMap, name: &str) -> &'h str {
    headers
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

fn redact(mut payload: Payload, redactor: &Redactor) -> Reply {
    let mut warnings = Vec::new();
    match &mut payload {
        Payload::Json(text) | Payload::Text(text) => {
            if let Cow::Owned(clean) = redactor.redact(text) {
                *text = clean;
                warnings.push("the reply held a credential, which was redacted".to_owned());
            }
        }
        Payload::Binary { media_type, bytes }
            if redactor.is_in(bytes) || redactor.is_in(media_type.as_bytes()) =>
        {
            payload = Payload::Unreadable(Error::new(
                ErrorCode::InvalidOutput,
                "the reply is binary and holds a credential",
            ));
        }
        _ => {}
    }
    Reply {
        payload,
        warnings,
        ..Reply::default()
    }
}

fn failure(status: StatusCode, headers: &HeaderMap, request: &Request) -> Failure {
    let mut error = Error::new(
        ErrorCode::HttpStatus,
        format!("the server answered HTTP {status}"),
    );
    if matches!(status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
        error = error.with_hint(
            "check that the tool was added with a credential, and that its value is current",
        );
    }
    // After a server error, or a redirect that commonly follows success, a write may have happened.
    let is_in_doubt = (status.is_server_error() && status != StatusCode::NOT_IMPLEMENTED)
        || status == StatusCode::FOUND;
    let mut failure = if is_in_doubt && request.is_write() {
        Failure::unknown(error)
    } else {
        Failure::refused(error)
    };
    if matches!(status.as_u16(), 408 | 425 | 429 | 500 | 502..=504) {
        failure.retry_after =
            Some(retry_after(header(headers, RETRY_AFTER.as_str())).unwrap_or_default());
    }
    failure
}

fn retry_after(value: &str) -> Option<Duration> {
    let until = |time: Timestamp| Duration::try_from(time.duration_since(Timestamp::now())).ok();
    let seconds = value
        .trim()
        .parse()
        .or_else(|error: ParseIntError| match error.kind() {
            IntErrorKind::PosOverflow => Ok(u64::MAX),
            _ => Err(error),
        });
    seconds
        .ok()
        .map(Duration::from_secs)
        .or_else(|| until(DateTimeParser::new().parse_timestamp(value).ok()?))
}

fn next_link(headers: &HeaderMap) -> Option<&str> {
    let mut links = headers
        .get_all(LINK)
        .iter()
        .filter_map(|value| value.to_str().ok())
        .flat_map(|value| value.split('<').skip(1));
    links.find_map(|link| {
        let (target, parameters) = link.split_once('>')?;
        let mut pairs = parameters
            .split([';', ','])
            .filter_map(|pair| pair.split_once('='));
        let (_, relations) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))?;
        relations
            .split([' ', '"'])
            .any(|relation| relation.eq_ignore_ascii_case("next"))
            .then_some(target)
    })
}
