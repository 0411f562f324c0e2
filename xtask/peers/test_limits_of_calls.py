"""Requests, plans and calls, at each limit and just past it. The time limits that a paused clock
can reach are tested in the `schemarouter` crate."""

import contextlib
import gzip
import http.client
import itertools
import json
import os
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import anyio
import pytest
from agent import connect
from capped import MIB, heavy, padded, refusal
from mcp.types import ElicitResult
from mock_server import serving

TRACKER = Path(__file__).parents[2] / "fixtures" / "openapi" / "tracker.json"
TEXT = {"Content-Type": "text/plain"}


@pytest.fixture
def tracker(capped):
    """The requests that the tracker's API has had."""
    received = []
    with serving(lambda request: received.append(request) or {"id": 1, "login": "a"}) as url:
        capped("add", "openapi", TRACKER, "--base-url", url)
        yield received


def test_a_line_of_a_batch(capped):
    line = '{"query": "a"}'
    batch = b"\n".join([padded(line, 16 * MIB + 1), padded(line, 16 * MIB)])
    answers = capped.lines("search", "--batch", "-", stdin=batch)
    assert list(map(refusal, answers)) == ["limit_exceeded", None]


def test_the_size_of_a_request(capped, tracker):
    for size, code in [(256 * 1024, None), (256 * 1024 + 1, "limit_exceeded")]:
        line = json.dumps({"query": ("list issues " * size)[:size]}).encode()
        assert refusal(capped("plan", "--batch", "-", stdin=line)) == code


def test_the_words_that_values_are_read_from(capped, tracker):
    def planned(words):
        plan = capped("plan", "list the issues in acme/app" + " please" * (words - 6) + " page=2")
        return plan["status"] == "ready", plan["calls"][0]["arguments"].get("page")

    assert [planned(400), planned(401)] == [(True, 2), (False, None)]


def test_the_words_that_are_searched_for(capped):
    words = ["zq" + "".join(letters) + "x" for letters in itertools.product("bkv", repeat=4)][:65]
    capped("add", "tools", capped.file([{"name": word} for word in words]))
    for count in [63, 64, 65]:
        found = capped("search", " ".join(words[:count]), "-k", 100)["candidates"]
        assert len(found) == min(count, 64)


def test_the_candidates_of_a_search(capped):
    tools = [{"name": f"tool{number}", "description": "weigh"} for number in range(1001)]
    capped("add", "tools", capped.file(tools))
    assert len(capped("search", "weigh", "-k", 1000)["candidates"]) == 1000
    assert refusal(capped("search", "weigh", "-k", 1001)) == "usage"


def test_the_calls_of_a_plan(capped, tracker):
    assert refusal(capped("plan", "get user ada", "--max-calls", 33)) == "usage"
    plan = capped("plan", "get user ada", "--max-calls", 32)
    for count, code in [(33, "not_ready"), (32, None)]:
        longer = capped.file(plan | {"calls": plan["calls"] * count})
        assert refusal(capped("run", "--plan", longer)) == code
    assert len(tracker) == 32


def test_a_reply_past_its_size(capped):
    for reply in [
        (200, {"Content-Length": 64 * MIB + 1}, b""),
        (200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(64 * MIB + 1), 1)),
        itertools.repeat(b" " * MIB),
    ]:
        with serving(lambda _, reply=reply: reply) as url:
            capped.bind(url)
            assert refusal(capped("call", "t.get")) == "limit_exceeded"


