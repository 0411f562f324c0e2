"""Writes a sample of each stored format, as `fixtures/README.md` describes.

Its arguments are the command, the `fixtures` folder and the new sample's folder. The path of
`fixtures` is stored as it is given.
"""

import json
import os
import random
import re
import shutil
import string
import struct
import sys
import tempfile
from pathlib import Path

from conftest import Command
from evidence_clients import at, service
from leaky_server import answer as mcp_answer
from mock_server import optimade_info, serving
from test_stored import ISSUES, observe

WIDTH = 16


def write_model(folder):
    """The smallest BERT that loads. Its weights are random."""
    letters = list(string.ascii_lowercase)
    words = ["[UNK]", "[CLS]", "[SEP]", *letters, *(f"##{letter}" for letter in letters)]
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-9}
    config |= {"vocab_size": len(words), "hidden_size": WIDTH, "intermediate_size": WIDTH}
    config |= {"num_hidden_layers": 1, "num_attention_heads": 1, "type_vocab_size": 1}
    config |= {"max_position_embeddings": 32}
    rows = {"word": len(words), "position": 32, "token_type": 1}
    shapes = {f"embeddings.{name}_embeddings.weight": [n, WIDTH] for name, n in rows.items()}
    dense = [f"attention.self.{part}" for part in ["query", "key", "value"]]
    dense += ["attention.output.dense", "intermediate.dense", "output.dense"]
    for name in dense:
        shapes[f"encoder.layer.0.{name}.weight"] = [WIDTH, WIDTH]
        shapes[f"encoder.layer.0.{name}.bias"] = [WIDTH]
    for name in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"]:
        shapes |= {f"{name}.LayerNorm.{part}": [WIDTH] for part in ["weight", "bias"]}
    chance, header, data = random.Random(1), {}, b""
    for name, shape in shapes.items():
        count, start = shape[0] * (WIDTH if shape[1:] else 1), len(data)
        data += struct.pack(f"<{count}f", *(chance.uniform(-1, 1) for _ in range(count)))
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": [start, len(data)]}
    header = json.dumps(header).encode()
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    model |= {"max_input_chars_per_word": 100, "vocab": {word: n for n, word in enumerate(words)}}
    marks = {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]}
    tokenizer = {"version": "1.0", "added_tokens": [], "model": model, "post_processor": marks}
    tokenizer["pre_tokenizer"] = {"type": "BertPreTokenizer"}
    folder.mkdir()
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(header)) + header + data)


def fill_home(schemarouter, fixtures, sample):
    statuses = iter([503, 200])

    def answer(request):
        if request.path == "/mcp":
            message = json.loads(request.body or "{}")
            return mcp_answer(message, []) if "id" in message else (202, {}, b"")
        if request.path == "/tracker.json":
            return (fixtures / "openapi/tracker.json").read_bytes()
        if request.path.startswith("/users"):
            return (next(statuses, 404), {}, {"id": 7, "login": "ada", "tax_id": "1"})
        return optimade_info(request.path) or (ISSUES if request.command == "GET" else ISSUES[0])

    with serving(answer) as url:
        bound = ["--base-url", url, "--credential=SAMPLE_TOKEN"]
        schemarouter("add", "openapi", fixtures / "openapi/tracker.json", *bound)
        copy = [f"{url}/tracker.json", "--name=team/copy", "--source-header-env=Key=SAMPLE_TOKEN"]
        schemarouter("add", "openapi", *copy)
        header = "--header-env=Authorization=SAMPLE_TOKEN"
        schemarouter("add", "optimade", f"{url}/v1", "--name=lab", header)
        schemarouter("add", "mcp", "--url", f"{url}/mcp", "--name=desk", header)
        schemarouter("trust", "desk")
        request = ["list the open issues in acme/app", "--tool=tracker", "--field=estimate"]
        plan = schemarouter("plan", *request, "--field=number")
        (sample / "plan.json").write_text(json.dumps(plan, indent=2) + "\n")
        keep = ["--keep", sample / "workspace", "--include-payloads"]
        kept = schemarouter("run", "--plan", sample / "plan.json", *keep)
        for status in [0, 1]:
            schemarouter("call", "tracker.users/get", "--arg=username=ada", status=status)
        create = ["--arg=owner=acme", "--arg=repo=app", "--arg=title=Rust", "--allow-mutations"]
        schemarouter("call", "tracker.issues/create", *create, "--yes")
        schemarouter("run", "bake a cake", status=4)
    return kept["run_id"]


def fill_workspace(agent, fixtures, run_id):
    def cite(snapshot, kind, **selection):
        return agent("reference_snapshot", **snapshot, kind=kind, selection=selection)["id"]

    samples = {snapshot["kind"]: at(snapshot) for snapshot in agent("load_fixtures")}
    issues = at(agent("snapshot_resource", resource_id=run_id, kind="table"))
    planets = agent.capture(fixtures / "planets.csv", "text")
    cite(planets, "text-span", start=0, end=4)
    again = {"resource_id": planets["resource_id"], "expected_revision": planets["revision"]}
    planets = agent.capture(fixtures / "planets.csv", "table", delimiter=",", **again)
    cells = cite(planets, "table-range", rowStart=0, rowEnd=2, columnStart=0, columnEnd=2)
    cite(issues, "table-range", rowStart=0, rowEnd=2, columnStart=0, columnEnd=2)
    cite(samples["table"], "series-interval", rowStart=0, rowEnd=2, xColumn=0, yColumn=1)
    cite(samples["json"], "json-pointer", pointer="")
    cite(samples["image"], "image-pixel", point=[1, 1])
    crystal = agent("inspect_snapshot", **samples["structure"], view="geometry")
    site = next(one for one in crystal["elements"] if "site" in one)
    cite(samples["structure"], "native-subelement", object=0, site=0, point=site["position"])
    agent("delete_selection", reference_id=cite(samples["text"], "text-span", start=0, end=1))
    agent("save_context", segments=[{"text": "Compare "}, {"reference": cells}])
    agent("set_property", expected_revision=0, name="query", value="issues in acme/app")
    agent("set_property", expected_revision=1, name="max_calls", value=2)
    agent("undo", expected_revision=2)
    agent("inspection_workspace", resource_id=planets["resource_id"])


def main(program, fixtures, sample):
    os.environ |= {"SCHEMAROUTER": str(program), "SAMPLE_TOKEN": "made-up-for-the-sample"}
    schemarouter = Command(sample / "home")
    run_id = fill_home(schemarouter, fixtures, sample)
    with service(schemarouter, sample / "workspace") as agent:
        fill_workspace(agent, fixtures, run_id)
        # Ending its input lets it close its files.
        agent.process.stdin.close()
        agent.process.wait()
        agent.process.stdin = None
    manual = (Path(__file__).parents[2] / "docs").glob("*.md")
    texts = [
        page.read_text() for page in sorted(manual) if page.stem in ("configuration", "models")
    ]
    tables = [table for text in texts for table in re.findall(r"```toml\n(.*?)```", text, re.S)]
    tables = {table.split("\n")[0]: table for table in reversed(tables)}
    config = re.sub(r" +#.*", "", "\n".join(reversed(tables.values())))
    (sample / "config.toml").write_text(re.sub(r'://[^/"]+', "://service.invalid", config))
    with tempfile.TemporaryDirectory() as scratch:
        write_model(Path(scratch, "tiny"))
        schemarouter("model", "install", Path(scratch, "tiny"))
        seen = observe(shutil.copytree(sample, Path(scratch, "copy")))
    lines = (f"{json.dumps(asked)}: {json.dumps(answer)}" for asked, answer in seen.items())
    (sample / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
