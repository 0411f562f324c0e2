"""Endpoints and meta-tools in the one form that every bridge turns into its framework's."""

import hashlib
import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from .._work import query
from ..errors import UsageError
from ..plans import ToolResult
from ..running import Running
from ..runs import ConfigLike
from ..toolbox import Toolbox

# Model providers refuse longer names of tools.
_MAX_NAME = 64


@dataclass(frozen=True)
class Offer:
    """One tool for a model."""

    name: str
    description: str
    schema: dict[str, Any]
    call: Callable[[dict[str, Any]], Any]
    acall: Callable[[dict[str, Any]], Awaitable[Any]]


def endpoint_offer(
    router: Running,
    tool_key: str,
    endpoint_name: str,
    name: str | None,
    description: str | None,
    config: ConfigLike,
) -> Offer:
    """One endpoint."""
    (endpoint,) = query(router._session.engine, "offers", tool_key, endpoint_name)
    endpoint["description"] = description or endpoint["description"]
    return _offer(router, endpoint, name or _name(endpoint["route"]), config)


def endpoint_offers(
    router: Running, tool_keys: Sequence[str] | None, config: ConfigLike
) -> list[Offer]:
    """The endpoints of some tools, or of all, without those that are denied or cannot run."""
    if isinstance(tool_keys, str):
        raise UsageError("`tool_keys` takes a list of keys")
    keys = query(router._session.engine, "keys") if tool_keys is None else dict.fromkeys(tool_keys)
    endpoints = [one for key in keys for one in query(router._session.engine, "offers", key, None)]
    uses = Counter(_name(one["route"]) for one in endpoints)
    return [
        _offer(router, one, _name(one["route"], uses[_name(one["route"])] > 1), config)
        for one in endpoints
    ]


def meta_offers(router: Running, config: ConfigLike) -> list[Offer]:
    """The meta-tools."""
    toolbox = Toolbox(router, config=config)
    return [
        Offer(
            tool["name"],
            tool["description"],
            tool["inputSchema"],
            partial(toolbox.call, tool["name"]),
            partial(toolbox.acall, tool["name"]),
        )
        for tool in toolbox.definitions()
    ]


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Says which extra brings a framework that cannot be imported."""
    try:
        yield
    except ModuleNotFoundError as cause:
        raise ImportError(f'this bridge needs: pip install "schemarouter-rs[{extra}]"') from cause


def _offer(router: Running, endpoint: dict[str, Any], name: str, config: ConfigLike) -> Offer:
    route, options = endpoint["route"], {"fingerprint": endpoint["fingerprint"], "config": config}

    def call(arguments: dict[str, Any]) -> Any:
        return _shown(router.call(route, arguments, **options))

    async def acall(arguments: dict[str, Any]) -> Any:
        return _shown(await router.acall(route, arguments, **options))

    return Offer(name, endpoint["description"], endpoint["schema"], call, acall)


def _shown(result: ToolResult) -> Any:
    """The data alone, unless the model would then take a part for the whole."""
    beside = {key: getattr(result, key) for key in ("warnings", "next_page", "attachments")}
    beside = {key: value for key, value in beside.items() if value}
    return {"data": result.data, **beside} if beside else result.data


def _name(route: str, is_shared: bool = False) -> str:
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", "schemarouter__" + route.replace(".", "__", 1))
    if len(name) <= _MAX_NAME and route.isascii() and not is_shared:
        return name
    digest = hashlib.sha256(route.encode()).hexdigest()[:8]
    return f"{name.removeprefix('schemarouter__')[: _MAX_NAME - 9]}_{digest}"
