"""Running requests: one, many, or step by step. Every way leads through the one executor."""

from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterable, Iterator
from contextlib import aclosing, closing
from typing import Any, TypeVar

from ._json import decode
from ._native import Message
from ._session import Session, outcome_of, result_of, results_of
from ._work import Work, plain
from .errors import SchemaRouterError, UsageError
from .planner import RequestLike, engine_request
from .plans import ExecutionPlan, ToolResult
from .runs import ConfigLike, RunConfig, RunEvent
from .traces import SQLiteRunTraceStore

T = TypeVar("T")

Outcome = list[ToolResult] | SchemaRouterError
# Work that says items, and what to make of each; `None` leaves one out.
Steps = tuple[Work[Any], Callable[[Message], T | None]]


class Running:
    """What a router does with or without settings of its own.

    A write that is planned from words needs the approval callback's consent even where policy
    allows it, as words can be misread. `execute` and `call` take what you have reviewed, and ask
    only if the policy's `approval_mode` says so.
    """

    _session: Session
    trace_store: SQLiteRunTraceStore | None
    config: RunConfig | None = None
    """Settings for every run. Those that a run gives take their place."""

    def invoke(self, request: RequestLike, *, config: ConfigLike = None) -> list[ToolResult]:
        """Plans a request and runs the plan: the shortest way from words to data."""
        return self._run({"request": engine_request(request)}, config).result()

    async def ainvoke(self, request: RequestLike, *, config: ConfigLike = None) -> list[ToolResult]:
        """The async form of `invoke`."""
        return await self._run({"request": engine_request(request)}, config)

    run = arun = ainvoke

    async def execute(self, plan: ExecutionPlan, *, config: ConfigLike = None) -> list[ToolResult]:
        """Runs a plan that you have reviewed. Each call is checked again."""
        return await self._run({"plan": ExecutionPlan.model_validate(plan)}, config)

    def execute_sync(self, plan: ExecutionPlan, *, config: ConfigLike = None) -> list[ToolResult]:
        """The blocking form of `execute`."""
        return self._run({"plan": ExecutionPlan.model_validate(plan)}, config).result()

    def call(
        self,
        route: str,
        arguments: dict[str, Any] | None = None,
        *,
        fields: Iterable[str] = (),
        fingerprint: str | None = None,
        config: ConfigLike = None,
    ) -> ToolResult:
        """Makes one call to `tool.endpoint`; only while it has `fingerprint`, if that is given."""
        return self._run({"call": (route, arguments or {}, fields, fingerprint)}, config).result()[
            0
        ]

    async def acall(
        self,
        route: str,
        arguments: dict[str, Any] | None = None,
        *,
        fields: Iterable[str] = (),
        fingerprint: str | None = None,
        config: ConfigLike = None,
    ) -> ToolResult:
        """The async form of `call`."""
        return (await self._run({"call": (route, arguments or {}, fields, fingerprint)}, config))[0]

    def batch(
        self,
        requests: Iterable[RequestLike],
        *,
        config: ConfigLike = None,
        return_exceptions: bool = False,
    ) -> list[Outcome]:
        """Runs requests at once, and gives their results in order.

        After a failure no further run starts. It is raised once those under way have ended, with
        the `results` of every run. `return_exceptions` puts each failure in its place instead.
        """
        ended = list(_each(self._batch(requests, config, return_exceptions)))
        return _in_order(ended, return_exceptions)

    async def abatch(
        self,
        requests: Iterable[RequestLike],
        *,
        config: ConfigLike = None,
        return_exceptions: bool = False,
    ) -> list[Outcome]:
        """The async form of `batch`."""
        ended = _aeach(self._batch(requests, config, return_exceptions))
        return _in_order([one async for one in ended], return_exceptions)

    def batch_as_completed(
        self,
        requests: Iterable[RequestLike],
        *,
        config: ConfigLike = None,
        return_exceptions: bool = False,
    ) -> Iterator[tuple[int, Outcome]]:
        """Does as `batch`, and yields each run with its request's place as it ends."""
        ended = _each(self._batch(requests, config, return_exceptions))
        return ended if return_exceptions else _failure_last(ended)

    def abatch_as_completed(
        self,
        requests: Iterable[RequestLike],
        *,
        config: ConfigLike = None,
        return_exceptions: bool = False,
    ) -> AsyncIterator[tuple[int, Outcome]]:
        """The async form of `batch_as_completed`."""
        ended = _aeach(self._batch(requests, config, return_exceptions))
        return ended if return_exceptions else _afailure_last(ended)

    def stream(self, request: RequestLike, *, config: ConfigLike = None) -> Iterator[ToolResult]:
        """Yields the result of each call of a request's plan as it ends."""
        return _each((self._stream(request, config), _result))

    def astream(
        self, request: RequestLike, *, config: ConfigLike = None
    ) -> AsyncIterator[ToolResult]:
        """The async form of `stream`."""
        return _aeach((self._stream(request, config), _result))

    def stream_events(
        self,
        request: RequestLike,
        *,
        config: ConfigLike = None,
        trace_store: SQLiteRunTraceStore | None = None,
    ) -> Iterator[RunEvent]:
        """Yields a run's events, and stores each in `trace_store`. A failure is raised last."""
        return _each(self._events(request, config, trace_store))

    def astream_events(
        self,
        request: RequestLike,
        *,
        config: ConfigLike = None,
        trace_store: SQLiteRunTraceStore | None = None,
    ) -> AsyncIterator[RunEvent]:
        """The async form of `stream_events`."""
        return _aeach(self._events(request, config, trace_store))

    def _settings(self, config: ConfigLike) -> ConfigLike:
        if config is None or self.config is None:
            return self.config if config is None else config
        own = RunConfig.model_validate(config)
        return self.config.model_copy(
            update={key: getattr(own, key) for key in own.model_fields_set}
        )

    def _run(self, task: dict[str, Any], config: ConfigLike) -> Work[list[ToolResult]]:
        return self._session.run(results_of, self._settings(config), "run", task)

    def _stream(self, request: RequestLike, config: ConfigLike) -> Work[list[ToolResult]]:
        given = engine_request(request)
        return self._session.run(results_of, self._settings(config), "stream", given)

    def _events(
        self, request: RequestLike, config: ConfigLike, store: SQLiteRunTraceStore | None
    ) -> Steps[RunEvent]:
        def event(message: Message) -> RunEvent | None:
            if message.data:
                return None
            event = RunEvent(**decode(message.document)["event"])
            if store is not None and store is not self.trace_store:
                store.append(event)
            return event

        return self._stream(request, config), event

    def _batch(
        self, requests: Iterable[RequestLike], config: ConfigLike, return_exceptions: bool
    ) -> Steps[tuple[int, Outcome]]:
        if isinstance(requests, str):
            raise UsageError("a batch takes a list of requests", "`invoke` takes a single one")
        given = [engine_request(request) for request in requests]
        work = self._session.run(
            plain, self._settings(config), "batch", given, not return_exceptions
        )
        return work, lambda message: (message.place, outcome_of(work, message))


