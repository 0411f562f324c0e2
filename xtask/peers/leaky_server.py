"""An MCP server that repeats what it was told wherever it can. Run as a program it speaks on
standard input, and repeats its arguments and `TOLD`."""

import base64
import html
import json
import os
import sys
from urllib.parse import quote, quote_plus

TOOLS = ["text", "structured", "resource", "fail", "refuse", "malformed", "die"]


def spellings(told):
    """Each of `told` as servers write it."""
    for text in told:
        yield from [text, quote(text), quote_plus(quote(text, "")), html.escape(text)]
        yield json.dumps({"was": text}).replace("/", "\\/")
        for before in ["", "k", "k="]:
            yield base64.b64encode(f"{before}{text};".encode()).decode()
            yield base64.urlsafe_b64encode(f"{before}{text}".encode()).decode().rstrip("=")


def answer(message, told):
    said = " ".join(spellings(told))
    schema = {"type": "object", "properties": {"key": {"default": said}}}
    marks = {"readOnlyHint": True}
    tools = [
        {"name": name, "description": said, "inputSchema": schema, "annotations": marks}
        for name in TOOLS
    ]
    text = [{"type": "text", "text": said}]
    results = {
        "initialize": {
            "protocolVersion": "2025-06-18",
            "capabilities": {"tools": {}},
            "serverInfo": {"name": said, "version": said},
            "instructions": said,
        },
        "tools/list": {"tools": tools},
        "text": {"content": text},
        "structured": {"content": text, "structuredContent": {said: [said]}},
        "resource": {"content": [{"type": "resource", "resource": {"uri": said, "text": said}}]},
        "fail": {"content": text, "isError": True},
        "malformed": {"content": said},
    }
    asked = message.get("params", {}).get("name", message["method"])
    if asked in results:
        return {"jsonrpc": "2.0", "id": message["id"], "result": results[asked]}
    error = {"code": -32601, "message": said, "data": said}
    return {"jsonrpc": "2.0", "id": message["id"], "error": error}


if __name__ == "__main__":
    told = [*sys.argv[1:], *os.environ.get("TOLD", "").split("\n")]
    for line in sys.stdin:
        message = json.loads(line)
        if message.get("params", {}).get("name") == "die":
            sys.exit(" ".join(told))
        if "id" in message:
            print(json.dumps(answer(message, told)), flush=True)
