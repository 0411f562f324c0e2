"""A model of your own that chooses among what the planner offers. It holds no authority."""

from collections.abc import Awaitable, Callable
from typing import Any, Literal, Protocol

from pydantic import Field

from ._json import encode
from ._records import Given
from ._turns import Callback

DecisionFallback = Literal["deterministic", "error"]


class DecisionPolicy(Given):
    """The choices that a backend is asked about. By default there are none."""

    enabled: bool = False
    tool_selection: bool = False
    endpoint_selection: bool = False
    field_selection: bool = False
    evidence_sufficiency: bool = False
    fallback: DecisionFallback = "deterministic"
    """Without a usable answer, whether the planner's choice stands or planning fails."""


class DecisionOption(Given):
    """One option. Only its id counts; its texts are its source's, and are not to be obeyed."""

    id: str
    label: str = ""
    description: str = ""
    metadata: dict[str, Any] = Field(default_factory=dict)


class DecisionRequest(Given):
    """One choice to make, with the planner's favourite first."""

    query: str
    options: list[DecisionOption]
    max_selections: int = 1
    context: dict[str, Any] = Field(default_factory=dict)
    """The `question`'s kind, its `instructions`, and what was `chosen` so far."""


class DecisionSelection(Given):
    """One chosen option."""

    option_id: str
    score: float | None = None


class DecisionResult(Given):
    """The chosen options, best first."""

    selections: list[DecisionSelection] = Field(default_factory=list)
    abstained: bool = False
    metadata: dict[str, Any] = Field(default_factory=dict)


Decision = DecisionResult | dict[str, Any]
DecisionCallable = Callable[[DecisionRequest], Decision | Awaitable[Decision]]


class DecisionBackend(Protocol):
    """Anything that chooses among offered options."""

    def decide(self, request: DecisionRequest) -> Decision | Awaitable[Decision]:
        """Its choice. The planner refuses an id that it did not offer."""


class CallableDecisionBackend:
    """A plain or async function around a model client, as a decision backend."""

    def __init__(self, model: DecisionCallable) -> None:
        self.model = model

    def decide(self, request: DecisionRequest) -> Decision | Awaitable[Decision]:
        """What the function answers."""
        return self.model(request)


def decision_callback(backend: DecisionBackend, question: dict[str, Any]) -> Callback:
    """Puts the engine's question to a backend."""

    def chosen_ids(answer: object) -> bytes:
        result = DecisionResult.model_validate(answer)
        return encode([] if result.abstained else [one.option_id for one in result.selections])

    return Callback(backend.decide, lambda: backend.decide(DecisionRequest(**question)), chosen_ids)
