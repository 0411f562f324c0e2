//! Programs as hooks, for users of the command and the gateway.

use std::{
    process::{ExitStatus, Stdio},
    time::Duration,
};

use schemarouter_core::{
    Arguments, BoxFuture, CallResult, Effect, Error, ErrorCode, FieldPath, Json, Result, Route,
    RoutePattern, excerpt,
};
use schemarouter_executor::{Hook, Pending};
use serde::{Deserialize, Serialize};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::Command,
};

const MAX_REASON_CHARACTERS: usize = 600;
/// How long after a refusal its reason is waited for.
const LAST_WORDS: Duration = Duration::from_millis(200);

/// One `[[hook]]` table. Each program is started without a shell, and reads the call as one line of
/// JSON. Any end but exit status 0 refuses the call, for the reason on its standard error.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CommandHook {
    /// The routes whose calls it sees.
    #[serde(rename = "match")]
    pub pattern: RoutePattern,
    /// The program, with its arguments, that runs before a call is sent.
    pub before: Vec<String>,
    /// The one that runs after it ended, and also reads its `result`.
    pub after: Vec<String>,
    /// How long each may take.
    #[serde(rename = "timeout_seconds", with = "schemarouter_executor::seconds")]
    pub timeout: Duration,
}

impl Default for CommandHook {
    fn default() -> Self {
        Self {
            pattern: "*".into(),
            before: Vec::new(),
            after: Vec::new(),
            timeout: Duration::from_secs(30),
        }
    }
}

#[derive(Serialize)]
struct Input<'a> {
    route: &'a Route,
    effect: Effect,
    arguments: &'a Arguments,
    files: Vec<&'a str>,
    fields: &'a [FieldPath],
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'a CallResult>,
}

impl Hook for CommandHook {
    fn before<'a>(&'a self, call: Pending<'a>) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.ask(&self.before, call, None))
    }

    fn after<'a>(&'a self, call: Pending<'a>, result: &'a CallResult) -> BoxFuture<'a, Result<()>> {
        Box::pin(self.ask(&self.after, call, Some(result)))
    }
}

impl CommandHook {
    async fn ask(
        &self,
        words: &[String],
        Pending { call, effect, .. }: Pending<'_>,
        result: Option<&CallResult>,
    ) -> Result<()> {
        let route = &call.route;
        let Some((program, arguments)) = words.split_first().filter(|_| {
            call.in_place_of
                .iter()
                .chain([route])
                .any(|route| self.pattern.matches(&route.to_string()))
        }) else {
            return Ok(());
        };
        let files = call.files.values().map(|file| file.name.as_str()).collect();
        let input = Json::of(&Input {
            route,
            effect,
            arguments: &call.arguments,
            files,
            fields: &call.fields,
            result,
        })?;
        let running = run(program, arguments, format!("{input}\n"));
        let reason = match tokio::time::timeout(self.timeout, running).await {
            Ok(Ok((status, _))) if status.success() => return Ok(()),
            Ok(Ok((status, said))) => match String::from_utf8_lossy(&said).trim() {
                "" => status.to_string(),
                said => excerpt(said, MAX_REASON_CHARACTERS).into_owned(),
            },
            Ok(Err(cause)) => format!("it cannot be run: {cause}"),
            Err(_) => format!("it did not end within {:?}", self.timeout),
        };
        Err(Error::new(
            ErrorCode::PolicyDenied,
            format!("the hook `{program}` refuses `{route}`: {reason}"),
        ))
    }
}

async fn run(
    program: &str,
    arguments: &[String],
    input: String,
) -> std::io::Result<(ExitStatus, Vec<u8>)> {
    let mut child = Command::new(program)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .kill_on_drop(true)
        .spawn()?;
    let (stdin, stderr, mut said) = (child.stdin.take(), child.stderr.take(), Vec::new());
    let feeding = async {
        // A program may decide without reading.
        if let Some(mut stdin) = stdin {
            stdin.write_all(input.as_bytes()).await.unwrap_or_default();
        }
    };
    let hearing = async {
        if let Some(mut stderr) = stderr {
            stderr.read_to_end(&mut said).await.unwrap_or_default();
        }
    };
    let talking = async { tokio::join!(feeding, hearing) };
    // What it left running in the background may hold its pipes open, so success does not wait for them.
    let ending = async {
        if !child.wait().await?.success() {
            tokio::time::sleep(LAST_WORDS).await;
        }
        std::io::Result::Ok(())
    };
    tokio::select! {
        _ = talking => {}
        ended = ending => ended?,
    }
    let status = child.wait().await?;
    Ok((status, said))
}
