"""Each kind of parameter, body and response, through a server that others wrote."""

import hashlib

import pytest
from conftest import uvicorn

CLIENT = {"CLIENT": "app:sesame"}


@pytest.fixture(scope="module")
def server():
    with uvicorn("echo_api:app") as url:
        yield url


@pytest.fixture
def call(schemarouter, server):
    assert schemarouter("add", "openapi", f"{server}/openapi.json", "--credential", "CLIENT")[
        "bound"
    ]

    def call(endpoint, *arguments, more=()):
        words = [word for argument in arguments for word in ("--arg", argument)]
        allowed = ["--allow-mutations", "--allow-destructive"]
        result = schemarouter.result(
            "call", f"echo.{endpoint}", *words, *allowed, *more, env=CLIENT
        )
        assert result["warnings"] == []
        return result["data"]

    return call


def test_parameters(call):
    data = call("parameters", "name=a b?&é", 'tag=["x,y","+"]', "x-note=hello", "theme=dark")
    assert data == {"name": "a b?&é", "tag": ["x,y", "+"], "note": "hello", "theme": "dark"}


def test_json_of_each_root_type(call):
    serial = 10**30 + 1
    data = call("record", "name=국", f"serial={serial}", 'parts=[{"name":"b","serial":2}]')
    assert (data["name"], data["serial"], data["parts"][0]["serial"]) == ("국", serial, 2)
    assert call("numbers", "body=1,2") == [1, 2]
    assert call("string", "body=42") == "42"


def test_form(call):
    assert call("form", "text=a+b &=é", "sizes=1,2") == {"text": "a+b &=é", "sizes": [1, 2]}


def test_multipart(call, tmp_path):
    file = tmp_path / "all bytes.bin"
    file.write_bytes(bytes(range(256)))
    digest = hashlib.sha256(file.read_bytes()).hexdigest()
    data = call("upload", "caption=é", more=["--file", f"file={file}"])
    assert data == {"name": file.name, "digest": digest, "caption": "é"}
    as_argument = call("upload", "caption=x", f"file={file}")
    assert as_argument["digest"] == hashlib.sha256(str(file).encode()).hexdigest()


def test_text_binary_and_empty_responses(call):
    assert call("text") == "näive\n"
    assert call("binary") == {
        "media_type": "application/octet-stream",
        "bytes": 3,
        "base64": "iQD/",
    }
    assert call("empty") is None


def test_client_credentials(call):
    assert call("private") == {"known": True}
