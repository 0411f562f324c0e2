"""A Python function as a tool: `python examples/weather.py`."""

from pydantic import BaseModel
from schemarouter import PlanRequest, SchemaRouter, schema_tool


class Weather(BaseModel):
    """The weather of one city."""

    city: str
    temperature: float


@schema_tool(read_only=True)
def current_weather(city: str) -> Weather:
    """Get the current weather of a city."""
    return Weather(city=city, temperature=20.5)


router = SchemaRouter()
router.add_callable(current_weather)
print(router.invoke(PlanRequest(query="city temperature", arguments={"city": "Seoul"}))[0].data)
