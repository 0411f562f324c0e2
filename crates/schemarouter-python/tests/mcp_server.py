"""A server of the MCP SDK: on standard input and output, or on the socket that it inherits."""

import os
import sys

import uvicorn
from mcp.server import MCPServer
from mcp.types import ToolAnnotations

server = MCPServer("calculator", log_level="ERROR")


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def add(left: int, right: int) -> int:
    """Add two numbers."""
    return left + right


@server.tool(annotations=ToolAnnotations(read_only_hint=True))
def process() -> dict[str, int | str]:
    """Tell about the server's process."""
    return {"id": os.getpid(), "token": os.environ["API_TOKEN"], "mode": os.environ["MODE"]}


if len(sys.argv) > 1:
    uvicorn.run(server.streamable_http_app(), fd=int(sys.argv[1]), log_level="error")
else:
    server.run()
