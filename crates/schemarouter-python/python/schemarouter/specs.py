"""Tools as data: what you declare by hand, and what a registry gives back."""

from typing import Any, Literal

from pydantic import Field

from ._native import suggestion
from ._records import Given
from .errors import UnknownNameError


class ParameterSpec(Given):
    """One argument. Its invoker decides how it travels, so the wire options take no value."""

    name: str
    description: str = ""
    required: bool = False
    location: Literal["argument", "path", "query", "header", "cookie", "body"] = "argument"
    json_schema: dict[str, Any] = Field(default_factory=dict)
    aliases: list[str] = Field(default_factory=list)
    wire_name: None = Field(default=None, repr=False)
    style: None = Field(default=None, repr=False)
    explode: None = Field(default=None, repr=False)
    allow_reserved: Literal[False] = Field(default=False, repr=False)


class FieldSpec(Given):
    """One field of a reply. `path` leads to it where it is not at the top under its `name`."""

    name: str
    description: str = ""
    json_schema: dict[str, Any] = Field(default_factory=dict)
    aliases: list[str] = Field(default_factory=list)
    path: list[str] = Field(default_factory=list)
    unit: str | None = None
    identifier: bool = False
    source_type: str | None = None
    license: str | None = None


class EndpointSpec(Given):
    """One operation. With `read_only` unset it is unclassified, and does not run by default."""

    name: str
    description: str = ""
    parameters: list[ParameterSpec] = Field(default_factory=list)
    output_fields: list[FieldSpec] = Field(default_factory=list)
    input_schema: dict[str, Any] = Field(default_factory=dict)
    output_schema: dict[str, Any] = Field(default_factory=dict)
    method: str | None = None
    path: str | None = None
    read_only: bool | None = None
    destructive: bool | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    fingerprint: str | None = None
    """Set on what a registry gives back."""


class ToolSpec(Given):
    """A tool and its endpoints."""

    name: str
    namespace: str | None = None
    description: str = ""
    endpoints: list[EndpointSpec]
    source_type: str | None = None
    license: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    definitions: dict[str, Any] = Field(default_factory=dict, repr=False)
    """The schemas that its endpoints refer to as `#/$defs/NAME`."""
    compatibility: list[dict[str, Any]] = Field(default_factory=list)
    """What its source declares and cannot be honoured in full. Set by a registry."""
    fingerprint: str | None = None
    """Set on what a registry gives back."""

    @property
    def key(self) -> str:
        """`name`, or `namespace/name`."""
        return f"{self.namespace}/{self.name}" if self.namespace else self.name

    def endpoint(self, name: str) -> EndpointSpec:
        """The endpoint of that name."""
        for endpoint in self.endpoints:
            if endpoint.name == name:
                return endpoint
        hint = suggestion(str(name), [endpoint.name for endpoint in self.endpoints])
        error = UnknownNameError(f"`{self.key}` has no endpoint `{name}`", hint)
        error.code = "unknown_route"
        raise error
