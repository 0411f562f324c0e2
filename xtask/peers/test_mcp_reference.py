"""The reference servers, imported from a client's file and reached through the gateway."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from agent import connect
from conftest import Command

pytestmark = pytest.mark.anyio
SECRET = "c0rrect-horse-battery-staple"


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("desk")
    node, python = Path(os.environ["NODE_PEERS"]), Path(sys.executable).parent
    (folder / "files").mkdir()
    (folder / "files/note.txt").write_text("héllo\n")
    subprocess.run(["git", "init", "--quiet", folder / "files"], check=True)
    servers = {
        "everything": {"command": node / "mcp-server-everything", "env": {"API_KEY": SECRET}},
        "files": {"command": node / "mcp-server-filesystem", "args": [folder / "files"]},
        "memory": {
            "command": node / "mcp-server-memory",
            "env": {"MEMORY_FILE_PATH": folder / "memory.jsonl"},
        },
        "git": {"command": python / "mcp-server-git"},
        "time": {"command": python / "mcp-server-time"},
        "broken": {"command": folder / "absent"},
        "router": {"command": "schemarouter", "args": ["serve"]},
    }
    file = folder / "mcp.json"
    file.write_text(json.dumps({"mcpServers": servers}, default=str))
    command = Command(folder / "home")
    assert command("add", "mcp-config", file, status=3)["error"]["code"] == "not_approved"
    command.report = command("add", "mcp-config", file, "--yes", "--trust-annotations")
    command.files = folder / "files"
    return command


def test_import_names_the_secret_and_stores_none(desk):
    report = desk.report
    assert len(report["added"]) == 5
    assert (list(report["failed"]), list(report["skipped"])) == (["broken"], ["router"])
    assert list(report["entry"]["mcpServers"]["schemarouter"]["env"]) == ["EVERYTHING_API_KEY"]
    assert SECRET not in json.dumps(report)
    assert not any(SECRET.encode() in f.read_bytes() for f in desk.home.rglob("*") if f.is_file())


async def test_every_server_answers(desk, mode):
    env = {"EVERYTHING_API_KEY": SECRET}
    async with connect(desk, mode=mode, env=env) as agent:
        assert "5" in await agent.read("everything.get-sum", a=2, b=3)
        weather = await agent.read("everything.get-structured-content", location="Chicago")
        assert isinstance(weather["temperature"], int | float)
        image = await agent.client.call_tool("call_tool", {"route": "everything.get-tiny-image"})
        assert [block.type for block in image.content] == ["text", "image"]
        assert SECRET not in json.dumps(await agent.read("everything.get-env"))
        note = await agent.read("files.read_text_file", path=str(desk.files / "note.txt"))
        assert note == {"content": "héllo\n"}
        assert "entities" in await agent.read("memory.read_graph")
        assert "note.txt" in await agent.read("git.git_status", repo_path=str(desk.files))
        now = await agent.use("ask", query="get the current time in timezone Asia/Seoul")
        assert now["data"]["timezone"] == "Asia/Seoul"


async def test_errors_say_what_to_change(desk):
    async with connect(desk) as agent:
        near = await agent.call("time.get_curent_time")
        assert "time.get_current_time" in json.dumps(near["error"])
        wrong = await agent.call("time.get_current_time", timezone=9)
        assert "timezone" in wrong["error"]["message"] and "string" in wrong["error"]["message"]
        failed = await agent.call("time.get_current_time", timezone="Mars/Olympus")
        assert failed["error"]["code"] == "tool_failed" and "Mars/Olympus" in json.dumps(failed)


async def test_a_write_needs_policy_and_the_write_tool(desk):
    path = desk.files / "new"
    for flags, tool in [([], "call_write_tool"), (["--allow-mutations"], "call_tool")]:
        async with connect(desk, *flags) as agent:
            refused = await agent.call("files.create_directory", tool, path=str(path))
            assert refused["error"]["code"] == "policy_denied" and not path.exists()
    async with connect(desk, "--allow-mutations") as agent:
        await agent.call("files.create_directory", "call_write_tool", path=str(path))
    assert path.is_dir()


async def test_progress_passes_through(desk, mode):
    heard = []

    async def hear(progress, total, message):
        heard.append((progress, total))

    route = "everything.trigger-long-running-operation"
    call = {"route": route, "arguments": {"duration": 0.3, "steps": 3}}
    async with connect(desk, mode=mode, env={"EVERYTHING_API_KEY": SECRET}) as agent:
        await agent.client.call_tool("call_tool", call, progress_callback=hear)
    assert heard[:2] == [(1, 3), (2, 3)]