@pytest.mark.parametrize("past", [0, 1])
@pytest.mark.parametrize("most", [1000, pytest.param(64 * MIB, marks=heavy)])
def test_a_reply_over_two_pages(capped, most, past):
    def answer(request):
        if request.path == "/":
            return 200, {"Link": '</?page=2>; rel="next"'}, padded("[1]", most // 2)
        return padded("[2]", most // 2 + past)

    with serving(answer) as url:
        capped.bind(url)
        capped.file("[limits]\nmax_response_bytes = 1000" * (most == 1000), "home/config.toml")
        [result] = capped("call", "t.get", "--max-pages", 2)["results"]
    assert result["data"] == ([1] if past else [1, 2])
    assert ("next_page" in result, refusal(result)) == (past, "limit_exceeded" if past else None)


@pytest.mark.parametrize(("redirects", "code"), [(10, None), (11, "transport")])
def test_redirects(capped, redirects, code):
    def answer(request):
        done = int(request.path[1:] or 0)
        return {} if done == redirects else (307, {"Location": f"/{done + 1}"}, b"")

    with serving(answer) as url:
        capped.bind(url)
        assert refusal(capped("call", "t.get")) == code


@pytest.mark.parametrize("past", [pytest.param(0, marks=heavy), 1])
def test_an_uploaded_file(capped, past):
    sizes, capped.mebibytes = [], 256 if past else 3328
    with serving(lambda request: sizes.append(len(request.body)) or {}) as url:
        capped.bind(url, requestBody={"content": {"application/octet-stream": {}}})
        file = capped.hole(1024 * MIB + past)
        answer = capped("call", "t.post", "--allow-mutations", f"--file=body={file}")
    assert (refusal(answer), sizes) == (("limit_exceeded", []) if past else (None, [1024 * MIB]))


@pytest.mark.parametrize(("length", "ending"), [(600, ""), (601, "…"), (200_000, "…")])
def test_the_explanation_of_a_server(capped, length, ending):
    with serving(lambda _: (400, TEXT, "€".encode() * length)) as url:
        capped.bind(url)
        assert capped("call", "t.get")["error"]["message"].endswith(": " + "€" * 600 + ending)


@pytest.mark.parametrize("past", [0, 1])
def test_warnings_about_a_reply(capped, past):
    with serving(lambda _: {}) as url:
        capped.bind(url, {"required": [f"p{number}" for number in range(20 + past)]})
        warnings = capped("call", "t.get")["results"][0]["warnings"]
    assert all(warning.endswith("is missing") for warning in warnings[:20])
    assert warnings[20:] == ["the reply breaks its schema in 1 more ways"] * past


def test_what_a_sentence_model_reads(capped, tracker):
    heard = []

    def answer(request):
        texts = json.loads(request.body)["input"]
        heard.extend(texts)
        return {"data": [{"index": n, "embedding": [1, len(t)]} for n, t in enumerate(texts)]}

    def phrases(query):
        heard.clear()
        capped("plan", query, "--max-calls", 32)
        return heard

    with serving(answer) as url:
        capped.file(f'[embeddings]\nurl = "{url}"\nmodel = "m"', "home/config.toml")
        phrases("the catalog is embedded first")
        assert phrases("issue " * 99 + "issues") == ["issue " * 99 + "issues"]
        assert phrases("issue " * 100 + "x") == ["issue " * 100 + "…"]
        things = ["issues", "pulls", "users", "labels", "teams", "gists", "tags", "forks", "stars"]
        parts = [f"list the {thing}" for thing in things]
        assert [len(phrases(". ".join(parts[:count]))) for count in [7, 8, 9]] == [9, 10, 10]


def test_a_request_to_the_gateway(capped):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello})
    headers = {"Authorization": "Bearer sesame", "Content-Type": "application/json"}
    headers["Accept"] = "application/json, text/event-stream"
    words, statuses = [*capped.words, "serve", "--http", "127.0.0.1:0"], []
    env = {**os.environ, "SCHEMAROUTER_TOKEN": "sesame"}
    with subprocess.Popen(words, env=env, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = server.stderr.readline().split("/")[-2]
            for size in [16 * MIB + 1, 16 * MIB]:
                with contextlib.closing(http.client.HTTPConnection(address, timeout=120)) as client:
                    with contextlib.suppress(ConnectionError):
                        client.request("POST", "/mcp", padded(body, size), headers)
                    statuses.append(client.getresponse().status)
        finally:
            server.kill()
    assert statuses == [413, 200]


@heavy
def test_waiting_for_the_write_of_another_process(capped):
    """Its clock is SQLite's, and cannot be paused."""
    file = capped.file([])
    capped("add", "tools", file, "--name=first")
    with contextlib.closing(sqlite3.connect(capped.home / "registry.sqlite3")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked" in capped("add", "tools", file, "--name=second")["error"]["message"]
        with ThreadPoolExecutor() as pool:
            waiting = pool.submit(capped, "add", "tools", file, "--name=third")
            with contextlib.suppress(TimeoutError):
                waiting.result(timeout=55)
            other.rollback()
            assert refusal(waiting.result()) is None


@heavy
@pytest.mark.anyio
async def test_the_time_for_the_users_answer(capped, tracker):
    """Ten real minutes, for both handshakes at once."""
    capped.file('[policy]\napproval = "all"', "home/config.toml")
    answers = {}

    async def ask(mode, seconds):
        waits = iter([seconds])

        async def user(*_):
            wait = next(waits, None)
            await anyio.sleep(wait or 0)
            return (
                ElicitResult(action="accept", content={})
                if wait
                else ElicitResult(action="decline")
            )

        async with connect(capped, mode=mode, elicitation_callback=user) as agent:
            answers[mode, seconds] = refusal(await agent.call("tracker.users/get", username="a"))

    cases = list(itertools.product(["legacy", "auto"], [590, 602]))
    async with anyio.create_task_group() as group:
        for case in cases:
            group.start_soon(ask, *case)
    assert [answers[case] for case in cases] == [None, "not_approved"] * 2
    assert len(tracker) == 2
