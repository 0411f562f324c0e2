"""Requests, the plans that answer them, and the results of calls."""

from typing import Any, Literal

from pydantic import Field

from ._records import Given, Reported

Effect = Literal["read_only", "mutating", "destructive", "unclassified"]


class EvidenceRequirements(Given):
    """What a route must declare about its data to be chosen."""

    provenance: bool = False
    license: bool = False
    units: bool = False
    source_type: str | None = None


class PlanRequest(Given):
    """What a caller wants, in words and as far as it knows in detail."""

    query: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    """Arguments that win over any found in the words."""
    fields: list[str] = Field(default_factory=list)
    """Dotted paths to return, in place of those that the words suggest."""
    tools: list[str] = Field(default_factory=list)
    """The only tools or namespaces to look in."""
    preferred_tools: list[str] = Field(default_factory=list)
    """Tools or namespaces that win a close call."""
    concepts: list[str] = Field(default_factory=list)
    """Further words that describe what is wanted. No argument is taken from them."""
    evidence: EvidenceRequirements = Field(default_factory=EvidenceRequirements)
    max_calls: int = Field(default=1, ge=1)
    explain: bool = False
    """Whether the plan says why each route ranked where it did."""


class Candidate(Reported):
    """A route that fits a request."""

    route: str
    tool: str
    endpoint: str
    method: str | None = None
    path: str | None = None
    summary: str = ""
    effect: Effect = "unclassified"
    score: float


class ToolCall(Reported):
    """One call. It is refused once its endpoint no longer has `schema_fingerprint`."""

    tool: str
    endpoint: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    fields: list[str] = Field(default_factory=list)
    schema_fingerprint: str
    effect: Effect = "unclassified"
    """Its effect under local policy. The executor looks again."""
    missing_required_arguments: list[str] = Field(default_factory=list)
    unused_constraints: list[str] = Field(default_factory=list)
    """Values and conditions of the request that no argument took."""
    argument_origins: dict[str, Any] = Field(default_factory=dict)
    score: float = 0.0
    evidence: None = Field(default=None, exclude=True, repr=False)
    """Evidence is required by a `PlanRequest`, not by a call."""


class ExecutionPlan(Reported):
    """The calls that answer a request. It grants nothing, and runs only when it is `ready`."""

    query: str
    registry_version: int
    status: Literal["ready", "needs_arguments", "ambiguous", "no_route"] = "ready"
    calls: list[ToolCall] = Field(default_factory=list)
    warnings: list[str] = Field(default_factory=list)
    alternatives: list[Candidate] = Field(default_factory=list)


class ToolResult(Reported):
    """What came of one call."""

    tool: str
    endpoint: str
    data: Any
    """The projected reply, as plain Python objects."""
    projected_fields: list[str] = Field(default_factory=list)
    arguments: dict[str, Any] = Field(default_factory=dict)
    outcome: Literal["done", "not_sent", "unknown"] = "done"
    warnings: list[str] = Field(default_factory=list)
    units: dict[str, str] = Field(default_factory=dict)
    next_page: dict[str, Any] | None = None
    """How to get more, when the tool has more to give."""
    attachments: list[Any] = Field(default_factory=list)
    """Images and other content that came beside the data, as MCP content blocks."""
    data_json: bytes = Field(default=b"", exclude=True, repr=False)
    """`data` as it was sent, with the digits that a `float` cannot hold."""
