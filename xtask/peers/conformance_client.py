"""What the conformance suite runs as its client: add the server, then call each of its tools."""

import json
import os
import subprocess
import sys
import tempfile

context = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
with tempfile.TemporaryDirectory() as home:
    command = [os.environ["SCHEMAROUTER"], "--home", home, "--json"]
    subprocess.run([*command, "add", "mcp", "--name", "peer", "--url", sys.argv[-1]], check=True)
    shown = subprocess.run([*command, "inspect", "tool", "peer"], capture_output=True, check=True)
    names = [endpoint["name"] for endpoint in json.loads(shown.stdout)["endpoints"]]
    known = {"add_numbers": {"a": 2, "b": 3}, "valid_tool": {"region": "north"}}
    calls = [{"name": name, "arguments": known.get(name, {})} for name in names]
    for call in context.get("toolCalls", calls):
        words = [*command, "call", f"peer.{call['name']}", "--allow-unclassified"]
        for name, value in call["arguments"].items():
            if value is not None:
                text = value if isinstance(value, str) else json.dumps(value)
                words += ["--arg", f"{name}={text}"]
        subprocess.run(words)
