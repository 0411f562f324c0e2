"""`serve --http` with many clients at once."""

import contextlib
import json
import os
import subprocess
import threading

import anyio
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from mock_server import serving

pytestmark = pytest.mark.anyio
NUMBER = {"name": "number", "in": "path", "required": True, "schema": {"type": "integer"}}
PATHS = {"/{number}": {"get": {"operationId": "echo", "parameters": [NUMBER]}}}


@contextlib.asynccontextmanager
async def gateway(schemarouter, upstream, mode, config=""):
    """A function that has the upstream echo a number. The server is then ended by a signal."""
    file = schemarouter.home.with_name("api.json")
    file.write_text(json.dumps({"openapi": "3.1.0", "info": {"title": "api"}, "paths": PATHS}))
    schemarouter("add", "openapi", file, "--base-url", upstream)
    (schemarouter.home / "config.toml").write_text(config)
    words, env = ["serve", "--http", "0"], {**os.environ, "SCHEMAROUTER_TOKEN": "sesame"}
    with subprocess.Popen([*schemarouter.words, *words], env=env, stderr=subprocess.PIPE) as server:
        url, headers = (
            server.stderr.readline().decode().split()[-1],
            {"Authorization": "Bearer sesame"},
        )
        try:
            async with (
                httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
                Client(streamable_http_client(url, http_client=http), mode=mode) as client,
            ):

                async def echo(number):
                    call = {"route": "api.echo", "arguments": {"number": number}}
                    return (await client.call_tool("call_tool", call)).structured_content

                yield echo
        finally:
            server.terminate()


def stored_runs(schemarouter):
    return schemarouter("inspect", "traces", "--limit", 1000)["traces"]


async def test_each_caller_gets_its_own_answer_and_no_trace_is_lost(schemarouter, mode):
    answers = {}
    with serving(lambda request: {"path": request.path}) as upstream:
        async with (
            gateway(schemarouter, upstream, mode) as echo,
            anyio.create_task_group() as callers,
        ):

            async def call(first):
                for number in range(first, first + 5):
                    answers[number] = (await echo(number))["data"]["path"]

            for first in range(0, 160, 5):
                callers.start_soon(call, first)
    assert answers == {number: f"/{number}" for number in range(160)}
    assert [run["complete"] for run in stored_runs(schemarouter)] == [True] * 160


async def test_calls_past_the_bound_are_refused_while_the_others_wait(schemarouter, mode):
    answers, gate = [], threading.Event()
    with serving(lambda _: {"opened": gate.wait(60)}) as upstream:
        async with (
            gateway(schemarouter, upstream, mode, "[gateway]\nmax_calls = 4") as echo,
            anyio.create_task_group() as callers,
        ):

            async def call(number):
                answers.append(await echo(number))
                if len(answers) == 16:
                    gate.set()

            for number in range(20):
                callers.start_soon(call, number)
    assert [answer["error"]["code"] for answer in answers[:16]] == ["limit_exceeded"] * 16
    assert [answer["data"] for answer in answers[16:]] == [{"opened": True}] * 4
    assert len(stored_runs(schemarouter)) == 4
