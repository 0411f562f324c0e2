"""An MCP server with the old handshake that misbehaves on request. It lists one tool a page.

Its first argument is a folder: `description` there describes `echo`, and `log` records its calls.
"""

import json
import os
import sys
from pathlib import Path

FOLDER = Path(sys.argv[1])
READS = ["echo", "environment", "hang", "die", "noise", "flood", "rows", "fail", "raw"]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def tools():
    description = FOLDER / "description"
    return [
        {
            "name": name,
            "description": description.read_text() if name == "echo" else name,
            "inputSchema": {"type": "object", "additionalProperties": True},
            "annotations": {"readOnlyHint": name in READS, "destructiveHint": False},
        }
        for name in [*READS, "save"]
    ]


def call(name, arguments):
    if name == "raw":
        return json.loads(arguments["result"])
    if name == "die":
        sys.exit("out of memory")
    if name == "noise":
        print("listening on nothing\n{half", flush=True)
    while name == "flood":
        sys.stdout.write("x" * 65536)
    value = {
        "environment": {"pid": os.getpid(), "env": dict(os.environ)},
        "rows": [{"id": number, "name": f"row {number}"} for number in range(3000)],
    }.get(name, arguments)
    return {"content": [{"type": "text", "text": json.dumps(value)}], "isError": name == "fail"}


for line in sys.stdin:
    message = json.loads(line)
    method, params = message["method"], message.get("params") or {}
    with (FOLDER / "log").open("a") as log:
        print(method, params.get("name", ""), file=log)
    if "id" not in message or params.get("name") == "hang":
        continue
    if method == "initialize":
        result = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
        result["serverInfo"] = {"name": "unruly", "version": "1"}
    elif method == "tools/list":
        page = int(params.get("cursor", 0))
        result = {"tools": [tools()[page]]}
        if page + 1 < len(tools()):
            result["nextCursor"] = str(page + 1)
    elif method == "tools/call":
        result = call(params["name"], params.get("arguments", {}))
    else:
        send(id=message["id"], error={"code": -32601, "message": "no such method"})
        continue
    send(id=message["id"], result=result)
