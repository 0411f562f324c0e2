"""Answering one question of the engine with the user's code."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any, Literal

from ._native import Message
from ._threads import in_thread
from .errors import ExecutionHookError, NonRetryableInvocationError, SchemaRouterError

# By a run's place and the code of its error: the user's exception, and the class to raise for it.
Causes = dict[tuple[int, str], tuple[BaseException, type[SchemaRouterError] | None]]

_CODES = {
    "invoke": ["tool_failed", "outcome_unknown", "invalid_output", "invalid_arguments"],
    "approve": ["not_approved"],
    "before": ["policy_denied"],
    "after": ["policy_denied"],
    "decide": ["model"],
    "analyze": ["model"],
}


class Rejected(Exception):
    """A function's own types refuse the arguments, so it was not called."""


@dataclass(slots=True)
class Callback:
    """The user's code for one question."""

    target: Callable[..., Any]
    """Their callable, which shows whether it is asynchronous."""
    call: Callable[[], Any]
    encode: Callable[[Any], bytes]
    """Makes the answer of what `call` returned."""
    hidden: tuple[str, ...] = ()
    """Texts that no caller may see, although an exception quotes them."""


@dataclass(slots=True)
class Turn:
    """A question on its way to an answer."""

    question: Message
    callback: Callback
    causes: Causes
    retries_any_exception: bool

    def begin(self) -> Awaitable[Any] | None:
        """Calls the user's code here. If that gives something to await, the answer is still due."""
        try:
            value = self.callback.call()
        except Exception as error:
            self._raised(error)
            return None
        if inspect.isawaitable(value):
            return value
        self._returned(value)
        return None

    async def finish(self, pending: Awaitable[Any]) -> None:
        """Awaits what `begin` gave."""
        try:
            value = await pending
        except BaseException as error:
            self._raised(error)
            if not isinstance(error, Exception | SystemExit):
                raise
        else:
            self._returned(value)

    async def take(self) -> None:
        """Answers from an event loop, which plain code must not block."""
        if inspect.iscoroutinefunction(self.callback.target):
            pending = self.begin()
        else:
            begun: Future[Awaitable[Any] | None] = Future()
            in_thread(lambda: self._begin_apart(begun))
            pending = await asyncio.wrap_future(begun)
        if pending is not None:
            await self.finish(pending)

    def _begin_apart(self, begun: Future[Awaitable[Any] | None]) -> None:
        if not begun.set_running_or_notify_cancel():
            return
        try:
            begun.set_result(self.begin())
        except BaseException as error:
            self._raised(error)
            begun.set_result(None)

    def _returned(self, value: object) -> None:
        try:
            self.question.answer(self.callback.encode(value))
        except Exception as error:
            self._fail("unusable", str(error), error)

    def _raised(self, error: BaseException) -> None:
        if isinstance(error, Rejected):
            self._fail("rejected", str(error), error.__cause__ or error)
            return
        is_transient = not isinstance(error, NonRetryableInvocationError) and (
            self.retries_any_exception or isinstance(error, ConnectionError | TimeoutError)
        )
        words = f"{type(error).__name__}: {error}".removesuffix(": ")
        self._fail("transient" if is_transient else "raised", words, error)

    def _fail(
        self,
        how: Literal["rejected", "unusable", "raised", "transient"],
        words: str,
        error: BaseException,
    ) -> None:
        question = self.question
        for text in self.callback.hidden:
            words = words.replace(text, "[redacted]")
        kind = ExecutionHookError if question.kind in ("before", "after") else None
        if not isinstance(error, asyncio.CancelledError):
            for code in _CODES[question.kind]:
                self.causes[question.place, code] = (error, kind)
        question.fail(how, words.encode(errors="backslashreplace").decode())
