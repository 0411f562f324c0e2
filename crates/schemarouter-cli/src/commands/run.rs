//! `run` and `call`.

use std::{path::Path, sync::Arc};

use schemarouter::{
    Approver, Call, CallResult, Effect, Error, ErrorCode, FieldPath, Home, Json, JsonKind, Pending,
    Plan, Result, Route, Router, Run, RunOptions,
    core::{BoxFuture, Upload},
    evidence::Runs,
    keep::{Intent, Kept},
};
use serde::Serialize;

use super::read_input;
use crate::{
    arguments::{self, Allowances, RunFlags, unique},
    exit::{Outcome, Stop},
    terminal::{Terminal, method_and_path},
};

const MAX_UPLOAD_BYTES: u64 = 1 << 30;

#[derive(Serialize)]
struct NotReady<'a> {
    error: &'a Error,
    plan: &'a Plan,
}

#[derive(Serialize)]
struct Finished<'a> {
    #[serde(flatten)]
    run: &'a Run,
    #[serde(flatten)]
    kept: &'a Option<Kept>,
}

pub(super) async fn run(run: arguments::Run, home: &Home, terminal: &Terminal) -> Outcome {
    let (router, options) = prepare(&run.flags, home, terminal)?;
    let request = run.details.request(run.query)?;
    let plan = match &run.plan {
        Some(path) => read_plan(path)?,
        None => router.plan(&request).await?,
    };
    if request.explain && !terminal.json {
        let mut page = crate::terminal::Page::default();
        super::plan::write_plan(&mut page, &plan, true);
        page.lines().for_each(|line| terminal.note(line));
    }
    let keeping = keeping(&run.flags, || Intent::of_plan(&router, &plan))?;
    match if run.plan.is_some() {
        router.execute(&plan, &options).await
    } else {
        router.run(&plan, &options).await
    } {
        Ok(run) => finish(&run, keeping, &router, terminal).await,
        Err(error) if terminal.json => terminal
            .data(&NotReady {
                error: &error,
                plan: &plan,
            })
            .and(Err(Stop::Reported(error.code))),
        Err(error) => Err(error.into()),
    }
}

pub(super) async fn call(call: arguments::Call, home: &Home, terminal: &Terminal) -> Outcome {
    let (router, options) = prepare(&call.flags, home, terminal)?;
    let files = unique(call.files)?
        .into_iter()
        .map(|(name, path)| Ok((name, upload(Path::new(&path))?)));
    let arguments = router.read_arguments(&call.route, &unique(call.arguments)?)?;
    let mut sent = Call {
        arguments,
        files: files.collect::<Result<_>>()?,
        fields: call.fields,
        ..Call::new(call.route)
    };
    let keeping = keeping(&call.flags, || Intent::of_call(&router, &mut sent))?;
    finish(
        &router.call(sent, &options).await,
        keeping,
        &router,
        terminal,
    )
    .await
}

/// With `--keep`, the workspace is shown to be writable before anything is sent.
fn keeping(flags: &RunFlags, intent: impl FnOnce() -> Intent) -> Result<Option<(Runs, Intent)>> {
    let open = |folder| Ok((Runs::open(folder)?, intent()));
    flags.keep.as_deref().map(open).transpose()
}

fn prepare(flags: &RunFlags, home: &Home, terminal: &Terminal) -> Result<(Router, RunOptions)> {
    let options = RunOptions {
        include_payloads: flags.include_payloads,
        max_pages: Some(flags.max_pages.into()),
        approver: Some(Arc::new(Person {
            terminal: *terminal,
            has_agreed: flags.yes,
        })),
        ..RunOptions::default()
    };
    Ok((allowing(&flags.allowances, home, terminal)?, options))
}

/// A router for making calls. A mistyped guard would let data out in silence, so it is pointed out.
pub(super) fn allowing(
    allowances: &Allowances,
    home: &Home,
    terminal: &Terminal,
) -> Result<Router> {
    let router = home
        .builder()?
        .policy(|policy| allowances.add_to(policy))
        .build();
    for pattern in router.idle_guards()? {
        let meant = suggestion(&router, &pattern.to_string()).unwrap_or_default();
        terminal.warning(format_args!(
            "`{pattern}` in config.toml fits no route, so it guards nothing{meant}"
        ));
    }
    Ok(router)
}

/// What a caller would be told who took the pattern for a route.
fn suggestion(router: &Router, pattern: &str) -> Option<String> {
    let unknown = router.read_arguments(&pattern.parse().ok()?, &Default::default());
    let hint = unknown.err()?.hint?;
    hint.starts_with("did you mean")
        .then(|| format!("; {hint}"))
}

fn read_plan(path: &Path) -> Result<Plan> {
    let read = Json::parse(&read_input(path)?).and_then(|json| json.read());
    read.map_err(|cause| {
        Error::new(
            ErrorCode::Usage,
            format!("`{}` is not a plan: {cause}", path.display()),
        )
        .with_hint("`plan --json` prints one")
    })
}

fn upload(path: &Path) -> Result<Upload> {
    let failed = |cause| Error::file(path, &cause);
    if std::fs::metadata(path).map_err(failed)?.len() > MAX_UPLOAD_BYTES {
        return Err(Error::new(
            ErrorCode::LimitExceeded,
            format!(
                "`{}` is larger than {MAX_UPLOAD_BYTES} bytes",
                path.display()
            ),
        ));
    }
    Ok(Upload {
        name: path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        bytes: std::fs::read(path).map_err(failed)?.into(),
    })
}

