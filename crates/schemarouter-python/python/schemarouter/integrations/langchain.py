"""Endpoints and meta-tools as LangChain tools. Each call goes through the executor."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from ..router import SchemaRouter
from ..runs import ConfigLike
from ._offers import Offer, endpoint_offer, endpoint_offers, meta_offers, needing

if TYPE_CHECKING:
    from langchain_core.tools import StructuredTool


def to_langchain_tool(
    router: SchemaRouter,
    tool_key: str,
    endpoint_name: str,
    *,
    name: str | None = None,
    description: str | None = None,
    run_config: ConfigLike = None,
) -> "StructuredTool":
    """One endpoint, as it is now. Once it changes, the tool raises `SchemaDriftError`."""
    return _tool(endpoint_offer(router, tool_key, endpoint_name, name, description, run_config))


def to_langchain_tools(
    router: SchemaRouter, *, tool_keys: Sequence[str] | None = None, run_config: ConfigLike = None
) -> "list[StructuredTool]":
    """Each endpoint of some tools, or of all, that is not denied."""
    return [_tool(offer) for offer in endpoint_offers(router, tool_keys, run_config)]


def to_langchain_meta_tools(
    router: SchemaRouter, *, run_config: ConfigLike = None
) -> "list[StructuredTool]":
    """The few tools that search and call a catalog too large to list."""
    return [_tool(offer) for offer in meta_offers(router, run_config)]


def _tool(offer: Offer) -> "StructuredTool":
    async def coroutine(**arguments: Any) -> Any:
        return await offer.acall(arguments)

    return _tool_class()(
        name=offer.name,
        description=offer.description,
        args_schema=offer.schema,
        func=lambda **arguments: offer.call(arguments),
        coroutine=coroutine,
    )


@cache
def _tool_class() -> "type[StructuredTool]":
    with needing("langchain"):
        from langchain_core.tools import StructuredTool

    class SchemaRouterTool(StructuredTool):
        """Passes on arguments named `config` or `run_manager`, which its base takes for its own."""

        def _run(self, /, **arguments: Any) -> Any:  # type: ignore[override]
            return self.func and self.func(**arguments)

        async def _arun(self, /, **arguments: Any) -> Any:  # type: ignore[override]
            return self.coroutine and await self.coroutine(**arguments)

    return SchemaRouterTool
