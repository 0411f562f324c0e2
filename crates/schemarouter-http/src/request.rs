//! A request before its credentials are added.

use std::{sync::Arc, time::Instant};

use reqwest::{
    Method, RequestBuilder,
    header::{
        CONTENT_LENGTH, CONTENT_TYPE, HeaderMap, IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE,
    },
    multipart,
};
use schemarouter_core::{Effect, Error, ErrorCode, Invocation};
use url::Url;

/// What to send. It can be sent twice, after a redirect or a renewed token.
#[derive(Debug, Clone)]
pub struct Request {
    /// The method.
    pub method: Method,
    /// The URL, on the client's origin.
    pub url: Url,
    /// What it does to the world, whatever its method. This decides what a failure means.
    pub effect: Effect,
    /// When to stop waiting for the content of a reply, if ever.
    pub deadline: Option<Instant>,
    /// Its headers.
    pub headers: HeaderMap,
    /// Its body.
    pub body: Body,
    /// The security schemes whose credentials go with it; all where unset.
    pub schemes: Option<Vec<String>>,
    /// The OAuth scopes that it needs.
    pub scopes: Vec<String>,
    /// The most bytes of the reply to read, after decompression.
    pub max_response_bytes: usize,
}

/// The content of a [`Request`].
#[derive(Debug, Clone, Default)]
pub enum Body {
    /// None.
    #[default]
    Empty,
    /// Bytes of one media type.
    Bytes {
        /// Their type.
        media_type: String,
        /// The bytes.
        content: Arc<[u8]>,
    },
    /// `multipart/form-data`.
    Multipart(Vec<Part>),
}

/// One part of a multipart [`Body`].
#[derive(Debug, Clone)]
pub struct Part {
    /// The form field.
    pub name: String,
    /// Present for a file.
    pub file_name: Option<String>,
    /// Its type, unless it is plain text.
    pub media_type: Option<String>,
    /// Its bytes.
    pub content: Arc<[u8]>,
}

impl Request {
    /// A request without headers or body, whose effect is what its method promises.
    pub fn new(method: Method, url: Url, max_response_bytes: usize) -> Self {
        Self {
            effect: if is_safe(&method) {
                Effect::ReadOnly
            } else {
                Effect::Unclassified
            },
            deadline: None,
            method,
            url,
            headers: HeaderMap::new(),
            body: Body::Empty,
            schemes: None,
            scopes: Vec::new(),
            max_response_bytes,
        }
    }

    /// A request without headers or body that carries `call`, with its effect and limits.
    pub fn for_call(method: Method, url: Url, call: &Invocation<'_>) -> Self {
        Self {
            effect: call.effect,
            deadline: Some(call.deadline),
            ..Self::new(method, url, call.max_response_bytes)
        }
    }

    /// Whether it may change something.
    pub(crate) fn is_write(&self) -> bool {
        self.effect != Effect::ReadOnly
    }

    /// Turns it into the request that reads its result after a 303.
    pub(crate) fn ask_for_result(&mut self) {
        self.body = Body::Empty;
        if !matches!(self.method, Method::GET | Method::HEAD) {
            self.method = Method::GET;
            for name in [CONTENT_TYPE, IF_MATCH, IF_NONE_MATCH, IF_UNMODIFIED_SINCE] {
                self.headers.remove(name);
            }
        }
    }

    /// Waits for `work`, and gives up at the deadline.
    pub(crate) async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T, Error> {
        let Some(deadline) = self.deadline else {
            return Ok(work.await);
        };
        tokio::time::timeout_at(deadline.into(), work)
            .await
            .map_err(|_| {
                Error::new(
                    ErrorCode::Timeout,
                    "the reply did not arrive in full before the timeout",
                )
                .with_hint("raise `timeout_seconds` under [limits] in config.toml")
            })
    }

    pub(crate) fn add_body(&self, builder: RequestBuilder) -> reqwest::Result<RequestBuilder> {
        Ok(match &self.body {
            Body::Empty if is_safe(&self.method) || self.method == Method::DELETE => builder,
            // Some servers refuse a POST that states no length.
            Body::Empty => builder.header(CONTENT_LENGTH, 0),
            Body::Bytes {
                media_type,
                content,
            } => builder
                .header(CONTENT_TYPE, media_type)
                .body(content.to_vec()),
            Body::Multipart(parts) => {
                let mut form = multipart::Form::new();
                for Part {
                    name,
                    file_name,
                    media_type,
                    content,
                } in parts
                {
                    let mut part = multipart::Part::bytes(content.to_vec());
                    if let Some(file_name) = file_name {
                        part = part.file_name(file_name.clone());
                    }
                    if let Some(media_type) = media_type {
                        part = part.mime_str(media_type)?;
                    }
                    form = form.part(name.clone(), part);
                }
                builder.multipart(form)
            }
        })
    }
}

/// Whether the method itself promises to change nothing.
pub(crate) fn is_safe(method: &Method) -> bool {
    method.is_safe() || method == "QUERY"
}
