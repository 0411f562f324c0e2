//! Requests in, replies out. No request, however bad, ends the service, and no reply is over its budget.

use parking_lot::Mutex;
use schemarouter::{
    Error, ErrorCode, Json, JsonKind, Result, Router,
    core::{excerpt, read_text},
    evidence::Workspace,
};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::{
    methods,
    request::{Request, usage},
};

pub(crate) const MAX_REQUEST_BYTES: usize = 1 << 20;
const MAX_ID_BYTES: usize = 128;
const MAX_FAULT_CHARACTERS: usize = 2000;

/// A workspace and a router behind the table of methods.
#[derive(Debug)]
pub struct Service {
    pub(crate) router: Router,
    pub(crate) workspace: Mutex<Workspace>,
}

impl Service {
    /// A service whose `run` calls through `router`, and keeps the results in `workspace`.
    pub fn new(router: Router, workspace: Workspace) -> Self {
        let workspace = Mutex::new(workspace);
        Self { router, workspace }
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
        let text =
            read_text(request, MAX_REQUEST_BYTES).map_err(|error| error.about("the request"));
        let request = match text.and_then(|text| Json::parse(&text)) {
            Ok(request) => request,
            Err(error) => return envelope(Json::null(), Err(error)),
        };
        let id = request.get("id").unwrap_or_default();
        if id.text().len() > MAX_ID_BYTES {
            return envelope(
                Json::null(),
                Err(usage(format!("`id` has at most {MAX_ID_BYTES} bytes"))),
            );
        }
        // A result of one byte stands in for the line end.
        let envelope_bytes = envelope(id.clone(), Ok(0.into())).text().len();
        envelope(id, self.answer(&request, verb, envelope_bytes).await)
    }

    async fn answer(&self, request: &Json, verb: &str, envelope_bytes: usize) -> Result<Json> {
        let name = request
            .get(verb)
            .filter(|name| name.kind() == JsonKind::String);
        let name = name.ok_or_else(|| {
            usage(format!(
                "a request is an object with a `{verb}`, and `params` if it has any"
            ))
        })?;
        let request = Request::new(&request.get("params").unwrap_or_default(), envelope_bytes)?;
        let result = methods::call(self, &name.plain(), &request).await?;
        if result.text().len() <= request.budget() {
            return Ok(result);
        }
        let message = format!("the reply would be over {} bytes", request.max_bytes);
        Err(Error::new(ErrorCode::LimitExceeded, message))
    }
}

fn envelope(id: Json, outcome: Result<Json>) -> Json {
    let is_ok = outcome.is_ok();
    let last = outcome.map_or_else(|error| ("fault", fault(error)), |result| ("result", result));
    Json::object([("id", id), ("ok", is_ok.into()), last])
}

fn fault(
    Error {
        code,
        message,
        hint,
    }: Error,
) -> Json {
    let bounded = |text: String| Json::from(&*excerpt(&text, MAX_FAULT_CHARACTERS));
    let members = [
        ("code", code.to_string().into()),
        ("message", bounded(message)),
    ];
    Json::object(
        members
            .into_iter()
            .chain(hint.map(|hint| ("hint", bounded(hint)))),
    )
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
        let is_last = length == 0 || part.ends_with(b"\n");
        first = first.or((length > 0).then_some(part));
        if is_last {
            return Ok(first);
        }
    }
}
