//! A call's headers, and those that no argument may set.

use schemarouter_core::{Location, Result};
use schemarouter_http::header::{ACCEPT, COOKIE, HeaderMap, HeaderName, HeaderValue};

use super::{Argument, invalid, style::Writer};
use crate::wire::{JSON, Wire};

/// Whether the client itself sets this header.
pub(crate) fn is_protocol_header(name: &str) -> bool {
    let own = [
        "accept",
        "accept-encoding",
        "connection",
        "content-length",
        "content-type",
        "expect",
        "te",
        "transfer-encoding",
        "upgrade",
    ];
    own.iter().any(|own| own.eq_ignore_ascii_case(name))
}

/// Whether this header says who calls, whom, or by which method.
pub(crate) fn is_authority_header(name: &str) -> bool {
    let letters: String = name
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .collect::<String>()
        .to_ascii_lowercase();
    let whole = [
        "auth",
        "cookie",
        "forwarded",
        "host",
        "token",
        "xauth",
        "xforwardedhost",
        "xhttpmethod",
        "xoriginalurl",
        "xrewriteurl",
    ];
    let endings = [
        "accesstoken",
        "apikey",
        "apitoken",
        "authentication",
        "authorization",
        "authtoken",
        "methodoverride",
        "privatetoken",
        "securitytoken",
        "subscriptionkey",
    ];
    whole.contains(&letters.as_str()) || endings.iter().any(|ending| letters.ends_with(ending))
}

pub(super) fn build(wire: &Wire, arguments: &[Argument<'_>]) -> Result<HeaderMap> {
    let value = |text: &str, label: &str| {
        HeaderValue::from_str(text).map_err(|_| {
            invalid(format!(
                "`{label}` holds a character that cannot be sent in a header"
            ))
        })
    };
    let mut headers = HeaderMap::new();
    headers.insert(
        ACCEPT,
        value(wire.accept.as_deref().unwrap_or(JSON), "Accept")?,
    );
    let mut cookies = Vec::new();
    for Argument {
        label,
        name,
        location,
        value: given,
        encoding,
    } in arguments
    {
        let writer = Writer::new(encoding, *location);
        match location {
            Location::Cookie => cookies.extend(writer.pairs(name, given)),
            Location::Header => {
                let allowed = name
                    .parse::<HeaderName>()
                    .ok()
                    .filter(|_| !is_authority_header(name) && !is_protocol_header(name));
                let header = allowed
                    .ok_or_else(|| invalid(format!("no argument may set the header {name:?}")))?;
                headers.insert(header, value(&writer.inline(name, given), label)?);
            }
            _ => {}
        }
    }
    if !cookies.is_empty() {
        headers.insert(COOKIE, value(&cookies.join("; "), "a cookie argument")?);
    }
    Ok(headers)
}
