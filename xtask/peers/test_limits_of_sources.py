"""Descriptions, files and MCP servers, at each limit and just past it."""

import itertools
import json
import sys

import pytest
from capped import MIB, heavy, padded, refusal
from mock_server import serving

EMPTY = '{"openapi": "3.1.0", "paths": {}}'
EMPTY_YAML = "openapi: 3.1.0\npaths: {}\n"


def referring(names):
    schema = {"allOf": [{"$ref": name} for name in names]}
    responses = {"200": {"content": {"application/json": {"schema": schema}}}}
    return {"openapi": "3.1.0", "paths": {"/": {"get": {"responses": responses}}}}


def unread(added):
    return [note for note in added["compatibility"] if "was not read" in note["message"]]


def test_a_description_past_its_size_is_not_read(capped):
    assert refusal(capped("add", "openapi", capped.hole(256 * MIB + 1))) == "limit_exceeded"
    with serving(lambda _: (200, {"Content-Length": 256 * MIB + 1}, b"")) as url:
        assert refusal(capped("add", "openapi", url)) == "limit_exceeded"
    whole = json.dumps(referring(["part"]))
    capped.hole(256 * MIB + 1 - len(whole), "part")
    assert "past 256 MiB" in unread(capped.add(whole))[0]["message"]


def test_a_description_without_an_end(capped):
    capped.mebibytes = 768
    assert refusal(capped("add", "openapi", "/dev/zero")) == "limit_exceeded"
    with serving(lambda _: itertools.repeat(b" " * MIB)) as url:
        assert refusal(capped("add", "openapi", url)) == "limit_exceeded"


@heavy
def test_a_description_at_its_size(capped):
    capped.mebibytes = 1280
    assert refusal(capped.add(padded(EMPTY, 256 * MIB))) is None
    with serving(lambda _: padded(EMPTY, 256 * MIB)) as url:
        assert refusal(capped("add", "openapi", url)) is None
    whole = json.dumps(referring(["part"]))
    capped.file(padded("{}", 256 * MIB - len(whole)), "part")
    assert capped.add(whole)["compatibility"] == []


def repeating(item, times):
    paths = {f"/{number}": {"$ref": "#/x-item"} for number in range(times)}
    return {"openapi": "3.1.0", "paths": paths, "x-item": item}


@heavy
def test_text_that_references_repeat_without_end(capped):
    capped.mebibytes = 768
    swollen = repeating({"get": {"description": "x" * MIB}}, 100_000)
    assert "past 256 MiB" in capped.add(swollen)["error"]["message"]


@heavy
@pytest.mark.parametrize("past", [0, 1])
def test_the_parts_of_a_description(capped, past):
    capped.mebibytes = 2048
    parameters = [{"name": f"p{number}", "in": "query"} for number in range(999)]
    whole = repeating({"get": {"parameters": parameters}}, 1000)
    whole["paths"]["/last"] = {"get": {}} if past else {}
    assert refusal(capped.add(whole)) == ("limit_exceeded" if past else None)


@heavy
def test_the_files_of_a_description(capped):
    parts = [capped.file("{}", f"part{number}").name for number in range(20_000)]
    assert [len(unread(capped.add(referring(some)))) for some in [parts[1:], parts]] == [0, 1]


@pytest.mark.parametrize("past", [0, 1])
def test_the_remote_documents_of_a_description(capped, past):
    whole = referring(f"part{number}" for number in range(499 + past))
    with serving(lambda request: whole if request.path == "/" else {}) as url:
        assert len(unread(capped("add", "openapi", url, "--remote-refs"))) == past


@pytest.mark.parametrize(
    "whole",
    [
        lambda depth: EMPTY[:-1] + ', "x": ' + "[" * depth + "]" * depth + "}",
        lambda depth: EMPTY_YAML + "x: " + "[" * depth + "]" * depth,
        lambda depth: EMPTY_YAML + "x:\n" + "- " * depth + "1",
    ],
    ids=["json", "yaml in brackets", "yaml in blocks"],
)
def test_nesting(capped, whole):
    assert refusal(capped.add(whole(126))) is None
    for depth in [127, 200_000]:
        message = capped.add(whole(depth))["error"]["message"]
        assert "nested deeper than 127" in message or "recursion limit" in message
        assert message.count(" at line ") <= 1


def test_the_digits_of_an_integer(capped):
    for digits, code in [(4300, None), (4301, "invalid_json")]:
        assert refusal(capped.add(f'{EMPTY[:-1]}, "x": {"7" * digits}}}')) == code


@pytest.mark.parametrize(("levels", "code"), [(28, "invalid_output"), (29, None)])
def test_the_nesting_of_schemas(capped, levels, code):
    schema, value = {"type": "integer"}, "text"
    for _ in range(levels):
        schema, value = {"items": schema}, [value]
    with serving(lambda _: value) as url:
        assert len(capped.bind(url, schema)["compatibility"]) == levels - 28
        assert refusal(capped("call", "t.get")) == code


@heavy
@pytest.mark.parametrize("allowed", [1_000_000, 1_200_000])
def test_nodes_that_aliases_repeat(capped, allowed):
    # A list counts twice, so each alias of this one repeats a thousand nodes.
    text = f"{EMPTY_YAML}a: &a [{'1,' * 998}]\nb: &b 1\nc: [{'*a,' * (allowed // 1000)}"
    size = allowed if allowed > 1_000_000 else 0
    for end, code in [("] #", None), ("*b] #", "invalid_source")]:
        assert refusal(capped.add(padded(text + end, size))) == code


