//! Capturing and paging 50 MB, as a client of `schemarouter agent` sees it.

use std::{
    fmt::Write as _,
    io::{BufRead, BufReader, Write},
    process::Stdio,
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{median, percentile, product::schemarouter, timed};

const ROWS: usize = 900_000;
const CAPTURES: usize = 5;
const PAGES: usize = 500;

pub(super) fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (mut table, mut list) = (
        "time,flow,pressure,station,note\n".to_owned(),
        String::new(),
    );
    for row in 0..ROWS {
        let (flow, station) = ((row as f64 / 977.0).sin(), row % 97);
        writeln!(
            table,
            "{row},{flow:.9},{:.4},weir-{station},\"gauge read, no fault\"",
            101.0 + flow
        )?;
        write!(
            list,
            r#",{{"time":{row},"flow":{flow:.9},"station":"weir-{station}"}}"#
        )?;
    }
    let list = format!(r#"{{"items":[{}]}}"#, list.trim_start_matches(','));
    let mut service = schemarouter("home".as_ref(), &["agent", "--workspace", "workspace"])
        .current_dir(folder.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut input = service.stdin.take().context("no input")?;
    let mut output = BufReader::new(service.stdout.take().context("no output")?);
    let mut ask = |method: &str, params: &Value| -> Result<(Duration, Value)> {
        let (request, mut line) = (
            format!("{}\n", json!({"method": method, "params": params})),
            String::new(),
        );
        let (time, _) = timed(|| {
            input.write_all(request.as_bytes())?;
            Ok(output.read_line(&mut line)?)
        })?;
        let mut reply: Value = serde_json::from_str(&line)?;
        ensure!(reply["ok"] == true, "{method} failed: {line}");
        Ok((time, reply["result"].take()))
    };
    let cases = [
        ("table", &table, ROWS, json!({"view": "table"})),
        (
            "table",
            &table,
            ROWS,
            json!({"view": "series", "x_column": 0, "y_column": 1}),
        ),
        ("text", &table, table.len(), json!({"view": "text"})),
        (
            "json",
            &list,
            ROWS,
            json!({"view": "json", "pointer": "/items"}),
        ),
    ];
    for (kind, content, items, mut page) in cases {
        fs_err::write(folder.path().join("source"), content)?;
        let capture = json!({"filename": "source", "kind": kind});
        let captures = (0..CAPTURES).map(|_| ask("capture_inspection", &capture));
        let (capture_times, snapshots): (Vec<_>, Vec<_>) = captures.collect::<Result<_>>()?;
        page["resource_id"] = snapshots[0]["id"].clone();
        page["revision"] = snapshots[0]["revision"].clone();
        let pages = (0..=PAGES).map(|place| {
            page["offset"] = ((items - 1) / PAGES * place).into();
            Ok(ask("inspect_snapshot", &page)?.0)
        });
        let mut times = pages.collect::<Result<Vec<_>>>()?;
        let first = times.remove(0);
        println!(
            "{} MB as {kind}: capture {:.0} ms; first {} page {:.1} ms, then {:.2} ms, 99th \
             percentile {:.2} ms, slowest {:.2} ms",
            content.len() / 1_000_000,
            median(capture_times),
            page["view"],
            median(vec![first]),
            median(times.clone()),
            percentile(times.clone(), 99),
            percentile(times, 100),
        );
    }
    drop(input);
    ensure!(service.wait()?.success(), "the service failed");
    Ok(())
}
