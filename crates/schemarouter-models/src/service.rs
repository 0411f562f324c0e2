//! A model behind an HTTP API: where it is, and one JSON exchange with it.

use std::{sync::OnceLock, time::Duration};

use schemarouter_core::{Error, ErrorCode, Host, Json, Payload, Result, excerpt, model::ModelInfo};
use schemarouter_http::{
    Body, Client, Credential, Method, Placement, Request, Url, parse_base_url,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

const MAX_REPLY_BYTES: usize = 64 << 20;

/// Where a model is served.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(try_from = "Table")]
pub struct Service {
    /// The base URL.
    pub url: Url,
    /// The model's name there.
    pub model: String,
    /// The key that goes with each request.
    pub credential: Option<Credential>,
    /// How long one answer may take.
    pub timeout: Duration,
    /// Where the user says that it computes, for reports.
    pub device: Option<String>,
}

/// A [`Service`] as a file writes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Table {
    pub(crate) url: String,
    pub(crate) model: String,
    pub(crate) credential: Option<String>,
    pub(crate) timeout_seconds: Option<f64>,
    pub(crate) device: Option<String>,
}

impl Service {
    /// The model of this name at a base URL.
    pub fn new(url: &str, model: impl Into<String>) -> Result<Self> {
        Ok(Self {
            url: parse_base_url(url)?,
            model: model.into(),
            credential: None,
            timeout: ModelInfo::USUAL_TIMEOUT,
            device: None,
        })
    }

    /// Sends the value of the credential called `variable` as a bearer token.
    pub fn credential(mut self, variable: &str) -> Result<Self> {
        self.credential = Some(Credential::new(variable, Placement::Bearer)?);
        Ok(self)
    }
}

impl TryFrom<Table> for Service {
    type Error = Error;

    fn try_from(table: Table) -> Result<Self> {
        let mut service = Self {
            device: table.device,
            ..Self::new(&table.url, table.model)?
        };
        if let Some(seconds) = table.timeout_seconds {
            let timeout = Duration::try_from_secs_f64(seconds)
                .ok()
                .filter(|timeout| timeout.as_secs() <= 86_400);
            service.timeout = timeout.ok_or_else(|| {
                Error::new(
                    ErrorCode::InvalidConfig,
                    "`timeout_seconds` is from 0 to a day",
                )
            })?;
        }
        table
            .credential
            .iter()
            .try_fold(service, |service, variable| service.credential(variable))
    }
}

/// A [`Service`] that can be asked.
#[derive(Debug)]
pub(crate) struct Line {
    pub(crate) service: Service,
    host: Host,
    client: OnceLock<Result<Client>>,
}

impl Line {
    pub(crate) fn new(service: Service, host: Host) -> Self {
        Self {
            service,
            host,
            client: OnceLock::new(),
        }
    }

    pub(crate) fn info(&self, backend: &str) -> ModelInfo {
        let Service {
            model,
            device,
            timeout,
            ..
        } = &self.service;
        ModelInfo {
            backend: backend.to_owned(),
            model: Some(model.clone()),
            device: device.clone(),
            timeout: *timeout,
        }
    }

    /// Posts to `path` below the base URL, which may itself hold any start of that path.
    pub(crate) async fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T> {
        let Service {
            url,
            credential,
            timeout,
            ..
        } = &self.service;
        let client = self.client.get_or_init(|| {
            Client::new(
                url.clone(),
                credential.iter().cloned().collect(),
                self.host.clone(),
            )
        });
        let mut request = Request::new(Method::POST, below(url, path), MAX_REPLY_BYTES);
        request.body = Body::Bytes {
            media_type: "application/json".to_owned(),
            content: Json::of(body)?.text().as_bytes().into(),
        };
        let sent = tokio::time::timeout(
            *timeout,
            client.as_ref().map_err(Error::clone)?.send(request),
        )
        .await;
        let sent = sent.map_err(|_| unusable(format!("no answer within {timeout:?}")))?;
        let response = sent.map_err(|failure| match failure.explanation.trim() {
            "" => unusable(failure.error.message),
            said => unusable(format!("{}: {}", failure.error, excerpt(said, 300))),
        })?;
        match response.reply.payload {
            Payload::Json(text) | Payload::Text(text) => read(&text),
            Payload::Unreadable(error) => Err(unusable(error.message)),
            _ => Err(unusable("its answer is not JSON")),
        }
    }
}

fn below(base: &Url, path: &str) -> Url {
    let own = base.path().trim_end_matches('/');
    let ends = path
        .match_indices('/')
        .map(|(at, _)| at)
        .chain([path.len()]);
    let shared = ends
        .rev()
        .find(|&end| own.ends_with(path.split_at(end).0))
        .unwrap_or(0);
    let mut url = base.clone();
    url.set_path(&format!("{own}{}", path.split_at(shared).1));
    url
}

pub(crate) fn read<T: DeserializeOwned>(text: &str) -> Result<T> {
    Json::parse(text)
        .and_then(|json| json.read())
        .map_err(|cause| {
            unusable(format!(
                "its answer is not the JSON that was asked for: {}",
                excerpt(&cause.message, 200)
            ))
        })
}

pub(crate) fn unusable(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::Model, message)
}
