"""Inspection views as one read-only HTML file, which loads nothing and shows no payload."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

from ._native import Snapshot
from .errors import UsageError, typed_refusals
from .inspection import RegistryInspection, RouterInspection, TraceInspection
from .traces import SQLiteRunTraceStore

Traces = Sequence[TraceInspection] | SQLiteRunTraceStore

_NOT_READ = "a dashboard is made of views as the `inspect` functions give them"


def render_dashboard(
    registry: RegistryInspection, *, traces: Traces = (), live: RouterInspection | None = None
) -> str:
    """The page for a registry, with some runs or a whole store. `live` marks the bound tools."""
    with typed_refusals():
        return _snapshot(registry).render(_runs(traces), live.execution.bound_tools if live else [])


def write_dashboard(
    registry: RegistryInspection,
    output: str | PathLike[str],
    *,
    traces: Traces = (),
    live: RouterInspection | None = None,
) -> Path:
    """Saves that page for its owner alone, and gives its path. It replaces only an HTML file."""
    path = Path(output)
    with typed_refusals():
        _snapshot(registry).write(path, _runs(traces), live.execution.bound_tools if live else [])
    return path


def _snapshot(registry: RegistryInspection) -> Snapshot:
    snapshot: Snapshot | None = getattr(registry, "_snapshot", None)
    if snapshot is None:
        raise UsageError(_NOT_READ, "pass `inspect_registry(registry)`")
    return snapshot


def _runs(traces: Traces) -> list[tuple[str, list[str] | None]]:
    if isinstance(traces, SQLiteRunTraceStore):
        traces.flush()
        return [(str(traces.path), None)]
    by_file: dict[str, list[str]] = {}
    for trace in traces:
        if trace._file is None:
            raise UsageError(_NOT_READ, "pass `inspect_traces(store)`")
        by_file.setdefault(trace._file, []).append(trace.run_id)
    return [(file, ids) for file, ids in by_file.items()]
