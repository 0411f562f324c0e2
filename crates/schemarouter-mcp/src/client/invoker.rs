//! Calls to one server, which starts on first use, is reused, and starts again after it has ended.

use std::{
    sync::{Arc, atomic::Ordering},
    time::{Duration, Instant},
};

use rmcp::{
    ServiceError,
    model::{
        CallToolRequest, CallToolRequestParams, CancelledNotificationParam, ClientRequest,
        ErrorCode as RpcCode, ProgressToken, RequestId, ServerResult,
    },
    service::PeerRequestOptions,
};
use schemarouter_core::{
    BoxFuture, Endpoint, Error, ErrorCode, Failure, Host, Invocation, Invoker, Json, Progress,
    ProgressSink, Reply, Result, Tool, ToolKey,
};
use tokio::sync::Mutex;

use super::{Destination, connection::Connection, result};

/// A server need not announce that its tools changed, so they are listed again this often.
const MAX_LISTING_AGE: Duration = Duration::from_secs(30);

pub(super) struct McpInvoker {
    destination: Destination,
    host: Host,
    session: Mutex<Option<Session>>,
}

struct Session {
    connection: Arc<Connection>,
    tools: Tool,
    listed_at: Instant,
}

impl McpInvoker {
    pub(super) fn new(destination: Destination, host: Host) -> Self {
        Self {
            destination,
            host,
            session: Mutex::new(None),
        }
    }

    /// A live connection on which `endpoint` is what it was when the user approved it.
    async fn connection_for(&self, endpoint: &Endpoint) -> Result<Arc<Connection>> {
        let route = endpoint.route();
        let mut slot = self.session.lock().await;
        // The session is out of its slot meanwhile, so a call that is abandoned here leaves no hung server behind.
        let kept = match slot
            .take()
            .filter(|session| !session.connection.peer().is_transport_closed())
        {
            Some(session)
                if session.listed_at.elapsed() < MAX_LISTING_AGE
                    && !session
                        .connection
                        .listener()
                        .is_in_doubt
                        .load(Ordering::Relaxed) =>
            {
                Some(session)
            }
            Some(session) => Session::listing(session.connection, &route.tool).await.ok(),
            None => None,
        };
        let session = slot.insert(match kept {
            Some(session) => session,
            None => {
                let about = |error: Error| error.about(format!("the server `{}`", route.tool));
                let connection = Connection::open(
                    &self.destination.server,
                    self.destination.handshake,
                    &self.host,
                )
                .await
                .map_err(about)?;
                Session::listing(Arc::new(connection), &route.tool)
                    .await
                    .map_err(about)?
            }
        });
        if session
            .tools
            .endpoint(&route.endpoint)
            .map(Endpoint::fingerprint)
            == Some(endpoint.fingerprint())
        {
            return Ok(session.connection.clone());
        }
        Err(Error::new(
            ErrorCode::StaleBinding,
            format!("`{route}` has changed on its server since it was approved"),
        )
        .with_hint(format!(
            "the user can review it with `schemarouter refresh {0}`, and approve it with `refresh \
             {0} --accept`",
            route.tool
        )))
    }
}

impl Session {
    async fn listing(connection: Arc<Connection>, name: &ToolKey) -> Result<Self> {
        Ok(Self {
            tools: Tool::new(connection.list(name).await?)?,
            connection,
            listed_at: Instant::now(),
        })
    }
}

impl Invoker for McpInvoker {
    fn invoke<'a>(&'a self, call: Invocation<'a>) -> BoxFuture<'a, Result<Reply, Failure>> {
        Box::pin(async move {
            let connection = self.connection_for(call.endpoint).await?;
            let mut parameters = CallToolRequestParams::new(call.endpoint.spec().name.clone());
            parameters.arguments = call.body.map(Json::read).transpose()?;
            let request = ClientRequest::CallToolRequest(CallToolRequest::new(parameters));
            let handle = match connection
                .peer()
                .send_cancellable_request(request, PeerRequestOptions::no_options())
                .await
            {
                Ok(handle) => handle,
                Err(cause) => {
                    return Err(Failure::not_sent(connection.explain(&cause).await).transient());
                }
            };
            let mut under_way = UnderWay::new(
                &connection,
                handle.id.clone(),
                handle.progress_token.clone(),
                call.progress,
            );
            let answer = handle.await_response().await;
            under_way.id = None;
            match answer {
                Ok(ServerResult::CallToolResult(answer)) => {
                    result::read(&answer, &connection.redactor)
                }
                Ok(ServerResult::InputRequiredResult(_)) => Err(Failure::refused(Error::new(
                    ErrorCode::Unsupported,
                    "the tool asks for input, which is not passed on",
                ))),
                Ok(_) => Err(Failure::unknown(Error::new(
                    ErrorCode::InvalidOutput,
                    "the server's answer is not the result of a tool",
                ))),
                Err(ServiceError::McpError(refusal)) => {
                    let error = Error::new(
                        ErrorCode::ToolFailed,
                        format!("the server answered with error {}", refusal.code.0),
                    );
                    let failure = if refusal.code == RpcCode::INTERNAL_ERROR {
                        Failure::unknown(error)
                    } else {
                        Failure::refused(error)
                    };
                    Err(Failure {
                        explanation: connection.redactor.redact(&refusal.message).into_owned(),
                        ..failure
                    })
                }
                Err(cause) => {
                    connection
                        .listener()
                        .is_in_doubt
                        .store(true, Ordering::Relaxed);
                    Err(Failure::unknown(
                        connection
                            .explain(&cause)
                            .await
                            .about(call.endpoint.route()),
                    )
                    .transient())
                }
            }
        })
    }
}

/// Passes progress on while a call runs, and cancels the call if it is abandoned.
struct UnderWay<'a> {
    connection: &'a Connection,
    /// Present until the answer has come.
    id: Option<RequestId>,
    token: ProgressToken,
}

impl<'a> UnderWay<'a> {
    fn new(
        connection: &'a Connection,
        id: RequestId,
        token: ProgressToken,
        sink: Option<&Arc<ProgressSink>>,
    ) -> Self {
        if let Some(sink) = sink.cloned() {
            let redactor = connection.redactor.clone();
            let clean = move |report: Progress| {
                sink(Progress {
                    message: report
                        .message
                        .map(|text| redactor.redact(&text).into_owned()),
                    ..report
                })
            };
            connection
                .listener()
                .progress
                .lock()
                .insert(token.clone(), Arc::new(clean));
        }
        Self {
            connection,
            id: Some(id),
            token,
        }
    }
}

impl Drop for UnderWay<'_> {
    fn drop(&mut self) {
        let listener = self.connection.listener();
        listener.progress.lock().remove(&self.token);
        if let (Some(id), Ok(runtime)) = (self.id.take(), tokio::runtime::Handle::try_current()) {
            // The server may hang. Listing its tools before the next call will show that.
            listener.is_in_doubt.store(true, Ordering::Relaxed);
            let peer = self.connection.peer().clone();
            runtime.spawn(async move {
                peer.notify_cancelled(CancelledNotificationParam::new(Some(id), None))
                    .await
            });
        }
    }
}
