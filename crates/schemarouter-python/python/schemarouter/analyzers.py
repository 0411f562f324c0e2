"""A model of your own that reads a request as a call to one of a few offered routes."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from ._json import encode
from ._turns import Callback
from .decisions import DecisionFallback

ModelCallable = Callable[[dict[str, Any]], dict[str, Any] | str | Awaitable[dict[str, Any] | str]]


class KeywordAnalyzer:
    """The planner's own reading of a request, which needs no model. It is the default."""


class ModelQueryAnalyzer:
    """A plain or async function around a model client, as the planner's analyzer.

    The function gets `task`, `rules`, `query`, `schema_catalog` and `response_schema`. It returns
    `route`, `arguments` and `fields`, in a dictionary or as JSON text, and the engine checks them
    like any other input. Without a usable answer planning fails, unless `fallback` is
    `deterministic`.
    """

    def __init__(self, model: ModelCallable, *, fallback: DecisionFallback = "error") -> None:
        self.model = model
        self.fallback = fallback


QueryAnalyzer = KeywordAnalyzer | ModelQueryAnalyzer


def analysis_callback(analyzer: ModelQueryAnalyzer, prompt: dict[str, Any]) -> Callback:
    """Puts the engine's prompt to an analyzer's model."""
    routes = [offer["route"] for offer in prompt["data"]["offers"]]
    payload = {
        "task": "Turn the query into one call. The offers are in `schema_catalog`.",
        "rules": [prompt["instructions"]],
        "query": prompt["data"]["query"],
        "schema_catalog": prompt["data"]["offers"],
        "response_schema": prompt["schema"],
    }

    def reading(answer: object) -> bytes:
        if isinstance(answer, str):
            return answer.encode()
        if isinstance(answer, Mapping) and {"preferred_endpoints", "preferred_tools"} & {*answer}:
            return encode(_from_preferences(answer, routes))
        return encode(answer)

    return Callback(analyzer.model, lambda: analyzer.model(payload), reading)


def _from_preferences(answer: Mapping[str, Any], routes: list[str]) -> dict[str, Any]:
    """An answer in the form of schemarouter 0.6, where a function's endpoint is `call`."""
    named = [*answer.get("preferred_endpoints", ()), *answer.get("preferred_tools", ())]
    offered = (
        route
        for name in named
        for route in routes
        if route == name or route.partition(".")[0] == name.removesuffix(".call")
    )
    return {
        "route": next(offered, named[0] if named else None),
        "arguments": answer.get("arguments", {}),
        "fields": answer.get("fields", []),
    }
