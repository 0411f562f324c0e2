//! `health`.

use schemarouter::{Error, ErrorCode, Home, inspect::ProbeView};
use serde::Serialize;

use crate::{
    exit::{Outcome, Stop},
    terminal::Terminal,
};

#[derive(Serialize)]
struct Report {
    probes: Vec<Finding>,
}

#[derive(Serialize)]
struct Finding {
    #[serde(flatten)]
    probe: ProbeView,
    message: Option<String>,
}

pub(super) async fn health(home: &Home, terminal: &Terminal) -> Outcome {
    let found = home.untraced()?.build().check_health().await;
    if found.is_empty() {
        return Err(Error::new(ErrorCode::Usage, "config.toml has no probe")
            .with_hint("add `[[probe]]` with `call = \"TOOL.ENDPOINT\"`, a read that is cheap")
            .into());
    }
    let finding = |(probe, error): (ProbeView, Option<Error>)| Finding {
        probe,
        message: error.map(|error| error.message),
    };
    let report = Report {
        probes: found.into_iter().map(finding).collect(),
    };
    terminal.show(&report, |page, report| {
        for Finding { probe, message } in &report.probes {
            let cause = message
                .as_ref()
                .map(|message| format!(" · {message}"))
                .unwrap_or_default();
            page.line(format_args!(
                "- {}: {} · covers {}{cause}",
                probe.name, probe.status, probe.covers
            ));
        }
    })?;
    match report
        .probes
        .iter()
        .any(|finding| finding.message.is_some())
    {
        true => Err(Stop::Reported(ErrorCode::Unavailable)),
        false => Ok(()),
    }
}
