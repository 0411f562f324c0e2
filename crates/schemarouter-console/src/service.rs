//! Requests in, replies out. No request, however bad, ends the service, and no reply is over its budget.

use std::sync::Arc;

use parking_lot::RwLock;
use schemarouter::{
    Error, ErrorCode, Json, JsonKind, Result, Router,
    core::{excerpt, read_text},
    evidence::{Limits, Runs, Workspace},
};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::{
    methods,
    request::{Request, usage},
};

pub(crate) const MAX_REQUEST_BYTES: usize = 1 << 20;
const MAX_ID_BYTES: usize = 128;
const MAX_FAULT_BYTES: usize = 8 << 10;

/// A workspace and a router behind the table of methods. Clones share them.
#[derive(Debug, Clone)]
pub struct Service {
    pub(crate) router: Router,
    pub(crate) workspace: Arc<RwLock<Workspace>>,
    /// The workspace's, for work that needs no lock.
    pub(crate) runs: Runs,
    pub(crate) limits: Limits,
}

impl Service {
    /// A service whose `run` calls through `router`, and keeps the results in `workspace`.
    pub fn new(router: Router, workspace: Workspace) -> Self {
        Self {
            router,
            runs: workspace.runs().clone(),
            limits: workspace.limits(),
            workspace: Arc::new(RwLock::new(workspace)),
        }
    }

    /// Answers one request a line, in order, until the input ends or nobody reads the output.
    pub async fn serve_lines(
        &self,
        mut input: impl AsyncBufRead + Unpin,
        mut output: impl AsyncWrite + Unpin,
    ) -> Result<()> {
        let served: std::io::Result<()> = async {
            while let Some(line) = read_line(&mut input).await? {
                if !line.trim_ascii().is_empty() {
                    output
                        .write_all(format!("{}\n", self.reply(&line).await).as_bytes())
                        .await?;
                    output.flush().await?;
                }
            }
            Ok(())
        }
        .await;
        match served {
            Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => Err(Error::new(
                ErrorCode::Io,
                format!("the service stopped: {cause}"),
            )),
            _ => Ok(()),
        }
    }

    /// The reply to one request, `{"id", "method", "params"}`.
    pub async fn reply(&self, request: &[u8]) -> Json {
        self.reply_to(request, "method").await
    }

    /// The reply to a request whose member `verb` names the method.
    pub(crate) async fn reply_to(&self, request: &[u8], verb: &str) -> Json {
        let refusal = |error| envelope(Json::null(), Err(fault(&error, MAX_FAULT_BYTES)));
        let text =
            read_text(request, MAX_REQUEST_BYTES).map_err(|error| error.about("the request"));
        let request = match text.and_then(|text| Json::parse(&text)) {
            Ok(request) => request,
            Err(error) => return refusal(error),
        };
        let id = request.get("id").unwrap_or_default();
        if id.text().len() > MAX_ID_BYTES {
            return refusal(usage(format!("`id` has at most {MAX_ID_BYTES} bytes")));
        }
        // A result of one byte stands in for the line end.
        let envelope_bytes = envelope(id.clone(), Ok(0.into())).text().len();
        let params = Request::new(&request.get("params").unwrap_or_default(), envelope_bytes);
        let budget = params.as_ref().map_or(MAX_FAULT_BYTES, Request::budget);
        let outcome = async { self.answer(request.get(verb), verb, &params?).await }.await;
        envelope(id, outcome.map_err(|error| fault(&error, budget)))
    }

    /// Does work that waits for the disk or the workspace on a thread of its own, so that other requests go on.
    pub(crate) async fn apart<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let service = self.clone();
        let done = tokio::task::spawn_blocking(move || work(&service)).await;
        done.map_err(|cause| Error::new(ErrorCode::Io, format!("the method stopped: {cause}")))?
    }

    async fn answer(&self, name: Option<Json>, verb: &str, request: &Request) -> Result<Json> {
        let name = name.filter(|name| name.kind() == JsonKind::String);
        let name = name.ok_or_else(|| {
            usage(format!(
                "a request is an object with a `{verb}`, and `params` if it has any"
            ))
        })?;
        let result = methods::call(self, &name.plain(), request).await?;
        if result.text().len() <= request.budget() {
            return Ok(result);
        }
        let message = format!("the reply would be over {} bytes", request.max_bytes);
        Err(Error::new(ErrorCode::LimitExceeded, message))
    }
}

fn envelope(id: Json, outcome: Result<Json, Json>) -> Json {
    let is_ok = outcome.is_ok();
    let last = outcome.map_or_else(|fault| ("fault", fault), |result| ("result", result));
    Json::object([("id", id), ("ok", is_ok.into()), last])
}

/// An error within a budget. Its words give way, and its code never does.
fn fault(
    Error {
        code,
        message,
        hint,
    }: &Error,
    budget: usize,
) -> Json {
    let mut characters = MAX_FAULT_BYTES;
    loop {
        let cut = |text| Json::from(&*excerpt(text, characters));
        let members = [("code", code.to_string().into()), ("message", cut(message))];
        let fault = Json::object(
            members
                .into_iter()
                .chain(hint.as_deref().map(|hint| ("hint", cut(hint)))),
        );
        if fault.text().len() <= budget.min(MAX_FAULT_BYTES) || characters == 0 {
            return fault;
        }
        characters = characters * 3 / 4;
    }
}

/// The next line. Of one that is too long, only enough is kept to show that it is.
async fn read_line(input: &mut (impl AsyncBufRead + Unpin)) -> std::io::Result<Option<Vec<u8>>> {
    let mut first = None;
    loop {
        let mut part = Vec::new();
        let length = (&mut *input)
            .take(MAX_REQUEST_BYTES as u64 + 1)
            .read_until(b'\n', &mut part)
            .await?;
        let is_last = length == 0 || part.pop_if(|last| *last == b'\n').is_some();
        first = first.or((length > 0).then_some(part));
        if is_last {
            return Ok(first);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    #[expect(clippy::await_holding_lock, reason = "the lock stands for slow work")]
    async fn a_request_that_waits_holds_up_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let workspace = Workspace::open(folder.path(), Limits::default()).unwrap();
        let service = Service::new(Router::new(), workspace);
        let ragged = folder.path().join("ragged.csv");
        std::fs::write(&ragged, "a,b\n1\n").unwrap();
        let capture = format!(
            r#"{{"method":"capture_inspection","params":{{"kind":"table","filename":{}}}}}"#,
            Json::of(&ragged).unwrap()
        );
        let list = br#"{"method":"selections"}"#;

        let reading = service.workspace.read();
        assert_eq!(service.reply(list).await.get("ok"), Some(true.into()));
        drop(reading);

        let changing = service.workspace.write();
        let (waited, refused) = tokio::join!(service.reply(list), async {
            let refused = service.reply(capture.as_bytes()).await;
            drop(changing);
            refused
        });
        assert_eq!(waited.get("ok"), Some(true.into()));
        assert_eq!(refused.at("/fault/code").unwrap().plain(), "invalid_source");
    }
}
