"""What one run may set for itself, and the events that tell of it."""

from datetime import datetime
from typing import Any

from pydantic import Field

from ._records import Given, Reported


class RetryPolicy(Given):
    """How failures are retried. With one, any exception of a function counts as transient."""

    max_attempts: int = Field(default=1, ge=1)
    initial_backoff_seconds: float = 0.0
    backoff_multiplier: float = 2.0
    max_backoff_seconds: float = 30.0
    retry_non_read_only: bool = False
    """Whether writes are sent again too. Set it only where a repeat does no harm."""


class ExecutionBudget(Given):
    """What one run may use. Whatever is unset is unbounded."""

    max_tool_calls: int | None = Field(default=None, ge=0)
    max_attempts: int | None = Field(default=None, ge=0)
    max_remote_attempts: int | None = Field(default=None, ge=0)
    max_elapsed_seconds: float | None = None
    max_cost_units: float | None = None
    per_tool_calls: dict[str, int] = Field(default_factory=dict)
    cost_units: dict[str, float] = Field(default_factory=dict)
    """The cost of one attempt, by route, tool or pattern."""


class RunConfig(Given):
    """The settings of a run. None of them allows more than policy does."""

    tags: list[str] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)
    max_concurrency: int | None = Field(default=None, ge=1)
    """How many runs of a batch are under way at once; the router's 8 where unset."""
    include_payloads: bool = False
    """Whether events hold the request, the arguments and the results."""
    retry: RetryPolicy | None = None
    """Where unset, a read that fails transiently is tried three times."""
    budget: ExecutionBudget = Field(default_factory=ExecutionBudget)
    max_pages: int | None = Field(default=None, ge=1)
    """How many pages a read may follow; one where unset."""


ConfigLike = RunConfig | dict[str, Any] | None


class RunEvent(Reported):
    """One step of a run, such as `tool.start`."""

    event: str
    run_id: str
    sequence: int
    timestamp: datetime
    tags: list[str] = Field(default_factory=list)
    metadata: dict[str, Any] = Field(default_factory=dict)
    tool: str | None = None
    endpoint: str | None = None
    data: dict[str, Any] = Field(default_factory=dict)
    stored: str | None = Field(default=None, exclude=True, repr=False)
    """The form in which a trace store takes it."""


def engine_config(config: RunConfig) -> dict[str, Any]:
    """A run's settings under the engine's names."""
    settings = dict(config)
    settings["labels"] = {"tags": settings.pop("tags"), "metadata": settings.pop("metadata")}
    if config.retry is not None:
        retry = settings["retry"] = dict(config.retry)
        retry["repeatable"] = ["*"] if retry.pop("retry_non_read_only") else []
    return settings
