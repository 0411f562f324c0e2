use std::{io::Read, sync::Arc, time::Duration};

use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use flate2::{Compression, read::GzEncoder};
use schemarouter_core::{ErrorCode, Failure, Host, Outcome, Payload};
use schemarouter_http::{Client, Credential, Method, Placement, Request, Response, Url};
use wiremock::{
    Mock, MockServer, ResponseTemplate,
    matchers::{any, body_string, header, path},
};

const CLIENT_ID: &str = "0123456789abcdef0123456789abcdef";
const SECRET: &str = "user:s3cret/value";

fn client(server: &str, placement: Placement) -> Client {
    let host = Host {
        credentials: Arc::new(|_| Some(SECRET.to_owned())),
        ..Host::default()
    };
    Client::new(
        server.parse().unwrap(),
        vec![Credential::new("KEY", placement).unwrap()],
        host,
    )
    .unwrap()
}

async fn send(client: &Client, method: Method) -> Result<Response, Failure> {
    client
        .send(Request::new(
            method,
            client.base().join("/start").unwrap(),
            4096,
        ))
        .await
}

async fn answering(response: ResponseTemplate) -> MockServer {
    let server = MockServer::builder().start().await;
    Mock::given(path("/start"))
        .respond_with(response)
        .mount(&server)
        .await;
    server
}

#[tokio::test]
async fn each_placement_is_sent_and_never_comes_back() {
    let cases = [
        (Placement::Bearer, "Bearer user:s3cret/value"),
        (Placement::Basic, "Basic dXNlcjpzM2NyZXQvdmFsdWU="),
        (Placement::Header("X-Key".into()), SECRET),
        (Placement::Cookie("id".into()), "id=user:s3cret/value"),
        (Placement::Query("key".into()), "key=user%3As3cret%2Fvalue"),
    ];
    for ((placement, sent), status) in cases
        .into_iter()
        .flat_map(|case| [(case.clone(), 200), (case, 401)])
    {
        let echo = |request: &wiremock::Request| {
            format!(
                "{} {}",
                request.url,
                request
                    .headers
                    .values()
                    .map(|value| value.to_str().unwrap())
                    .collect::<Vec<_>>()
                    .join(" ")
            )
        };
        let server = MockServer::start().await;
        Mock::given(any())
            .respond_with(move |request: &wiremock::Request| {
                ResponseTemplate::new(status).set_body_string(echo(request))
            })
            .mount(&server)
            .await;
        let seen = format!(
            "{:?}",
            send(&client(&server.uri(), placement), Method::GET).await
        );
        assert!(
            echo(&server.received_requests().await.unwrap()[0]).contains(sent),
            "{sent}"
        );
        assert!(
            seen.contains("[redacted]") && !seen.contains("s3cret") && !seen.contains("dXNlcj"),
            "{seen}"
        );
    }
}

#[tokio::test]
async fn redirects_stay_on_the_origin() {
    let elsewhere = MockServer::start().await;
    let server =
        answering(ResponseTemplate::new(302).insert_header("location", elsewhere.uri())).await;
    assert!(
        send(&client(&server.uri(), Placement::Bearer), Method::GET)
            .await
            .unwrap_err()
            .error
            .message
            .contains("not the approved origin")
    );
    assert!(elsewhere.received_requests().await.unwrap().is_empty());

    let server = answering(ResponseTemplate::new(301).insert_header("location", "/moved")).await;
    Mock::given(path("/moved"))
        .respond_with(ResponseTemplate::new(200))
        .mount(&server)
        .await;
    assert_eq!(
        send(&client(&server.uri(), Placement::Bearer), Method::GET)
            .await
            .unwrap()
            .url
            .path(),
        "/moved"
    );
    assert!(
        send(&client(&server.uri(), Placement::Bearer), Method::POST)
            .await
            .is_err()
    );
}

#[tokio::test]
async fn a_status_says_how_far_a_write_got() {
    for (status, outcome, retry_after) in [
        (422, Outcome::Done, None),
        (429, Outcome::Done, Some(7)),
        (502, Outcome::Unknown, Some(7)),
    ] {
        let server = answering(
            ResponseTemplate::new(status)
                .insert_header("retry-after", "7")
                .set_body_string("because"),
        )
        .await;
        let failure = send(&client(&server.uri(), Placement::Bearer), Method::POST)
            .await
            .unwrap_err();
        assert_eq!(
            (failure.outcome, failure.retry_after, &*failure.explanation),
            (outcome, retry_after.map(Duration::from_secs), "because")
        );
    }
    let closed = format!(
        "http://{}",
        std::net::TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
    );
    let failure = send(
        &client(&closed, Placement::Query("key".into())),
        Method::POST,
    )
    .await
    .unwrap_err();
    assert_eq!(
        (
            failure.outcome,
            failure.error.code,
            failure.error.message.contains("s3cret")
        ),
        (Outcome::NotSent, ErrorCode::Unreachable, false)
    );
}

