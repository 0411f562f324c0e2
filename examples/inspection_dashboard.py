"""A stored registry, one traced run, the live view and a dashboard."""

import argparse
from dataclasses import dataclass

from schemarouter import SchemaRouter, SQLiteRegistry, SQLiteRunTraceStore, write_dashboard


@dataclass
class Weather:
    """The weather of one city."""

    city: str
    temperature: float
    humidity: float


def current_weather(city: str) -> Weather:
    """Get the current weather of a city."""
    return Weather(city, temperature=20.5, humidity=0.4)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--registry", default="artifacts/inspection-demo/registry.sqlite3")
parser.add_argument("--traces", default="artifacts/inspection-demo/traces.sqlite3")
parser.add_argument("--output", default="artifacts/inspection-demo/dashboard.html")
files = parser.parse_args()

with SQLiteRegistry(files.registry) as registry, SQLiteRunTraceStore(files.traces) as traces:
    router = SchemaRouter(registry=registry, trace_store=traces)
    router.add_callable(current_weather, read_only=True)
    router.invoke("current temperature in Seoul")

    live = router.inspect()
    print(live.model_dump_json(indent=2))
    write_dashboard(live.registry, files.output, traces=traces, live=live)

for path in (files.registry, files.traces, files.output):
    print(f"wrote {path}")
