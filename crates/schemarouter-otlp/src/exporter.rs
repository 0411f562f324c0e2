//! Sending spans in batches from a thread of its own, so that no call waits for a collector.

use std::{
    sync::{Arc, OnceLock},
    thread::JoinHandle,
    time::Duration,
};

use opentelemetry_proto::tonic::{
    collector::trace::v1::ExportTraceServiceResponse, trace::v1::Span,
};
use parking_lot::Mutex;
use prost::Message;
use schemarouter_core::{BoxFuture, Error, ErrorCode, Exporter, Host, Payload, Result, RunEvent};
use schemarouter_http::{Body, Client, Method, Request};
use tokio::sync::{Notify, oneshot};

use crate::{Collector, spans};

const BATCH_WINDOW: Duration = Duration::from_secs(1);
const MAX_BATCH_SPANS: usize = 2048;
/// Past this many waiting spans new ones are dropped, and counted.
const MAX_WAITING_SPANS: usize = 32_768;
/// It also bounds how long a silent collector delays the end of a process.
const MAX_SEND_TIME: Duration = Duration::from_secs(3);
const MAX_REPLY_BYTES: usize = 64 << 10;

/// An [`Exporter`] to one collector. Spans are sent within a second, at a flush, and on drop.
pub struct OtlpExporter {
    shared: Arc<Shared>,
    thread: OnceLock<std::io::Result<JoinHandle<()>>>,
}

struct Shared {
    collector: Collector,
    host: Host,
    queue: Mutex<Queue>,
    is_due: Notify,
}

#[derive(Default)]
struct Queue {
    spans: Vec<Span>,
    dropped: usize,
    waiters: Vec<oneshot::Sender<Result<()>>>,
    is_closed: bool,
}

impl OtlpExporter {
    /// An exporter that looks its credentials up through `host`. It starts with its first run.
    pub fn new(collector: Collector, host: Host) -> Self {
        let shared = Shared {
            collector,
            host,
            queue: Mutex::default(),
            is_due: Notify::new(),
        };
        Self {
            shared: Arc::new(shared),
            thread: OnceLock::new(),
        }
    }

    fn start(&self) -> std::io::Result<JoinHandle<()>> {
        let (shared, (started, has_started)) = (self.shared.clone(), std::sync::mpsc::channel());
        // A runtime may not be dropped inside another, so it is made where it will end.
        let thread = std::thread::Builder::new()
            .name("otlp".into())
            .spawn(move || {
                match tokio::runtime::Builder::new_current_thread()
                    .enable_all()
                    .build()
                {
                    Ok(runtime) => {
                        drop(started);
                        runtime.block_on(shared.work());
                    }
                    Err(cause) => started.send(cause).unwrap_or_default(),
                }
            })?;
        has_started.recv().map_or(Ok(thread), Err)
    }
}

impl Exporter for OtlpExporter {
    fn export(&self, events: &[RunEvent]) {
        self.thread.get_or_init(|| self.start());
        let (spans, mut queue) = (spans::spans(events), self.shared.queue.lock());
        match queue.spans.len() {
            MAX_WAITING_SPANS.. => queue.dropped += spans.len(),
            _ => queue.spans.extend(spans),
        }
        if queue.spans.len() >= MAX_BATCH_SPANS {
            self.shared.is_due.notify_one();
        }
    }

    fn flush(&self) -> BoxFuture<'_, Result<()>> {
        Box::pin(async {
            let stopped = |cause: &dyn std::fmt::Display| {
                Error::new(ErrorCode::Io, format!("spans cannot be sent: {cause}"))
            };
            let Some(thread) = self.thread.get() else {
                return Ok(());
            };
            thread.as_ref().map_err(|cause| stopped(cause))?;
            let (sender, receiver) = oneshot::channel();
            self.shared.queue.lock().waiters.push(sender);
            self.shared.is_due.notify_one();
            receiver.await.map_err(|cause| stopped(&cause))?
        })
    }
}

impl Drop for OtlpExporter {
    fn drop(&mut self) {
        self.shared.queue.lock().is_closed = true;
        self.shared.is_due.notify_one();
        self.thread
            .take()
            .and_then(Result::ok)
            .map(JoinHandle::join);
    }
}

impl std::fmt::Debug for OtlpExporter {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_tuple("OtlpExporter")
            .field(&self.shared.collector)
            .finish()
    }
}

impl Shared {
    async fn work(&self) {
        let client = Client::new(
            self.collector.url().clone(),
            self.collector.credentials.clone(),
            self.host.clone(),
        );
        // What was given up since a flush last said so, and the latest cause.
        let (mut lost, mut cause) = (0, None);
        loop {
            tokio::time::timeout(BATCH_WINDOW, self.is_due.notified())
                .await
                .unwrap_or_default();
            let Queue {
                mut spans,
                dropped,
                waiters,
                is_closed,
            } = std::mem::take(&mut *self.queue.lock());
            lost += dropped;
            while !spans.is_empty() {
                let batch: Vec<_> = spans.drain(..spans.len().min(MAX_BATCH_SPANS)).collect();
                let size = batch.len();
                match self.send(&client, batch).await {
                    Ok(rejected) => lost += rejected,
                    Err(error) => {
                        (lost, cause) =
                            (lost + size + std::mem::take(&mut spans).len(), Some(error))
                    }
                }
            }
            if !waiters.is_empty() {
                let outcome = self.account(std::mem::take(&mut lost), cause.take());
                waiters
                    .into_iter()
                    .for_each(|waiter| waiter.send(outcome.clone()).unwrap_or_default());
            }
            if is_closed {
                return;
            }
        }
    }

    fn account(&self, lost: usize, cause: Option<Error>) -> Result<()> {
        if lost == 0 {
            return Ok(());
        }
        let cause = cause.unwrap_or_else(|| {
            Error::new(ErrorCode::LimitExceeded, "it rejected them, or fell behind")
        });
        Err(cause.about(format_args!(
            "{lost} spans did not reach `{}`",
            self.collector.url()
        )))
    }

    /// Posts one batch, again after a failure that may pass, and says how many spans were rejected.
    async fn send(&self, client: &Result<Client>, batch: Vec<Span>) -> Result<usize> {
        let client = client.as_ref().map_err(Error::clone)?;
        let mut request = Request::new(Method::POST, self.collector.url().clone(), MAX_REPLY_BYTES);
        request.body = Body::Bytes {
            media_type: "application/x-protobuf".to_owned(),
            content: spans::request(&self.collector.service_name, batch)
                .encode_to_vec()
                .into(),
        };
        let sending = async {
            match client.send(request.clone()).await {
                Err(failure)
                    if failure.error.code == ErrorCode::HttpStatus
                        && let Some(asked) = failure.retry_after =>
                {
                    tokio::time::sleep(asked.max(Duration::from_millis(200))).await;
                    client.send(request).await
                }
                sent => sent,
            }
        };
        let sent = tokio::time::timeout(MAX_SEND_TIME, sending).await;
        let sent = sent.map_err(|_| {
            Error::new(
                ErrorCode::Timeout,
                format!("no answer within {MAX_SEND_TIME:?}"),
            )
        })?;
        let reply = match sent.map_err(|failure| failure.error)?.reply.payload {
            Payload::Binary { bytes, .. } => bytes,
            Payload::Text(text) => text.into_bytes(),
            _ => Vec::new(),
        };
        let partial = ExportTraceServiceResponse::decode(&*reply)
            .unwrap_or_default()
            .partial_success;
        Ok(partial.map_or(0, |partial| {
            partial.rejected_spans.try_into().unwrap_or_default()
        }))
    }
}
