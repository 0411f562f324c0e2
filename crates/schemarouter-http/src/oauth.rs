//! OAuth 2.0 client credentials (RFC 6749, section 4.4): getting tokens, and keeping them until they lapse.

use std::{
    collections::{HashMap, VecDeque},
    time::Duration,
};

use reqwest::Method;
use schemarouter_core::{
    BoxFuture, Error, ErrorCode, Failure, Host, Json, Outcome, Payload, excerpt,
};
use secrecy::{ExposeSecret, SecretString};
use tokio::{sync::Mutex, time::Instant};
use url::Url;

use crate::{
    Body, Client, Credential, Placement, Redactor, Request, credential::client_secrets, encode,
    public_url,
};

const MAX_TOKEN_REPLY_BYTES: usize = 1 << 20;
/// A token is renewed once this share of its life has passed.
const USED_SHARE_OF_LIFETIME: f64 = 0.9;
/// The life of a token that states none, and the most that one is kept for.
const LONGEST_LIFETIME_SECONDS: f64 = 86_400.0;
const MAX_REMEMBERED_TOKENS: usize = 8;

#[derive(Debug, Default)]
pub(crate) struct Tokens {
    /// By URL and scopes. One request for a token is under way at a time.
    valid: Mutex<HashMap<(Url, String), (SecretString, Instant)>>,
    /// The latest of any scope, valid or not. A server may repeat one that it got earlier.
    issued: parking_lot::Mutex<VecDeque<SecretString>>,
}

impl Tokens {
    pub(crate) async fn get(
        &self,
        url: &Url,
        client: &SecretString,
        scopes: &[String],
    ) -> Result<SecretString, Failure> {
        let key = (url.clone(), scopes.join(" "));
        let mut tokens = self.valid.lock().await;
        if let Some((token, _)) = tokens
            .get(&key)
            .filter(|(_, lapses)| Instant::now() < *lapses)
        {
            return Ok(token.clone());
        }
        // The API itself has seen nothing, whatever happened at the token URL.
        let (token, lifetime) = request(url, client, &key.1).await.map_err(|mut failure| {
            failure.error = failure
                .error
                .about(format!("no token from `{}`", public_url(url)));
            Failure {
                outcome: Outcome::NotSent,
                ..failure
            }
        })?;
        tokens.insert(key, (token.clone(), Instant::now() + lifetime));
        let mut issued = self.issued.lock();
        issued.push_front(token.clone());
        issued.truncate(MAX_REMEMBERED_TOKENS);
        Ok(token)
    }

    pub(crate) fn issued(&self) -> Vec<String> {
        let exposed = |token: &SecretString| token.expose_secret().to_owned();
        self.issued.lock().iter().map(exposed).collect()
    }

    /// Drops tokens that a server refused. One that another call has renewed meanwhile stays.
    pub(crate) async fn forget(&self, refused: &[SecretString]) {
        let is =
            |token: &SecretString, one: &SecretString| token.expose_secret() == one.expose_secret();
        let mut valid = self.valid.lock().await;
        valid.retain(|_, (token, _)| !refused.iter().any(|one| is(token, one)));
    }
}

/// Boxed, because it sends through a [`Client`] of its own.
fn request<'a>(
    url: &'a Url,
    client: &'a SecretString,
    scope: &'a str,
) -> BoxFuture<'a, Result<(SecretString, Duration), Failure>> {
    Box::pin(async move {
        let invalid = |message: String| Error::new(ErrorCode::MissingCredential, message);
        let (id, secret) = client
            .expose_secret()
            .split_once(':')
            .ok_or_else(|| invalid("the credential is not `client_id:client_secret`".into()))?;
        let pair = format!("{}:{}", encode(id), encode(secret));
        let scope = if scope.is_empty() {
            String::new()
        } else {
            format!("&scope={}", encode(scope))
        };
        let mut request = Request::new(Method::POST, url.clone(), MAX_TOKEN_REPLY_BYTES);
        request.body = Body::Bytes {
            media_type: "application/x-www-form-urlencoded".into(),
            content: format!("grant_type=client_credentials{scope}")
                .into_bytes()
                .into(),
        };
        // A token may name its client, so the client that fetches it is given no secret to redact.
        let basic = Credential::new("CLIENT", Placement::Basic)?;
        let redactor = Redactor::new(
            [
                client_secrets(client.expose_secret()),
                client_secrets(&pair),
            ]
            .concat(),
        )?;
        basic.attach(&pair.into(), &mut request.url, &mut request.headers)?;
        let sent = Client::new(url.clone(), Vec::new(), Host::default())?
            .send(request)
            .await;
        let response = sent.map_err(|mut failure| {
            failure.explanation = redactor.redact(&failure.explanation).into_owned();
            failure.error.message = redactor.redact(&failure.error.message).into_owned();
            failure
        })?;
        let reply = match response.reply.payload {
            Payload::Json(text) | Payload::Text(text) => Json::parse(&text).unwrap_or_default(),
            _ => Json::null(),
        };
        let is_given = |token: &Json| token.as_str().is_some_and(|token| !token.is_empty());
        let token = reply.get("access_token").filter(is_given).ok_or_else(|| {
            let cause = reply.get("error").map_or(String::new(), |cause| {
                format!(": {}", excerpt(&redactor.redact(&cause.plain()), 80))
            });
            invalid(format!("its reply has no `access_token`{cause}"))
        })?;
        let stated = reply
            .get("expires_in")
            .and_then(|seconds| seconds.plain().parse::<f64>().ok())
            .filter(|seconds| *seconds >= 0.0);
        let seconds = stated.map_or(LONGEST_LIFETIME_SECONDS, |seconds| {
            seconds.min(LONGEST_LIFETIME_SECONDS)
        });
        Ok((
            token.plain().into_owned().into(),
            Duration::from_secs_f64(seconds * USED_SHARE_OF_LIFETIME),
        ))
    })
}
