"""FastMCP on standard input and output, in front of the API that an OpenAPI file describes."""

import json
import sys
from pathlib import Path

import httpx2
from fastmcp import FastMCP

description = json.loads(Path(sys.argv[1]).read_text())
client = httpx2.AsyncClient(base_url=description["servers"][0]["url"], trust_env=False)
FastMCP.from_openapi(description, client=client).run(show_banner=False, log_level="ERROR")
