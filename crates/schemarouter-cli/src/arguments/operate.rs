//! The arguments of `inspect`, `dashboard` and `prune`.

use std::path::PathBuf;

use clap::{Args, Subcommand};
use jiff::{Span, SpanRelativeTo, Timestamp, civil::DateTime, tz::TimeZone};
use schemarouter::{
    ToolKey,
    core::{RoutePattern, RunFilter, RunId},
};

#[derive(Debug, Subcommand)]
pub(crate) enum Inspect {
    /// Every tool and endpoint
    #[command(after_help = "Example:\n  schemarouter inspect registry --json")]
    Registry,
    /// One tool in detail, with its compatibility report
    #[command(after_help = "Example:\n  schemarouter inspect tool github")]
    Tool { key: ToolKey },
    /// Stored runs, newest first
    #[command(
        after_help = "Example:\n  schemarouter inspect traces --failed --route 'github.*' --since \
                      2h"
    )]
    Traces(Traces),
    /// The events of one run
    #[command(after_help = "Example:\n  schemarouter inspect trace 1a2f4c7e9b05d3c81f6a20e47b9")]
    Trace { run_id: String },
}

#[derive(Debug, Args)]
pub(crate) struct Traces {
    /// Only runs that ended
    #[arg(long, conflicts_with = "incomplete")]
    complete: bool,
    /// Only runs that are under way, or whose process died
    #[arg(long, conflicts_with_all = ["failed", "succeeded"])]
    incomplete: bool,
    /// Only runs that ended with an error
    #[arg(long, conflicts_with = "succeeded")]
    failed: bool,
    /// Only runs that ended without one
    #[arg(long)]
    succeeded: bool,
    /// Only runs of this route or tool; `*` matches any characters
    #[arg(long, value_name = "PATTERN")]
    route: Option<String>,
    /// Only runs that began at this time or later: a date, a time, or an age such as `2h`
    #[arg(long, value_name = "TIME", value_parser = time)]
    since: Option<Timestamp>,
    /// Only runs that began before this time
    #[arg(long, value_name = "TIME", value_parser = time)]
    until: Option<Timestamp>,
    /// How many runs a page holds
    #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Start after this run, the last of the page before
    #[arg(long, value_name = "RUN_ID")]
    after: Option<String>,
}

#[derive(Debug, Args)]
pub(crate) struct Dashboard {
    /// The registry to show [default: the home's]
    #[arg(long, value_name = "FILE")]
    pub(crate) registry: Option<PathBuf>,
    /// The trace store to show [default: the home's, unless --registry is given]
    #[arg(long, value_name = "FILE")]
    pub(crate) traces: Option<PathBuf>,
    /// The HTML file to write
    #[arg(long, value_name = "FILE")]
    pub(crate) output: PathBuf,
}

#[derive(Debug, Args)]
pub(crate) struct Prune {
    /// Forget the runs that began before this time: a date, a time, or an age such as `30d`
    #[arg(long, visible_alias = "older-than", value_name = "TIME", value_parser = time)]
    pub(crate) before: Timestamp,
    /// The trace store [default: the home's]
    #[arg(long, value_name = "FILE")]
    pub(crate) db: Option<PathBuf>,
}

impl From<Traces> for RunFilter {
    fn from(flags: Traces) -> Self {
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        Self {
            complete: either(flags.complete || flags.succeeded, flags.incomplete),
            failed: either(flags.failed, flags.succeeded),
            route: flags.route.as_deref().map(RoutePattern::or_tool),
            since: flags.since,
            until: flags.until,
            after: flags.after.map(|id| RunId(id.into())),
            limit: Some(flags.limit as usize),
        }
    }
}

/// A time with an offset, a date or time in UTC, or an age.
fn time(text: &str) -> Result<Timestamp, String> {
    let in_utc = |_| TimeZone::UTC.to_timestamp(text.parse::<DateTime>()?);
    let ago = |_| {
        Timestamp::now().checked_sub(
            text.parse::<Span>()?
                .abs()
                .to_duration(SpanRelativeTo::days_are_24_hours())?,
        )
    };
    let time = text.parse().or_else(in_utc).or_else(ago);
    time.map_err(|_| {
        "write a date such as 2027-01-31, a time such as 2027-01-31T14:00:00Z, or an age such as \
         90m, 12h, 30d or 2w"
            .to_owned()
    })
}
