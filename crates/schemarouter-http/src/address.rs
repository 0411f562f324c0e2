//! URLs that are safe to store and to show.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use schemarouter_core::{Error, ErrorCode, Result, public_url};
use url::{Host, Url};

/// Everything but RFC 3986's unreserved characters.
pub const ALL_BUT_UNRESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// Percent-encodes text for any one part of a URL.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, ALL_BUT_UNRESERVED).to_string()
}

/// Whether the text is meant as an HTTP URL, not as a file's path.
pub fn is_url(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| {
        ["http", "https"]
            .iter()
            .any(|web| scheme.eq_ignore_ascii_case(web))
    })
}

/// Parses an HTTP URL that holds no password.
pub fn parse_url(text: &str) -> Result<Url> {
    let refuse = |cause: &str| Error::new(ErrorCode::Usage, format!("the URL {cause}"));
    if !is_url(text.trim()) {
        return Err(refuse("does not start with `http://` or `https://`"));
    }
    let url = Url::parse(text.trim()).map_err(|cause| refuse(&format!("is malformed: {cause}")))?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(refuse("holds a user name or password")
            .with_hint("keep secrets in an environment variable, and name it as a credential"));
    }
    Ok(url)
}

/// Parses a URL that calls will go to. It is stored, so it may have no query.
pub fn parse_base_url(text: &str) -> Result<Url> {
    let url = parse_url(text)?;
    if url.query().is_some() || url.fragment().is_some() {
        return Err(Error::new(
            ErrorCode::Usage,
            format!("the URL `{}` has a query or fragment", public_url(&url)),
        )
        .with_hint("leave it out; a key that belongs in the query is a credential"));
    }
    Ok(url)
}

/// Whether the query has a parameter that is named like a secret.
pub fn has_secret_query(url: &Url) -> bool {
    secret_query_values(url).next().is_some()
}

/// The values of the query parameters that are named like secrets.
pub fn secret_query_values(url: &Url) -> impl Iterator<Item = Cow<'_, str>> {
    let marks = [
        "auth",
        "code",
        "credential",
        "jwt",
        "key",
        "pass",
        "secret",
        "session",
        "sig",
        "token",
    ];
    url.query_pairs()
        .filter(move |(name, _)| marks.iter().any(|mark| name.to_lowercase().contains(mark)))
        .map(|(_, value)| value)
}

/// Drops the query parameters that `is_unwanted`, and leaves the others as they are written.
pub(crate) fn drop_query(url: &mut Url, is_unwanted: impl Fn(&str) -> bool) {
    let Some(query) = url.query() else { return };
    let is_kept = |pair: &&str| {
        !is_unwanted(
            &percent_decode_str(pair.split('=').next().unwrap_or_default()).decode_utf8_lossy(),
        )
    };
    let kept = query
        .split('&')
        .filter(is_kept)
        .collect::<Vec<_>>()
        .join("&");
    url.set_query(Some(kept.as_str()).filter(|kept| !kept.is_empty()));
}

/// Whether the URL names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        Some(Host::Domain(name)) => name == "localhost",
        None => false,
    }
}
