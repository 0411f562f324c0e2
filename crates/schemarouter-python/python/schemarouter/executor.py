"""Invokers for tools that you describe yourself."""

from collections.abc import Callable
from typing import Any, Protocol

from ._json import decode, encode
from ._session import Invoker, Session, results_of
from ._turns import Callback
from ._work import query
from .errors import UsageError
from .inspection import live_view
from .plans import ExecutionPlan, ToolCall, ToolResult


class CallInvoker(Protocol):
    """An invoker that also wants to know the fields that will be kept."""

    def invoke_call(self, call: ToolCall) -> Any:
        """Carries out a checked call, plainly or asynchronously."""


# Or a plain or async function of an endpoint's name and the checked arguments.
EndpointInvoker = Callable[[str, dict[str, Any]], Any] | CallInvoker


class RegistryExecutor:
    """A router's `executor`. It cannot be made alone."""

    def __init__(self, session: Session) -> None:
        if not isinstance(session, Session):
            raise UsageError("an executor cannot be made alone", "use `router.executor`")
        self._session = session

    def bind(self, tool_key: str, invoker: EndpointInvoker) -> None:
        """Sends a tool's calls to `invoker`, for as long as the tool stays as it is now."""

        def register(number: object) -> str:
            query(self._session.engine, "bind", tool_key, number)
            return tool_key

        self._session.bind(session_invoker(invoker), True, register)

    def bound_keys(self) -> tuple[str, ...]:
        """The tools whose calls have somewhere to go."""
        return tuple(live_view(self._session.engine).execution.bound_tools)

    async def execute(self, plan: ExecutionPlan) -> list[ToolResult]:
        """Does as the router's `execute`."""
        return await self._session.run(results_of, None, "run", {"plan": plan})

    async def execute_call(self, call: ToolCall) -> ToolResult:
        """Makes one call."""
        return (await self.execute(ExecutionPlan(query="", registry_version=0, calls=[call])))[0]


def session_invoker(invoker: EndpointInvoker) -> Invoker:
    """A user's invoker in the form that a session calls."""
    takes_call = hasattr(invoker, "invoke_call")
    target: Any = getattr(invoker, "invoke_call", invoker)
    if not callable(target):
        raise UsageError("an invoker is a function of `endpoint` and `arguments`")

    def callback(about: dict[str, Any], arguments: bytes) -> Callback:
        call = ToolCall(**about, arguments=decode(arguments))
        given = [call] if takes_call else [call.endpoint, call.arguments]
        return Callback(target, lambda: target(*given), encode)

    return callback
