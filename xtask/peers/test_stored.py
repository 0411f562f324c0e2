"""Every sample under `fixtures/stored` still opens, and says what it said when it was written."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import Command
from evidence_clients import at, service
from mock_server import serving

FIXTURES = Path(__file__).parents[2] / "fixtures"
ISSUES = [{"id": n, "number": n, "title": f"Issue {n}", "estimate": n / 2} for n in (1, 2, 3)]
VIEWS = {"mesh": "geometry", "structure": "geometry"}


@pytest.fixture(params=sorted(FIXTURES.glob("stored/*/")), ids=lambda path: path.name)
def sample(request, tmp_path, monkeypatch):
    # Without it no call is sent to the address that a sample was once bound to.
    monkeypatch.delenv("SAMPLE_TOKEN", raising=False)
    return shutil.copytree(request.param, tmp_path / "sample")


def observe(sample):
    """Everything that a sample's stores hold, by what was asked."""
    schemarouter, seen = Command(sample / "home"), {}

    def note(source, *words, **params):
        asked = " ".join([*words, *(f"{name}={value}" for name, value in params.items())])
        return seen.setdefault(asked, source(*words, **params))

    for tool in note(schemarouter, "inspect", "registry")["tools"]:
        note(schemarouter, "inspect", "tool", tool["key"])
    for run in note(schemarouter, "inspect", "traces")["traces"]:
        note(schemarouter, "inspect", "trace", run["run_id"])
    with service(schemarouter, sample / "workspace") as agent:
        for method in ["verify", "contexts", "document"]:
            note(agent, method)
        chosen = agent("inspection_workspace")
        seen["presentation"] = {key: value for key, value in chosen.items() if key != "presets"}
        for snapshot in note(agent, "inspection_resources")["value"]:
            view = VIEWS.get(snapshot["kind"], snapshot["kind"])
            note(agent, "inspect_snapshot", **at(snapshot), view=view, limit=3)
        for reference in note(agent, "selections")["value"]:
            note(agent, "inspect_selection", reference_id=reference["id"])
        for receipt in note(agent, "receipts")["value"]:
            note(agent, "inspect_result", resource_id=receipt["runId"])
        note(agent, "redo", expected_revision=seen["document"]["revision"])
    return seen


def without_additions(now, then):
    """A later version may say more."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_additions(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


def test_the_stores_hold_what_they_held(sample):
    expected = json.loads((sample / "expected.json").read_text())
    assert without_additions(observe(sample), expected) == expected


def test_the_index_and_the_model_are_used(sample):
    found = Command(sample / "home")("search", "merge a pull request", "--explain")
    best = found["candidates"][0]
    assert (best["endpoint"], found.get("warnings")) == ("pulls/merge", None)
    assert any(signal["name"].startswith("sentence") for signal in best["explanation"])


def test_bindings_and_sources_are_read_as_far_as_their_credentials(sample):
    for words in [
        ["call", "tracker.users/get", "--arg=username=ada"],
        ["call", "lab.search_structures"],
        ["call", "desk.text"],
        *(["refresh", tool] for tool in ["team/copy", "lab", "desk"]),
    ]:
        error = Command(sample / "home")(*words, status=1)["error"]
        assert "`SAMPLE_TOKEN` is not set" in error["message"]


def test_the_saved_plan_runs_and_the_stores_take_more(sample):
    schemarouter = Command(sample / "home")
    before = schemarouter("inspect", "traces")["traces"]
    with serving(lambda _: ISSUES) as url:
        tracker = FIXTURES / "openapi/tracker.json"
        schemarouter("add", "openapi", tracker, "--base-url", url, "--replace")
        run = schemarouter("run", "--plan", sample / "plan.json", "--keep", sample / "workspace")
    assert [issue["estimate"] for issue in run["results"][0]["data"]] == [0.5, 1, 1.5]
    assert schemarouter("inspect", "traces")["traces"][1:] == before
    verdict = schemarouter("verify", "--workspace", sample / "workspace")
    assert verdict["verified"] and (verdict["runs"], verdict["drift"]) == (2, [])


def test_the_configuration_is_accepted(sample):
    """It names services and programs, so only a command that uses none of them reads it."""
    shutil.copy(sample / "config.toml", sample / "home")
    assert Command(sample / "home")("describe", "tracker.users/get")["effect"] == "read_only"
    (sample / "home/config.toml").write_text("no = 1\n" + (sample / "config.toml").read_text())
    Command(sample / "home")("describe", "tracker.users/get", status=2)
