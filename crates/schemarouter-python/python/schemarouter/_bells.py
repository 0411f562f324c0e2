"""How the engine wakes an event loop. All the jobs of a loop share one descriptor."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from ._native import Bell, Job

_listening: dict[asyncio.AbstractEventLoop, tuple[Bell, dict[int, asyncio.Event]]] = {}


@contextmanager
def spawned(job: Job) -> Iterator[asyncio.Event]:
    """Runs a job until the block ends. The event is set when it has something to say."""
    loop = asyncio.get_running_loop()
    if loop not in _listening:
        _listening[loop] = (Bell(), {})
        loop.add_reader(_listening[loop][0], _wake, *_listening[loop])
    bell, events = _listening[loop]
    events[id(job)] = asyncio.Event()
    try:
        job.spawn(bell, id(job))
        yield events[id(job)]
    finally:
        job.cancel()
        del events[id(job)]
        if not events:
            del _listening[loop]
            loop.remove_reader(bell)


def _wake(bell: Bell, events: dict[int, asyncio.Event]) -> None:
    for number in bell.rung():
        if number in events:
            events[number].set()
