//! Each operation at a usual size and at ten times that, with inputs that grow in one direction each.

use std::{fmt::Write as _, path::Path, time::Duration};

use anyhow::Result;
use schemarouter::Json;
use serde_json::{Map, Value, json};

use super::{
    median_of,
    product::{self, Session, schemarouter},
    shop::Shop,
    timed,
};

/// Milliseconds and peak megabytes, by operation.
type Costs = Vec<(&'static str, (f64, u64))>;
type Case = fn(usize, &Path) -> Result<Costs>;

const CASES: [(&str, usize, Case); 9] = [
    ("endpoints", 1_000, endpoints),
    ("parameters of one endpoint", 200, parameters),
    ("fields of one reply", 1_000, fields),
    ("schemas that refer to one another", 500, schemas),
    ("choices of one parameter", 2_000, choices),
    ("words of a request", 1_000, words),
    ("calls that are held for citing", 3_000, held),
    ("rows of a table", 90_000, rows),
    ("bytes of a reply", 1_000_000, reply),
];
const WORDS: [&str; 24] = [
    "account", "basket", "carrier", "depot", "engine", "folder", "garden", "harbor", "invoice",
    "journal", "kitchen", "ledger", "member", "notice", "order", "parcel", "quota", "ticket",
    "school", "tenant", "union", "vendor", "wallet", "zone",
];

pub(super) fn run() -> Result<()> {
    for (what, usual, case) in CASES {
        let costs = |size| case(size, tempfile::tempdir()?.path());
        for ((work, small), (_, large)) in costs(usual)?.into_iter().zip(costs(usual * 10)?) {
            println!(
                "{usual} {what}, then ten times: {work} {:.1} and {:.1} ms ({:.1}×), {} and {} MB",
                small.0,
                large.0,
                large.0 / small.0,
                small.1,
                large.1
            );
        }
    }
    Ok(())
}

/// A different name for each number.
fn name(number: usize) -> String {
    let word = |place: u32| WORDS[number / WORDS.len().pow(place) % WORDS.len()];
    [word(0), word(1), word(2), word(3)].join("_")
}

fn record(members: impl Iterator<Item = (String, Value)>) -> Value {
    json!({"type": "object", "properties": members.collect::<Map<_, _>>()})
}

fn plain_record(fields: usize) -> Value {
    record((0..fields).map(|number| (name(number), json!({"type": "string"}))))
}

fn read(summary: &str, parameters: Value, output: &Value) -> Json {
    let found = json!({"description": "", "content": {"application/json": {"schema": output}}});
    let responses = json!({"200": found});
    json!({"get": {"summary": summary, "parameters": parameters, "responses": responses}}).into()
}

/// Imports a description, and uses it.
fn described(home: &Path, paths: Json, schemas: Json, query: &str) -> Result<Costs> {
    let (file, page) = (home.join("api.json"), home.join("page.html"));
    // As text, which keeps this process small.
    let description = Json::object([
        ("openapi", "3.1.0".into()),
        ("info", json!({"title": "api", "version": "1"}).into()),
        ("paths", paths),
        ("components", Json::object([("schemas", schemas)])),
    ]);
    fs_err::write(&file, description.to_string())?;
    let (file, page) = (file.to_string_lossy(), page.to_string_lossy());
    let commands: [(_, &[&str]); 5] = [
        ("add", &["add", "openapi", &file, "--replace"]),
        ("refresh", &["refresh", "api"]),
        ("plan", &["plan", query]),
        ("inspect", &["inspect", "tool", "api"]),
        ("dashboard", &["dashboard", "--output", &page]),
    ];
    let measure = |(work, arguments)| Ok((work, product::measure(home, arguments)?));
    commands.into_iter().map(measure).collect()
}

fn one_read(home: &Path, parameters: Value, output: &Value, schemas: Value) -> Result<Costs> {
    let paths = Json::object([("/orders", read("List orders", parameters, output))]);
    described(home, paths, schemas.into(), "list orders")
}

fn endpoints(count: usize, home: &Path) -> Result<Costs> {
    let id = json!([{"name": "id", "in": "path", "required": true, "schema": {"type": "string"}}]);
    let output = record([("id".to_owned(), json!({"type": "string"}))].into_iter());
    let paths = (0..count).map(|number| {
        let (name, is_list) = (name(number / 2), number % 2 == 0);
        let summary = name.replace('_', " ");
        match is_list {
            true => (format!("/{name}"), read(&summary, json!([]), &output)),
            false => (
                format!("/{name}/{{id}}"),
                read(&summary, id.clone(), &output),
            ),
        }
    });
    let query = "get basket account account account 12";
    described(home, Json::object(paths), json!({}).into(), query)
}

fn parameters(count: usize, home: &Path) -> Result<Costs> {
    let one = |number| json!({"name": name(number), "in": "query", "schema": {"type": "string"}});
    one_read(home, (0..count).map(one).collect(), &json!({}), json!({}))
}

fn fields(count: usize, home: &Path) -> Result<Costs> {
    one_read(home, json!([]), &plain_record(count), json!({}))
}

fn schemas(count: usize, home: &Path) -> Result<Costs> {
    let link = |to: usize| json!({"$ref": format!("#/components/schemas/{}", name(to % count))});
    let one = |number: usize| {
        let targets = [number + 1, number * 7 + 3, number * 31 + 5];
        let members = targets.into_iter().map(|to| (name(to % count), link(to)));
        (name(number), record(members))
    };
    one_read(home, json!([]), &link(0), (0..count).map(one).collect())
}

fn choices(count: usize, home: &Path) -> Result<Costs> {
    let schema = json!({"enum": (0..count).map(name).collect::<Value>()});
    let parameters = json!([{"name": "kind", "in": "query", "schema": schema}]);
    one_read(home, parameters, &json!({}), json!({}))
}

fn words(count: usize, home: &Path) -> Result<Costs> {
    one_read(home, json!([]), &plain_record(20), json!({}))?;
    let names: Vec<_> = (0..count / 4).map(name).collect();
    let query = format!("list orders {}", names.join(" and ").replace('_', " "));
    Ok(vec![(
        "search",
        product::measure(home, &["search", &query])?,
    )])
}

fn reply(bytes: usize, _: &Path) -> Result<Costs> {
    let shop = Shop::open(bytes, Duration::ZERO)?;
    let workspace = shop.home().join("kept").display().to_string();
    let call = |options: &[&str]| {
        product::measure(shop.home(), &[&["call", "shop.items"], options].concat())
    };
    let mut session = Session::start(schemarouter(shop.home(), &["serve"]))?;
    let (time, ()) = timed(|| {
        let reply = session.call("call_tool", &json!({"route": "shop.items"}))?;
        let reply: Value = serde_json::from_str(reply)?;
        let result = &reply["result"]["structuredContent"]["more"]["result"];
        let find = json!({"result": result, "find": "item"});
        session.call("read_result", &find).map(drop)
    })?;
    Ok(vec![
        ("call", call(&[])?),
        ("call for a field", call(&["--field", "items.name"])?),
        ("call and keep", call(&["--keep", &workspace])?),
        ("call and find over MCP", served(time, session)?),
    ])
}

fn held(calls: usize, home: &Path) -> Result<Costs> {
    let shop = Shop::open(100, Duration::ZERO)?;
    let serve = ["serve", "--workspace", &home.to_string_lossy()];
    let mut session = Session::start(schemarouter(shop.home(), &serve))?;
    let call = json!({"route": "shop.items"});
    let (time, ()) =
        timed(|| (0..calls).try_for_each(|_| session.call("call_tool", &call).map(drop)))?;
    let (home, page) = (shop.home(), home.join("page.html").display().to_string());
    Ok(vec![
        ("the calls", served(time, session)?),
        (
            "their traces",
            product::measure(home, &["inspect", "traces"])?,
        ),
        (
            "dashboard",
            product::measure(home, &["dashboard", "--output", &page])?,
        ),
    ])
}

fn rows(count: usize, home: &Path) -> Result<Costs> {
    let (mut table, file) = ("number,name\n".to_owned(), home.join("table.csv"));
    (0..count).try_for_each(|number| writeln!(table, "{number},{}", name(number)))?;
    fs_err::write(&file, table)?;
    let config = format!("[evidence]\nfolders = [{}]\n", json!(home));
    fs_err::write(home.join("config.toml"), config)?;
    let serve = [
        "serve",
        "--workspace",
        &home.join("kept").display().to_string(),
    ];
    let mut session = Session::start(schemarouter(home, &serve))?;
    let time = median_of(|| {
        let reply = session.call("capture_file", &json!({"filename": file, "kind": "table"}))?;
        anyhow::ensure!(reply.contains(r#""isError":false"#), "{reply}");
        Ok(())
    })?;
    Ok(vec![("capture", (time, session.end()?))])
}

fn served(time: Duration, session: Session) -> Result<(f64, u64)> {
    Ok((time.as_secs_f64() * 1e3, session.end()?))
}
