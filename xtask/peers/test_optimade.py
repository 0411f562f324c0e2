"""Against the reference server of optimade-python-tools."""

import json

import pytest
from conftest import uvicorn

FORMULAS = {
    "O2Si": ["O", "Si"],
    "MgO3Si": ["Mg", "O", "Si"],
    "AlKO8Si3": ["Al", "K", "O", "Si"],
    "ClNa": ["Cl", "Na"],
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("optimade")
    lines = [{"x-optimade": {"meta": {"api_version": "1.2.0"}}}]
    for number, (formula, elements) in enumerate(FORMULAS.items()):
        attributes = {
            "last_modified": "2026-01-01T00:00:00Z",
            "elements": elements,
            "nelements": len(elements),
            "chemical_formula_reduced": formula,
            "structure_features": [],
        }
        lines.append({"type": "structures", "id": f"lab/{number}", "attributes": attributes})
    (folder / "data.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    with uvicorn(
        "optimade.server.main:app",
        OPTIMADE_INSERT_TEST_DATA="false",
        OPTIMADE_INSERT_FROM_JSONL=str(folder / "data.jsonl"),
        OPTIMADE_LOG_DIR=str(folder),
    ) as url:
        yield url


@pytest.fixture
def lab(schemarouter, server):
    assert schemarouter("add", "optimade", server, "--name", "lab")["bound_to"] == f"{server}/v1"
    return schemarouter


def formulas(result):
    return [entry["chemical_formula_reduced"] for entry in result["data"]]


def test_words_become_a_filter(lab):
    query = "structures containing Si and O with at most 3 elements, give the formula"
    result = lab.result("run", query)
    assert result["arguments"] == {"filter": 'elements HAS ALL "Si","O" AND nelements<=3'}
    assert formulas(result) == ["O2Si", "MgO3Si"]
    assert "id" in result["data"][0] and "species" not in result["data"][0]
    assert formulas(lab.result("run", "formulas of structures without oxygen")) == ["ClNa"]


def test_sorting_and_paging(lab):
    words = ["call", "lab.search_structures", "--field", "nelements"]
    words += ["--arg", "sort=-nelements", "--arg", "page_limit=3"]
    assert lab.result(*words)["next_page"]["arguments"] == {"page_offset": 3}
    whole = lab.result(*words, "--max-pages", 9)
    assert [entry["nelements"] for entry in whole["data"]] == [4, 3, 2, 2]
    assert "next_page" not in whole


def test_get_by_id_with_units_and_provenance(lab):
    words = ["call", "lab.get_structures", "--field", "elements", "--field", "lattice_vectors"]
    result = lab.result(*words, "--arg", "id=lab/3")
    assert (result["data"]["elements"], result["units"]) == (["Cl", "Na"], {"lattice_vectors": "Å"})
    assert "no entry" in lab(*words, "--arg", "id=absent", status=1)["error"]["message"]
    assert lab("inspect", "tool", "lab")["provenance"]["provider"] == "Example provider"
    assert lab("refresh", "lab")["tools"][0]["changed"] == []


def test_a_bad_filter_shows_the_servers_reason(lab):
    failed = lab("call", "lab.search_structures", "--arg", "filter=elements HAS", status=1)
    assert "HTTP 400" in failed["error"]["message"]
    assert "filter" in failed["error"]["message"]
