"""Snapshots and the evidence service, at each limit and just past it."""

import contextlib
import http.client
import struct
import zlib

import pytest
from capped import MIB, heavy, padded, refusal
from evidence_clients import at, console, service

AT_AND_PAST = [(0, None), (1, "limit_exceeded")]
HEAVY_AT_AND_PAST = [pytest.param(0, None, marks=heavy), (1, "limit_exceeded")]


@pytest.fixture
def agent(capped):
    with service(capped, capped.folder / "workspace") as client:
        yield client


def capture(agent, path, kind):
    return refusal(agent.reply("capture_inspection", {"filename": str(path), "kind": kind}))


@pytest.mark.parametrize(("past", "code"), HEAVY_AT_AND_PAST)
def test_the_bytes_of_a_snapshot(capped, agent, past, code):
    assert capture(agent, capped.hole(64 * MIB + past), "text") == code


@pytest.mark.parametrize(("past", "code"), AT_AND_PAST)
@pytest.mark.parametrize("form", ["csv", "json"])
def test_columns(capped, agent, form, past, code):
    names = [f"c{number}" for number in range(1024 + past)]
    table = {"csv": f"{','.join(names)}\n" * 2, "json": [dict.fromkeys(names, 1)]}[form]
    assert capture(agent, capped.file(table, f"wide.{form}"), "table") == code


@heavy
@pytest.mark.parametrize(("past", "code"), AT_AND_PAST)
@pytest.mark.parametrize("form", ["csv", "json"])
def test_rows(capped, form, past, code):
    rows, capped.mebibytes = 1_000_000 + past, 512
    table = {"csv": "a,b\n" + "1,2\n" * rows, "json": [{"a": 1}] * rows}[form]
    with service(capped, capped.folder / "workspace") as agent:
        assert capture(agent, capped.file(table, f"long.{form}"), "table") == code


@pytest.mark.parametrize(("past", "code"), AT_AND_PAST)
def test_limits_that_the_configuration_sets(capped, past, code):
    capped.home.mkdir()
    capped.file("[evidence]\nmax_bytes = 99\nmax_columns = 3\nmax_rows = 5", "home/config.toml")
    with service(capped, capped.folder / "workspace") as agent:
        for table in ["a\n" + "b" * (97 + past), "a,b,c" + ",d" * past, "a" + "\n1" * (5 + past)]:
            assert capture(agent, capped.file(table), "table") == code


def black_png(width, height):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 1, 0, 0, 0, 0)
    rows = b"IDAT" + zlib.compress(bytes(height * (1 + (width + 7) // 8)))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, [header, rows, b"IEND"]))


@pytest.mark.parametrize(("past", "code"), HEAVY_AT_AND_PAST)
def test_pixels(capped, agent, past, code):
    width, height = (5_882_353, 17) if past else (10_000, 10_000)
    assert width * height == 100_000_000 + past
    assert capture(agent, capped.file(black_png(width, height)), "image") == code


@pytest.mark.parametrize("past", [0, 1])
@pytest.mark.parametrize("form", ["csv", "json"])
def test_the_name_of_a_column(capped, agent, form, past):
    name = "é" * (256 + past)
    table = {"csv": f"{name},b\n1,2", "json": [{name: 1}]}[form]
    assert (capture(agent, capped.file(table, f"named.{form}"), "table") is not None) == past


def test_a_request_to_the_service(agent):
    for past, code in reversed(AT_AND_PAST):
        assert refusal(agent.exchange(padded('{"method": "selections"}', MIB + past))) == code


def test_a_request_to_the_console(capped):
    with console(capped, capped.folder / "workspace") as url:
        address, token = url.removeprefix("http://").split("/#token=")
        for past, status in [(1, 413), (0, 200)]:
            with contextlib.closing(http.client.HTTPConnection(address, timeout=120)) as client:
                body = padded('{"action": "selections"}', MIB + past)
                with contextlib.suppress(ConnectionError):
                    client.request(
                        "POST", "/api/inspection", body, {"Authorization": f"Bearer {token}"}
                    )
                assert client.getresponse().status == status


def test_a_reply_of_the_service(capped, agent):
    def look(length):
        snapshot = agent(
            "capture_inspection", filename=str(capped.file(["x" * length])), kind="json"
        )
        return agent.reply("inspect_snapshot", {**at(snapshot), "view": "json", "pointer": "/0"})

    look(0)
    room = 65_536 - len(agent.last)
    # A page keeps some room for its counts.
    assert refusal(look(room - 64)) is None
    assert refusal(look(room + 1)) == "limit_exceeded"


@pytest.mark.parametrize(("past", "code"), AT_AND_PAST)
def test_the_plan_request_and_a_context(agent, past, code):
    source = "x" * (32 * 1024 - len('""') + past)
    assert refusal(agent.reply("edit_source", {"expected_revision": 0, "source": source})) == code
    text = "x" * (48 * 1024 - len('[{"text":""}]') + past)
    assert refusal(agent.reply("save_context", {"segments": [{"text": text}]})) == code


def test_steps_of_undo(agent):
    for revision in range(201):
        document = agent("edit_source", expected_revision=revision, source=str(revision))
    for _ in range(200):
        document = agent("undo", expected_revision=document["revision"])
    assert (document["source"], document["canUndo"]) == ("0", False)
