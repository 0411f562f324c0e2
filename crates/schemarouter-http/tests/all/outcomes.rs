use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    time::{Duration, Instant},
};

use schemarouter_core::{Effect, Error, ErrorCode, Failure, Host, Outcome, Payload};
use schemarouter_http::{Body, Client, Method, Request, Response, Url};
use wiremock::{
    Mock, MockServer, ResponseTemplate,
    matchers::{body_string, method, path},
};

fn request(server: &str, method: Method, effect: Effect) -> Request {
    let url = Url::parse(server).unwrap().join("/start").unwrap();
    Request {
        effect,
        ..Request::new(method, url, 4096)
    }
}

async fn send(request: Request) -> Result<Response, Failure> {
    Client::new(request.url.clone(), Vec::new(), Host::default())
        .unwrap()
        .send(request)
        .await
}

fn unreadable(response: Response) -> Error {
    match response.reply.payload {
        Payload::Unreadable(error) => error,
        other => panic!("{other:?}"),
    }
}

/// Answers `/start` with `status`, a bare GET of `/result` with text, and the rest with 404.
async fn answering(status: u16, location: &str) -> MockServer {
    let server = MockServer::start().await;
    Mock::given(path("/start"))
        .respond_with(ResponseTemplate::new(status).insert_header("location", location))
        .mount(&server)
        .await;
    Mock::given(path("/result"))
        .and(method("GET"))
        .and(body_string(""))
        .respond_with(ResponseTemplate::new(200).set_body_string("made"))
        .mount(&server)
        .await;
    server
}

/// Answers one request with `text`, and then hangs up or falls silent.
fn saying(text: &'static str, hangs_up: bool) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        let (stream, _) = listener.accept().unwrap();
        let mut lines = BufReader::new(&stream).lines().map_while(Result::ok);
        lines.find(String::is_empty);
        (&stream).write_all(text.as_bytes()).unwrap();
        if !hangs_up {
            lines.for_each(drop);
        }
    });
    format!("http://{address}")
}

const HALF_A_REPLY: &str = "HTTP/1.1 201 Created\r\ncontent-length: 20\r\n\r\n{";

#[tokio::test]
async fn the_effect_and_not_the_method_says_what_a_failure_means() {
    let elsewhere = MockServer::start().await;
    for (method, effect, status, location, outcome) in [
        (Method::GET, Effect::Unclassified, 500, "", Outcome::Unknown),
        (
            Method::GET,
            Effect::Destructive,
            302,
            "/gone",
            Outcome::Unknown,
        ),
        (
            Method::GET,
            Effect::Mutating,
            302,
            "/start",
            Outcome::Unknown,
        ),
        (
            Method::GET,
            Effect::Mutating,
            302,
            &elsewhere.uri(),
            Outcome::Unknown,
        ),
        (Method::GET, Effect::Mutating, 307, "/gone", Outcome::Done),
        (Method::GET, Effect::ReadOnly, 302, "/gone", Outcome::Done),
        (Method::POST, Effect::ReadOnly, 500, "", Outcome::Done),
        (Method::POST, Effect::ReadOnly, 303, "/gone", Outcome::Done),
    ] {
        let server = answering(status, location).await;
        let failure = send(request(&server.uri(), method, effect))
            .await
            .unwrap_err();
        assert_eq!(failure.outcome, outcome, "{effect} {status} {location}");
    }
}

#[tokio::test]
async fn a_broken_body_fails_a_read_and_not_a_write() {
    let write = request(&saying(HALF_A_REPLY, true), Method::GET, Effect::Mutating);
    assert_eq!(
        unreadable(send(write).await.unwrap()).code,
        ErrorCode::Transport
    );
    let read = request(&saying(HALF_A_REPLY, true), Method::POST, Effect::ReadOnly);
    assert!(send(read).await.unwrap_err().retry_after.is_some());
}

#[tokio::test]
async fn a_303_is_followed_with_a_get() {
    for effect in [Effect::ReadOnly, Effect::Mutating] {
        let server = answering(303, "/result").await;
        let mut post = request(&server.uri(), Method::POST, effect);
        post.body = Body::Bytes {
            media_type: "text/plain".into(),
            content: b"order".as_slice().into(),
        };
        assert_eq!(
            send(post).await.unwrap().reply.payload,
            Payload::Text("made".into())
        );
    }
}

#[tokio::test]
async fn a_result_that_cannot_be_read_is_reported_by_its_location() {
    let elsewhere = MockServer::start().await;
    for location in [
        "/gone".to_owned(),
        format!("{}/orders?id=7", elsewhere.uri()),
    ] {
        let server = answering(303, &location).await;
        let write = request(&server.uri(), Method::POST, Effect::Mutating);
        let error = unreadable(send(write).await.unwrap());
        assert!(error.message.contains(&location), "{error}");
    }
    let server = answering(303, &format!("{}/found", elsewhere.uri())).await;
    let read = request(&server.uri(), Method::POST, Effect::ReadOnly);
    assert!(
        send(read)
            .await
            .unwrap_err()
            .error
            .message
            .contains("/found")
    );
    assert!(elsewhere.received_requests().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_write_that_succeeded_stays_so_when_its_result_stalls() {
    let see_other = "HTTP/1.1 303 See Other\r\nlocation: /result\r\ncontent-length: 0\r\n\r\n";
    for answer in [HALF_A_REPLY, see_other] {
        let mut write = request(&saying(answer, false), Method::POST, Effect::Mutating);
        write.deadline = Some(Instant::now() + Duration::from_millis(100));
        assert_eq!(
            unreadable(send(write).await.unwrap()).code,
            ErrorCode::Timeout
        );
    }
}
