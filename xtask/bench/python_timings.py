"""Times whichever `schemarouter` is installed, by the names that all share, and prints JSON.

Each time ends when the data is plain Python objects. The peers get one HTTP client for all of their
calls, which spares them a new TLS context each time.
"""

import asyncio
import json
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from importlib import import_module
from itertools import cycle
from pathlib import Path
from typing import Any

from pydantic import BaseModel

SECONDS, LEAST_RUNS = 1.5, 5
SMALL_FIELDS = ["id", "name", "total"]
URL = sys.argv[1]
CASES = Path(__file__).parents[2] / "fixtures/routing/spotify/cases.jsonl"

package: Any = import_module("schemarouter")
is_peer = not hasattr(package, "OpenAPISource")
options = {"http_client": import_module("httpx").AsyncClient()} if is_peer else {}


class Weather(BaseModel):
    """What the local function returns."""

    city: str
    temperature: float


def current_weather(city: str) -> Weather:
    """Get the current weather of a city."""
    return Weather(city=city, temperature=20.5)


async def median(work: Callable[[], Awaitable[object]], least_runs: int = LEAST_RUNS) -> float:
    """The median in milliseconds, after one run that is not counted."""
    await work()
    times: list[float] = []
    end = time.perf_counter() + SECONDS
    while len(times) < least_runs or time.perf_counter() < end:
        started = time.perf_counter()
        await work()
        times.append(time.perf_counter() - started)
    return statistics.median(times) * 1e3


async def imported(name: str) -> Any:
    """A new router with one description."""
    router = package.SchemaRouter(**options)
    await router.add_url(f"{URL}/{name}.json", kind="openapi", name=name, base_url=URL)
    return router


async def planning() -> float:
    """Over the requests that the routing set has for Spotify."""
    router = await imported("spotify")
    requests = [json.loads(line)["query"] for line in CASES.read_text().splitlines()]
    queries = cycle(requests)

    async def plan() -> None:
        router.plan(next(queries))

    return await median(plan, len(requests))


async def reply(endpoint: str, fields: list[str]) -> float:
    """One call, by a plan that is made beforehand."""
    router = await imported("shop")
    plan = router.plan(f"get {endpoint} stock")
    assert [call.endpoint for call in plan.calls] == [endpoint]
    call = plan.calls[0].model_copy(update={"fields": fields})
    plan = plan.model_copy(update={"calls": [call]})

    async def execute() -> None:
        data = (await router.execute(plan))[0].data
        assert type(data) is dict and len(data) == len(fields)

    return await median(execute)


def local_function(is_async: bool) -> float:
    """The quickstart's `invoke`, or `ainvoke`."""
    router = package.SchemaRouter()
    router.add_callable(current_weather, read_only=True)
    request = package.PlanRequest(query="city temperature", arguments={"city": "Seoul"})

    async def invoke() -> None:
        results = await router.ainvoke(request) if is_async else router.invoke(request)
        assert results[0].data["temperature"] == 20.5

    if is_async:
        return asyncio.run(median(invoke))
    # The peers' `invoke` refuses to run in a loop, and nothing here suspends.
    try:
        median(invoke).send(None)
    except StopIteration as end:
        return float(end.value)
    raise AssertionError


async def remote() -> dict[str, float]:
    """Everything that uses the server."""
    times = {"import of Spotify": await median(lambda: imported("spotify"))}
    times["planning"] = await planning()
    for endpoint in ("typed", "loose"):
        times[f"three fields, {endpoint} items"] = await reply(endpoint, SMALL_FIELDS)
        times[f"whole reply, {endpoint} items"] = await reply(endpoint, [*SMALL_FIELDS, "items"])
    return times


local = {"invoke": local_function(False), "ainvoke": local_function(True)}
print(json.dumps({"version": package.__version__, "times": asyncio.run(remote()) | local}))
