//! The time limits of `docs/limits.md`, under a paused clock. It stands still for as long as a blocking
//! task waits for the real world, and then leaps to the next deadline.
#![cfg(all(unix, feature = "mcp", feature = "openapi"))]

use std::{
    io::Read,
    net::{TcpListener, TcpStream},
    path::Path,
    time::Duration,
};

use schemarouter::{
    Call, Config, Error, ErrorCode, OpenApiSource, Router, RunOptions,
    mcp::{McpSource, Server, Template},
};
use tokio::{task::spawn_blocking, time::Instant};

/// Takes a connection and its first byte, and says nothing.
fn silent(scheme: &str) -> (String, impl FnOnce() -> TcpStream + use<>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("{scheme}://{}", listener.local_addr().unwrap());
    let hear = move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.read_exact(&mut [0]).unwrap();
        stream
    };
    (url, hear)
}

/// How `work` fails, and after how many whole seconds from when `is_under_way` returns.
async fn failure<T: Send + 'static>(
    is_under_way: impl FnOnce() -> T + Send + 'static,
    work: impl Future<Output = Option<Error>>,
) -> (ErrorCode, u64) {
    let (_held, started) = (spawn_blocking(is_under_way), Instant::now());
    (work.await.unwrap().code, started.elapsed().as_secs())
}

#[tokio::test(start_paused = true)]
async fn fetching_a_document_and_connecting() {
    for (scheme, expected) in [
        ("http", (ErrorCode::Timeout, 300)),
        ("https", (ErrorCode::Unreachable, 15)),
    ] {
        let (url, hear) = silent(scheme);
        let adding = async { Router::new().add(&OpenApiSource::new(url)).await.err() };
        assert_eq!(failure(hear, adding).await, expected);
    }
}

#[tokio::test(start_paused = true)]
async fn one_exchange_with_a_tool() {
    let (url, hear) = silent("http");
    let once = Config::parse("[retry]\nmax_attempts = 1").unwrap();
    let router = Router::builder().config(once).build();
    let tracker = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/openapi/tracker.json");
    let source = OpenApiSource::new(tracker.to_string_lossy()).base_url(url);
    router.add(&source).await.unwrap();
    let call = Call::new("tracker.users/get".parse().unwrap()).argument("username", "ada");
    let calling = async { router.call(call, &RunOptions::default()).await.error };
    assert_eq!(failure(hear, calling).await, (ErrorCode::Timeout, 60));
}

const SILENT_SERVER: &str = "read -r line; : > waiting; exec sleep 600";
const UNLISTING_SERVER: &str = r#"
    while read -r line; do
        id=$(printf %s "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
        case $line in
        *'"tools/list"'*) : > waiting; continue ;;
        *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"a","version":"1"}}' ;;
        *) reply='"error":{"code":-32601,"message":"no"}' ;;
        esac
        [ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$id" "$reply"
    done"#;

#[tokio::test(start_paused = true)]
async fn the_start_of_an_mcp_server_and_its_tool_list() {
    for (script, seconds) in [(SILENT_SERVER, 45), (UNLISTING_SERVER, 30)] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("server"), script).unwrap();
        let source = McpSource {
            name: "slow".parse().unwrap(),
            server: Server::Command {
                words: ["sh", "server"].map(|word| Template(word.into())).into(),
                env: Default::default(),
                folder: folder.path().into(),
            },
            trust_annotations: false,
        };
        let mark = folder.path().join("waiting");
        let is_waiting = move || {
            let mut looks = (0..12_000).map(|_| std::thread::sleep(Duration::from_millis(5)));
            looks.any(|()| mark.exists())
        };
        let adding = async { Router::new().add(&source).await.err() };
        assert_eq!(
            failure(is_waiting, adding).await,
            (ErrorCode::Timeout, seconds)
        );
    }
}
