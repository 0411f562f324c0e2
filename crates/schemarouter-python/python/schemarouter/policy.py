"""What may run, and the local code that is asked about each call."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from .errors import UsageError
from .plans import ToolCall, ToolResult
from .specs import EndpointSpec, ToolSpec

ApprovalCallback = Callable[[ToolSpec, EndpointSpec, ToolCall], bool | Awaitable[bool]]
BeforeExecutionHook = Callable[[ToolSpec, EndpointSpec, ToolCall], Awaitable[None] | None]
AfterExecutionHook = Callable[
    [ToolSpec, EndpointSpec, ToolCall, ToolResult], Awaitable[None] | None
]


@dataclass(frozen=True)
class ExecutionPolicy:
    """Which calls may run. The default allows read-only calls and nothing else."""

    allow_mutations: bool = False
    allow_destructive: bool = False
    allow_unclassified_remote: bool = False
    """Allows calls whose effect nobody trusted has stated, a local function's included."""
    approval_mode: Literal["never", "non_read_only", "all"] = "never"
    """Which allowed calls also wait for the approval callback."""
    allow: Sequence[str] = ()
    """Patterns of routes that may run whatever their effect, such as `tracker.create_*`."""
    deny: Sequence[str] = ()
    """Patterns of routes that never run and are never offered. This wins over all else."""


class ExecutionHooks:
    """Code that sees each call, in order. A hook refuses by raising, and cannot alter anything.

    `before_call` runs once a call has passed every check, and `after_call` once it has succeeded.
    """

    def __init__(
        self,
        *,
        before_call: Iterable[BeforeExecutionHook] = (),
        after_call: Iterable[AfterExecutionHook] = (),
    ) -> None:
        self.before_call = tuple(before_call)
        self.after_call = tuple(after_call)
        if not all(map(callable, self.before_call + self.after_call)):
            raise UsageError("every hook must be callable")
