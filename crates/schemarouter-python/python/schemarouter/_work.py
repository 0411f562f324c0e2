"""Driving one job of the engine. Every blocking and asynchronous method is a view of a `Work`."""

import asyncio
import queue
from collections.abc import AsyncGenerator, Callable, Generator, Mapping
from concurrent.futures import Future
from typing import Any, Generic, TypeVar

from ._bells import spawned
from ._json import decode, encode
from ._native import Engine, Message
from ._threads import in_background
from ._turns import Callback, Causes, Turn
from .errors import SchemaRouterError, error_from, typed_refusals
from .runs import RunConfig

T = TypeVar("T")


class Work(Generic[T]):
    """A request to the engine. Nothing happens until it is waited for, awaited or iterated."""

    def __init__(
        self,
        engine: Engine,
        request: Mapping[str, Any],
        read: Callable[["Work[Any]", Message], T],
        callbacks: Callable[[Message], Callback] | None = None,
        config: RunConfig | None = None,
        has_timeout: bool = False,
    ) -> None:
        self._engine = engine
        self._request = encode(request)
        self._read = read
        self._callbacks = callbacks
        self._config = config
        budget = config and config.budget.max_elapsed_seconds
        self._has_deadline = has_timeout or budget is not None
        self._causes: Causes = {}
        self._answering: dict[int, Future[None] | asyncio.Task[None]] = {}

    def result(self) -> T:
        """Blocks for the value. Plain code runs on this thread, unless the user set a deadline."""
        if self._has_deadline:
            pumped = in_background(self._pump(None))
            try:
                return self._value(pumped.result())
            finally:
                pumped.cancel()
        job = self._engine.start(self._request)
        try:
            while (message := job.wait()).kind not in ("value", "error"):
                if (turn := self._turn(message)) and (pending := turn.begin()) is not None:
                    self._answering[message.number] = in_background(turn.finish(pending))
        except BaseException:
            job.cancel()
            raise
        finally:
            self._withdraw()
        return self._value(message)

    def __await__(self) -> Generator[Any, None, T]:
        return self._value((yield from self._pump(None).__await__()))

    def items(self) -> Generator[Message, None, T]:
        """Yields each item. The work goes on while the reader is busy, and ends if it leaves."""
        inbox: queue.SimpleQueue[Message | None] = queue.SimpleQueue()
        pumped = in_background(self._pump(inbox.put))
        pumped.add_done_callback(lambda _: inbox.put(None))
        try:
            yield from iter(inbox.get, None)
            return self._value(pumped.result())
        finally:
            pumped.cancel()

    async def aitems(self) -> AsyncGenerator[Message, None]:
        """Does as `items`, on the running loop."""
        inbox: asyncio.Queue[Message | None] = asyncio.Queue()
        pumped = asyncio.ensure_future(self._pump(inbox.put_nowait))
        pumped.add_done_callback(lambda _: inbox.put_nowait(None))
        try:
            while (item := await inbox.get()) is not None:
                yield item
            self._value(pumped.result())
        finally:
            pumped.cancel()

    def error(self, reported: Mapping[str, Any], place: int) -> SchemaRouterError:
        """The exception for an error of the run at `place`, with the user's own as its cause."""
        cause, kind = self._causes.get((place, reported["code"]), (None, None))
        error = error_from(reported, kind)
        error.__cause__ = cause
        return error

    async def _pump(self, deliver: Callable[[Message], None] | None) -> Message:
        job = self._engine.start(self._request)
        try:
            with spawned(job) as rung:
                while True:
                    message = job.take()
                    if message is None:
                        rung.clear()
                        await rung.wait()
                    elif message.kind in ("value", "error"):
                        return message
                    elif message.kind == "item" and deliver:
                        deliver(message)
                    elif turn := self._turn(message):
                        self._start(turn)
        finally:
            self._withdraw()

    def _start(self, turn: Turn) -> None:
        number = turn.question.number
        task = self._answering[number] = asyncio.create_task(turn.take())
        task.add_done_callback(lambda _: self._answering.pop(number, None))

    def _turn(self, message: Message) -> Turn | None:
        if message.kind == "withdrawn" or self._callbacks is None:
            if answering := self._answering.pop(message.number, None):
                answering.cancel()
            return None
        retries = self._config and self._config.retry and self._config.retry.max_attempts > 1
        return Turn(message, self._callbacks(message), self._causes, bool(retries))

    def _withdraw(self) -> None:
        while self._answering:
            self._answering.popitem()[1].cancel()

    def _value(self, message: Message) -> T:
        if message.kind == "error":
            raise self.error(decode(message.document), message.place)
        return self._read(self, message)


def plain(_: Work[Any], message: Message) -> Any:
    """Reads a value as plain objects."""
    return decode(message.document)


def query(engine: Engine, name: str, *arguments: object) -> Any:
    """The value of a request that asks nothing of the user's code."""
    return Work(engine, request(name, *arguments), plain).result()


def request(name: str, *arguments: object) -> dict[str, Any]:
    """A request in the engine's form."""
    return {name: arguments[0] if len(arguments) == 1 else arguments}


def open_engine(settings: Mapping[str, Any], *lenders: Engine | None) -> Engine:
    """An engine, on the registry, the traces and the bindings of its lenders."""
    with typed_refusals():
        return Engine(encode(settings), *lenders)
