//! One session with a server, over `rmcp`.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use rmcp::{
    ClientHandler, Peer, RoleClient, ServiceError,
    model::{
        ClientCapabilities, ClientConfig, Implementation, ProgressNotificationParam, ProgressToken,
        ProtocolVersion,
    },
    service::{ClientLifecycleMode, ClientServiceExt, NotificationContext, RunningService},
    transport::{
        StreamableHttpClientTransport, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use schemarouter_core::{
    Error, ErrorCode, Host, Json, Progress, ProgressSink, Result, ToolKey, ToolSpec, excerpt,
};
use schemarouter_http::{Redactor, header::HeaderValue, parse_url, transport};
use serde::{Deserialize, Serialize};

use super::{
    Server,
    process::{MAX_MESSAGE_BYTES, Process},
    secrets::is_secret_name,
};

/// Long enough for `npx` to download a server.
const MAX_START_TIME: Duration = Duration::from_secs(45);
const MAX_LIST_TIME: Duration = Duration::from_secs(30);
const MAX_LIST_PAGES: usize = 1000;
/// Lets a dying server's last words arrive.
const TIME_FOR_LAST_WORDS: Duration = Duration::from_millis(30);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Handshake {
    /// `server/discover`, and `initialize` if the server does not know that.
    Either,
    Initialize,
}

/// What the server says unasked.
#[derive(Default)]
pub(super) struct Listener {
    pub(super) progress: Mutex<HashMap<ProgressToken, Arc<ProgressSink>>>,
    /// Whether its tools must be listed again before the next call.
    pub(super) is_in_doubt: AtomicBool,
}

impl ClientHandler for Listener {
    async fn on_progress(
        &self,
        report: ProgressNotificationParam,
        _: NotificationContext<RoleClient>,
    ) {
        let sink = self.progress.lock().get(&report.progress_token).cloned();
        sink.inspect(|sink| {
            sink(Progress {
                done: report.progress,
                total: report.total,
                message: report.message,
            })
        });
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.is_in_doubt.store(true, Ordering::Relaxed);
    }

    fn get_info(&self) -> ClientConfig {
        ClientConfig::new(
            ClientCapabilities::default(),
            Implementation::new("schemarouter", env!("CARGO_PKG_VERSION")),
        )
    }
}

pub(super) struct Connection {
    service: RunningService<RoleClient, Listener>,
    process: Option<Process>,
    pub(super) redactor: Redactor,
}

impl Connection {
    /// Tries `first`, and the other handshake if the server ended or refused.
    pub(super) async fn open(server: &Server, first: Handshake, host: &Host) -> Result<Self> {
        match Self::open_with(server, first, host).await {
            Err(error) if error.code == ErrorCode::Transport => {
                let other = if first == Handshake::Either {
                    Handshake::Initialize
                } else {
                    Handshake::Either
                };
                Self::open_with(server, other, host)
                    .await
                    .map_err(|_| error)
            }
            opened => opened,
        }
    }

    async fn open_with(server: &Server, handshake: Handshake, host: &Host) -> Result<Self> {
        let mode = match handshake {
            Handshake::Initialize => ClientLifecycleMode::Initialize,
            Handshake::Either => ClientLifecycleMode::Auto {
                preferred_versions: vec![ProtocolVersion::LATEST],
                legacy_version: Some(ProtocolVersion::LATEST_WITH_INITIALIZE),
            },
        };
        let (mut secrets, mut process) = (Vec::new(), None);
        let started = match server {
            Server::Command { words, env, folder } => {
                let words = words
                    .iter()
                    .map(|word| word.fill(word.0.contains("_ARG"), host, &mut secrets))
                    .collect::<Result<Vec<_>>>()?;
                let env = env.iter().map(|(name, value)| {
                    Ok((name, value.fill(is_secret_name(name), host, &mut secrets)?))
                });
                let (child, pipes) =
                    Process::start(&words, &env.collect::<Result<BTreeMap<_, _>>>()?, folder)?;
                process = Some(child);
                tokio::time::timeout(
                    MAX_START_TIME,
                    Listener::default().serve_with_lifecycle(pipes, mode),
                )
                .await
            }
            Server::Http { url, headers } => {
                let url = parse_url(&url.fill(true, host, &mut secrets)?)?;
                let mut config = StreamableHttpClientTransportConfig::with_uri(url.as_str())
                    .max_json_response_size(MAX_MESSAGE_BYTES)
                    .max_sse_event_size(MAX_MESSAGE_BYTES);
                for (name, template) in headers {
                    let header = name
                        .parse()
                        .ok()
                        .zip(HeaderValue::try_from(template.fill(true, host, &mut secrets)?).ok());
                    let (name, mut value) = header.ok_or_else(|| {
                        Error::new(
                            ErrorCode::Usage,
                            format!("the header {name:?} or its value cannot be sent"),
                        )
                    })?;
                    value.set_sensitive(true);
                    config.custom_headers.insert(name, value);
                }
                let transport =
                    StreamableHttpClientTransport::with_client(transport(&url)?, config);
                tokio::time::timeout(
                    MAX_START_TIME,
                    Listener::default().serve_with_lifecycle(transport, mode),
                )
                .await
            }
        };
        let redactor = Redactor::new(secrets)?;
        match started {
            Ok(Ok(service)) => Ok(Self {
                service,
                process,
                redactor,
            }),
            Ok(Err(cause)) => Err(explain(
                ErrorCode::Transport,
                &format!("the handshake failed: {cause}"),
                process.as_ref(),
                &redactor,
            )
            .await),
            Err(_) => Err(explain(
                ErrorCode::Timeout,
                &format!("it did not answer within {MAX_START_TIME:?}"),
                process.as_ref(),
                &redactor,
            )
            .await),
        }
    }

    pub(super) fn peer(&self) -> &Peer<RoleClient> {
        self.service.peer()
    }

    pub(super) fn listener(&self) -> &Listener {
        self.service.service()
    }

    pub(super) fn handshake(&self) -> Handshake {
        let is_old = self
            .peer()
            .peer_info()
            .is_some_and(|info| info.protocol_version != ProtocolVersion::LATEST);
        if is_old {
            Handshake::Initialize
        } else {
            Handshake::Either
        }
    }

    /// The server's tools as they are now.
    pub(super) async fn list(&self, name: &ToolKey) -> Result<ToolSpec> {
        self.listener().is_in_doubt.store(false, Ordering::Relaxed);
        let tools = match tokio::time::timeout(
            MAX_LIST_TIME,
            self.peer().list_all_tools_with_max_pages(MAX_LIST_PAGES),
        )
        .await
        {
            Ok(Ok(tools)) => tools.items,
            Ok(Err(cause)) => {
                return Err(self.explain(&cause).await.about("listing its tools failed"));
            }
            Err(_) => {
                return Err(Error::new(
                    ErrorCode::Timeout,
                    format!("it did not list its tools within {MAX_LIST_TIME:?}"),
                ));
            }
        };
        let clean = |tool| Json::parse(&self.redactor.redact(Json::of(tool)?.text()));
        let mut spec = crate::read_tool_list(
            name.clone(),
            &tools.iter().map(clean).collect::<Result<Vec<_>>>()?,
        )?;
        spec.provenance.protocol_version = self
            .peer()
            .peer_info()
            .map(|info| info.protocol_version.to_string());
        Ok(spec)
    }

    pub(super) async fn explain(&self, cause: &ServiceError) -> Error {
        let cause = match cause {
            ServiceError::TransportClosed => "the server ended".to_owned(),
            other => other.to_string(),
        };
        explain(
            ErrorCode::Transport,
            &cause,
            self.process.as_ref(),
            &self.redactor,
        )
        .await
    }
}

async fn explain(
    code: ErrorCode,
    cause: &str,
    process: Option<&Process>,
    redactor: &Redactor,
) -> Error {
    let mut message = excerpt(&redactor.redact(cause), 400).into_owned();
    if let Some(process) = process {
        tokio::time::sleep(TIME_FOR_LAST_WORDS).await;
        let last_words = process.last_words.lock();
        message = last_words
            .cut_off
            .as_ref()
            .map_or(message, |why| format!("the server was stopped: {why}"));
        let printed = redactor
            .redact(&last_words.stderr)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        message.extend((!printed.is_empty()).then(|| format!("; it last printed: {printed}")));
    }
    Error::new(code, message)
}
