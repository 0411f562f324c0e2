import asyncio
import functools
import json
import math
import pickle
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum
from typing import Annotated, Any

import numpy
import pytest
import schemarouter as sr
from conftest import ask, current_weather, router_of
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field, field_validator


class Unit(Enum):
    METRIC = "metric"


@dataclass
class Place:
    city: str
    day: date


class Node(BaseModel):
    name: str = Field(alias="Name")
    children: list["Node"] = []


def echo(value: Any) -> Any:
    return value


def add_one(number: int) -> int:
    return number + 1


ECHO = router_of(echo, add_one)
INTEGERS = st.integers() | st.integers(-(10**400), 10**400)
VALUES = st.recursive(
    st.none()
    | st.booleans()
    | INTEGERS
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(), inner, max_size=4),
    max_leaves=8,
)


@given(VALUES)
def test_any_value_crosses_unchanged(value):
    result = ECHO.call("echo.echo", {"value": value})
    assert repr(result.data) == repr(result.arguments["value"]) == repr(value)


@given(INTEGERS)
def test_an_integer_keeps_every_digit_through_a_stored_plan(number):
    plan = ECHO.plan(sr.PlanRequest(query="add one", arguments={"number": number}))
    stored = sr.ExecutionPlan.model_validate_json(plan.model_dump_json())
    assert ECHO.execute_sync(stored)[0].data == number + 1


@given(st.text())
def test_a_query_in_any_script_comes_back_in_its_plan(text):
    assert ECHO.plan(f"weather {text}").query == f"weather {text}"


@pytest.mark.parametrize("value", [float("nan"), float("inf"), "\ud800", object()], ids=ascii)
def test_what_json_cannot_hold_is_refused(value):
    with pytest.raises(sr.UsageError, match="no JSON form"):
        ECHO.invoke(sr.PlanRequest(query="echo", arguments={"value": value}))


def test_an_integer_past_the_limit_is_refused():
    with pytest.raises(sr.UsageError, match="4,300 digits"):
        ECHO.call("echo.echo", {"value": 10**5000})


def test_arguments_arrive_as_their_declared_types():
    def forecast(place: Place, tree: Node, unit: Unit, days: int = Field(3, ge=1)) -> Node:
        assert (place, unit, days) == (Place("서울", date(2027, 1, 2)), Unit.METRIC, 3)
        return tree.children[0]

    tree = {"Name": "root", "children": [{"Name": "leaf"}]}
    arguments = {"place": {"city": "서울", "day": "2027-01-02"}, "tree": tree, "unit": "metric"}
    router = router_of(forecast)
    assert router.call("forecast.forecast", arguments).data == {"Name": "leaf", "children": []}
    with pytest.raises(sr.SchemaValidationError, match="days"):
        router.call("forecast.forecast", {**arguments, "days": 0})


def test_fields_are_projected_from_the_request():
    @dataclass
    class Weather:
        temperature: float
        humidity: float

    @sr.schema_tool(read_only=True, namespace="sky")
    async def weather(city: Annotated[str, Field(description="The place")]) -> Weather:
        return Weather(20.5, 0.4)

    router = sr.SchemaRouter()
    assert router.add_callable(weather) == "sky/weather"
    assert router.invoke("temperature of the weather in Seoul")[0].data == {"temperature": 20.5}
    assert router.describe("sky/weather.weather")["parameters"][0]["description"] == "The place"


def test_any_parameter_name_will_do():
    def odd(json: int, _hidden: int, model_config: int, 도시: int) -> int:
        return json + _hidden + model_config + 도시

    arguments = {"json": 1, "_hidden": 2, "model_config": 4, "도시": 8}
    assert router_of(odd).call("odd.odd", arguments).data == 15


def test_what_the_program_fixed_is_neither_shown_nor_changed():
    def lookup(word: str, token: str, key: str = "default-secret") -> str:
        return f"{word} {token} {key}"

    router = router_of(functools.partial(lookup, token="fixed-secret"))
    assert "secret" not in router.registry.get("lookup").model_dump_json()
    assert router.call("lookup.lookup", {"word": "a"}).data == "a fixed-secret default-secret"
    with pytest.raises(sr.SchemaValidationError, match="token"):
        router.call("lookup.lookup", {"word": "a", "token": "mine"})


def test_only_the_declared_type_is_returned():
    class User(BaseModel):
        name: str

    class Account(User):
        password: str

    def me() -> User:
        return Account(name="a", password="b")

    assert router_of(me).call("me.me").data == {"name": "a"}


@pytest.mark.parametrize(
    ("function", "cause"),
    [(lambda *words: 0, "variadic"), (len, "positional-only"), (lambda: 0, "cannot name")],
)
def test_what_cannot_be_a_tool_is_refused(function, cause):
    with pytest.raises(sr.RegistrationError, match=cause):
        router_of(function)


