//! The client, which talks to one origin and nowhere else.

use std::{error::Error as _, time::Duration};

use parking_lot::Mutex;
use reqwest::{
    Method, StatusCode,
    header::{ACCEPT_ENCODING, HeaderValue, LOCATION},
    redirect, retry,
};
use schemarouter_core::{
    Error, ErrorCode, Failure, Host, Invocation, Location, NextPage, Payload, Result, excerpt,
};
use secrecy::{ExposeSecret, SecretString};
use url::Url;

use crate::{
    Credential, Placement, Redactor, Request, Response, address::drop_query, is_loopback,
    oauth::Tokens, public_url, request::is_safe, response,
};

const MAX_REDIRECTS: usize = 10;
const MAX_LOCATION_CHARACTERS: usize = 2000;
const MAX_CONNECT_TIME: Duration = Duration::from_secs(15);
const MAX_FETCH_TIME: Duration = Duration::from_secs(300);

/// Sends requests to one origin, with credentials that it looks up for each.
#[derive(Debug)]
pub struct Client {
    base: Url,
    credentials: Vec<Credential>,
    host: Host,
    inner: reqwest::Client,
    tokens: Tokens,
    redactor: Mutex<(Vec<SecretString>, Redactor)>,
}

/// One exchange, up to the head of its answer.
struct Sent {
    response: reqwest::Response,
    redactor: Redactor,
    /// The OAuth tokens that it carried.
    tokens: Vec<SecretString>,
}

/// What the redirects so far say of a write.
enum Write {
    /// Nothing: it has not happened, or the request is a read.
    Pending,
    /// A 302, which may follow success or stand in its place.
    InDoubt,
    /// A 303: it happened, and its result is at this location.
    Done(String),
}

/// A `reqwest` client for talking to `url`: it follows no redirect, repeats no request, and keeps
/// loopback traffic away from any proxy.
pub fn transport(url: &Url) -> Result<reqwest::Client> {
    build(url, reqwest::Client::builder())
}

