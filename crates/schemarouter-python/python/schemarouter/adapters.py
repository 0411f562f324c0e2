"""Adapters written in Python, and plugins that bring them. None is loaded unless it is named."""

from collections.abc import Awaitable, Collection
from dataclasses import dataclass, field
from importlib import metadata
from typing import Protocol

from .errors import UnknownNameError, UsageError
from .executor import EndpointInvoker
from .specs import ToolSpec

ADAPTER_ENTRY_POINT_GROUP = "schemarouter.adapters"

# The engine's own kinds, with their priorities.
BUILT_IN = {"openapi": 100, "optimade": 90, "mcp": 80}


@dataclass(frozen=True)
class AdapterContext:
    """What `add_url` was given."""

    url: str
    name: str | None = None
    namespace: str | None = None
    base_url: str | None = None
    schema_headers: dict[str, str] | None = field(default=None, repr=False)
    trusted_headers: dict[str, str] | None = field(default=None, repr=False)
    openapi_external_refs: bool = False
    timeout: float = 60.0
    """The router's time for one call."""
    http_client: None = None
    """A router has no client to lend, so an adapter makes its own."""


@dataclass(frozen=True)
class AdapterLoadResult:
    """A tool, and what carries its calls. The effects that it declares are trusted."""

    tool: ToolSpec
    invoker: EndpointInvoker | None = None


class SourceAdapter(Protocol):
    """Reads one kind of source as a tool."""

    kind: str
    priority: int
    """With `kind="auto"`, higher ones are asked first. The built-in ones have 80 to 100."""

    def load(
        self, context: AdapterContext
    ) -> Awaitable[AdapterLoadResult | None] | AdapterLoadResult | None:
        """The source's tool; `None` where the source is not of this kind."""


class AdapterRegistry:
    """Adapters by their kind, beside the built-in ones."""

    def __init__(self, adapters: list[SourceAdapter] | None = None) -> None:
        self._adapters: dict[str, SourceAdapter] = {}
        self._add(adapters or [], False)

    def register(self, adapter: SourceAdapter, *, replace: bool = False) -> None:
        """Adds an adapter."""
        self._add([adapter], replace)

    def unregister(self, kind: str) -> None:
        """Forgets an adapter that was added."""
        self.get(kind)
        del self._adapters[kind.lower()]

    def get(self, kind: str) -> SourceAdapter:
        """An adapter that was added."""
        if kind.lower() not in self._adapters:
            raise UnknownNameError(f"no adapter of the kind `{kind}` was added")
        return self._adapters[kind.lower()]

    def kinds(self) -> tuple[str, ...]:
        """Every kind, in the order in which they are asked."""
        priorities = BUILT_IN | {kind: one.priority for kind, one in self._adapters.items()}
        return tuple(sorted(priorities, key=lambda kind: (-priorities[kind], kind)))

    def _add(self, adapters: list[SourceAdapter], replace: bool) -> tuple[str, ...]:
        """Adds all of them, or none."""
        new: dict[str, SourceAdapter] = {}
        for adapter in adapters:
            kind = getattr(adapter, "kind", None)
            if not (
                isinstance(kind, str)
                and kind.lower() not in ("", "auto")
                and isinstance(getattr(adapter, "priority", None), int)
                and callable(getattr(adapter, "load", None))
            ):
                raise UsageError(
                    f"`{type(adapter).__name__}` is not an adapter",
                    "it needs a `kind` other than `auto`, an integer `priority` and `load`",
                )
            if kind.lower() in new or (kind.lower() in self.kinds() and not replace):
                raise UsageError(f"there is an adapter of the kind `{kind}` already")
            new[kind.lower()] = adapter
        self._adapters.update(new)
        return tuple(new)


@dataclass(frozen=True)
class AdapterPluginInfo:
    """An installed plugin, as its distribution's metadata has it."""

    name: str
    value: str
    distribution: str | None = None
    version: str | None = None


def discover_adapter_plugins() -> tuple[AdapterPluginInfo, ...]:
    """The installed plugins, by name. None of their code is imported."""
    found = (
        AdapterPluginInfo(point.name, point.value, *_origin(point))
        for point in metadata.entry_points(group=ADAPTER_ENTRY_POINT_GROUP)
    )
    return tuple(sorted(found, key=lambda plugin: plugin.name))


def load_adapter_plugins(
    registry: AdapterRegistry, *, allowlist: Collection[str], replace: bool = False
) -> tuple[str, ...]:
    """Imports the named plugins and no others, and gives the kinds of their adapters.

    An entry point is an adapter, or a class or function that makes one.
    """
    if isinstance(allowlist, str) or not allowlist:
        raise UsageError("`allowlist` must be a list that names each plugin to load")
    installed, points = metadata.entry_points(group=ADAPTER_ENTRY_POINT_GROUP), []
    for name in sorted(set(allowlist)):
        named = [point for point in installed if point.name == name]
        if not named:
            hint = "`discover_adapter_plugins()` lists those that are"
            raise UnknownNameError(f"no plugin `{name}` is installed", hint)
        if len(named) > 1:
            owners = ", ".join(sorted(f"`{_origin(point)[0]}`" for point in named))
            raise UsageError(f"several distributions have a plugin `{name}`: {owners}")
        points += named
    loaded = [point.load() for point in points]
    adapters = [
        one() if isinstance(one, type) or (callable(one) and not hasattr(one, "load")) else one
        for one in loaded
    ]
    return registry._add(adapters, replace)


def _origin(point: metadata.EntryPoint) -> tuple[str | None, str | None]:
    return (point.dist.name, point.dist.version) if point.dist else (None, None)
