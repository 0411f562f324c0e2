//! Retries, hooks, traces and files, as an operator meets them.

use std::{fs, process::Command, time::Duration};

use serde_json::Value;
use wiremock::{Mock, MockServer, ResponseTemplate, matchers::any};

use crate::site::{Site, TOKEN, TRACKER};

const READ: [&str; 8] = [
    "call",
    "tracker.issues/get",
    "--arg",
    "owner=acme",
    "--arg",
    "repo=app",
    "--arg",
    "issue_number=7",
];
const ISSUE: &str = r#"{"id": 7, "number": 7, "title": "Leaks", "state": "open"}"#;

fn listed(site: &Site, flags: &[&str]) -> Vec<String> {
    let page = site
        .run(&[&["--json", "inspect", "traces"], flags].concat())
        .succeeded()
        .json();
    page["traces"]
        .as_array()
        .unwrap()
        .iter()
        .map(|run| run["run_id"].as_str().unwrap().to_owned())
        .collect()
}

fn event_names(site: &Site, run: &str) -> String {
    let trace = site
        .run(&["--json", "inspect", "trace", run])
        .succeeded()
        .json();
    let names = trace["events"]
        .as_array()
        .unwrap()
        .iter()
        .map(|event| event["event"].as_str().unwrap());
    names.collect::<Vec<_>>().join(" ")
}

fn in_background(site: &Site, arguments: &[&str]) -> std::process::Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_schemarouter"));
    command
        .env("SCHEMAROUTER_HOME", site.home())
        .env("TRACKER_TOKEN", TOKEN)
        .args(arguments);
    command
        .stdout(std::process::Stdio::null())
        .stderr(std::process::Stdio::null())
        .spawn()
        .unwrap()
}

#[tokio::test]
async fn a_busy_server_is_asked_again_and_then_its_mirror() {
    let (site, mirror) = (Site::new().await, MockServer::start().await);
    site.answer(503, "{}").await;
    Mock::given(any())
        .respond_with(ResponseTemplate::new(200).set_body_raw(ISSUE, "application/json"))
        .mount(&mirror)
        .await;
    site.run(&[
        "add",
        "openapi",
        TRACKER,
        "--name",
        "mirror",
        "--base-url",
        &mirror.uri(),
    ])
    .succeeded();
    site.write(
        "home/config.toml",
        "retry = { max_attempts = 2, initial_backoff_seconds = 0 }\n[[route]]\nmatch = \
         'tracker.*'\nfallback = ['mirror.*']",
    );
    let run = site
        .run(&[&["--json"], &READ[..]].concat())
        .succeeded()
        .json();
    assert_eq!(
        (&run["results"][0]["tool"], site.requests().await.len()),
        (&Value::from("mirror"), 2)
    );
    assert!(
        !mirror.received_requests().await.unwrap()[0]
            .headers
            .contains_key("authorization")
    );
    assert_eq!(
        event_names(&site, run["run_id"].as_str().unwrap()),
        "run.start tool.start tool.retry tool.error tool.fallback tool.start tool.end run.end"
    );
    let hook = "[[hook]]\nmatch = 'tracker.*'\nafter = ['sh', '-c', '! grep -q \
                Leaks']\n[budget]\nper_tool_calls = { trackr = 1 }";
    site.write(
        "home/config.toml",
        format!(
            "retry.max_attempts = 1\n[[route]]\nmatch = 'tracker.*'\nfallback = \
             ['mirror.*']\n{hook}"
        ),
    );
    let ran = site.run(&READ);
    assert!(
        ran.status == 1
            && !ran.out.contains("Leaks")
            && ran.err.contains("`trackr.*` in config.toml fits no route"),
        "{ran:?}"
    );
}

