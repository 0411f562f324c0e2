"""The exceptions. Each keeps the engine's stable `code`, its `message` and its `hint`."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ._native import Refusal
from .plans import ExecutionPlan, ToolResult


# LangGraph does not retry a `RuntimeError`, and a second run might repeat a write.
class SchemaRouterError(RuntimeError):
    """Any error of this package. If your own code raised an exception, that is its `__cause__`."""

    code: str = "usage"
    """What kind of error it is, such as `policy_denied`."""
    results: Sequence[ToolResult] = ()
    """The calls that the failed run began, each with its `outcome`."""
    run_id: str | None = None
    """The failed run, as its trace names it."""
    plan: ExecutionPlan | None = None
    """The plan that was not ready."""

    def __init__(self, message: str = "", hint: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message}\nhint: {self.hint}" if self.hint else self.message


class UsageError(SchemaRouterError, ValueError):
    """An argument, a name or the configuration is malformed, or cannot be honoured."""


class RegistrationError(SchemaRouterError):
    """A tool cannot be registered."""


class SchemaSourceError(SchemaRouterError):
    """A source cannot be read, or does not describe a tool."""

    code = "invalid_source"


class UnsupportedSchemaSourceError(SchemaSourceError):
    """No adapter can read a source."""


class PlanningError(SchemaRouterError):
    """A request cannot be planned."""


class ModelAnalysisError(PlanningError):
    """An analyzer or a decision backend gave no usable answer."""


class PlanValidationError(SchemaRouterError):
    """A call was refused by a check."""


class PlanNotReadyError(PlanningError, PlanValidationError):
    """No route fits, several do, or an argument is missing. Nothing was sent."""


class UnknownNameError(PlanValidationError, KeyError):
    """No tool, endpoint, adapter or plugin has that name."""

    code = "unknown_tool"


class SchemaDriftError(PlanValidationError):
    """An endpoint changed after the plan was made."""


class SchemaValidationError(PlanValidationError):
    """Arguments or a reply are against their schema."""


class PolicyViolationError(PlanValidationError):
    """Local policy refuses a call."""


class ApprovalDeniedError(PolicyViolationError):
    """Approval was needed and not given."""


class ExecutionBudgetExceededError(PolicyViolationError):
    """A run used up one of its budgets."""


class ExecutionError(SchemaRouterError):
    """A call could not be made, or failed."""


class BindingDriftError(ExecutionError):
    """A tool changed after its invoker was bound."""


class ExecutionHookError(ExecutionError):
    """A hook raised an exception."""


class OutcomeUnknownError(ExecutionError):
    """A write was begun, and may or may not have taken effect."""


class NonRetryableInvocationError(ExecutionError):
    """Raise it in a function or an invoker, and the call is not tried again."""

    code = "tool_failed"


class StoreError(SchemaRouterError):
    """A file is missing, damaged, foreign or unwritable."""


class TraceError(SchemaRouterError):
    """A trace cannot be found or stored."""


class UnknownRunError(TraceError, KeyError):
    """No stored run has that id."""


_CLASSES: Mapping[str, type[SchemaRouterError]] = {
    "usage": UsageError,
    "invalid_config": UsageError,
    "invalid_json": UsageError,
    "missing_file": StoreError,
    "io": StoreError,
    "store": StoreError,
    "invalid_source": SchemaSourceError,
    "tool_exists": RegistrationError,
    "unknown_tool": UnknownNameError,
    "unknown_route": UnknownNameError,
    "unknown_run": UnknownRunError,
    "not_ready": PlanNotReadyError,
    "model": ModelAnalysisError,
    "stale_plan": SchemaDriftError,
    "stale_binding": BindingDriftError,
    "invalid_arguments": SchemaValidationError,
    "invalid_output": SchemaValidationError,
    "unknown_field": PlanValidationError,
    "policy_denied": PolicyViolationError,
    "not_approved": ApprovalDeniedError,
    "budget_exceeded": ExecutionBudgetExceededError,
    "outcome_unknown": OutcomeUnknownError,
}

# The engine's hints name the command's options. These are their counterparts here.
_SPELLINGS = {
    "--allow-mutations": "ExecutionPolicy(allow_mutations=True)",
    "--allow-destructive": "ExecutionPolicy(allow_destructive=True)",
    "--allow-unclassified`": "ExecutionPolicy(allow_unclassified_remote=True)`, "
    "or declare a function with `read_only=`",
    r"`allow` under \[policy] in config.toml": "the policy's `allow`",
    "`deny` in config.toml": "the policy's `deny`",
    r"`timeout_seconds` under \[limits] in config.toml": "the router's `timeout`",
    "give the run an approver": "give the router an `approval_callback`",
    r"schemarouter trust ([^`]+)": r'router.trust("\1")',
    "schemarouter inspect registry": "registry.keys()",
    "Router::bind": "router.executor.bind",
    r"add (mcp|optimade) --name \S+ --replace": "add_source(…, replace=True)",
    r"the user can review it with `schemarouter refresh .*": "add it again with `replace=True`",
    r"--name \S+ --replace --base-url URL`": "base_url`, or call `router.bind_openapi`",
    "--replace": "replace=True",
    "`--name`": "`name`",
    "`schemarouter add` registers": "`add_callable` or `add_source` registers",
    "schemarouter inspect traces": "inspect_traces",
    "--max-calls": "max_calls",
    r"--credential SCHEME=(\w+)": r'credentials={SCHEME: "\1"}',
    r"--header-env ([\w-]+)=VARIABLE": r'header_variables={"\1": VARIABLE}',
    r"--token-url ([^`]+)": r'token_url="\1"',
}


def error_from(
    reported: Mapping[str, Any], kind: type[SchemaRouterError] | None = None
) -> SchemaRouterError:
    """The exception for an error that the engine reported; of its code's class unless given."""
    hint = reported["hint"]
    for spelling, own in _SPELLINGS.items():
        hint = hint and re.sub(spelling, own, hint)
    error = (kind or _CLASSES.get(reported["code"], ExecutionError))(reported["message"], hint)
    error.code = reported["code"]
    return error


@contextmanager
def typed_refusals() -> Iterator[None]:
    """Turns what a direct call of the native module raises into the exception for its code."""
    try:
        yield
    except Refusal as refusal:
        raise error_from(json.loads(refusal.args[0])) from None


def refuse_given(reason: str, **arguments: object) -> None:
    """Refuses arguments that cannot be honoured, unless they are `None`."""
    for name, value in arguments.items():
        if value is not None:
            raise UsageError(f"`{name}` is not supported", reason)
