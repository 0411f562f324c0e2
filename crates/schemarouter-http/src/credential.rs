//! Credentials by name, and where each goes in a request.

use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderName, HeaderValue};
use schemarouter_core::{Error, ErrorCode, Result};
use secrecy::{ExposeSecret, SecretString};
use serde::{Deserialize, Serialize};
use url::Url;

use crate::{address::drop_query, echoes::of_pair, encode, header_secrets};

/// The name of a secret, and its place in a request. It never holds the value.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Credential {
    /// The environment variable, or the name by which the embedding program gives the value.
    pub variable: String,
    /// Where the value goes.
    pub placement: Placement,
    /// The security scheme that it answers to. Without one it goes with every request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scheme: Option<String>,
}

/// Where a credential's value goes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    /// `Authorization: Bearer VALUE`.
    Bearer,
    /// HTTP basic authentication; the value is `user:password`.
    Basic,
    /// The header of this name.
    Header(String),
    /// The query parameter of this name.
    Query(String),
    /// The cookie of this name.
    Cookie(String),
    /// The value is `client_id:client_secret`, traded at this URL for a bearer token.
    ClientCredentials(Url),
}

impl Credential {
    /// A credential that goes with every request. The variable must look like a name, so that a
    /// secret given in its place is neither stored nor shown.
    pub fn new(variable: &str, placement: Placement) -> Result<Self> {
        let is_name = variable
            .starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
            && variable
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let has = |test: fn(char) -> bool| variable.contains(test);
        let is_token =
            variable.len() >= 20 && has(char::is_lowercase) && has(|digit| digit.is_ascii_digit());
        if !is_name || is_token {
            return Err(Error::new(
                ErrorCode::Usage,
                "a credential is given by the name of an environment variable, not by its value",
            )
            .with_hint("write `API_TOKEN`, not `$API_TOKEN`"));
        }
        if let Placement::Header(name) = &placement {
            header_name(name)?;
        }
        Ok(Self {
            variable: variable.to_owned(),
            placement,
            scheme: None,
        })
    }

    /// Every part of the value that must not come back in a reply.
    pub(crate) fn secrets(&self, value: &str) -> Vec<String> {
        match self.placement {
            Placement::Basic => [vec![basic(value)], of_pair(value)].concat(),
            Placement::ClientCredentials(_) => client_secrets(value),
            _ => header_secrets(value),
        }
    }

    /// Puts `secret` in its place, over anything of the same name.
    pub(crate) fn attach(
        &self,
        secret: &SecretString,
        url: &mut Url,
        headers: &mut HeaderMap,
    ) -> Result<()> {
        let value = secret.expose_secret();
        let (name, text) = match &self.placement {
            Placement::Bearer | Placement::ClientCredentials(_) => (
                AUTHORIZATION,
                format!("Bearer {}", value.strip_prefix("Bearer ").unwrap_or(value)),
            ),
            Placement::Basic => (AUTHORIZATION, format!("Basic {}", basic(value))),
            Placement::Header(name) => (header_name(name)?, value.to_owned()),
            Placement::Cookie(name) => {
                let before = headers
                    .get(COOKIE)
                    .and_then(|cookies| cookies.to_str().ok())
                    .unwrap_or_default();
                let others = before
                    .split("; ")
                    .filter(|cookie| !cookie.is_empty() && cookie.split('=').next() != Some(name));
                (
                    COOKIE,
                    others
                        .map(|cookie| format!("{cookie}; "))
                        .collect::<String>()
                        + &format!("{name}={value}"),
                )
            }
            Placement::Query(name) => {
                drop_query(url, |other| other == name);
                let before = url
                    .query()
                    .map(|query| format!("{query}&"))
                    .unwrap_or_default();
                url.set_query(Some(&format!("{before}{}={}", encode(name), encode(value))));
                return Ok(());
            }
        };
        let mut header = HeaderValue::try_from(text).map_err(|_| {
            let message = format!(
                "the value of `{}` holds a character that cannot be sent in a header",
                self.variable
            );
            Error::new(ErrorCode::MissingCredential, message)
        })?;
        header.set_sensitive(true);
        headers.insert(name, header);
        Ok(())
    }
}

/// The secrets in `client_id:client_secret`. The id is public, and replies may hold it.
pub(crate) fn client_secrets(pair: &str) -> Vec<String> {
    let secret = pair.split_once(':').map_or(pair, |(_, secret)| secret);
    vec![basic(pair), secret.to_owned()]
}

fn basic(value: &str) -> String {
    STANDARD.encode(if value.contains(':') {
        value.to_owned()
    } else {
        format!("{value}:")
    })
}

fn header_name(name: &str) -> Result<HeaderName> {
    name.parse()
        .map_err(|_| Error::new(ErrorCode::Usage, format!("{name:?} cannot name a header")))
}
