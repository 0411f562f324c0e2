import asyncio
import doctest
import json
import subprocess
import sys
from pathlib import Path

import pytest
import schemarouter as sr
from conftest import ask, current_weather, router_of

ROOT = Path(__file__).parents[3]


def python(folder, *arguments):
    done = subprocess.run([sys.executable, *arguments], cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_the_quickstarts_run(tmp_path):
    printed = python(tmp_path, ROOT / "examples/weather.py")
    assert printed == "{'city': 'Seoul', 'temperature': 20.5}\n"
    assert doctest.testmod(sr)[0] == 0


def test_the_dashboard_example_can_run_twice(tmp_path):
    for _ in range(2):
        printed = python(tmp_path, ROOT / "examples/inspection_dashboard.py")
    live, _ = json.JSONDecoder().raw_decode(printed)
    assert live["execution"]["bound_tools"] == ["current_weather"]
    folder = tmp_path / "artifacts/inspection-demo"
    with sr.SQLiteRegistry(folder / "registry.sqlite3") as registry:
        snapshot = sr.inspect_registry(registry)
        detail = sr.inspect_tool(registry, "current_weather").endpoints[0]
    assert (snapshot.version, snapshot.tool_count, snapshot.endpoint_count) == (1, 1, 1)
    assert (detail.read_only, detail.parameters[0]["name"]) == (True, "city")
    with sr.SQLiteRunTraceStore(folder / "traces.sqlite3") as traces:
        assert len(traces.run_ids(complete=True)) == 2
    assert "current_weather" in (folder / "dashboard.html").read_text()


def test_events_are_on_disk_at_exit_without_a_close(tmp_path):
    program = """
import schemarouter as sr
router = sr.SchemaRouter(trace_store=sr.SQLiteRunTraceStore("traces.sqlite3"))
router.add_callable(lambda: 1, name="one", read_only=True)
router.call("one.one")
"""
    python(tmp_path, "-c", program)
    (run,) = sr.inspect_traces(sr.SQLiteRunTraceStore(tmp_path / "traces.sqlite3"))
    assert (run.complete, run.endpoints) == (True, ["one.one"])


def test_a_stream_is_stored_as_it_was_seen(tmp_path):
    async def recorded():
        events = router.astream_events(ask("Oslo"), config={"include_payloads": True})
        return [event async for event in sr.record_run_events(events, store=store)]

    router, store = router_of(current_weather), sr.SQLiteRunTraceStore(tmp_path / "traces")
    config = {"metadata": {"user": 10**30}}
    first = list(router.stream_events(ask("Seoul"), config=config, trace_store=store))
    second = asyncio.run(recorded())
    assert store.run_ids() == (first[0].run_id, second[0].run_id)
    assert store.trace(first[0].run_id).events == first
    assert list(sr.replay_run_events(store, second[0].run_id)) == second
    assert first[-1].metadata == {"user": 10**30}
    assert "Seoul" not in repr(first) and "Oslo" in repr(second)
    assert sr.inspect_trace(store, first[0].run_id).terminal_event == "run.end"
    assert sr.inspect_run_trace(store.trace(first[0].run_id)).event_count == len(first)
    with pytest.raises(KeyError):
        store.trace("absent")


def test_a_dashboard_shows_the_runs_that_it_is_given(tmp_path):
    with sr.SchemaRouter.from_home(tmp_path) as router:
        router.add_callable(current_weather, read_only=True, description="<b>Current</b> weather")
        router.batch([ask("Seoul"), ask("Oslo")])
        registry, runs = sr.inspect_registry(router.registry), sr.inspect_traces(router.trace_store)
    html = sr.render_dashboard(registry, traces=runs[:1])
    assert runs[0].run_id in html and runs[1].run_id not in html and "<b>Current" not in html
    with pytest.raises(sr.UsageError, match="not an HTML file"):
        sr.write_dashboard(registry, tmp_path / "registry.sqlite3")
    with pytest.raises(sr.UsageError, match="closed"):
        router.plan("weather")


def test_routers_share_a_registry_and_not_their_bindings():
    first = router_of(current_weather)
    second = sr.SchemaRouter(registry=first.registry)
    assert second.plan(ask("Seoul")).status == "ready"
    assert (first.executor.bound_keys(), second.executor.bound_keys()) == (("current_weather",), ())
    tool = sr.tool_from_callable(current_weather, read_only=True)
    fingerprint = first.registry.get("current_weather").fingerprint
    assert sr.inspect_tool_spec(tool).fingerprint == fingerprint
    assert sr.tool_spec_document(tool)["fingerprint"] == fingerprint
    first.registry.unregister("current_weather")
    assert second.plan(ask("Seoul")).status == "no_route"
    with pytest.raises(KeyError):
        second.registry.get("current_weather")


def test_a_foreign_file_is_refused_and_kept(tmp_path):
    file = tmp_path / "notes.txt"
    file.write_text(text := "my notes\n" * 100)
    for store in (sr.SQLiteRegistry, sr.SQLiteRunTraceStore):
        with pytest.raises(sr.StoreError, match=r"notes\.txt"):
            store(file)
    assert file.read_text() == text
