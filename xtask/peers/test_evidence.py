"""The JSON-lines service, `--keep` and `verify`, as real processes."""

import contextlib
import hashlib
import json
import random
import threading

import pytest
from conftest import uvicorn
from evidence_clients import SALT, at, description, river, service


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "workspace"


@pytest.fixture
def agent(schemarouter, folder):
    with service(schemarouter, folder) as client:
        yield client


@pytest.fixture
def requests(schemarouter, tmp_path):
    with river(schemarouter, tmp_path) as received:
        yield received


def test_a_file_becomes_a_cited_interval_in_four_requests(agent, tmp_path):
    (tmp_path / "data.csv").write_text("t,v\n0,1.10\n1,2.5\n2,3\n3,0.25\n4,7\n")
    table = agent.capture(tmp_path / "data.csv", "table")
    page = agent("inspect_snapshot", **table, view="series", x_column=0, y_column=1)
    assert (page["totalRows"], page["nextOffset"]) == (5, None) and b'"y":1.10' in agent.last
    selection = {"rowStart": 1, "rowEnd": 4, "xColumn": 0, "yColumn": 1}
    reference = agent("reference_snapshot", **table, kind="series-interval", selection=selection)
    assert reference["payload"] == {**selection, "domain": [1, 3]}
    assert (reference["version"], reference["replayable"]) == ("schemaxis.reference/1", False)
    evidence = {"points": [[1, 2.5], [2, 3], [3, 0.25]]}
    value = {"reference": reference, "stale": False, "evidence": evidence}
    assert agent("inspect_selection", reference_id="refA") == {"mode": "value", "value": value}


def test_from_a_routed_run_to_a_verified_interval(schemarouter, requests, agent, folder, tmp_path):
    run = schemarouter("run", "minute and flow of the river's readings", "--keep", folder)
    kept = run["receipt"]["results"][0]
    assert (run["receipt"]["runId"], kept["route"]) == (run["run_id"], "river.listReadings")
    table = at(agent("snapshot_resource", resource_id=kept["id"], kind="table"))
    selection = {"rowStart": 2, "rowEnd": 4, "xColumn": 0, "yColumn": 1}
    agent("reference_snapshot", **table, kind="series-interval", selection=selection)
    evidence = agent("inspect_selection", reference_id="refA", pointer="/evidence")["value"]
    assert evidence == {"units": ["min", "m3/s"], "points": [[2, 1.0], [3, 2.25]]}
    sound = {"verified": True, "revisions": 1, "runs": 1, "drift": []}
    assert agent("verify", resource_id="refA") == sound
    assert schemarouter("verify", "--workspace", folder) == sound

    (tmp_path / "river.json").write_text(json.dumps(description("List readings, in litres")))
    schemarouter("refresh", "river", "--accept")
    assert agent("verify", resource_id="refA")["drift"][0]["kept"] == kept["schemaFingerprint"]

    blob = folder / "runs" / run["run_id"] / kept["digest"]
    assert hashlib.sha256(blob.read_bytes()).hexdigest() == kept["digest"]
    blob.write_text(blob.read_text().replace("2.25", "9.25"))
    assert agent.fault("verify", resource_id="refA")["code"] == "digest_mismatch"
    fault = agent.fault("snapshot_resource", resource_id=kept["id"], kind="json")
    assert fault["code"] == "digest_mismatch"
    assert "digest" in schemarouter("verify", "--workspace", folder, status=1)["error"]["message"]
    assert agent("inspect_selection", reference_id="refA", pointer="/evidence")["value"] == evidence
    assert requests == ["/readings"]


def test_only_what_was_asked_for_is_kept(schemarouter, requests, folder, tmp_path):
    rule = '[[route]]\nmatch = "river.listReadings"\nwithhold = ["site"]\n'
    (schemarouter.home / "config.toml").write_text(rule)
    assert "receipt" not in schemarouter("call", "river.listReadings")
    schemarouter("call", "river.listReadings", "--keep", tmp_path / "river.json", status=1)
    assert len(requests) == 1
    receipt = schemarouter("call", "river.listReadings", "--keep", folder)["receipt"]
    assert receipt["results"][0]["units"] == {"flow": "m3/s", "minute": "min"}
    for path in [folder, *folder.rglob("*")]:
        assert path.stat().st_mode & 0o077 == 0
        assert path.is_dir() or b"weir" not in path.read_bytes()


def test_the_service_runs_through_the_gate(requests, agent):
    assert agent.fault("run", route="river.createReading")["code"] == "policy_denied"
    agent("edit_source", expected_revision=0, source='{"query": "list the flow readings"')
    assert agent.fault("run")["code"] == "invalid_json" and not requests
    agent("undo", expected_revision=1)
    agent("set_property", expected_revision=2, name="query", value="list the flow readings")
    assert agent("preview_plan")["value"]["status"] == "ready"
    assert agent.fault("run", expected_revision=2)["code"] == "stale_revision"
    run = agent("run", expected_revision=3)
    kept = agent("inspect_result", resource_id=run["run_id"], pointer="/data")["value"]
    assert kept == run["results"][0]["data"] and len(kept) == 6
    snapshot = agent("snapshot_resource", resource_id=run["run_id"], kind="json")
    assert agent.fault("delete_run", run_id=run["run_id"])["code"] == "still_cited"
    agent("delete_snapshot", resource_id=snapshot["id"])
    agent("delete_run", run_id=run["run_id"])
    assert agent("receipts")["value"] == []


