"""Endpoints and meta-tools as LangChain tools. Each call goes through the executor."""

import json
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from ..errors import SchemaValidationError
from ..running import Running
from ..runs import ConfigLike
from ._offers import Offer, endpoint_offer, endpoint_offers, meta_offers, needing

if TYPE_CHECKING:
    from langchain_core.tools import StructuredTool


def to_langchain_tool(
    router: Running,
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
    router: Running, *, tool_keys: Sequence[str] | None = None, run_config: ConfigLike = None
) -> "list[StructuredTool]":
    """Each endpoint of some tools, or of all, that is not denied."""
    return [_tool(offer) for offer in endpoint_offers(router, tool_keys, run_config)]


def to_langchain_meta_tools(
    router: Running, *, run_config: ConfigLike = None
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
        from langchain_core.messages import ToolMessage
        from langchain_core.tools import StructuredTool

    def as_text(answer: Any) -> Any:
        """LangChain would take records that have a `type` for blocks of a message."""
        if isinstance(answer, ToolMessage) and not isinstance(answer.content, str):
            answer.content = json.dumps(answer.content, ensure_ascii=False)
        return answer

    def for_model(error: SchemaValidationError, name: str, options: dict[str, Any]) -> Any:
        """A model can correct its arguments, as it can for LangChain's own tools."""
        call_id = options.get("tool_call_id")
        if call_id is None or error.code != "invalid_arguments":
            raise error
        return ToolMessage(str(error), tool_call_id=call_id, name=name, status="error")

    class SchemaRouterTool(StructuredTool):
        """Passes on arguments named `config` or `run_manager`, which its base takes for its own."""

        def run(self, *given: Any, **options: Any) -> Any:
            try:
                return as_text(super().run(*given, **options))
            except SchemaValidationError as error:
                return for_model(error, self.name, options)

        async def arun(self, *given: Any, **options: Any) -> Any:
            try:
                return as_text(await super().arun(*given, **options))
            except SchemaValidationError as error:
                return for_model(error, self.name, options)

        def _run(self, /, **arguments: Any) -> Any:  # type: ignore[override]
            return self.func and self.func(**arguments)

        async def _arun(self, /, **arguments: Any) -> Any:  # type: ignore[override]
            return self.coroutine and await self.coroutine(**arguments)

    return SchemaRouterTool