fn build(url: &Url, builder: reqwest::ClientBuilder) -> Result<reqwest::Client> {
    let mut builder = builder
        .user_agent(concat!("schemarouter/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(MAX_CONNECT_TIME)
        .redirect(redirect::Policy::none())
        .retry(retry::never());
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    if url.scheme() == "http" {
        // Reading the system's certificates takes longer than a whole local call.
        builder = builder.tls_certs_only([]);
    }
    builder.build().map_err(|error| {
        Error::new(
            ErrorCode::Unreachable,
            format!("cannot set up HTTP: {}", describe(error)),
        )
    })
}

impl Client {
    /// A client for the origin of `base`.
    pub fn new(base: Url, credentials: Vec<Credential>, host: Host) -> Result<Self> {
        let codings = [(
            ACCEPT_ENCODING,
            HeaderValue::from_static("gzip, deflate, br"),
        )];
        let builder = reqwest::Client::builder()
            .no_gzip()
            .default_headers(codings.into_iter().collect());
        Ok(Self {
            inner: build(&base, builder)?,
            base,
            credentials,
            host,
            tokens: Tokens::default(),
            redactor: Mutex::default(),
        })
    }

    /// The URL that it was made for.
    pub fn base(&self) -> &Url {
        &self.base
    }

    /// The credentials that it may send.
    pub fn credentials(&self) -> &[Credential] {
        &self.credentials
    }

    /// A link of the server's as a URL without credentials, wherever it leads.
    pub fn resolve(&self, from: &Url, link: &str) -> Option<Url> {
        let mut url = from.join(link).ok()?;
        url.set_fragment(None);
        url.set_username("").and(url.set_password(None)).ok()?;
        let is_credential = |name: &str| {
            self.credentials
                .iter()
                .any(|one| matches!(&one.placement, Placement::Query(own) if own == name))
        };
        drop_query(&mut url, is_credential);
        Some(url)
    }

    /// How to follow a server's link to the next page of `call`: by the link where it stays on the
    /// origin, and by the query parameters that it changes.
    pub fn next_page(&self, call: &Invocation<'_>, link: &Url) -> NextPage {
        let parameters = call.endpoint.parameters();
        let changed = link.query_pairs().filter_map(|(name, text)| {
            let parameter = parameters.iter().find(|one| {
                one.location == Location::Query && one.name == name && one.shape.items().is_none()
            })?;
            Some((name.into_owned(), parameter.read(&text)))
                .filter(|(name, value)| call.arguments.get(name) != Some(value))
        });
        NextPage {
            arguments: changed.collect(),
            url: self.reaches(link).then(|| link.to_string()),
        }
    }

    /// Whether requests may go to `url`.
    pub fn reaches(&self, url: &Url) -> bool {
        url.origin() == self.base.origin()
    }

    /// Reads a text document, such as an API description, and gives the URL where it was found.
    pub async fn fetch(&self, url: &Url, max_bytes: usize) -> Result<(Url, String)> {
        let about = |error: Error| error.about(format!("cannot read `{}`", public_url(url)));
        let sent = tokio::time::timeout(
            MAX_FETCH_TIME,
            self.send(Request::new(Method::GET, url.clone(), max_bytes)),
        )
        .await;
        let sent = sent.map_err(|_| {
            about(Error::new(
                ErrorCode::Timeout,
                format!("no answer within {MAX_FETCH_TIME:?}"),
            ))
        })?;
        let response = sent.map_err(|failure| {
            about(Error {
                hint: None,
                ..failure.error
            })
        })?;
        match response.reply.payload {
            Payload::Json(text) | Payload::Text(text) => Ok((response.url, text)),
            Payload::Unreadable(error) => Err(about(Error {
                hint: None,
                ..error
            })),
            Payload::Empty | Payload::Binary { .. } => Err(about(Error::new(
                ErrorCode::InvalidSource,
                "it holds no text",
            ))),
        }
    }

    /// Sends a request. Any status but success is a [`Failure`], except that a write answered with
    /// a 303 has succeeded even if its result cannot be read.
    pub async fn send(&self, mut request: Request) -> Result<Response, Failure> {
        if !self.reaches(&request.url) {
            return Err(self.off_origin(&request.url).into());
        }
        let mut write = Write::Pending;
        match (self.follow(&mut request, &mut write).await, write) {
            (Err(failure), Write::InDoubt) => Err(Failure {
                explanation: failure.explanation,
                ..Failure::unknown(failure.error.about("after HTTP 302 Found"))
            }),
            (Err(Failure { error, .. }), Write::Done(location)) => {
                let error = Error {
                    hint: None,
                    ..error
                }
                .about(format!("its result at `{location}` was not read"));
                Ok(Response {
                    url: request.url,
                    method: request.method,
                    reply: Payload::Unreadable(error).into(),
                    next_link: None,
                })
            }
            (sent, _) => sent,
        }
    }

    /// Sends a request, and again after each redirect and a renewed token.
    async fn follow(&self, request: &mut Request, write: &mut Write) -> Result<Response, Failure> {
        let mut may_renew = true;
        for _ in 0..=MAX_REDIRECTS {
            let sending = self.send_once(request);
            let Sent {
                response,
                redactor,
                tokens,
            } = match write {
                Write::Done(_) => request.in_time(sending).await??,
                _ => sending.await?,
            };
            let status = response.status();
            if status == StatusCode::UNAUTHORIZED
                && !tokens.is_empty()
                && std::mem::take(&mut may_renew)
            {
                self.tokens.forget(&tokens).await;
                continue;
            }
            let is_followed = matches!(status.as_u16(), 303 | 307 | 308)
                || (matches!(status.as_u16(), 301 | 302) && is_safe(&request.method));
            let location = response
                .headers()
                .get(LOCATION)
                .and_then(|location| location.to_str().ok());
            let Some(target) = location
                .and_then(|location| self.resolve(&request.url, location))
                .filter(|_| is_followed)
            else {
                return response::read(response, request, &redactor).await;
            };
            let shown =
                || excerpt(&redactor.redact(target.as_str()), MAX_LOCATION_CHARACTERS).to_string();
            if request.is_write() && !matches!(write, Write::Done(_)) {
                match status {
                    StatusCode::FOUND => *write = Write::InDoubt,
                    StatusCode::SEE_OTHER => *write = Write::Done(shown()),
                    _ => {}
                }
            }
            if !self.reaches(&target) {
                let mut error = self.off_origin(&target).about(match status {
                    StatusCode::SEE_OTHER if !request.is_write() => {
                        format!("the result is at `{}`", shown())
                    }
                    _ => "the server redirects".to_owned(),
                });
                error.message = redactor.redact(&error.message).into_owned();
                return Err(Failure::refused(error));
            }
            if status == StatusCode::SEE_OTHER {
                request.ask_for_result();
            }
            request.url = target;
        }
        Err(Failure::refused(Error::new(
            ErrorCode::Transport,
            format!("the server redirects more than {MAX_REDIRECTS} times"),
        )))
    }

    fn off_origin(&self, url: &Url) -> Error {
        let (there, here) = (
            url.origin().ascii_serialization(),
            self.base.origin().ascii_serialization(),
        );
        Error::new(
            ErrorCode::PolicyDenied,
            format!("`{there}` is not the approved origin `{here}`"),
        )
        .with_hint("if that is the right place, give its URL yourself")
    }

    async fn send_once(&self, request: &Request) -> Result<Sent, Failure> {
        let mut tokens = Vec::new();
        let (mut url, mut headers, mut secrets) =
            (request.url.clone(), request.headers.clone(), Vec::new());
        for credential in &self.credentials {
            let is_wanted = credential
                .scheme
                .as_ref()
                .zip(request.schemes.as_ref())
                .is_none_or(|(own, wanted)| wanted.contains(own));
            // A server may echo a credential that it got with an earlier request.
            let mut secret = match self.host.credential(&credential.variable) {
                Ok(value) => SecretString::from(value),
                Err(missing) if is_wanted => return Err(missing.into()),
                Err(_) => continue,
            };
            secrets.extend(credential.secrets(secret.expose_secret()));
            if !is_wanted {
                continue;
            }
            if let Placement::ClientCredentials(token_url) = &credential.placement {
                secret = self.tokens.get(token_url, &secret, &request.scopes).await?;
                secrets.push(secret.expose_secret().to_owned());
                tokens.push(secret.clone());
            }
            credential.attach(&secret, &mut url, &mut headers)?;
        }
        secrets.extend(self.tokens.issued());
        let redactor = self.redactor_of(secrets)?;
        let builder = request.add_body(
            self.inner
                .request(request.method.clone(), url)
                .headers(headers),
        );
        let sent = async { builder?.send().await }.await;
        sent.map(|response| Sent {
            response,
            redactor,
            tokens,
        })
        .map_err(|error| self.transport_failure(error))
    }

    fn redactor_of(&self, secrets: Vec<String>) -> Result<Redactor> {
        let mut cached = self.redactor.lock();
        if !cached
            .0
            .iter()
            .map(ExposeSecret::expose_secret)
            .eq(&secrets)
        {
            let redactor = Redactor::new(&secrets)?;
            *cached = (
                secrets.into_iter().map(SecretString::from).collect(),
                redactor,
            );
        }
        Ok(cached.1.clone())
    }

    fn transport_failure(&self, error: reqwest::Error) -> Failure {
        let origin = self.base.origin().ascii_serialization();
        if error.is_builder() {
            Error::new(
                ErrorCode::InvalidArguments,
                format!("the request cannot be made: {}", describe(error)),
            )
            .into()
        } else if error.is_connect() {
            let error = Error::new(
                ErrorCode::Unreachable,
                format!("cannot reach `{origin}`: {}", describe(error)),
            );
            Failure::not_sent(error.with_hint("check the URL, and that the server is running"))
                .transient()
        } else {
            Failure::unknown(Error::new(
                ErrorCode::Transport,
                format!(
                    "the exchange with `{origin}` broke off: {}",
                    describe(error)
                ),
            ))
            .transient()
        }
    }
}

/// The innermost cause. The outer ones repeat it, and the outermost holds the URL with its query.
pub fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    std::iter::successors(error.source(), |cause| (*cause).source())
        .last()
        .map_or_else(|| error.to_string(), ToString::to_string)
}