#[cfg(unix)]
#[tokio::test]
async fn a_program_as_a_hook_sees_the_call_and_fails_closed() {
    let site = Site::new().await;
    site.answer(200, ISSUE).await;
    for (hook, status, told, sent) in [
        (
            r#"before = ["sh", "-c", "grep -o acme >&2; exit 1"]"#,
            3,
            "refuses `tracker.issues/get`: acme",
            0,
        ),
        (r#"before = ["no-such-program"]"#, 3, "cannot be run", 0),
        (
            "before = ['sleep', '60']\ntimeout_seconds = 0.1",
            3,
            "did not end",
            0,
        ),
        ("before = ['false']\nmatch = 'tracker.*/list'", 0, "", 1),
        (
            r#"after = ["sh", "-c", "! grep -q Leaks"]"#,
            3,
            "exit status: 1",
            2,
        ),
        (
            "before = ['sh', '-c', 'sleep 20 & exit 0']\ntimeout_seconds = 10",
            0,
            "",
            3,
        ),
    ] {
        site.write("home/config.toml", format!("[[hook]]\n{hook}"));
        let ran = site.run(&READ);
        assert_eq!(
            (
                ran.status,
                site.requests().await.len(),
                ran.out.contains("Leaks")
            ),
            (status, sent, status == 0),
            "{ran:?}"
        );
        assert!(ran.err.contains(told), "{ran:?}");
    }
}

#[tokio::test]
async fn traces_are_filtered_paged_and_pruned() {
    let site = Site::new().await;
    for status in [200, 404, 200] {
        site.answer(status, ISSUE).await;
        site.run(&[&READ[..], &["--include-payloads"]].concat());
    }
    assert_eq!(site.run(&["run", "bake a cake"]).status, 4);
    assert!(!site.stores("cake"));
    let all = listed(&site, &[]);
    let pick = |places: &[usize]| {
        places
            .iter()
            .map(|&place| all[place].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(listed(&site, &["--failed"]), pick(&[0, 2]));
    assert_eq!(
        listed(&site, &["--succeeded", "--since", "1h"]),
        pick(&[1, 3])
    );
    assert_eq!(
        listed(
            &site,
            &["--route", "tracker", "--limit", "1", "--after", &all[1]]
        ),
        pick(&[2])
    );
    assert_eq!(listed(&site, &["--route", "*/list"]), pick(&[]));
    assert_eq!(listed(&site, &["--until", "2020-02-29"]), pick(&[]));
    assert!(
        site.run(&["inspect", "traces", "--limit", "3"])
            .out
            .ends_with(&format!("`--after {}`.\n", all[2]))
    );
    for wrong in [
        &["traces", "--after", "nope"][..],
        &["traces", "--since", "yesterday"],
        &["trace", "nope"],
    ] {
        assert_eq!(
            site.run(&[&["inspect"], wrong].concat()).status,
            2,
            "{wrong:?}"
        );
    }
    assert_eq!(
        site.run(&["--json", "prune", "--before", "1d"]).json()["pruned"],
        0
    );
    assert!(site.stores("Leaks"));
    assert_eq!(
        site.run(&["--json", "prune", "--before", "0s"]).json()["pruned"],
        4
    );
    assert!(!site.stores("Leaks"));
    site.run(&["run", "bake a cake", "--include-payloads"]);
    assert!(site.stores("cake"));
}

#[tokio::test]
async fn a_process_killed_during_a_write_leaves_an_incomplete_trace() {
    let site = Site::new().await;
    Mock::given(any())
        .respond_with(ResponseTemplate::new(201).set_delay(Duration::from_secs(600)))
        .mount(&site.server)
        .await;
    let mut child = in_background(
        &site,
        &[
            &[
                "call",
                "tracker.issues/create",
                "--allow-mutations",
                "--arg",
                "title=x",
            ],
            &READ[2..6],
        ]
        .concat(),
    );
    while site.requests().await.is_empty() {
        assert_eq!(child.try_wait().unwrap(), None);
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(listed(&site, &["--complete"]).is_empty());
    assert_eq!(
        event_names(&site, &listed(&site, &["--incomplete"])[0]),
        "run.start tool.start"
    );
}

#[tokio::test]
async fn a_process_killed_during_add_leaves_the_old_registry_or_the_new() {
    let site = Site::new().await;
    let endpoints: Vec<_> = (0..1500).map(|place| serde_json::json!({"name": format!("e{place}"), "description": "x".repeat(2000)})).collect();
    let file = site.write(
        "big.json",
        serde_json::json!({"name": "tracker", "endpoints": endpoints}).to_string(),
    );
    let count = || {
        site.run(&["--json", "inspect", "registry"])
            .succeeded()
            .json()["tools"][0]["endpoints"]
            .as_array()
            .unwrap()
            .len()
    };
    let (old, log) = (count(), site.home().join("registry.sqlite3-wal"));
    // The transaction outgrows SQLite's cache, so the log grows while it is still open.
    for written in [1, 500_000, 2_000_000] {
        let mut child = in_background(&site, &["add", "tools", &file, "--replace"]);
        while child.try_wait().unwrap().is_none()
            && log.metadata().map_or(0, |log| log.len()) < written
        {
            std::thread::sleep(Duration::from_micros(200));
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([old, 1500].contains(&count()));
    }
    site.run(&["search", "issue"]).succeeded();
}

#[tokio::test]
async fn files_that_are_not_ours_are_refused_and_left_as_they_are() {
    let site = Site::new().await;
    let registry = site.home().join("registry.sqlite3");
    let whole = fs::read(&registry).unwrap();
    let mut newer = whole.clone();
    newer[63] = 99;
    let page = site.home().join("page.html").display().to_string();
    for (bytes, cause) in [
        (b"a,b\n1,2\n".repeat(40), "is not an SQLite database"),
        (whole[..whole.len() / 2].to_vec(), "is damaged"),
        (newer, "a newer SchemaRouter"),
    ] {
        let file = site.write("other.sqlite3", &bytes);
        for command in [
            &["inspect", "registry", "--db", &file][..],
            &["dashboard", "--registry", &file, "--output", &page],
        ] {
            let ran = site.run(command);
            assert!(ran.status == 1 && ran.err.contains(cause), "{ran:?}");
        }
        assert_eq!(site.run(&["import", &file]).status, 1);
        assert_eq!(
            site.run(&["prune", "--before", "1d", "--db", &file]).status,
            1
        );
        assert_eq!(fs::read(file).unwrap(), bytes);
    }
    let (registry, missing) = (
        registry.display().to_string(),
        site.home().join("missing").display().to_string(),
    );
    assert!(
        site.run(&["inspect", "traces", "--db", &registry])
            .err
            .contains("is not a SchemaRouter trace store")
    );
    for command in [
        &["inspect", "traces", "--db", &missing][..],
        &["prune", "--before", "1d", "--db", &missing],
        &["dashboard", "--traces", &missing, "--output", &page],
        &["dashboard", "--output", &registry],
        &["import", &missing],
    ] {
        assert_eq!(site.run(command).status, 2, "{command:?}");
    }
    assert_eq!(fs::read(registry).unwrap(), whole);
    assert!(!fs::exists(missing).unwrap() && !fs::exists(page).unwrap());
}

#[tokio::test]
async fn escapes_in_a_trace_stay_text() {
    let site = Site::new().await;
    site.answer(400, r#""\u001b]0;owned\u0007\u202e""#).await;
    let plan = site
        .run(&["--json", "plan", "get user ada"])
        .out
        .replace("users/get", r"\u001b[2J");
    site.pipe(&["run", "--plan", "-"], &plan);
    site.run(&[&READ[..], &["--include-payloads"]].concat());
    let shown = site.run(&["inspect", "traces"]).out
        + &site.run(&["inspect", "trace", &listed(&site, &[])[0]]).out;
    assert!(
        shown.contains(r"\u001b[2J") && shown.contains(r"\u001b]0;owned\u0007\u202e"),
        "{shown}"
    );
    assert!(!shown.contains(['\u{1b}', '\u{7}', '\u{202e}']));
}

#[tokio::test]
async fn the_dashboard_replaces_a_page_and_no_other_markup() {
    let site = Site::new().await;
    for (content, status) in [("<project/>", 2), ("<!DOCTYPE html><p>", 0), ("", 0)] {
        let ran = site.run(&["dashboard", "--output", &site.write("out", content)]);
        assert_eq!(ran.status, status, "{content}");
    }
}
