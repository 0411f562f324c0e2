//! Help and completions, for every command there is.

use crate::site::Site;

/// The commands that `--help` lists under `words`, and those under them.
fn commands(site: &Site, words: &[&str]) -> Vec<(String, String)> {
    let help = site.run(&[words, &["--help"]].concat()).succeeded().out;
    let listed = help
        .split("Commands:\n")
        .nth(1)
        .unwrap_or_default()
        .split("\n\n")
        .next()
        .unwrap();
    let names = listed
        .lines()
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let inner: Vec<_> = names
        .filter(|name| *name != "help")
        .flat_map(|name| commands(site, &[words, &[name]].concat()))
        .collect();
    if inner.is_empty() {
        vec![(words.join(" "), help)]
    } else {
        inner
    }
}

#[tokio::test]
async fn every_command_has_an_example_a_completion_and_a_line_in_the_manual() {
    let site = Site::empty().await;
    let manual = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../docs/commands.md"
    ))
    .unwrap();
    let (all, script) = (
        commands(&site, &[]),
        site.run(&["completions", "bash"]).succeeded().out,
    );
    assert!(all.len() > 30);
    for (command, help) in all {
        let last = command.rsplit(' ').next().unwrap();
        assert!(
            help.contains(&format!("schemarouter {command}")) && help.contains("Example"),
            "{help}"
        );
        assert!(script.contains(last), "{command}");
        assert!(
            manual.contains(&format!("`{command}")) || manual.contains(&format!("`{last}")),
            "{command}"
        );
    }
}

#[tokio::test]
async fn a_mistyped_name_gets_the_nearest() {
    let site = Site::new().await;
    let cases = [
        ("serch issues", "'search'"),
        ("plan issues --explian", "'--explain'"),
        ("plan issues --tool trackr", "`tracker`?"),
        ("trust trackr", "`tracker`?"),
        ("inspect tool trackr", "`tracker`?"),
        ("describe tracker.user/get", "`tracker.users/get`?"),
        (
            "describe tracker.issues/get --field user.logn",
            "`user.login`?",
        ),
        ("call tracker.users/get --arg usrname=ann", "`username`?"),
    ];
    for (typed, meant) in cases {
        let ran = site.run(&typed.split(' ').collect::<Vec<_>>());
        assert!(ran.status == 2 && ran.err.contains(meant), "{ran:?}");
    }
}

#[tokio::test]
async fn a_mistyped_setting_gets_the_way_out() {
    let site = Site::new().await;
    let cases = [
        ("[polcy]", "`policy`?"),
        ("[gateway]\nresult_byte = 1", "`result_bytes`?"),
        ("[decision]\nbackend = 'olama'", "`ollama`?"),
        ("[route]\nmatch = 'a.b'", "write `[[route]]`"),
        (
            "[[route]]\nmatch = 'trackr.*'\neffect = 'destructive'",
            "guards nothing; did you mean `tracker`?",
        ),
        (
            "[policy]\ndeny = ['tracker.user/get']",
            "`tracker.users/get`?",
        ),
    ];
    for (config, way_out) in cases {
        site.write("home/config.toml", config);
        let ran = site.run(&["call", "tracker.users/get"]);
        assert!(ran.err.contains(way_out), "{ran:?}");
    }
}
