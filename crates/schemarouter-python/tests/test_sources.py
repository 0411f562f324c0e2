import asyncio
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import schemarouter as sr
from conftest import DESCRIPTION, PATIENCE

SECRET = "s3cr3t-0123456789-value"
MCP_SERVER = [sys.executable, Path(__file__).with_name("mcp_server.py")]


def test_words_become_a_call_to_an_openapi_url(api):
    async def main():
        router = await sr.SchemaRouter.from_url(f"{api.url}/openapi.json", timeout=5)
        return router, await router.asearch("get a book"), await router.ainvoke("title of book 12")

    router, found, results = asyncio.run(main())
    assert found[0].route == "library.get_book"
    assert results[0].data == {"id": 12, "title": "Emma"}
    endpoint = router.registry.endpoint("library", "create_book")
    assert (endpoint.read_only, endpoint.input_schema["required"]) == (False, ["title"])


def test_every_digit_crosses_the_wire(api):
    router = api.router(policy=sr.ExecutionPolicy(allow_mutations=True))
    book = {"id": 10**40 + 1, "title": "토지 🌏 كتاب"}
    assert router.call("library.create_book", book).data == json.loads(api.seen[0][3]) == book
    api.replies["/books/1"] = exact = b'{"title":"a","price":0.1234567890123456789}'
    assert router.call("library.get_book", {"book_id": 1}).data_json == exact


def test_a_file_is_bound_only_where_the_user_says(api, tmp_path):
    file = tmp_path / "library.json"
    file.write_text(json.dumps(DESCRIPTION))
    router = sr.SchemaRouter()
    assert len(router.add_source(sr.OpenAPISource(file, name="my/books")).endpoints) == 4
    with pytest.raises(sr.ExecutionError, match="not bound"):
        router.invoke("get book 1")
    router.bind_openapi("my/books", base_url=api.url, trusted_headers={"X-Key": SECRET})
    assert router.invoke("get book 1")[0].tool == "my/books"
    assert api.seen[0][2]["x-key"] == SECRET


def test_a_header_goes_to_its_server_and_nowhere_else(api, tmp_path):
    api.replies["/books/1"] = lambda request: (400, {}, {"error": request.headers["x-key"]})
    url, headers = f"{api.url}/openapi.json", {"X-Key": SECRET}
    with sr.SchemaRouter.from_home(tmp_path) as router:
        tool = asyncio.run(router.add_url(url, trusted_headers=headers, schema_headers={"A": "b"}))
        with pytest.raises(sr.RegistrationError):
            asyncio.run(router.add_url(url, trusted_headers={"X-Key": "another"}))
        with pytest.raises(sr.ExecutionError) as caught:
            router.invoke("get book 1", config={"include_payloads": True})
        shown = [tool, router.inspect(), caught.value, sr.OpenAPISource(url, headers=headers)]
    fetch, call = api.seen[0][2], api.seen[-1][2]
    assert (fetch["a"], fetch["x-key"], call["a"], call["x-key"]) == ("b", None, None, SECRET)
    assert SECRET not in repr(shown)
    assert all(SECRET.encode() not in file.read_bytes() for file in tmp_path.iterdir())


def test_a_stored_tool_takes_its_secret_from_the_environment(api, tmp_path, monkeypatch):
    with sr.SchemaRouter.from_home(tmp_path) as router:
        router.add_source(sr.OpenAPISource(f"{api.url}/openapi.json", credentials="LIBRARY_KEY"))
    monkeypatch.setenv("LIBRARY_KEY", SECRET)
    with sr.SchemaRouter.from_home(tmp_path) as router:
        router.invoke("get book 1")
    assert api.seen[-1][2]["authorization"] == f"Bearer {SECRET}"


def test_an_optimade_server_is_recognised(api):
    attributes = {"api_version": "1.2.0", "entry_types_by_format": {"json": ["structures"]}}
    entry = {"id": "a", "type": "structures", "attributes": {"nelements": 2}}
    api.replies |= {
        "/v1/info": {"data": {"attributes": attributes}, "meta": {"provider": {"prefix": "lab"}}},
        "/v1/info/structures": {"data": {"properties": {"nelements": {"type": "integer"}}}},
        "/v1/structures": lambda request: (
            200,
            {},
            {"data": [{**entry, "id": request.query["filter"]}]},
        ),
    }
    router = asyncio.run(sr.SchemaRouter.from_url(api.url))
    assert (
        router.invoke("structures with 2 elements")[0].data[0]["id"].replace(" ", "")
        == "nelements=2"
    )


