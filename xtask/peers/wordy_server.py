"""An MCP server whose arguments are the pages of its tool list, the bytes that it prints before
each, and the bytes of each."""

import json
import sys

PAGES, CHATTER, SIZE = map(int, sys.argv[1:])

for line in sys.stdin:
    message = json.loads(line)
    answer, size = {"error": {"code": -32601, "message": "no such method"}}, 0
    if message["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "wordy", "version": "1"}}
        answer = {"result": {"protocolVersion": "2025-06-18", **about}}
    elif message["method"] == "tools/list":
        page = int(message.get("params", {}).get("cursor") or 1)
        tools = [{"name": f"tool{page}", "inputSchema": {"type": "object"}}]
        answer = {"result": {"tools": tools, "nextCursor": str(page + 1) if page < PAGES else None}}
        size = SIZE
        if CHATTER:
            print("x" * CHATTER)
    if "id" in message:
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}).ljust(size), flush=True)
