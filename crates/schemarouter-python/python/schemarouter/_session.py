"""One engine, with the user's code that it may ask."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ._json import decode, encode
from ._native import Engine, Message
from ._turns import Callback
from ._work import Work, open_engine, query, request
from .analyzers import ModelQueryAnalyzer, analysis_callback
from .decisions import DecisionBackend, DecisionPolicy, decision_callback
from .errors import ExecutionError, SchemaRouterError
from .plans import ExecutionPlan, ToolCall, ToolResult
from .policy import ApprovalCallback, ExecutionHooks
from .runs import ConfigLike, RunConfig, engine_config
from .specs import ToolSpec

T = TypeVar("T")

# Makes the callback for a call, from what the engine says of it and from its arguments' JSON.
Invoker = Callable[[dict[str, Any], bytes], Callback]


@dataclass(frozen=True)
class Models:
    """The user's models that help the planner."""

    analyzer: ModelQueryAnalyzer | None = None
    backend: DecisionBackend | None = None
    policy: DecisionPolicy = field(default_factory=DecisionPolicy)


class Session:
    """The state behind a router or a planner."""

    def __init__(
        self,
        registry: Engine,
        models: Models,
        settings: Mapping[str, Any] | None = None,
        traces: Engine | None = None,
        approver: ApprovalCallback | None = None,
        hooks: ExecutionHooks | None = None,
    ) -> None:
        self._approver, self._hooks = approver, hooks or ExecutionHooks()
        self._settings: dict[str, Any] = {
            **(settings or {}),
            "has_approver": approver is not None,
            "before_hooks": len(self._hooks.before_call),
            "after_hooks": len(self._hooks.after_call),
        }
        self._numbers = itertools.count()
        self._invokers: dict[int, Invoker] = {}
        self._bound: dict[str, int] = {}
        self._specs: dict[str, tuple[int, ToolSpec]] = {}
        self._open(models, registry, traces, None)

    def use(self, models: Models) -> None:
        """Plans with other models from now on. Tools and bindings stay."""
        self._open(models, self.engine, self.engine, self.engine)

    def _open(self, models: Models, *lenders: Engine | None) -> None:
        analyzer, backend = models.analyzer, models.backend
        settings = {
            **self._settings,
            "analyzer": analyzer and (type(analyzer).__name__, analyzer.fallback),
            "decision_backend": backend and (type(backend).__name__, models.policy),
        }
        self.engine, self.models = open_engine(settings, *lenders), models

    def work(self, read: Callable[[Work[Any], Message], T], name: str, *given: object) -> Work[T]:
        """A request that may ask the user's code."""
        return Work(self.engine, request(name, *given), read, self._callback)

    def run(
        self,
        read: Callable[[Work[Any], Message], T],
        config: ConfigLike,
        name: str,
        *given: object,
    ) -> Work[T]:
        """A request that makes calls, under a run's settings."""
        checked = None if config is None else RunConfig.model_validate(config)
        whole = request(name, *given, checked and engine_config(checked))
        has_timeout = self._settings.get("timeout") is not None
        return Work(self.engine, whole, read, self._callback, checked, has_timeout)

    def bind(self, invoker: Invoker, is_remote: bool, register: Callable[[object], str]) -> str:
        """Keeps `invoker` for the tool whose key `register` gives, once the engine has it."""
        number = next(self._numbers)
        self._invokers[number] = invoker
        try:
            key = register({"number": number, "is_remote": is_remote})
        except SchemaRouterError:
            del self._invokers[number]
            raise
        self._invokers.pop(self._bound.get(key, -1), None)
        self._bound[key] = number
        return key

    def _callback(self, message: Message) -> Callback:
        question, kind, models = decode(message.document), message.kind, self.models
        if kind == "invoke" and (invoker := self._invokers.get(question.pop("invoker"))):
            return invoker(question, message.data[0])
        if kind == "decide" and models.backend is not None:
            return decision_callback(models.backend, question)
        if kind == "analyze" and models.analyzer:
            return analysis_callback(models.analyzer, question)
        if kind == "approve" and self._approver is not None:
            return self._shown(self._approver, question, message, _approval)
        if kind in ("before", "after"):
            hooks = self._hooks.before_call if kind == "before" else self._hooks.after_call
            return self._shown(hooks[question["hook"]], question, message, _silence)
        return Callback(_replaced, _replaced, encode)

    def _shown(
        self,
        target: Callable[..., Any],
        question: dict[str, Any],
        message: Message,
        answer: Callable[[Any], bytes],
    ) -> Callback:
        def show() -> Any:
            call = ToolCall(**question["call"])
            tool = self._spec(call.tool)
            results = [result_of(question["result"], data) for data in message.data]
            return target(tool, tool.endpoint(call.endpoint), call, *results)

        return Callback(target, show, answer)

    def _spec(self, key: str) -> ToolSpec:
        revision = query(self.engine, "record", key)["revision"]
        kept = self._specs.get(key)
        if kept is None or kept[0] != revision:
            kept = self._specs[key] = (revision, ToolSpec(**query(self.engine, "tool", key)))
        return kept[1]


def _approval(answer: object) -> bytes:
    if not isinstance(answer, bool):
        raise TypeError(f"it must return True or False, not {type(answer).__name__}")
    return encode(answer)


def _silence(answer: object) -> bytes:
    if answer is not None:
        raise TypeError("it must return None, and raise to refuse a call")
    return b"null"


def _replaced() -> None:
    raise ExecutionError("it was replaced while the call was on its way")


def result_of(members: dict[str, Any], data: bytes) -> ToolResult:
    """A result, whose data the engine sent apart."""
    return ToolResult.model_validate({**members, "data": decode(data), "data_json": data})


def outcome_of(work: Work[Any], message: Message) -> list[ToolResult] | SchemaRouterError:
    """The results of a run, or the exception that holds what it did before it failed."""
    run = decode(message.document)
    results = list(map(result_of, run.get("results", ()), message.data))
    if "error" not in run:
        return results
    error = work.error(run["error"], message.place)
    error.results, error.run_id = results, run.get("run_id")
    error.plan = ExecutionPlan(**run["plan"]) if "plan" in run else None
    return error


def results_of(work: Work[Any], message: Message) -> list[ToolResult]:
    """The results of a run, unless it failed."""
    outcome = outcome_of(work, message)
    if isinstance(outcome, SchemaRouterError):
        raise outcome
    return outcome
