"""Where code runs that cannot run where it was asked for."""

import asyncio
import contextvars
import os
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")

# A coroutine that makes a blocking call stalls its loop, so that call's coroutines get the next.
_depth = contextvars.ContextVar("schemarouter_depth", default=0)
_loops: dict[int, asyncio.AbstractEventLoop] = {}
os.register_at_fork(after_in_child=_loops.clear)


def in_background(coroutine: Coroutine[Any, Any, T]) -> Future[T]:
    """Runs a blocking caller's coroutine on a lasting loop, so that async clients can be reused."""
    depth = _depth.get()
    if depth not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(depth, loop) is loop:
            threading.Thread(target=_keep, args=[loop], name="schemarouter", daemon=True).start()
        else:
            loop.close()
    context = contextvars.copy_context()
    context.run(_depth.set, depth + 1)
    return context.run(asyncio.run_coroutine_threadsafe, coroutine, _loops[depth])


def _keep(loop: asyncio.AbstractEventLoop) -> None:
    while True:
        with suppress(KeyboardInterrupt, SystemExit):
            loop.run_forever()


def in_thread(call: Callable[[], object]) -> None:
    """Runs plain code off the event loop. Nested calls could use up a pool, and it delays exit."""
    context = contextvars.copy_context()
    threading.Thread(target=context.run, args=[call], name="schemarouter", daemon=True).start()
