//! `{"arguments", "link", "type", "body"}`: a call is written for the wire, and a server of our own answers
//! it. The next page is looked for and never followed.
#![no_main]

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    sync::{LazyLock, Mutex},
};

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use schemarouter::{Call, Config, Json, OpenApiSource, Router, RunOptions};
use schemarouter_fuzz::{block_on, mutate_json, scratch_file};

const DESCRIPTION: &str = r#"{"openapi": "3.1.0", "paths": {"/inside/{a}/{b}": {"get": {"operationId": "get",
    "parameters": [{"name": "a", "in": "path"}, {"name": "b", "in": "path", "style": "label", "explode": true},
    {"name": "page", "in": "query", "schema": {"type": "integer"}}, {"name": "cursor", "in": "query"},
    {"name": "offset", "in": "query"}, {"name": "starting_after", "in": "query", "allowReserved": true},
    {"name": "c", "in": "query", "style": "deepObject"}, {"name": "d", "in": "header"}, {"name": "e", "in": "cookie"}]}}}}"#;
const EXAMPLE: &str = r#"{"link": "</?page=2>; rel=\"next\"", "type": "application/json; charset=utf-8",
    "arguments": {"a": "x", "b": [1], "page": 1, "offset": 2, "c": {"f": 1}, "d": "y", "e": "z"},
    "body": {"data": [{"id": 1}], "has_more": true, "meta": {"next_cursor": "c", "next": "?page=2"}}}"#;

static REPLY: Mutex<String> = Mutex::new(String::new());
static REQUEST_LINE: Mutex<String> = Mutex::new(String::new());
static ROUTER: LazyLock<Router> = LazyLock::new(|| {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let source = OpenApiSource::new(scratch_file(DESCRIPTION.as_bytes()).to_string_lossy())
        .base_url(format!("http://{}", listener.local_addr().unwrap()));
    std::thread::spawn(move || serve(&listener));
    let config = Config::parse("retry.max_attempts = 1\nhealth.cooldown_seconds = 0").unwrap();
    let router = Router::builder().config(config).build();
    block_on(router.add(&source)).unwrap();
    router
});

fn serve(listener: &TcpListener) {
    for mut stream in listener.incoming().flatten() {
        let lines = BufReader::new(&stream).lines().map_while(Result::ok);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        *REQUEST_LINE.lock().unwrap() = head.into_iter().next().unwrap_or_default();
        stream.write_all(REPLY.lock().unwrap().as_bytes()).ok();
    }
}

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate_json(data, size, most, seed, EXAMPLE)
});

fuzz_target!(|text: &str| {
    let input = Json::parse(text).unwrap_or_default();
    let part = |name| input.get(name).unwrap_or_default();
    let Ok(arguments) = part("arguments").read() else {
        return;
    };
    let [link, media_type, body] =
        ["link", "type", "body"].map(|name| part(name).plain().to_string());
    *REPLY.lock().unwrap() = format!(
        "HTTP/1.1 200 OK\r\nLink: {link}\r\nContent-Type: {media_type}\r\nConnection: close\r\n\r\n{body}"
    );
    let call = Call {
        arguments,
        ..Call::new("tool.get".parse().unwrap())
    };
    REQUEST_LINE.lock().unwrap().clear();
    block_on(ROUTER.call(call, &RunOptions::default()));
    let line = REQUEST_LINE.lock().unwrap();
    if let Some(target) = line.split([' ', '?']).nth(1) {
        let segments: Vec<&str> = target.split('/').collect();
        assert!(
            matches!(segments[..], ["", "inside", a, b] if !a.is_empty() && !b.is_empty()),
            "{line}"
        );
    }
});
