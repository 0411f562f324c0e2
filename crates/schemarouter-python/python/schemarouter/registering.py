"""Giving a router its tools."""

import inspect
import re
from collections.abc import Callable, Collection
from typing import Any
from urllib.parse import urlsplit

from ._json import decode
from ._native import Message, suggestion
from ._session import Invoker, Session
from ._work import Work, query
from .adapters import AdapterContext, AdapterRegistry, SourceAdapter, load_adapter_plugins
from .errors import (
    RegistrationError,
    SchemaRouterError,
    SchemaSourceError,
    UnsupportedSchemaSourceError,
    UsageError,
    error_from,
    refuse_given,
)
from .executor import EndpointInvoker, session_invoker
from .functions import Function
from .registry import ToolRegistry
from .sources import MCPSource, OpenAPISource, OPTIMADESource, Secrets, Source
from .specs import ToolSpec

_ONE_TIMEOUT = "give `timeout` to the router"
_ADAPTERS_CLIENT = "the engine has its own clients; `add_source` has their settings"


class Registering:
    """The ways in which tools come to a router. After a failure its registry is as it was."""

    _session: Session
    _timeout: float | None
    registry: ToolRegistry
    adapter_registry: AdapterRegistry

    def add_callable(
        self,
        function: Callable[..., Any],
        *,
        name: str | None = None,
        namespace: str | None = None,
        description: str | None = None,
        read_only: bool | None = None,
        destructive: bool | None = None,
        replace: bool = False,
    ) -> str:
        """Registers a plain or async function, and gives its key. Its hints are its schemas.

        Only a function that is `read_only`, here or by `schema_tool`, runs by default.
        """
        typed = Function(function)
        tool = typed.spec(name, namespace, description, read_only, destructive)
        return self._add(tool, typed.callback, False, replace)

    def add_tool(
        self, tool: ToolSpec, *, replace: bool = False, invoker: EndpointInvoker | None = None
    ) -> str:
        """Registers a tool that you describe, and gives its key. `invoker` carries its calls."""
        if invoker is None:
            return self.registry.register(tool, replace=replace)
        return self._add(ToolSpec.model_validate(tool), session_invoker(invoker), True, replace)

    def add_source(self, source: Source, *, replace: bool = False) -> ToolSpec:
        """Reads an `OpenAPISource`, `MCPSource` or `OPTIMADESource`, and registers its tool."""
        return self._reading(source, replace).result()

    async def aadd_source(self, source: Source, *, replace: bool = False) -> ToolSpec:
        """The async form of `add_source`."""
        return await self._reading(source, replace)

    async def add_url(
        self,
        url: str,
        *,
        kind: str = "auto",
        name: str | None = None,
        namespace: str | None = None,
        replace: bool = False,
        base_url: str | None = None,
        schema_headers: dict[str, str] | None = None,
        trusted_headers: dict[str, str] | None = None,
        openapi_external_refs: bool = False,
        timeout: None = None,
        mcp_client_factory: None = None,
        openapi_ref_max_depth: None = None,
        openapi_ref_max_documents: None = None,
        openapi_ref_max_bytes: None = None,
    ) -> ToolSpec:
        """Reads a URL with the adapter of one `kind`, or with the first that can.

        `schema_headers` go with the fetch of a description, and `trusted_headers` with calls.
        """
        refuse_given(_ONE_TIMEOUT, timeout=timeout)
        refuse_given(_ADAPTERS_CLIENT, mcp_client_factory=mcp_client_factory)
        refuse_given(
            "the engine has its own limits on references",
            openapi_ref_max_depth=openapi_ref_max_depth,
            openapi_ref_max_documents=openapi_ref_max_documents,
            openapi_ref_max_bytes=openapi_ref_max_bytes,
        )
        given = url, name, namespace, base_url, schema_headers, trusted_headers
        context = AdapterContext(
            *given, openapi_external_refs, self._timeout or AdapterContext.timeout
        )
        kinds = self.adapter_registry.kinds()
        if kind.lower() in kinds:
            return await self._load(kind.lower(), context, replace)
        if kind != "auto":
            hint = suggestion(kind, list(kinds)) or f"the kinds are {', '.join(kinds)}"
            raise UnsupportedSchemaSourceError(f"there is no adapter of the kind `{kind}`", hint)
        failures = []
        for one in kinds:
            try:
                return await self._load(one, context, replace)
            except (SchemaSourceError, UsageError) as failure:
                # An adapter of the user's passes a source on by returning `None`.
                is_own = one in self.adapter_registry._adapters
                if is_own and not isinstance(failure, UnsupportedSchemaSourceError):
                    raise
                failures.append(f"{one}: {failure.message}")
        raise UnsupportedSchemaSourceError(
            f"no adapter can read this source ({'; '.join(failures)})", "name its `kind`"
        )

    def bind_openapi(
        self,
        tool_key: str,
        *,
        base_url: str,
        trusted_headers: dict[str, str] | None = None,
        timeout: None = None,
    ) -> None:
        """Approves where an OpenAPI tool's calls go. Its description is read again."""
        refuse_given(_ONE_TIMEOUT, timeout=timeout)
        stored = query(self._session.engine, "record", tool_key)["registration"]
        if stored["adapter"] != "openapi" or not stored["refresh"]:
            raise RegistrationError(
                f"no OpenAPI source is stored for `{tool_key}`", "add it again with `base_url`"
            )
        given = Secrets()
        # What was approved for the earlier address does not go to the new one.
        headers = given.headers(trusted_headers)
        own = {"base_url": base_url, "headers": headers, "query": [], "token_url": None}
        self._importing("openapi", stored["refresh"] | own, given, True).result()

    def trust(self, tool_key: str) -> None:
        """Accepts the effects that a tool's source claims, such as an MCP server's annotations."""
        query(self._session.engine, "trust", tool_key)

    def register_adapter(self, adapter: SourceAdapter, *, replace: bool = False) -> None:
        """Lets `add_url` use an adapter of your own."""
        self.adapter_registry.register(adapter, replace=replace)

    def load_adapter_plugins(
        self, *, allowlist: Collection[str], replace: bool = False
    ) -> tuple[str, ...]:
        """Imports the named plugins and no others, and gives the kinds of their adapters."""
        return load_adapter_plugins(self.adapter_registry, allowlist=allowlist, replace=replace)

    def _add(self, tool: ToolSpec, invoker: Invoker, is_remote: bool, replace: bool) -> str:
        def register(number: object) -> str:
            return str(query(self._session.engine, "add_tool", tool, number, replace))

        return self._session.bind(invoker, is_remote, register)

    def _reading(self, source: Source, replace: bool) -> Work[ToolSpec]:
        if not isinstance(source, Source):
            raise UsageError(
                f"`{type(source).__name__}` is not a source",
                "give an `OpenAPISource`, an `MCPSource` or an `OPTIMADESource`",
            )
        given = Secrets()
        return self._importing(*source._settings(given), given, replace)

    def _importing(
        self, adapter: str, settings: dict[str, Any], given: Secrets, replace: bool
    ) -> Work[ToolSpec]:
        source = {"adapter": adapter, "settings": settings}
        return self._session.work(_imported, "add_source", source, given, replace)

    async def _load(self, kind: str, context: AdapterContext, replace: bool) -> ToolSpec:
        adapter = self.adapter_registry._adapters.get(kind)
        if adapter is None:
            return await self._reading(_built_in(kind, context), replace)
        try:
            loaded = adapter.load(context)
            loaded = await loaded if inspect.isawaitable(loaded) else loaded
        except SchemaRouterError:
            raise
        except Exception as cause:
            message = f"the `{kind}` adapter raised {type(cause).__name__}"
            raise SchemaSourceError(message) from cause
        if loaded is None:
            raise UnsupportedSchemaSourceError(f"the `{kind}` adapter does not read this source")
        key = self.add_tool(loaded.tool, replace=replace, invoker=loaded.invoker)
        return self.registry.get(key)


def _imported(_: Work[Any], message: Message) -> ToolSpec:
    answer = decode(message.document)
    if "error" in answer:
        kinds = {"tool_exists": RegistrationError, "usage": UsageError, "store": None}
        raise error_from(answer["error"], kinds.get(answer["error"]["code"], SchemaSourceError))
    return ToolSpec.model_validate(answer)


def _built_in(kind: str, context: AdapterContext) -> Source:
    url, name, headers = context.url, context.name, context.trusted_headers
    if context.namespace and not name:
        raise UsageError("a `namespace` needs a `name`")
    key = f"{context.namespace}/{name}" if context.namespace else name
    if kind == "openapi":
        return OpenAPISource(
            url,
            name=key,
            base_url=context.base_url,
            headers=headers,
            schema_headers=context.schema_headers,
            remote_refs=context.openapi_external_refs,
        )
    if context.base_url or context.schema_headers:
        raise SchemaSourceError(f"`base_url` and `schema_headers` are not for the kind `{kind}`")
    if kind == "optimade":
        return OPTIMADESource(url, name=key, headers=headers)
    host = re.sub(r"\W", "_", urlsplit(url).hostname or kind)
    return MCPSource(key or host, url=url, headers=headers)
