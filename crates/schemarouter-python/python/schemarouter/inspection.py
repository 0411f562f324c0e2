"""Read-only views of registries, traces and live routers. None holds a credential or a payload."""

from datetime import datetime
from typing import Any

from pydantic import PrivateAttr, computed_field

from ._json import decode
from ._native import Engine, Snapshot
from ._records import Reported
from ._work import query
from .errors import typed_refusals
from .plans import Effect
from .registry import InMemoryRegistry, ToolRegistry
from .specs import ToolSpec
from .traces import RunTrace, SQLiteRunTraceStore, stored_form


class EndpointInspection(Reported):
    """One endpoint. From `inspect_tool` it also has `parameters` and `fields`."""

    name: str
    summary: str
    method: str | None
    path: str | None
    effect: Effect
    parameter_count: int
    output_field_count: int
    fingerprint: str

    @computed_field  # type: ignore[prop-decorator]
    @property
    def read_only(self) -> bool | None:
        """Whether it changes nothing; `None` where it is unclassified."""
        return None if self.effect == "unclassified" else self.effect == "read_only"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def destructive(self) -> bool | None:
        """Whether it removes something; `None` where it is unclassified."""
        return None if self.effect == "unclassified" else self.effect == "destructive"


class ToolInspection(Reported):
    """One tool, where it came from, and where its calls go."""

    key: str
    description: str
    fingerprint: str
    trust: str
    provenance: dict[str, Any]
    endpoint_count: int
    endpoints: list[EndpointInspection]
    compatibility: list[dict[str, Any]]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def name(self) -> str:
        """Its key without the namespace."""
        return self.key.rpartition("/")[2]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def namespace(self) -> str | None:
        """Its namespace."""
        return self.key.rpartition("/")[0] or None

    @property
    def source_type(self) -> str | None:
        """The kind of its data."""
        return self.provenance.get("source_type")

    @property
    def license(self) -> str | None:
        """The licence of its data."""
        return self.provenance.get("license")


class RegistryInspection(Reported):
    """Every tool of a registry at one moment."""

    version: int
    tool_count: int
    endpoint_count: int
    read_only_endpoints: int
    mutating_endpoints: int
    destructive_endpoints: int
    unclassified_endpoints: int
    tools: list[ToolInspection]
    _snapshot: Snapshot | None = PrivateAttr(default=None)


class PlannerInspection(Reported):
    """How a router plans."""

    analyzer: str
    decision_backend: str | None
    decision_policy: dict[str, Any]


class ExecutionInspection(Reported):
    """What a router may run, and what it can."""

    policy: dict[str, Any]
    bound_tools: list[str]
    unavailable_access_paths: list[str]
    health_monitor_running: bool
    health_probes: list[dict[str, Any]]


class RouterInspection(Reported):
    """A router at one moment."""

    registry: RegistryInspection
    planner: PlannerInspection
    execution: ExecutionInspection


class TraceInspection(Reported):
    """One run in a line."""

    run_id: str
    complete: bool
    event_count: int
    started_at: datetime
    ended_at: datetime | None
    terminal_event: str | None
    tools: list[str]
    endpoints: list[str]
    error_count: int
    error: str | None
    _file: str | None = PrivateAttr(default=None)


def live_view(engine: Engine) -> RouterInspection:
    """The view of an engine, which keeps what a dashboard is made of."""
    with typed_refusals():
        snapshot, text = engine.inspect()
    view = RouterInspection.model_validate(decode(text.encode()))
    view.registry._snapshot = snapshot
    return view


def inspect_registry(registry: ToolRegistry) -> RegistryInspection:
    """Every tool of a registry."""
    return live_view(registry._engine).registry


def inspect_tool(registry: ToolRegistry, key: str) -> ToolInspection:
    """One tool, with the parameters and fields of each endpoint."""
    return ToolInspection(**query(registry._engine, "inspect_tool", key))


def inspect_tool_spec(tool: ToolSpec) -> ToolInspection:
    """A tool as it would be once it is registered."""
    with InMemoryRegistry() as registry:
        return inspect_tool(registry, registry.register(tool))


def tool_spec_document(tool: ToolSpec) -> dict[str, Any]:
    """A tool as plain objects, with the fingerprints that it has once it is registered."""
    with InMemoryRegistry() as registry:
        return registry.get(registry.register(tool)).model_dump(mode="json")


def inspect_run_trace(trace: RunTrace) -> TraceInspection:
    """One run that you have the events of."""
    with InMemoryRegistry() as registry:
        events = [stored_form(event) for event in trace.events]
        return TraceInspection(**query(registry._engine, "summary", events))


def inspect_trace(store: SQLiteRunTraceStore, run_id: str) -> TraceInspection:
    """One stored run."""
    return _trace(store, query(store._engine, "trace", run_id))


def inspect_traces(
    store: SQLiteRunTraceStore, *, complete: bool | None = None, limit: int | None = None
) -> tuple[TraceInspection, ...]:
    """The stored runs, oldest first; only the latest `limit` of them, if that is given."""
    runs = query(store._engine, "traces", complete, limit)
    return tuple(_trace(store, run) for run in reversed(runs))


def _trace(store: SQLiteRunTraceStore, run: dict[str, Any]) -> TraceInspection:
    view = TraceInspection(**run)
    view._file = str(store.path)
    return view