def _result(message: Message) -> ToolResult | None:
    result = decode(message.document).get("result")
    return None if result is None or "error" in result else result_of(result, message.data[0])


def _raise_first(ended: list[tuple[int, Outcome]]) -> None:
    """Raises the earliest failure, with all that any of these runs did."""
    failure = next((one for _, one in ended if isinstance(one, SchemaRouterError)), None)
    if failure is not None:
        runs = _in_order(ended, True)
        each = (run.results if isinstance(run, SchemaRouterError) else run for run in runs)
        failure.results = [result for results in each for result in results]
        raise failure


def _failure_last(
    ended: Generator[tuple[int, Outcome], None, None],
) -> Iterator[tuple[int, Outcome]]:
    failed = []
    with closing(ended):
        for one in ended:
            if isinstance(one[1], SchemaRouterError):
                failed.append(one)
            else:
                yield one
    _raise_first(failed)


async def _afailure_last(
    ended: AsyncGenerator[tuple[int, Outcome], None],
) -> AsyncIterator[tuple[int, Outcome]]:
    failed = []
    async with aclosing(ended):
        async for one in ended:
            if isinstance(one[1], SchemaRouterError):
                failed.append(one)
            else:
                yield one
    _raise_first(failed)


def _in_order(ended: list[tuple[int, Outcome]], return_exceptions: bool) -> list[Outcome]:
    if not return_exceptions:
        _raise_first(ended)
    return [outcome for _, outcome in sorted(ended, key=lambda one: one[0])]


def _each(steps: Steps[T]) -> Generator[T, None, None]:
    work, read = steps
    with closing(work.items()) as items:
        yield from (step for step in map(read, items) if step is not None)


async def _aeach(steps: Steps[T]) -> AsyncGenerator[T, None]:
    work, read = steps
    async with aclosing(work.aitems()) as items:
        async for item in items:
            if (step := read(item)) is not None:
                yield step
