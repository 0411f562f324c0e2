"""How each kind of fenced block is shown to work."""

import json
import re
from subprocess import PIPE, STDOUT

import tomllib
from pages import ROOT
from scene import BASH, fetch

ISSUES = "'titles of open issues in acme/app'"
LIVE_VIEW = """
import schemarouter, pathlib
pathlib.Path("probe.toml").write_text('[[probe]]\\ncall = "crm.getStatus"')
print(schemarouter.SchemaRouter(config_file="probe.toml").inspect().model_dump_json())
"""
SHAPED = {
    "add": "add openapi api.github.com.json --name again",
    "search": f"search {ISSUES}",
    "plan": f"plan {ISSUES} --tool github",
    "run": f"run {ISSUES} --tool github",
    "error": "describe absent.route",
    "traces": "inspect traces",
    "trace": "inspect trace RUN_ID",
    "RUN": "inspect traces",
}


def script(scene, text):
    scene.shell(text)


def server(scene, text):
    with scene.start([*BASH, f"exec {scene.localized(text)}"], stdout=PIPE, stderr=STDOUT) as it:
        try:
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in it.stdout)
            assert "<html" in fetch(next(filter(None, found))[0])
        finally:
            it.kill()


def transcript(scene, text):
    assert text.startswith("$ ")
    for exchange in re.split(r"(?m)^\$ ", text)[1:]:
        command, _, shown = exchange.partition("\n")
        printed = scene.shell(command, check="error:" not in shown)
        assert re.fullmatch(re.escape(shown).replace("…", ".*"), printed), printed


def shapes(scene, text):
    """Each member that a sketch names without a `?` is in the real output."""
    for label, sketch in re.findall(r"(?m)^(\w+) +(.*(?:\n .*)*)", text):
        if label == "live":
            printed = scene.python(LIVE_VIEW)
        else:
            printed = scene.shell(f"schemarouter --json {SHAPED[label]}", check=label != "error")
        for member in re.findall(r'("\w+")(?!\?)', sketch):
            assert f"{member}:" in printed, f"{label} has no {member}: {printed}"


def configuration(scene, text):
    scene.write("configured/config.toml", scene.localized(text))
    assert "No tool is registered" in scene.shell("schemarouter --home configured search it")


def manifest(_, text):
    """It names the dependencies of the workspace's own examples."""
    own = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["dependencies"]
    for name, wanted in tomllib.loads(text)["dependencies"].items():
        wanted, used = (
            {"version": it} if isinstance(it, str) else it for it in (wanted, own[name])
        )
        if "path" in wanted:
            assert wanted["path"].endswith(f"/{used['path']}")
        else:
            assert wanted["version"] == used["version"]


def entry_points(scene, text):
    [(group, points)] = tomllib.loads(text)["project"]["entry-points"].items()
    lines = [f"[{group}]", *(f"{name} = {target}" for name, target in points.items())]
    scene.write("plugin-1.dist-info/entry_points.txt", "\n".join(lines))
    scene.write("plugin-1.dist-info/METADATA", "Name: plugin\nVersion: 1\n")
    listing = "import schemarouter as s; print(*(one.name for one in s.discover_adapter_plugins()))"
    assert scene.python(listing).split() == list(points)


def batch(scene, text):
    scene.write("batch.jsonl", text)
    replies = scene.shell("schemarouter plan --batch batch.jsonl --tool github").splitlines()
    assert [json.loads(reply).get("status") for reply in replies] == ["ready"] * text.count("\n")


def cases(scene, text):
    scene.write("cases.jsonl", text)
    assert re.search(r"\bright +1\.0", scene.shell("schemarouter eval cases.jsonl"))


def tool_spec(scene, text):
    scene.write("spec.json", text)
    added = json.loads(scene.shell("schemarouter add tools spec.json --json"))
    assert (added["tool"], added["compatibility"]) == (json.loads(text)["name"], [])


def client_entry(scene, text):
    """SchemaRouter, which is an MCP client too, gets tools from the server that it starts."""
    [entry] = json.loads(text)["mcpServers"].values()
    adding = ["bin/schemarouter", "--home", "client", "--json", "add", "mcp", "--name", "gateway"]
    added = json.loads(scene.run([*adding, "--", entry["command"], *entry["args"]]))
    assert added["endpoint_count"] > 0


def service_requests(scene, text):
    words = ["bin/schemarouter", "agent", "--workspace", "evidence"]
    with scene.start(words, stdin=PIPE, stdout=PIPE) as service:
        for request in text.splitlines():
            print(scene.localized(request), file=service.stdin, flush=True)
            reply = json.loads(service.stdout.readline())
            assert reply["ok"], reply
            if "revision" in (result := reply["result"]):
                scene.placeholders |= {"ID": result["id"], "REVISION": result["revision"]}


def excerpt(text, file):
    """The `examples` suite runs the file. rustfmt lays it out differently from a page."""
    shown, whole = (re.sub(r",?\s*(?=[})\]])|\s", "", it) for it in (text, file.read_text()))
    assert shown in whole, f"it is not an excerpt of {file.name}"


def snippets(scene, blocks):
    """A page's Python as one program, in which each line has its number in the page."""
    program = ""
    for block in blocks:
        program += "\n" * (block.line - 1 - program.count("\n")) + block.text
    printed = scene.python(program)
    for shown in re.findall(r"(?m)^ *print\(.*\)  # (.*)", program):
        _, found, printed = printed.partition(f"{shown}\n")
        assert found, f"it did not print {shown}"


BY_KIND = {
    "sh": script,
    "sh server": server,
    "console": transcript,
    "text shapes": shapes,
    "toml": configuration,
    "toml manifest": manifest,
    "toml pyproject": entry_points,
    "json batch": batch,
    "json cases": cases,
    "json toolspec": tool_spec,
    "json client": client_entry,
    "json service": service_requests,
}


def check(scene, block):
    if block.kind.startswith("rust examples/"):
        return excerpt(block.text, ROOT / block.kind.split()[1])
    assert block.kind in BY_KIND, (
        f"nothing checks a block of the kind `{block.kind}`: give it one of {list(BY_KIND)}, "
        "or put `<!-- not run: REASON -->` on the line above it"
    )
    BY_KIND[block.kind](scene, block.text)
