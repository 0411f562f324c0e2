use serde_json::{Value, json};

use crate::site::Site;

#[tokio::test]
async fn a_batch_answers_every_line_in_order() {
    let site = Site::new().await;
    let input = "\u{feff}{\"query\": \"issues in acme/app\", \"id\": 7}\r\n\nnot \
                 json\n{\"query\": \"\"}\n{\"querry\": 1}\n{\"query\": \"get a user\", \"k\": 1}";
    let replies = |command| {
        site.pipe(&[command, "--batch", "-"], input)
            .succeeded()
            .out
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect::<Vec<Value>>()
    };
    let (plans, searches) = (replies("plan"), replies("search"));
    assert_eq!(
        (
            plans.len(),
            &plans[0]["id"],
            &plans[0]["status"],
            &plans[4]["status"]
        ),
        (5, &json!(7), &json!("ready"), &json!("needs_arguments"))
    );
    assert!(
        plans[1]["error"]["message"]
            .as_str()
            .unwrap()
            .starts_with("line 3")
            && plans[2]["error"].is_object()
            && plans[3]["error"].is_object()
    );
    assert_eq!(
        searches[4]["candidates"]
            .as_array()
            .unwrap()
            .iter()
            .map(|found| &found["route"])
            .collect::<Vec<_>>(),
        ["tracker.users/get"]
    );
}

#[tokio::test]
async fn a_denied_route_is_never_offered_and_no_flag_lifts_it() {
    let site = Site::new().await;
    site.write(
        "home/config.toml",
        "\u{feff}[policy]\r\nallow = ['tracker.*']\r\ndeny = ['*.*delete*']\r\n",
    );
    for command in ["search", "plan"] {
        assert!(
            !site
                .run(&[command, "delete issue 3 in acme/app", "--json"])
                .succeeded()
                .out
                .contains("issues/delete")
        );
    }
    assert!(
        !site
            .run(&["describe", "tracker.issues/delet"])
            .err
            .contains("issues/delete")
    );
    assert_eq!(
        site.run(&[
            "call",
            "tracker.issues/delete",
            "--allow-destructive",
            "--yes"
        ])
        .status,
        3
    );
}

#[tokio::test]
async fn explain_describe_and_eval_show_their_reasons() {
    let site = Site::new().await;
    let explained = site
        .run(&["plan", "open issues in acme/app", "--explain"])
        .out;
    assert!(
        explained.contains("state = \"open\"  ← \"open\" at 0..4")
            && explained.contains("meaning of whole"),
        "{explained}"
    );
    assert!(
        site.run(&["describe", "tracker.issues/get", "--field", "user"])
            .out
            .contains("user.company (string|null)")
    );
    let case = |query: &str, endpoint: &str| json!({"query": query, "expect": [{"tool": "tracker", "endpoint": endpoint}]});
    let cases = site.write(
        "cases.jsonl",
        format!(
            "{}\n{}\n",
            case("issues in acme/app", "issues/list"),
            case("get user @ada", "issues/get")
        ),
    );
    let report = site.run(&["eval", &cases, "--json"]).json();
    assert_eq!(
        (report["recall@1"].as_f64(), &report["misses"][0]["line"]),
        (Some(0.5), &json!(2))
    );
}

#[tokio::test]
async fn wrong_usage_is_status_two_also_in_json() {
    let site = Site::new().await;
    for arguments in [
        &["plan", "--json", " "][..],
        &["plan", "--json"],
        &["call", "--json", "nodot"],
        &["search", "x", "--json", "-k", "0"],
    ] {
        let ran = site.run(arguments);
        assert_eq!(
            (ran.status, &ran.json()["error"]["code"]),
            (2, &json!("usage")),
            "{ran:?}"
        );
    }
}

#[tokio::test]
async fn the_demo_answers_refuses_and_saves_bytes_without_a_home() {
    let site = Site::empty().await;
    let story = site.run(&["demo", "--json"]).succeeded().json();
    assert_eq!(
        story["requests"][0]["results"][0]["data"]["band_gap"],
        json!(1.42)
    );
    assert_eq!(story["requests"][3]["results"][0]["outcome"], "not_sent");
    assert!(
        story["result_bytes"].as_u64().unwrap() * 10 < story["response_bytes"].as_u64().unwrap()
            && !site.home().exists()
    );
}
