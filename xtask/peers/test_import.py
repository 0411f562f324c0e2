"""`import`, on files that Python schemarouter 0.6.0 writes."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from conftest import uvicorn


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """The registry, the trace store, and what the package itself says of the registry."""
    folder = tmp_path_factory.mktemp("original")
    files = [folder / "registry.sqlite3", folder / "traces.sqlite3"]
    script = Path(__file__).parent / "original" / "write_stores.py"
    with uvicorn("echo_api:app") as url:
        words = [os.environ["ORIGINAL_PYTHON"], script, *files, f"{url}/openapi.json?key=hunter2"]
        return *files, json.loads(subprocess.check_output(words))


def test_inspect_names_the_command_and_changes_nothing(schemarouter, written):
    for subject, file in zip(["registry", "traces"], written[:2], strict=True):
        before = file.read_bytes()
        error = schemarouter("inspect", subject, "--db", file, status=1)["error"]
        assert f"schemarouter import {file}" in error["hint"]
        schemarouter("import", file)
        assert file.read_bytes() == before


def test_tools_keep_their_endpoints_effects_and_fields(schemarouter, written):
    registry, _, theirs = written
    for _ in range(2):
        assert not any(tool["bound"] for tool in schemarouter("import", registry)["tools"])
    ours = schemarouter("inspect", "registry")
    counts = [name for name in theirs if name.endswith(("_count", "_endpoints"))]
    assert [ours[name] for name in counts] == [theirs[name] for name in counts]
    keys = ["echo", "forget_city", "lab-scale", "met/current_weather"]
    assert ([tool["key"] for tool in ours["tools"]], ours["version"]) == (keys, 4)
    assert [tool["compatibility"] for tool in ours["tools"]] == [[]] * 4
    assert not any(b"hunter2" in file.read_bytes() for file in schemarouter.home.iterdir())

    call = schemarouter("plan", "wind speed of the current weather in Seoul")["calls"][0]
    assert (call["arguments"], "wind.speed" in call["fields"]) == ({"city": "Seoul"}, True)
    mass = schemarouter("describe", "lab-scale.weigh", "--field", "scale")["fields"][0]
    assert (mass["path"], mass["unit"], mass["aliases"]) == ("scale.grams", "g", ["weight", "mass"])
    unbound = schemarouter("call", "met/current_weather.call", "--arg", "city=Lima", status=1)
    assert unbound["error"]["code"] == "unbound"


def test_runs_keep_their_events_and_payloads(schemarouter, written):
    for _ in range(2):
        assert schemarouter("import", written[1])["runs"] == 3
    cut, failed, done = schemarouter("inspect", "traces", "--route", "met/*")["traces"]
    assert [run["terminal_event"] for run in (cut, failed, done)] == [None, "run.error", "run.end"]
    events = schemarouter("inspect", "trace", done["run_id"])["events"]
    names = ["run.start", "plan.end", "tool.start", "tool.end", "run.end"]
    assert [event["event"] for event in events] == names
    assert events[0]["data"]["labels"]["tags"] == ["nightly"]
    assert events[3]["data"]["data"]["temperature"] == 20.5
    assert "Atlantis" not in json.dumps(schemarouter("inspect", "trace", failed["run_id"]))


def test_a_taken_name_or_a_damaged_row_copies_nothing(schemarouter, written, tmp_path):
    own = tmp_path / "own.json"
    own.write_text('{"name": "echo", "endpoints": [{"name": "mine"}]}')
    schemarouter("add", "tools", own)
    assert schemarouter("import", written[0], status=1)["error"]["code"] == "tool_exists"
    damaged = shutil.copy(written[0], tmp_path / "damaged.sqlite3")
    with closing(sqlite3.connect(damaged)) as database, database:
        database.execute("UPDATE schemarouter_registry_tools SET document = '{' WHERE key = 'echo'")
    error = schemarouter("import", damaged, "--replace", status=1)["error"]
    assert "the tool `echo` cannot be read" in error["message"]
    assert schemarouter("inspect", "registry")["endpoint_count"] == 1
    assert len(schemarouter("import", written[0], "--replace")["tools"]) == 4