def test_a_bad_source_says_why(api, tmp_path):
    router = sr.SchemaRouter()
    with pytest.raises(sr.SchemaSourceError, match="does not exist") as caught:
        router.add_source(sr.OpenAPISource(tmp_path / "absent.json"))
    assert caught.value.code == "missing_file"
    with pytest.raises(sr.UnsupportedSchemaSourceError, match=r"openapi: .*optimade: .*mcp: "):
        asyncio.run(router.add_url(f"{api.url}/nothing"))
    assert router.registry.keys() == ()


def is_running(process):
    try:
        os.kill(process, 0)
    except ProcessLookupError:
        return False
    return True


def test_an_mcp_program_runs_once_trusted_and_ends_with_its_router():
    env = {"API_TOKEN": SECRET, "MODE": "fast"}
    with sr.SchemaRouter() as router:
        router.add_source(sr.MCPSource("calculator", command=MCP_SERVER, env=env))
        with pytest.raises(sr.PolicyViolationError, match=r"router\.trust"):
            router.call("calculator.process")
        router.trust("calculator")
        total = asyncio.run(router.acall("calculator.add", {"left": 10**30, "right": 1}))
        process = router.call("calculator.process").data
    assert total.data == {"result": 10**30 + 1}
    assert process["mode"] == "fast" and SECRET not in process["token"]
    deadline = time.monotonic() + PATIENCE
    while is_running(process["id"]) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert not is_running(process["id"])


def test_an_mcp_url_is_recognised():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number, url = listener.fileno(), f"http://127.0.0.1:{listener.getsockname()[1]}/mcp"
        server = subprocess.Popen([*MCP_SERVER, str(number)], pass_fds=[number])
    try:
        policy = sr.ExecutionPolicy(allow=["sums.add"])
        with asyncio.run(sr.SchemaRouter.from_url(url, name="sums", policy=policy)) as router:
            assert router.call("sums.add", {"left": 1, "right": 2}).data == {"result": 3}
    finally:
        server.kill()
        server.wait()


PLUGIN = """
import schemarouter as sr

class Notes:
    kind, priority = "notes", 200

    async def load(self, context):
        if context.url == "notes://broken":
            raise OSError("no notes")
        if not context.url.startswith("notes://"):
            return None
        endpoint = sr.EndpointSpec(name="read_note", read_only=True)
        return sr.AdapterLoadResult(sr.ToolSpec(name="notes", endpoints=[endpoint]), self)

    async def invoke_call(self, call):
        return {"asked": call.fields, "text": "hello"}
"""


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    (tmp_path / "notes_plugin.py").write_text(PLUGIN)
    (tmp_path / "other_plugin.py").write_text("raise AssertionError('it was imported')")
    (folder := tmp_path / "notes-1.0.dist-info").mkdir()
    (folder / "METADATA").write_text("Metadata-Version: 2.1\nName: notes\nVersion: 1.0\n")
    (folder / "entry_points.txt").write_text(
        "[schemarouter.adapters]\nnotes = notes_plugin:Notes\nother = other_plugin:Other\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("notes_plugin", None)


def test_a_plugin_is_imported_only_when_it_is_named(plugins):
    router = sr.SchemaRouter()
    assert [plugin.name for plugin in sr.discover_adapter_plugins()] == ["notes", "other"]
    for allowlist in ([], "notes", ["notes", "absent"]):
        with pytest.raises((sr.UsageError, sr.UnknownNameError)):
            router.load_adapter_plugins(allowlist=allowlist)
    assert "notes_plugin" not in sys.modules

    assert router.load_adapter_plugins(allowlist={"notes"}) == ("notes",)
    assert asyncio.run(router.add_url("notes://mine")).key == "notes"
    assert router.call("notes.read_note", fields=["asked"]).data == {"asked": ["asked"]}
    with pytest.raises(sr.UsageError, match="already"):
        router.load_adapter_plugins(allowlist=["notes"])


def test_a_plugin_passes_on_other_sources_and_its_failure_is_the_cause(plugins, api):
    router = sr.SchemaRouter()
    router.load_adapter_plugins(allowlist=["notes"])
    assert asyncio.run(router.add_url(f"{api.url}/openapi.json")).key == "library"
    with pytest.raises(sr.SchemaSourceError) as caught:
        asyncio.run(router.add_url("notes://broken"))
    assert isinstance(caught.value.__cause__, OSError)