def test_a_run_names_what_does_not_fit_its_reply(requests, agent):
    def result(note):
        run = agent("run", route="river.listReadings", arguments={"note": note})
        return run["results"][0]

    assert "left_out" not in result("short")
    assert result("long" * 2500)["left_out"] == ["arguments"]


def test_a_write_is_reported_even_if_it_cannot_be_kept(schemarouter, requests, folder):
    with service(schemarouter, folder, "--allow-mutations") as agent:
        assert agent.fault("run", query="create a reading")["code"] == "not_approved"
        (folder / "runs").rmdir()
        (folder / "runs").touch()
        run = agent("run", route="river.createReading")
    assert (run["results"][0]["outcome"], run["not_kept"]["code"]) == ("done", "io")
    assert len(requests) == 1


@pytest.mark.parametrize(
    ("line", "code"),
    [
        (b"{", "invalid_json"),
        (b'"\xff"', "invalid_source"),
        (b"[1]", "usage"),
        pytest.param(b'"' + b"x" * 3_000_000, "limit_exceeded", id="long"),
        (b'{"method":"selection"}', "unknown_method"),
        (b'{"method":"selections","params":{"ofset":1}}', "usage"),
        (b'{"method":"verify","params":{"resource_id":"../.."}}', "unknown_run"),
    ],
)
def test_a_bad_line_gets_a_fault_and_the_service_goes_on(agent, line, code):
    assert agent.exchange(line)["fault"]["code"] == code
    assert "inspect_selection" in [method["name"] for method in agent("methods")]


def test_a_budget_counts_the_whole_line(agent, tmp_path):
    items = [{"text": 'é"\x01' * (n % 30)} for n in range(400)]
    (tmp_path / "items.json").write_text(json.dumps(items))
    snapshot = agent.capture(tmp_path / "items.json", "json")
    for budget in [900, 4001]:
        joined, offset = [], 0
        while offset is not None:
            page = agent(
                "inspect_snapshot", **snapshot, view="json", offset=offset, max_bytes=budget
            )
            assert len(agent.last) <= budget
            joined += [item["value"] for item in page["items"]]
            offset = page["nextOffset"]
        assert joined == items
    assert agent.fault("selections", pointer="/" + "한" * 99, max_bytes=256)["code"] == "usage"
    assert len(agent.last) <= 256


def test_a_site_of_an_optimade_servers_structure_is_cited(schemarouter, agent, tmp_path):
    attributes = {name: value for name, value in SALT.items() if name != "id"}
    usual = {"last_modified": "2026-01-01T00:00:00Z", "structure_features": []}
    lines = [
        {"x-optimade": {"meta": {"api_version": "1.2.0"}}},
        {"type": "structures", "id": "salt", "attributes": {**attributes, **usual}},
    ]
    (tmp_path / "data.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    with uvicorn(
        "optimade.server.main:app",
        OPTIMADE_INSERT_TEST_DATA="false",
        OPTIMADE_INSERT_FROM_JSONL=str(tmp_path / "data.jsonl"),
        OPTIMADE_LOG_DIR=str(tmp_path),
    ) as url:
        schemarouter("add", "optimade", url, "--name", "lab")
        run = agent("run", route="lab.search_structures", fields=["id", *attributes])
    crystal = at(agent("snapshot_resource", resource_id=run["run_id"], kind="structure"))
    pick = {"object": 0, "site": 0, "point": [2, 2, 2]}
    cited = agent("reference_snapshot", **crystal, kind="native-subelement", selection=pick)
    assert cited["payload"]["name"] == "salt"
    assert agent("inspect_selection", reference_id="refA")["value"]["evidence"]["species"] == "Cl"


def test_a_second_owner_is_refused(schemarouter, agent, folder):
    agent("methods")
    for command in ["agent", "console", "serve"]:
        error = schemarouter(command, "--workspace", folder, status=1)["error"]
        assert error["code"] == "workspace_busy"


def test_a_kill_loses_nothing_that_was_acknowledged(schemarouter, folder, tmp_path):
    chance, spans, revision = random.Random(7), {}, 0
    for life in range(25):
        with service(schemarouter, folder) as agent, contextlib.suppress(BrokenPipeError):
            assert agent("verify")["verified"]
            assert agent("document")["revision"] in (revision, revision + 1)
            revision = agent("document")["revision"]
            for name, words in spans.items():
                read = agent("inspect_selection", reference_id=name, pointer="/evidence")
                assert read["value"] == words
            threading.Timer(chance.uniform(0, 0.04), agent.process.kill).start()
            while True:
                words = f"life {life}, revision {revision}"
                (tmp_path / "log").write_text(words)
                text = agent.capture(tmp_path / "log", "text")
                span = {"kind": "text-span", "selection": {"start": 0, "end": len(words)}}
                spans[agent("reference_snapshot", **text, **span)["id"]] = words
                revision = agent("edit_source", expected_revision=revision, source=words)[
                    "revision"
                ]
        assert agent.process.returncode == -9
    assert spans
