"""One server in place of the hosts that the manual names: GitHub, an MCP server and a model."""

import json
from pathlib import Path

from fastapi.responses import PlainTextResponse
from mcp.server import MCPServer
from model_apis import app as api

TRACKER = Path(__file__).parents[3] / "fixtures/openapi/tracker.json"
USER = {"id": 7, "login": "ann"}
ISSUE = {"id": 11, "number": 1, "title": "A typo", "state": "open", "user": USER}


@api.get("/{folders:path}/api.github.com.json")
def description():
    """The tracker fixture, under GitHub's name for the one operation where they differ."""
    return json.loads(TRACKER.read_text().replace('"issues/list"', '"issues/list-for-repo"'))


@api.get("/repos/{owner}/{repo}/issues")
def issues():
    return [ISSUE]


@api.get("/repos/{owner}/{repo}/issues/1")
def issue():
    return ISSUE


@api.get("/docs/api", response_class=PlainTextResponse)
def documentation():
    return "GET /things/{name} fetches a thing."


crm = MCPServer("crm", log_level="ERROR")


@crm.tool()
def search_contacts(name: str) -> list[str]:
    return [name]


app = crm.streamable_http_app()
app.mount("/", api)
