"""The real sentence model, a real llama.cpp server, and services built on their vendors' types."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pytest
from conftest import uvicorn
from mcp import Client, StdioServerParameters

HERE = Path(__file__).parent
TRACKER = HERE.parents[1] / "fixtures" / "openapi" / "tracker.json"
READ = "list the issues in acme/app"
EVERYDAY = {
    "will I need an umbrella tomorrow?": "get_forecast",
    "how much is left to spend this month?": "get_budget",
    "is anyone using the big conference space at noon?": "list_room_bookings",
}


def configure(schemarouter, table, **keys):
    lines = [f"[{table}]", *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
    (schemarouter.home / "config.toml").write_text("\n".join(lines))


def add_office(schemarouter, tmp_path):
    summaries = {
        "get_forecast": "Get the weather forecast.",
        "get_budget": "Get the remaining budget.",
        "list_room_bookings": "List the bookings of meeting rooms.",
        "list_printers": "List the printers.",
        "get_menu": "Get the menu of the canteen.",
    }
    endpoints = [{"name": name, "summary": text} for name, text in summaries.items()]
    (tmp_path / "office.json").write_text(json.dumps({"name": "office", "endpoints": endpoints}))
    schemarouter("add", "tools", tmp_path / "office.json")


def test_the_sentence_model_is_installed_used_and_removed(schemarouter, tmp_path):
    add_office(schemarouter, tmp_path)
    assert "model install" in schemarouter("plan", "bake a cake")["warnings"][-1]
    installed = schemarouter("model", "install")
    assert installed["dimensions"] == 384
    for query, endpoint in EVERYDAY.items():
        best = schemarouter("search", query, "--explain")["candidates"][0]
        assert best["endpoint"] == endpoint
        assert any(signal["name"].startswith("sentence") for signal in best["explanation"])
    assert schemarouter("plan", "bake a cake")["warnings"] == []
    case = {"query": "weather forecast", "expect": [{"tool": "office", "endpoint": "get_forecast"}]}
    (tmp_path / "cases").write_text(json.dumps(case))
    assert schemarouter("eval", tmp_path / "cases")["models"]["embedder"]["device"] == "cpu"

    [files] = schemarouter.home.glob("model/*/")
    copy = shutil.copytree(files, files.parent / "mine")
    assert schemarouter("model", "install", copy)["sha256"] == installed["sha256"]
    os.truncate(copy / "model.safetensors", 1_000_000)
    assert "not a whole" in schemarouter("model", "install", copy, status=1)["error"]["message"]
    assert "warnings" not in schemarouter("search", "weather")
    os.truncate(files / "model.safetensors", 1_000_000)
    assert "sentence model failed" in schemarouter("search", "weather")["warnings"][0]
    assert [schemarouter("model", "remove")["removed"] for _ in range(2)] == [True, False]
    assert list(files.parent.iterdir()) == [copy]


@pytest.fixture(scope="module")
def vendors():
    with uvicorn("model_apis:app") as url:
        yield url


@pytest.mark.parametrize("backend", ["system_one", "ollama"])
def test_a_backend_is_understood_by_its_vendors_types(schemarouter, vendors, backend):
    schemarouter("add", "openapi", TRACKER)
    service = {"backend": backend, "url": vendors, "model": "small", "fallback": "error"}
    configure(schemarouter, "decision", **service, field_selection=True)
    assert schemarouter("plan", READ)["calls"][0]["fields"] == ["id", "number", "title"]
    configure(schemarouter, "decision", **service, endpoint_selection=True)
    call = schemarouter("plan", READ)["calls"][0]
    assert (call["endpoint"] != "issues/list", call["effect"]) == (True, "read_only")


@pytest.mark.anyio
async def test_the_gateway_consults_the_backend(schemarouter, vendors):
    schemarouter("add", "openapi", TRACKER)
    service = {"backend": "system_one", "url": vendors, "model": "small"}
    configure(schemarouter, "decision", **service, evidence_sufficiency=True)
    program, *words = schemarouter.words
    async with Client(StdioServerParameters(command=program, args=[*words, "serve"])) as client:
        answer = (await client.call_tool("ask", {"query": READ})).structured_content
    assert (answer["status"], "doubts" in answer["warnings"][0]) == ("ambiguous", True)


def test_a_proposal_runs_only_once_it_is_bound_and_trusted(schemarouter, vendors, tmp_path):
    page, output = tmp_path / "page.md", tmp_path / "proposal.json"
    page.write_text("## `GET /things/{name}`\r\nFetches a thing.", encoding="utf-8-sig")
    schemarouter("add", "openapi", TRACKER)
    configure(schemarouter, "analyzer", backend="ollama", url=vendors, model="small", enabled=False)
    proposed = schemarouter("propose", page, "--name", "shop", "--output", output)
    assert proposed["endpoints"] == ["GET /things/{name}"]
    schemarouter("propose", page, "--name", "shop", "--output", output, status=2)
    assert not schemarouter("add", "openapi", output)["bound"]
    schemarouter("add", "openapi", output, "--replace", "--base-url", vendors)
    route = schemarouter("search", "things", "--tool", "shop")["candidates"][0]["route"]
    schemarouter("call", route, "--arg", "name=x", status=3)
    schemarouter("trust", "shop")
    assert schemarouter.result("call", route, "--arg", "name=x")["data"] == {"name": "x"}


@pytest.fixture(scope="module")
def llama():
    """The base URL of llama.cpp's server, with a chat model of 135 million weights."""
    model = Path(os.environ["SCHEMAROUTER"]).parents[1] / "smollm2.gguf"
    if not model.exists():
        script, repository = HERE / "llama" / "to_gguf.py", "HuggingFaceTB/SmolLM2-135M-Instruct"
        subprocess.run([sys.executable, script, repository, f"{model}.new"], check=True)
        os.rename(f"{model}.new", model)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    flags = f"--host 127.0.0.1 --port {port} --temp 0 -n 200 -c 4096 --embeddings --pooling mean"
    with subprocess.Popen(["llama-server", "-m", model, *flags.split()]) as server:
        while server.poll() is None:
            try:
                urllib.request.urlopen(f"http://127.0.0.1:{port}/health").close()
                break
            except OSError:
                time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
        server.kill()


@pytest.mark.skipif(not shutil.which("llama-server") and "CI" not in os.environ, reason="no server")
def test_a_real_chat_model_only_ever_chooses_a_read(schemarouter, llama):
    schemarouter("add", "openapi", TRACKER)
    service = {"url": llama, "model": "smollm2", "timeout_seconds": 100}
    chat = {**service, "backend": "openai"}
    configure(schemarouter, "decision", **chat, endpoint_selection=True, fallback="error")
    assert schemarouter("plan", READ)["calls"][0]["effect"] == "read_only"
    configure(schemarouter, "analyzer", **chat)
    plan = schemarouter("plan", READ)
    assert not any("HTTP" in warning for warning in plan["warnings"])
    assert plan["calls"][0]["effect"] == "read_only"
    configure(schemarouter, "embeddings", **service)
    found = schemarouter("search", READ, "--explain")
    assert "warnings" not in found
    assert any("sentence" in signal["name"] for signal in found["candidates"][0]["explanation"])
