"""Searching and planning. Neither calls a tool."""

import warnings
from typing import Any

from ._json import decode
from ._native import Message
from ._session import Models, Session
from ._work import Work
from .analyzers import KeywordAnalyzer, ModelQueryAnalyzer, QueryAnalyzer
from .decisions import DecisionBackend, DecisionPolicy
from .errors import UsageError
from .plans import Candidate, ExecutionPlan, PlanRequest
from .registry import ToolRegistry

RequestLike = PlanRequest | str | dict[str, Any]


class Planning:
    """What a planner and a router both do."""

    _session: Session

    def plan(self, request: RequestLike) -> ExecutionPlan:
        """The calls that answer a request, and in `status` how far they can be relied on."""
        return self._session.work(_plan, "plan", engine_request(request)).result()

    async def aplan(self, request: RequestLike) -> ExecutionPlan:
        """The async form of `plan`."""
        return await self._session.work(_plan, "plan", engine_request(request))

    def search(self, request: RequestLike, *, limit: int = 10) -> list[Candidate]:
        """The routes that fit a request, best first."""
        return self._session.work(_candidates, "search", engine_request(request), limit).result()

    async def asearch(self, request: RequestLike, *, limit: int = 10) -> list[Candidate]:
        """The async form of `search`."""
        return await self._session.work(_candidates, "search", engine_request(request), limit)


class SchemaPlanner(Planning):
    """Plans over a registry. Assigned to `router.planner`, it gives that router its models."""

    def __init__(
        self,
        registry: ToolRegistry,
        analyzer: QueryAnalyzer | None = None,
        *,
        decision_backend: DecisionBackend | None = None,
        decision_policy: DecisionPolicy | None = None,
        candidate_index: bool = True,
    ) -> None:
        if not candidate_index:
            raise UsageError("`candidate_index=False` is not supported", "leave it out")
        self.registry = checked_registry(registry)
        models = checked_models(analyzer, decision_backend, decision_policy)
        self._session = Session(registry._engine, models)


def checked_registry(registry: ToolRegistry) -> ToolRegistry:
    """Refuses a registry that the engine cannot read."""
    if not isinstance(registry, ToolRegistry):
        raise UsageError(
            f"`{type(registry).__name__}` is not supported as a registry",
            "use `InMemoryRegistry` or `SQLiteRegistry`",
        )
    return registry


def checked_models(
    analyzer: QueryAnalyzer | None, backend: DecisionBackend | None, policy: DecisionPolicy | None
) -> Models:
    """Refuses models that would never be asked."""
    if not isinstance(analyzer, ModelQueryAnalyzer | KeywordAnalyzer | None):
        raise UsageError(
            f"`{type(analyzer).__name__}` is not supported as an analyzer",
            "give `ModelQueryAnalyzer` a function",
        )
    policy = DecisionPolicy.model_validate(policy or {})
    if (policy.enabled or backend is not None) and not hasattr(backend, "decide"):
        raise UsageError(
            "a decision backend with a `decide` method is needed",
            "give `CallableDecisionBackend` a function",
        )
    return Models(analyzer if isinstance(analyzer, ModelQueryAnalyzer) else None, backend, policy)


def engine_request(request: RequestLike) -> object:
    """A request in a form that the engine reads."""
    return {"query": request} if isinstance(request, str) else PlanRequest.model_validate(request)


def _plan(_: Work[Any], message: Message) -> ExecutionPlan:
    return ExecutionPlan.model_validate(decode(message.document))


def _candidates(_: Work[Any], message: Message) -> list[Candidate]:
    found = decode(message.document)
    for warning in found.get("warnings", ()):
        warnings.warn(warning, RuntimeWarning, stacklevel=2)
    return [Candidate(**candidate) for candidate in found["candidates"]]
