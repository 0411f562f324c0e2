"""The sources that the engine reads itself.

A header's value stays in this process's memory. A stored tool holds only a name for it, so a tool
that other processes should call takes its secrets from environment variables.
"""

import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from os import PathLike
from typing import Any

from .errors import UsageError


class Secrets(dict[str, str]):
    """Values of credentials, by the names that the engine stores."""

    def name(self, value: str) -> str:
        """Keeps a value under a name that no other has."""
        if not isinstance(value, str):
            raise UsageError(f"a header or variable must be text, not {type(value).__name__}")
        name = f"SCHEMAROUTER_GIVEN_{secrets.token_hex(8).upper()}"
        self[name] = value
        return name

    def headers(
        self, values: Mapping[str, str] | None, variables: Mapping[str, str] | None = None
    ) -> list[tuple[str, str]]:
        """Headers, each with the name of its value."""
        given = [(header, self.name(value)) for header, value in (values or {}).items()]
        return [*given, *(variables or {}).items()]


@dataclass(frozen=True)
class OpenAPISource:
    """An OpenAPI or Swagger description, in a file or at a URL."""

    location: str | PathLike[str]
    _: KW_ONLY
    name: str | None = None
    """The tool's key; made from the description's title where unset."""
    base_url: str | None = None
    """Where calls go. Without it, only a description that names its own origin is bound."""
    headers: Mapping[str, str] | None = field(default=None, repr=False)
    """Headers that go with every call."""
    header_variables: Mapping[str, str] | None = None
    """More of those, each with the environment variable that holds its value."""
    query_variables: Mapping[str, str] | None = None
    """Query parameters that go with every call, and their environment variables."""
    credentials: str | Mapping[str, str] | None = None
    """The environment variable for the only security scheme, or one for each by its name."""
    token_url: str | None = None
    """Where an OAuth2 scheme trades `client_id:client_secret` for tokens."""
    schema_headers: Mapping[str, str] | None = field(default=None, repr=False)
    """Headers for fetching the description. They never go with a call."""
    remote_refs: bool = False
    """Whether a description from a URL may refer to other documents of its origin."""
    ref_root: str | PathLike[str] | None = None
    """The folder under which a file's references may lead; its own where unset."""

    def _settings(self, given: Secrets) -> tuple[str, dict[str, Any]]:
        schemes = self.credentials or {}
        return "openapi", {
            "location": os.fspath(self.location),
            "name": self.name,
            "base_url": self.base_url,
            "headers": given.headers(self.headers, self.header_variables),
            "query": [*(self.query_variables or {}).items()],
            "credentials": [(None, schemes)] if isinstance(schemes, str) else [*schemes.items()],
            "token_url": self.token_url,
            "source_headers": given.headers(self.schema_headers),
            "remote_refs": self.remote_refs,
            "ref_root": self.ref_root and os.fspath(self.ref_root),
        }


@dataclass(frozen=True)
class MCPSource:
    """An MCP server, by its `command` or its `url`. `${env:NAME}` in any text is filled in."""

    name: str
    _: KW_ONLY
    command: Sequence[str | PathLike[str]] | None = None
    """The program and its arguments."""
    env: Mapping[str, str] | None = field(default=None, repr=False)
    """The program's environment, beside `PATH`, `HOME` and a few like them."""
    url: str | None = None
    headers: Mapping[str, str] | None = field(default=None, repr=False)
    trust_annotations: bool = False
    """Whether the server's word decides which of its tools are read-only."""

    def _settings(self, given: Secrets) -> tuple[str, dict[str, Any]]:
        def templates(values: Mapping[str, str] | None) -> dict[str, str]:
            return {
                key: value
                if "${env:" in str(value) or not value
                else f"${{env:{given.name(value)}}}"
                for key, value in (values or {}).items()
            }

        server: dict[str, Any]
        if self.url and not (self.command or self.env):
            server = {"http": {"url": self.url, "headers": templates(self.headers)}}
        elif self.command and not (self.url or self.headers or isinstance(self.command, str)):
            words = [os.fspath(word) for word in self.command]
            server = {
                "command": {"words": words, "env": templates(self.env), "folder": os.getcwd()}
            }
        else:
            raise UsageError(
                "an MCP server has a `command` list with `env`, or a `url` with `headers`"
            )
        trust = self.trust_annotations
        return "mcp", {"name": self.name, "server": server, "trust_annotations": trust}


@dataclass(frozen=True)
class OPTIMADESource:
    """An OPTIMADE database, by its base URL."""

    url: str
    _: KW_ONLY
    name: str | None = None
    """The tool's key; the provider's prefix where unset."""
    headers: Mapping[str, str] | None = field(default=None, repr=False)
    """Headers that go with every request."""
    header_variables: Mapping[str, str] | None = None
    """More of those, each with the environment variable that holds its value."""

    def _settings(self, given: Secrets) -> tuple[str, dict[str, Any]]:
        headers = given.headers(self.headers, self.header_variables)
        return "optimade", {"url": self.url, "name": self.name, "headers": headers}


Source = OpenAPISource | MCPSource | OPTIMADESource
