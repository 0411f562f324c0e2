"""Prints the median time of a ratel search over the tools and queries of a file, in ms."""

import asyncio
import json
import statistics
import sys
import time
from pathlib import Path

from ratel_ai import Tool, ToolRegistry

PASSES = 5
DEPTH = 10


async def main() -> None:
    given = json.loads(Path(sys.argv[1]).read_bytes())
    registry = ToolRegistry()
    await registry.register([Tool(**tool) for tool in given["tools"]])
    times = []
    for query in given["queries"] * PASSES:
        started = time.perf_counter()
        registry.search(query, DEPTH)
        times.append(time.perf_counter() - started)
    print(statistics.median(times) * 1e3)


asyncio.run(main())