#[tokio::test]
async fn content_is_decoded_by_its_type_and_capped() {
    let binary = Payload::Binary {
        media_type: "image/png".into(),
        bytes: vec![1, 2],
    };
    let cases = [
        (&b""[..], "application/json", Payload::Empty),
        (
            b"\xef\xbb\xbf{}",
            "application/problem+json",
            Payload::Json("{}".into()),
        ),
        (
            b"caf\xe9",
            "text/plain; charset=ISO-8859-1",
            Payload::Text("café".into()),
        ),
        (&[1, 2], "image/png", binary),
        (&[b'x'; 4097], "text/plain", Payload::too_large(4096)),
    ];
    for (bytes, media_type, expected) in cases {
        let server = answering(ResponseTemplate::new(200).set_body_raw(bytes, media_type)).await;
        assert_eq!(
            send(&client(&server.uri(), Placement::Bearer), Method::GET)
                .await
                .unwrap()
                .reply
                .payload,
            expected
        );
    }
}

#[tokio::test]
async fn a_token_is_kept_until_it_lapses_or_is_refused() {
    for (lifetime, first_is_refused, tokens) in [(3600, false, 1), (0, false, 2), (3600, true, 2)] {
        let server = answering(ResponseTemplate::new(200)).await;
        let token = ResponseTemplate::new(200).set_body_raw(
            format!(r#"{{"access_token":"issued-token","expires_in":{lifetime}}}"#),
            "application/json",
        );
        Mock::given(path("/token"))
            .and(body_string("grant_type=client_credentials"))
            .respond_with(token)
            .expect(tokens)
            .mount(&server)
            .await;
        if first_is_refused {
            let refusal = Mock::given(header("authorization", "Bearer issued-token"))
                .respond_with(ResponseTemplate::new(401));
            refusal
                .up_to_n_times(1)
                .with_priority(1)
                .mount(&server)
                .await;
        }
        let client = client(
            &server.uri(),
            Placement::ClientCredentials(
                Url::parse(&server.uri()).unwrap().join("/token").unwrap(),
            ),
        );
        for _ in 0..2 {
            send(&client, Method::GET).await.unwrap();
        }
        assert_eq!(
            server
                .received_requests()
                .await
                .unwrap()
                .last()
                .unwrap()
                .headers["authorization"],
            "Bearer issued-token"
        );
    }
}

#[tokio::test]
async fn each_secret_part_of_a_basic_credential_is_redacted() {
    const KEY: &str = "0123456789abcdef0123456789abcdef";
    for (value, echo, expected) in [
        (
            format!("{KEY}:api_token"),
            format!("{KEY} api_token"),
            "[redacted] [redacted]",
        ),
        (format!("{KEY}:x"), format!("{KEY} x"), "[redacted] x"),
        (
            "ada:hunter2".into(),
            "ada sent_ada%3Ahunter2_".into(),
            "ada sent_[redacted]_",
        ),
    ] {
        let server = answering(ResponseTemplate::new(401).set_body_string(echo)).await;
        let host = Host {
            credentials: Arc::new(move |_| Some(value.clone())),
            ..Host::default()
        };
        let basic = vec![Credential::new("KEY", Placement::Basic).unwrap()];
        let client = Client::new(server.uri().parse().unwrap(), basic, host).unwrap();
        assert_eq!(
            send(&client, Method::GET).await.unwrap_err().explanation,
            expected
        );
    }
}

async fn oauth_client(server: &MockServer, token_reply: serde_json::Value) -> Client {
    Mock::given(path("/token"))
        .respond_with(ResponseTemplate::new(200).set_body_json(token_reply))
        .mount(server)
        .await;
    let host = Host {
        credentials: Arc::new(|_| Some(format!("{CLIENT_ID}:s3cret-value"))),
        ..Host::default()
    };
    let base = Url::parse(&server.uri()).unwrap();
    let placement = Placement::ClientCredentials(base.join("/token").unwrap());
    Client::new(base, vec![Credential::new("KEY", placement).unwrap()], host).unwrap()
}

#[tokio::test]
async fn a_client_id_stays_in_its_token_and_in_replies() {
    let server =
        answering(ResponseTemplate::new(200).set_body_string(format!("{CLIENT_ID} s3cret-value")))
            .await;
    let token = format!(
        "head.{}.signed",
        URL_SAFE_NO_PAD.encode(format!(r#"{{"azp":"{CLIENT_ID}"}}"#))
    );
    let client = oauth_client(&server, serde_json::json!({"access_token": token})).await;
    let reply = send(&client, Method::GET).await.unwrap().reply.payload;
    assert!(matches!(reply, Payload::Text(text) if text == format!("{CLIENT_ID} [redacted]")));
    let sent = server.received_requests().await.unwrap().pop().unwrap();
    assert_eq!(sent.headers["authorization"], format!("Bearer {token}"));
}

#[tokio::test]
async fn a_late_refusal_of_an_old_token_spares_the_new_one() {
    let server = answering(ResponseTemplate::new(200)).await;
    let old = serde_json::json!({"access_token": "old-token"});
    Mock::given(path("/token"))
        .respond_with(ResponseTemplate::new(200).set_body_json(old))
        .up_to_n_times(1)
        .mount(&server)
        .await;
    let client = oauth_client(&server, serde_json::json!({"access_token": "new-token"})).await;
    for delay in [100, 400] {
        Mock::given(header("authorization", "Bearer old-token"))
            .respond_with(ResponseTemplate::new(401).set_delay(Duration::from_millis(delay)))
            .up_to_n_times(1)
            .with_priority(1)
            .mount(&server)
            .await;
    }
    tokio::try_join!(send(&client, Method::GET), send(&client, Method::GET)).unwrap();
    let requests = server.received_requests().await.unwrap();
    let fetches = requests.iter().filter(|one| one.url.path() == "/token");
    assert_eq!(fetches.count(), 2);
}

#[tokio::test]
async fn a_null_token_is_a_refusal_with_its_cause() {
    let server = answering(ResponseTemplate::new(200)).await;
    let client = oauth_client(
        &server,
        serde_json::json!({"access_token": null, "error": "invalid_scope"}),
    )
    .await;
    let failure = send(&client, Method::GET).await.unwrap_err();
    assert!(
        failure.error.message.ends_with("invalid_scope"),
        "{failure:?}"
    );
}

async fn received(response: ResponseTemplate) -> Result<Response, Failure> {
    let server = answering(response).await;
    send(&client(&server.uri(), Placement::Bearer), Method::GET).await
}

#[tokio::test]
async fn every_member_of_a_gzip_body_arrives() {
    let packed = |status, parts: &[&str]| {
        let mut bytes = Vec::new();
        for part in parts {
            GzEncoder::new(part.as_bytes(), Compression::fast())
                .read_to_end(&mut bytes)
                .unwrap();
        }
        ResponseTemplate::new(status)
            .insert_header("content-encoding", "gzip")
            .set_body_bytes(bytes)
    };
    let payload = received(packed(200, &["one ", "two"]))
        .await
        .unwrap()
        .reply
        .payload;
    assert!(matches!(payload, Payload::Text(text) if text == "one two"));
    assert_eq!(
        received(packed(400, &["too ", "late"]))
            .await
            .unwrap_err()
            .explanation,
        "too late"
    );
    let unasked = packed(200, &["x"]).insert_header("content-encoding", "zstd");
    let damaged = packed(200, &[]).set_body_string("plain");
    for response in [packed(200, &[&"x".repeat(4097)]), unasked, damaged] {
        assert!(matches!(
            received(response).await.unwrap().reply.payload,
            Payload::Unreadable(_)
        ));
    }
}

#[tokio::test]
async fn what_only_a_header_says_is_passed_on() {
    let made = received(ResponseTemplate::new(201).insert_header("location", "/users/55")).await;
    let link = made.unwrap().reply.attachments.remove(0);
    assert!(link.get("uri").unwrap().plain().ends_with("/users/55"));
    let part =
        received(ResponseTemplate::new(206).insert_header("content-range", "items 0-0/50")).await;
    assert!(part.unwrap().reply.warnings[0].contains("items 0-0/50"));
}