def test_a_name_is_taken_until_it_is_replaced():
    router = router_of(current_weather)
    plan = router.plan(ask("Seoul"))
    with pytest.raises(sr.RegistrationError):
        router.add_callable(echo, name="current_weather")
    assert asyncio.run(router.execute(plan))[0].data == {"city": "Seoul"}
    router.add_callable(echo, name="current_weather", read_only=True, replace=True)
    assert router.call("current_weather.current_weather", {"value": 1}).data == 1
    with pytest.raises(sr.SchemaDriftError):
        router.execute_sync(plan)


def test_a_validator_of_the_user_refuses_before_the_call():
    class Even(BaseModel):
        number: int

        @field_validator("number")
        @classmethod
        def check(cls, number):
            raise ValueError("it is odd")

    def halve(even: Even) -> int:
        raise AssertionError

    with pytest.raises(sr.SchemaValidationError, match="it is odd") as caught:
        router_of(halve).call("halve.halve", {"even": {"number": 1}})
    assert caught.value.results[0].outcome == "not_sent"


def test_an_exception_arrives_as_the_cause():
    own = ZeroDivisionError("no \ud800 way")

    def divide() -> int:
        raise own

    with pytest.raises(sr.ExecutionError, match="ZeroDivisionError: no") as caught:
        router_of(divide).call("divide.divide")
    assert (caught.value.__cause__, caught.value.code) == (own, "tool_failed")
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (str(copy), copy.code, copy.run_id) == (
        str(caught.value),
        "tool_failed",
        caught.value.run_id,
    )


def test_a_wrong_return_fails_a_read_and_leaves_a_write_done():
    def count() -> int:
        return "many"

    def save():
        return object()

    with pytest.raises(sr.SchemaValidationError):
        router_of(count).call("count.count")
    writer = router_of(save, read_only=False, policy=sr.ExecutionPolicy(allow_mutations=True))
    result = writer.call("save.save")
    assert result.outcome == "done" and "no JSON form" in result.warnings[0]


def test_a_declared_tool_runs_through_its_invoker():
    endpoint = sr.EndpointSpec(
        name="weigh",
        read_only=True,
        parameters=[sr.ParameterSpec(name="id", required=True, json_schema={"type": "integer"})],
        output_fields=[sr.FieldSpec(name="mass", unit="g"), sr.FieldSpec(name="colour")],
    )
    router = sr.SchemaRouter()
    key = router.add_tool(sr.ToolSpec(name="scale", endpoints=[endpoint]))
    with pytest.raises(sr.ExecutionError, match=r"router\.executor\.bind"):
        router.call("scale.weigh", {"id": 7})
    router.executor.bind(key, lambda name, arguments: {"mass": arguments["id"], "colour": name})
    result = router.call("scale.weigh", {"id": 7}, fields=["mass"])
    assert (result.data, result.units) == ({"mass": 7}, {"mass": "g"})

    changed = router.registry.get(key)
    changed.endpoints[0].description = "Weigh a sample."
    router.add_tool(changed, replace=True)
    with pytest.raises(sr.BindingDriftError):
        router.call("scale.weigh", {"id": 7})


def test_a_tool_with_definitions_survives_a_round_trip():
    def grow(tree: Node) -> Node:
        return tree

    router = sr.SchemaRouter()
    router.add_tool(router_of(grow).registry.get("grow"), invoker=lambda _, given: given["tree"])
    tree = {"Name": "a", "children": [{"Name": "b"}]}
    assert json.loads(router.call("grow.grow", {"tree": tree}).data_json) == tree
    with pytest.raises(sr.SchemaValidationError):
        router.call("grow.grow", {"tree": {"Name": "a", "children": [{"Name": 1}]}})


def test_digits_are_not_read_as_seconds_into_1970():
    def sales(since: list[datetime]) -> int:
        return since[0].year

    router = router_of(sales)
    assert router.call("sales.sales", {"since": ["2024-03-15"]}).data == 2024
    with pytest.raises(sr.SchemaValidationError, match="no date"):
        router.call("sales.sales", {"since": ["20240315"]})


def test_numpy_values_and_an_infinite_default_cross():
    def scale(count: int, most: float = math.inf) -> dict[str, Any]:
        return {"all": numpy.arange(count), "is_open": numpy.isinf(most)}

    data = router_of(scale).call("scale.scale", {"count": numpy.int64(2)}).data
    assert data == {"all": [0, 1], "is_open": True}


def test_what_a_partial_fixes_stays_out_of_errors():
    def search(key: str) -> None:
        raise ValueError(f"{key} has lapsed")

    with pytest.raises(sr.ExecutionError, match=r"\[redacted] has lapsed"):
        router_of(functools.partial(search, key="key-123456")).call("search.search")
