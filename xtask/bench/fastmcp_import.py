"""Prints the median milliseconds that FastMCP takes to make tools of an OpenAPI file."""

import json
import statistics
import sys
import timeit
from pathlib import Path

import httpx2
from fastmcp import FastMCP

client = httpx2.AsyncClient(base_url="http://127.0.0.1", trust_env=False)


def load() -> None:
    """Reads the file and makes the server."""
    FastMCP.from_openapi(json.loads(Path(sys.argv[1]).read_bytes()), client=client)


print(statistics.median(timeit.repeat(load, "import gc; gc.enable()", number=1, repeat=5)) * 1e3)