FILES = {
    "tool list": (["add", "tools"], "[]"),
    "client file": (["add", "mcp-config", "--yes"], '{"servers": {"a": {"disabled": true}}}'),
    "plan": (["run", "--plan"], None),
    "batch": (["search", "--batch"], '{"query": "a"}' + ("\n" + " " * MIB) * 255),
    "configuration": (["search"], ""),
}


def reading(capped, kind, make):
    """The refusal of a file of this kind, which `make` writes given its content and name."""
    words, content = FILES[kind]
    plan = json.dumps(capped("plan", "anything"))
    name = "home/config.toml" if kind == "configuration" else "input"
    return refusal(capped(*words, make(plan if content is None else content, name)))


@pytest.mark.parametrize("kind", FILES)
def test_a_file_past_its_size(capped, kind):
    capped.mebibytes = 768
    code = reading(capped, kind, lambda _, name: capped.hole(256 * MIB + 1, name))
    assert code == "limit_exceeded"


@heavy
@pytest.mark.parametrize("kind", FILES)
def test_a_file_at_its_size(capped, kind):
    # The TOML parser reserves seven times its input.
    capped.mebibytes = 2560 if kind == "configuration" else 1280
    code = reading(capped, kind, lambda text, name: capped.file(padded(text, 256 * MIB), name))
    assert code == ("not_ready" if kind == "plan" else None)


def test_the_name_of_a_tool(capped):
    for length, code in [(200, None), (201, "usage")]:
        assert refusal(capped("add", "tools", capped.file([]), "--name", "é" * length)) == code


def add_wordy(capped, pages=1, chatter=0, size=0):
    program = [sys.executable, __file__.replace("test_limits_of_sources", "wordy_server")]
    return capped("add", "mcp", "--name=wordy", "--replace", "--", *program, pages, chatter, size)


def test_the_pages_of_a_tool_list(capped):
    assert add_wordy(capped, pages=1000)["endpoint_count"] == 1000
    assert "listing its tools failed" in add_wordy(capped, pages=1001)["error"]["message"]


def test_output_of_a_server_that_answers_nothing(capped):
    assert refusal(add_wordy(capped, chatter=16 * MIB)) is None
    assert "floods" in add_wordy(capped, chatter=16 * MIB + 1)["error"]["message"]


@heavy
def test_a_message_of_a_server(capped):
    capped.mebibytes = 512
    assert refusal(add_wordy(capped, size=64 * MIB)) is None
    assert "sent a message of more" in add_wordy(capped, size=64 * MIB + 1)["error"]["message"]


def test_a_page_for_propose(capped):
    capped.home.mkdir()
    nothing = {"choices": [{"message": {"content": '{"endpoints": []}'}}]}
    asked = []
    with serving(lambda request: asked.append(request) or nothing) as url:
        capped.file(
            f'[analyzer]\nbackend = "openai"\nurl = "{url}"\nmodel = "m"', "home/config.toml"
        )
        for page, is_past in [
            ("é" * 60_000, False),
            ("é" * 60_001, True),
            (padded("<p>a</p>", 16 * MIB), False),
            (padded("<p>a</p>", 16 * MIB + 1), True),
        ]:
            asked.clear()
            answer = capped("propose", capped.file(page), "--name=t", "--output", capped.home / "t")
            assert (refusal(answer) == "limit_exceeded", not asked) == (is_past, is_past)


def test_very_wide_descriptions_cost_what_their_size_does(capped):
    """Comparing each name with every other would take hours here."""
    names = [f"p{number}" for number in range(20_000)]
    record = {"required": names, "properties": dict.fromkeys(names[::2], True)}
    operation = {
        "parameters": [{"name": name, "in": "query"} for name in names],
        "requestBody": {"content": {"application/json": {"schema": record}}},
    }
    alike = ["/a" + f"{number:b}".replace("0", "-").replace("1", ".") for number in range(4000)]
    paths = {"/": {"post": operation}} | {path: {"get": {}} for path in alike}
    assert capped.add({"openapi": "3.1.0", "paths": paths})["endpoint_count"] == 4001
    assert len(capped("describe", "t.post")["parameters"]) == 40_000


def holding_itself(width):
    whole = {"$ref": "#/x-whole"}
    operation = {"requestBody": {"content": {"application/json": {"schema": whole}}}}
    schema = {"type": "object", "properties": {f"p{number}": whole for number in range(width)}}
    return {"openapi": "3.1.0", "paths": {"/": {"post": operation}}, "x-whole": schema}


def test_a_wide_body_that_holds_itself_is_planned(capped):
    capped.add(holding_itself(1500))
    assert capped("plan", "t.post")["calls"][0]["endpoint"] == "post"


def test_an_anchor_is_looked_for_under_a_very_long_key(capped):
    whole = referring(["#here"]) | {"k" * 4 * MIB: [*[[]] * 100_000, {"$anchor": "there"}]}
    assert capped.add(whole | {"x": [{"$anchor": "here"}]})["compatibility"] == []