async fn finish(
    run: &Run,
    keeping: Option<(Runs, Intent)>,
    router: &Router,
    terminal: &Terminal,
) -> Outcome {
    let kept = keeping
        .as_ref()
        .map(|(runs, intent)| intent.keep(router, run, runs));
    let shown = match &run.error {
        Some(error) if !run.sent_anything() => Err(error.clone().into()),
        _ if terminal.json => terminal.data(&Finished { run, kept: &kept }),
        _ => run
            .results
            .iter()
            .try_for_each(|result| show_result(result, terminal)),
    };
    let Kept { receipt, not_kept } = kept.unwrap_or_default();
    if !terminal.json {
        for result in receipt.iter().flat_map(|receipt| &receipt.results) {
            terminal.note(format_args!(
                "kept as {} · sha256 {}",
                result.id,
                result.digest.short()
            ));
        }
    }
    not_kept
        .iter()
        .for_each(|lost| terminal.warning(format_args!("this run was not kept: {lost}")));
    // A write that was done must not look like a failure that can be repeated.
    let lost = not_kept.filter(|_| keeping.is_some_and(|(_, intent)| intent.only_reads()));
    let is_write = |result: &CallResult| {
        let detail = router.describe(
            &Route::new(&result.tool, &result.endpoint),
            &FieldPath::default(),
        );
        detail.is_ok_and(|detail| detail.brief.effect != Effect::ReadOnly)
    };
    let shown = match shown {
        Err(Stop::Failed(unshown)) if run.error.is_none() && run.results.iter().any(is_write) => {
            terminal.warning(format_args!("the call was carried out, but {unshown}"));
            Ok(())
        }
        shown => shown,
    };
    if let Err(lost) = router.flush().await {
        terminal.warning(lost);
    }
    match &run.error {
        Some(error) if run.sent_anything() && terminal.json => Err(Stop::Reported(error.code)),
        Some(error) => Err(error.clone().into()),
        None => shown.and(lost.map_or(Ok(()), |lost| Err(Stop::Reported(lost.code)))),
    }
}

fn show_result(result: &CallResult, terminal: &Terminal) -> Outcome {
    let arguments: String = result
        .arguments
        .iter()
        .map(|(name, value)| {
            format!(
                " {name}={}",
                schemarouter::core::excerpt(&value.plain(), 60)
            )
        })
        .collect();
    terminal.note(format_args!(
        "{}.{}{arguments} · {}",
        result.tool,
        result.endpoint,
        match &result.error {
            Some(_) if result.outcome == schemarouter::Outcome::Done => "failed".to_owned(),
            _ => result.outcome.to_string(),
        }
    ));
    match result.data.kind() {
        JsonKind::Null if result.error.is_some() || result.response_bytes == 0 => {}
        JsonKind::String => terminal.text(&result.data.plain())?,
        _ => terminal.text(&result.data.pretty())?,
    }
    result
        .attachments
        .iter()
        .try_for_each(|attachment| terminal.text(attachment.text()))?;
    if !result.units.is_empty() {
        terminal.note(format_args!(
            "units: {}",
            result
                .units
                .iter()
                .map(|(path, unit)| format!("{path} in {unit}"))
                .collect::<Vec<_>>()
                .join(", ")
        ));
    }
    result
        .warnings
        .iter()
        .for_each(|warning| terminal.warning(warning));
    if let Some(next) = &result.next_page {
        let manual: String = next
            .arguments
            .iter()
            .filter_map(|(name, value)| {
                let argument = format!("{name}={}", value.plain());
                Some(format!(" --arg {}", shlex::try_quote(&argument).ok()?))
            })
            .collect();
        terminal.note(format_args!(
            "There are more pages: `--max-pages N` follows them{}{manual}",
            if manual.is_empty() { "" } else { ", or add" }
        ));
    }
    Ok(())
}

/// Whoever sits at the terminal.
struct Person {
    terminal: Terminal,
    has_agreed: bool,
}

impl Approver for Person {
    fn approve<'a>(
        &'a self,
        Pending {
            call,
            endpoint,
            effect,
        }: Pending<'a>,
    ) -> BoxFuture<'a, Result<bool>> {
        Box::pin(async move {
            if self.has_agreed {
                return Ok(true);
            }
            let spec = endpoint.spec();
            self.terminal.note(format_args!(
                "{}: {} · {effect}",
                call.route,
                method_and_path(spec.method.as_deref(), spec.path.as_deref())
            ));
            call.arguments
                .iter()
                .for_each(|(name, value)| self.terminal.note(format_args!("  {name} = {value}")));
            call.files.iter().for_each(|(name, file)| {
                self.terminal
                    .note(format_args!("  {name} = the file {}", file.name))
            });
            self.terminal
                .confirm("Send this call?".to_owned())
                .await
                .ok_or_else(|| {
                    Error::new(
                        ErrorCode::NotApproved,
                        format!(
                            "`{}` needs approval, and there is no terminal to ask at",
                            call.route
                        ),
                    )
                    .with_hint("check the call with `plan`, then pass `--yes`")
                })
        })
    }
}
