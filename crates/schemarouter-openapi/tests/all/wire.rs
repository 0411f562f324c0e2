use schemarouter_core::{ErrorCode, Upload};
use serde_json::{Value, json};

use crate::api::{Api, one, target};

const VALUES: [&str; 3] = [
    r#""blue""#,
    r#"["blue","black","brown"]"#,
    r#"{"R":100,"G":200,"B":150}"#,
];

/// The style table of OpenAPI 3.2: a string, an array and an object. It leaves the empty cells undefined.
#[tokio::test]
async fn every_style_comes_out_as_the_specification_shows() {
    let table = [
        (
            "path",
            "matrix",
            false,
            [
                ";color=blue",
                ";color=blue,black,brown",
                ";color=R,100,G,200,B,150",
            ],
        ),
        (
            "path",
            "matrix",
            true,
            [
                ";color=blue",
                ";color=blue;color=black;color=brown",
                ";R=100;G=200;B=150",
            ],
        ),
        (
            "path",
            "label",
            false,
            [".blue", ".blue,black,brown", ".R,100,G,200,B,150"],
        ),
        (
            "path",
            "label",
            true,
            [".blue", ".blue.black.brown", ".R=100.G=200.B=150"],
        ),
        (
            "path",
            "simple",
            false,
            ["blue", "blue,black,brown", "R,100,G,200,B,150"],
        ),
        (
            "path",
            "simple",
            true,
            ["blue", "blue,black,brown", "R=100,G=200,B=150"],
        ),
        (
            "header",
            "simple",
            false,
            ["blue", "blue,black,brown", "R,100,G,200,B,150"],
        ),
        (
            "header",
            "simple",
            true,
            ["blue", "blue,black,brown", "R=100,G=200,B=150"],
        ),
        (
            "query",
            "form",
            false,
            [
                "color=blue",
                "color=blue,black,brown",
                "color=R,100,G,200,B,150",
            ],
        ),
        (
            "query",
            "form",
            true,
            [
                "color=blue",
                "color=blue&color=black&color=brown",
                "R=100&G=200&B=150",
            ],
        ),
        (
            "query",
            "spaceDelimited",
            false,
            [
                "",
                "color=blue%20black%20brown",
                "color=R%20100%20G%20200%20B%20150",
            ],
        ),
        (
            "query",
            "pipeDelimited",
            false,
            [
                "",
                "color=blue%7Cblack%7Cbrown",
                "color=R%7C100%7CG%7C200%7CB%7C150",
            ],
        ),
        (
            "query",
            "deepObject",
            true,
            ["", "", "color%5BR%5D=100&color%5BG%5D=200&color%5BB%5D=150"],
        ),
        (
            "cookie",
            "cookie",
            false,
            [
                "color=blue",
                "color=blue,black,brown",
                "color=R,100,G,200,B,150",
            ],
        ),
        (
            "cookie",
            "cookie",
            true,
            [
                "color=blue",
                "color=blue; color=black; color=brown",
                "R=100; G=200; B=150",
            ],
        ),
    ];
    for (location, style, explode, cells) in table {
        let parameter = json!({"name": "color", "in": location, "style": style, "explode": explode, "schema": {}});
        let api = Api::new(one(
            "get",
            if location == "path" { "/{color}" } else { "/" },
            json!({"parameters": [parameter]}),
        ))
        .await;
        for (value, expected) in VALUES
            .iter()
            .zip(cells)
            .filter(|(_, expected)| !expected.is_empty())
        {
            let request = api.send(&format!(r#"{{"color":{value}}}"#)).await.unwrap();
            let written = match location {
                "header" => request.headers["color"].to_str().unwrap().to_owned(),
                "cookie" => request.headers["cookie"].to_str().unwrap().to_owned(),
                _ => target(&request).trim_start_matches(['/', '?']).to_owned(),
            };
            assert_eq!(written, expected, "{location} {style} {explode}");
        }
    }
}

#[tokio::test]
async fn an_argument_stays_in_its_place() {
    let parameters = json!([
        {"name": "id", "in": "path", "allowReserved": true, "schema": {}},
        {"name": "q", "in": "query", "schema": {}},
        {"name": "raw", "in": "query", "allowReserved": true, "schema": {}},
        {"name": "X-Note", "in": "header", "schema": {}},
        {"name": "theme", "in": "cookie", "schema": {}},
        {"name": "Authorization", "in": "header", "schema": {}},
        {"name": "Host", "in": "header", "schema": {}},
    ]);
    let api = Api::new(one(
        "get",
        "/items/{id}/view",
        json!({"parameters": parameters}),
    ))
    .await;
    let request = api
        .send(r#"{"id":"../a?b#c%2e\\","q":"x&y=z","raw":"a/b:c&d#e","theme":"a; admin=1"}"#)
        .await
        .unwrap();
    assert_eq!(
        target(&request),
        "/items/..%2Fa%3Fb%23c%252e%5C/view?q=x%26y%3Dz&raw=a/b:c%26d%23e"
    );
    assert_eq!(request.headers["cookie"], "theme=a%3B%20admin%3D1");
    for refused in [
        r#""id":"""#,
        r#""id":".""#,
        r#""id":"..""#,
        r#""id":[".."]"#,
        r#""id":null"#,
        r#""id":1,"X-Note":"a\r\nb: c""#,
        r#""id":1,"Authorization":"x""#,
        r#""id":1,"Host":"x""#,
    ] {
        assert_eq!(
            api.send(&format!("{{{refused}}}")).await.unwrap_err().code,
            ErrorCode::InvalidArguments,
            "{refused}"
        );
    }
    assert_eq!(api.received().await.len(), 1);
}

fn with_body(media_type: &str, media: Value) -> Value {
    one(
        "post",
        "/",
        json!({"requestBody": {"required": true, "content": {media_type: media}}}),
    )
}

#[tokio::test]
async fn each_kind_of_body_is_written_exactly() {
    let record = json!({"required": ["id"], "properties": {"id": {"readOnly": true}, "n": {}, "tags": {}, "deep": {}}});
    let cases = [
        (
            "application/json",
            json!({"schema": record}),
            r#"{"n":123456789012345678901234567890,"tags":[1.10]}"#,
            r#"{"n":123456789012345678901234567890,"tags":[1.10]}"#,
        ),
        (
            "application/vnd.api+json",
            json!({"schema": {"type": "array"}}),
            r#"{"body":[1,2]}"#,
            "[1,2]",
        ),
        (
            "application/json",
            json!({"schema": {"type": "string"}}),
            r#"{"body":"a"}"#,
            r#""a""#,
        ),
        ("text/plain", json!({}), r#"{"body":"a\nb"}"#, "a\nb"),
        (
            "application/x-www-form-urlencoded",
            json!({"schema": record}),
            r#"{"deep":{"a":1},"n":"a b&c","tags":[1,2]}"#,
            "deep=%7B%22a%22%3A1%7D&n=a%20b%26c&tags=1&tags=2",
        ),
        (
            "application/x-www-form-urlencoded",
            json!({"schema": record, "encoding": {"deep": {"style": "deepObject"}}}),
            r#"{"deep":{"a":[7]}}"#,
            "deep%5Ba%5D%5B0%5D=7",
        ),
    ];
    for (media_type, media, arguments, expected) in cases {
        let request = Api::new(with_body(media_type, media))
            .await
            .send(arguments)
            .await
            .unwrap();
        assert_eq!(
            (
                request.headers["content-type"].to_str().unwrap(),
                &*String::from_utf8_lossy(&request.body)
            ),
            (media_type, expected)
        );
    }
}

#[tokio::test]
async fn a_file_is_read_only_where_the_local_user_gives_it() {
    let api = Api::new(with_body("multipart/form-data", json!({"schema": {"required": ["file"], "properties": {"file": {"type": "string", "format": "binary"}}}}))).await;
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/Cargo.toml");
    let body = String::from_utf8(
        api.send(&json!({"file": path}).to_string())
            .await
            .unwrap()
            .body,
    )
    .unwrap();
    assert!(body.contains(path) && !body.contains("[package]"), "{body}");

    let mut call = api.call("{}");
    call.files.insert(
        "file".into(),
        Upload {
            name: "a.bin".into(),
            bytes: (*b"CONTENT").into(),
        },
    );
    assert_eq!(api.run(call, 1).await.error, None);
    let body = String::from_utf8(api.received().await.pop().unwrap().body).unwrap();
    assert!(
        body.contains(r#"name="file"; filename="a.bin""#) && body.contains("\r\n\r\nCONTENT\r\n"),
        "{body}"
    );
}

#[tokio::test]
async fn swagger_parameters_and_forms_are_sent_alike() {
    let list = |name: &str, format: &str| json!({"name": name, "in": "query", "type": "array", "items": {"type": "integer"}, "collectionFormat": format});
    let parameters = [
        list("a", "csv"),
        list("b", "multi"),
        list("c", "tsv"),
        json!({"name": "note", "in": "formData", "type": "string", "required": true}),
    ];
    let api = Api::new(json!({"swagger": "2.0", "paths": {"/x": {"post": {"operationId": "it", "parameters": parameters}}}})).await;
    let request = api
        .send(r#"{"a":[1,2],"b":[1,2],"c":[1,2],"note":"é"}"#)
        .await
        .unwrap();
    assert_eq!(
        (target(&request), &request.body[..]),
        ("/x?a=1,2&b=1&b=2&c=1%092".to_owned(), &b"note=%C3%A9"[..])
    );
    assert!(api.send(r#"{"a":["x"],"note":""}"#).await.is_err());
}

#[tokio::test]
async fn odd_path_keys_and_colliding_names_still_run() {
    let parameters = json!([{"name": "id", "in": "query", "schema": {}}, {"name": "id", "in": "path", "schema": {}}]);
    let body =
        json!({"content": {"application/json": {"schema": {"properties": {"id": {}, "": {}}}}}});
    let api = Api::new(one(
        "post",
        "/a/{id}/{undeclared}?mode=fast#variant",
        json!({"parameters": parameters, "requestBody": body}),
    ))
    .await;
    let request = api
        .send(r#"{"id":1,"query.id":2,"body.id":3,"":4,"undeclared":"u"}"#)
        .await
        .unwrap();
    assert_eq!(
        (target(&request), &request.body[..]),
        ("/a/1/u?mode=fast&id=2".to_owned(), &br#"{"":4,"id":3}"#[..])
    );
}

#[tokio::test]
async fn an_integer_is_sent_without_a_fraction() {
    let parameters = ["integer", "number"]
        .map(|kind| json!({"name": kind, "in": "query", "schema": {"type": kind}}));
    let api = Api::new(one("get", "/it", json!({"parameters": parameters}))).await;
    api.run(api.call(r#"{"integer": 7.0, "number": 7.0}"#), 1)
        .await;
    assert_eq!(target(&api.received().await[0]), "/it?integer=7&number=7.0");
}
