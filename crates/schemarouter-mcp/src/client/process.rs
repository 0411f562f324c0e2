//! A server as a child process. What it prints that is no message is skipped, within bounds.

use std::{
    borrow::Cow,
    collections::BTreeMap,
    path::Path,
    process::Stdio,
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use futures_util::{Stream, StreamExt};
use parking_lot::Mutex;
use regex::bytes::{Captures, Regex};
use rmcp::{
    model::{ClientJsonRpcMessage, JsonRpcMessage, ServerJsonRpcMessage},
    transport::async_rw::JsonRpcMessageCodec,
};
use schemarouter_core::{Error, ErrorCode, Result};
use tokio::{
    io::AsyncReadExt,
    process::{Child, ChildStderr, ChildStdin, ChildStdout, Command},
};
use tokio_util::codec::{AnyDelimiterCodec, FramedRead, FramedWrite};

pub(super) const MAX_MESSAGE_BYTES: usize = 64 << 20;
/// How much a server may print between two answers, beside them. A short line counts as this many bytes too.
const MAX_CHATTER_BYTES: usize = 16 << 20;
const LEAST_LINE_COST: usize = 256;
const KEPT_STDERR_BYTES: usize = 400;
const TIME_TO_EXIT: Duration = Duration::from_millis(300);
/// What a program needs to find its files and its user. No secret is among them.
const INHERITED: [&str; 18] = [
    "APPDATA",
    "COMSPEC",
    "HOME",
    "LANG",
    "LC_ALL",
    "LOCALAPPDATA",
    "LOGNAME",
    "PATH",
    "PATHEXT",
    "PROGRAMFILES",
    "SHELL",
    "SYSTEMROOT",
    "TEMP",
    "TERM",
    "TMPDIR",
    "TZ",
    "USER",
    "USERPROFILE",
];

/// Ends the child and all that it started when dropped.
pub(super) struct Process {
    child: Child,
    pub(super) last_words: Arc<Mutex<LastWords>>,
}

#[derive(Default)]
pub(super) struct LastWords {
    /// Why we stopped listening.
    pub(super) cut_off: Option<String>,
    /// The end of its standard error, from the start of a word.
    pub(super) stderr: String,
}

type Outgoing = FramedWrite<ChildStdin, JsonRpcMessageCodec<ClientJsonRpcMessage>>;

impl Process {
    pub(super) fn start(
        words: &[String],
        env: &BTreeMap<&String, String>,
        folder: &Path,
    ) -> Result<(
        Self,
        (
            Outgoing,
            impl Stream<Item = ServerJsonRpcMessage> + Send + Unpin + use<>,
        ),
    )> {
        let (program, arguments) = words
            .split_first()
            .ok_or_else(|| Error::new(ErrorCode::Usage, "the command is empty"))?;
        let mut command = Command::new(program);
        let inherited = INHERITED
            .iter()
            .filter_map(|name| Some((name, std::env::var_os(name)?)));
        command
            .args(arguments)
            .env_clear()
            .envs(inherited)
            .envs(env)
            .kill_on_drop(true);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.current_dir(folder);
        #[cfg(unix)]
        command.process_group(0);
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(
                ErrorCode::Unreachable,
                format!("cannot start `{program}`: {cause}"),
            )
        };
        if !folder.is_dir() {
            return Err(failed(&format_args!(
                "its folder `{}` does not exist",
                folder.display()
            )));
        }
        let mut child = command.spawn().map_err(|cause| failed(&cause))?;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(failed(&"it has no pipes"));
        };
        let last_words = Arc::new(Mutex::new(LastWords::default()));
        tokio::spawn(keep_tail(stderr, last_words.clone()));
        let pipes = (
            FramedWrite::new(stdin, JsonRpcMessageCodec::default()),
            Box::pin(messages(stdout, last_words.clone())),
        );
        Ok((Self { child, last_words }, pipes))
    }
}

fn messages(
    stdout: ChildStdout,
    last_words: Arc<Mutex<LastWords>>,
) -> impl Stream<Item = ServerJsonRpcMessage> + Send {
    let lines = FramedRead::new(
        stdout,
        AnyDelimiterCodec::new_with_max_length(vec![b'\n'], Vec::new(), MAX_MESSAGE_BYTES),
    );
    let read = lines.scan(0, move |chatter: &mut usize, line| {
        let message: Option<ServerJsonRpcMessage> = line.as_ref().ok().and_then(|line| {
            serde_json::from_slice(line)
                .or_else(|_| serde_json::from_slice(&mend(line)))
                .ok()
        });
        let is_answer = matches!(
            message,
            Some(JsonRpcMessage::Response(_) | JsonRpcMessage::Error(_))
        );
        *chatter = if is_answer {
            0
        } else {
            *chatter
                + line
                    .as_ref()
                    .map_or(0, |line| line.len().max(LEAST_LINE_COST))
        };
        let cut_off = match line {
            Err(_) => Some(format!(
                "it sent a message of more than {MAX_MESSAGE_BYTES} bytes"
            )),
            Ok(_) if *chatter > MAX_CHATTER_BYTES => {
                Some("it floods its output and does not answer".to_owned())
            }
            Ok(_) => None,
        };
        let goes_on = cut_off.is_none();
        last_words.lock().cut_off = cut_off;
        std::future::ready(goes_on.then_some(message))
    });
    read.filter_map(std::future::ready)
}

async fn keep_tail(mut stderr: ChildStderr, last_words: Arc<Mutex<LastWords>>) {
    let mut buffer = vec![0; 16 << 10];
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        let kept = &mut last_words.lock().stderr;
        kept.push_str(&String::from_utf8_lossy(&buffer[..length]));
        // Half a secret would not be recognised, so the cut falls on white space.
        let excess = kept.len().saturating_sub(KEPT_STDERR_BYTES);
        let start = kept
            .match_indices(char::is_whitespace)
            .map(|(at, _)| at)
            .find(|&at| at >= excess);
        kept.drain(
            ..if excess == 0 {
                0
            } else {
                start.unwrap_or(kept.len())
            },
        );
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self
            .child
            .id()
            .and_then(|id| rustix::process::Pid::from_raw(id.cast_signed()))
        {
            use rustix::process::{Signal, kill_process_group};
            kill_process_group(group, Signal::TERM).unwrap_or_default();
            let deadline = Instant::now() + TIME_TO_EXIT;
            while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
                std::thread::sleep(Duration::from_millis(2));
            }
            kill_process_group(group, Signal::KILL).unwrap_or_default();
        }
    }
}

/// JavaScript writes half a character where it has cut a string through one, and JSON readers refuse that.
fn mend(line: &[u8]) -> Cow<'_, [u8]> {
    static ESCAPES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r"(?i-u)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)").ok());
    match ESCAPES.as_ref() {
        Some(escapes) => escapes.replace_all(line, |found: &Captures<'_>| {
            found.get(1).map_or(&found[0], |_| br"\ufffd").to_vec()
        }),
        None => line.into(),
    }
}
