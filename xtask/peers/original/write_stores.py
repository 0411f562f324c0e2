"""Has Python schemarouter 0.6.0 write a registry and a trace store: REGISTRY TRACES OPENAPI_URL."""

import asyncio
import contextlib
import sys

import httpx
import schemarouter as original
from pydantic import BaseModel


class Wind(BaseModel):
    speed: float


class Weather(BaseModel):
    city: str
    temperature: float
    wind: Wind


def current_weather(city: str) -> Weather:
    """Current weather of a city."""
    if city == "Atlantis":
        raise LookupError("sunk")
    return Weather(city=city, temperature=20.5, wind=Wind(speed=3))


def forget_city(city: str) -> bool:
    """Forget a city."""
    return True


def lab_tool():
    mass = original.FieldSpec(name="mass", path=["scale", "grams"], unit="g", aliases=["weight"])
    code = original.ParameterSpec(name="code", required=True, json_schema={"type": "string"})
    weigh = original.EndpointSpec(name="weigh", parameters=[code], output_fields=[mass])
    return original.ToolSpec(name="Lab Scale", endpoints=[weigh], license="CC0-1.0")


async def main(registry_path, traces_path, url):
    with (
        original.SQLiteRegistry(registry_path) as registry,
        original.SQLiteRunTraceStore(traces_path) as traces,
    ):
        # It cannot read a compressed description.
        client = httpx.AsyncClient(headers={"Accept-Encoding": "identity"})
        router = original.SchemaRouter(registry=registry, http_client=client)
        router.add_callable(current_weather, namespace="met", read_only=True)
        for city, payloads in [("Seoul", True), ("Atlantis", False), ("Lima", False)]:
            request = original.PlanRequest(query="city temperature", arguments={"city": city})
            config = original.RunConfig(include_payloads=payloads, tags=["nightly"])
            with contextlib.suppress(original.ExecutionError):
                async for event in router.astream_events(
                    request, config=config, trace_store=traces
                ):
                    if city == "Lima" and event.event == "tool.start":
                        break
        router.add_callable(forget_city, read_only=False, destructive=True)
        router.add_tool(lab_tool())
        await router.add_url(url, kind="openapi", name="echo")
        print(original.inspect_registry(registry).model_dump_json())


asyncio.run(main(*sys.argv[1:]))
