"""Stored runs."""

import weakref
from collections.abc import AsyncIterator, Iterator
from os import PathLike, fspath
from pathlib import Path

from pydantic import Field

from ._json import decode
from ._native import Engine
from ._records import Reported
from ._work import Work, open_engine, plain, query, request
from .errors import TraceError, UsageError, refuse_given
from .runs import RunEvent


class RunTrace(Reported):
    """The events of one run, in order."""

    run_id: str
    events: list[RunEvent] = Field(min_length=1)

    @property
    def terminal_event(self) -> RunEvent | None:
        """The event that ended it, if it ended."""
        last = self.events[-1]
        return last if last.event in ("run.end", "run.error") else None

    @property
    def complete(self) -> bool:
        """Whether it ended."""
        return self.terminal_event is not None

    def replay(self) -> tuple[RunEvent, ...]:
        """Its events. Nothing is run."""
        return tuple(self.events)


class SQLiteRunTraceStore:
    """Run events in a file, which is made if it is missing. The command reads the same format."""

    def __init__(self, path: str | PathLike[str], *, timeout: None = None) -> None:
        refuse_given("the store has its own wait for a locked file", timeout=timeout)
        if fspath(path) == ":memory:":
            raise UsageError("a trace store needs a file", "`stream_events` gives events alone")
        self.path = Path(path).absolute()
        self._engine = open_engine({"traces_file": self.path})
        self._close = weakref.finalize(self, _close, self._engine)

    def append(self, event: RunEvent) -> None:
        """Takes an event of a router's stream. It is on disk within 50 ms, and at exit."""
        query(self._engine, "append", stored_form(event))

    def trace(self, run_id: str) -> RunTrace:
        """One run."""
        return RunTrace(run_id=run_id, events=query(self._engine, "events", run_id))

    def run_ids(self, *, complete: bool | None = None) -> tuple[str, ...]:
        """The runs, oldest first; only those that ended, or did not, if `complete` says so."""
        runs = query(self._engine, "traces", complete, None)
        return tuple(run["run_id"] for run in reversed(runs))

    def flush(self) -> None:
        """Waits until every event so far is on disk."""
        query(self._engine, "flush")

    def close(self) -> None:
        """Flushes, and lets go of the file. A router that has it keeps it open."""
        self._close()

    def __enter__(self) -> "SQLiteRunTraceStore":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


RunTraceStore = SQLiteRunTraceStore


def stored_form(event: RunEvent) -> object:
    """An event as the engine reads it."""
    if event.stored is None:
        raise TraceError("this event does not come from a router or a trace store")
    return decode(event.stored)


def _close(engine: Engine) -> None:
    try:
        query(engine, "flush")
    finally:
        engine.close()


async def record_run_events(
    events: AsyncIterator[RunEvent], *, store: SQLiteRunTraceStore
) -> AsyncIterator[RunEvent]:
    """Passes events on, and stores each."""
    async for event in events:
        store.append(event)
        yield event
    await Work(store._engine, request("flush"), plain)


def replay_run_events(store: SQLiteRunTraceStore, run_id: str) -> Iterator[RunEvent]:
    """The stored events of a run. Nothing is run."""
    return iter(store.trace(run_id).events)
