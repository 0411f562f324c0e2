"""Endpoints and meta-tools as LlamaIndex tools. Each call goes through the executor."""

import json
from collections.abc import Sequence
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict

from ..running import Running
from ..runs import ConfigLike
from ._offers import Offer, endpoint_offer, endpoint_offers, meta_offers, needing

if TYPE_CHECKING:
    from llama_index.core.tools import FunctionTool


def to_llamaindex_tool(
    router: Running,
    tool_key: str,
    endpoint_name: str,
    *,
    name: str | None = None,
    description: str | None = None,
    run_config: ConfigLike = None,
) -> "FunctionTool":
    """One endpoint, as it is now. Once it changes, the tool raises `SchemaDriftError`."""
    return _tool(endpoint_offer(router, tool_key, endpoint_name, name, description, run_config))


def to_llamaindex_tools(
    router: Running, *, tool_keys: Sequence[str] | None = None, run_config: ConfigLike = None
) -> "list[FunctionTool]":
    """Each endpoint of some tools, or of all, that is not denied."""
    return [_tool(offer) for offer in endpoint_offers(router, tool_keys, run_config)]


def to_llamaindex_meta_tools(
    router: Running, *, run_config: ConfigLike = None
) -> "list[FunctionTool]":
    """The few tools that search and call a catalog too large to list."""
    return [_tool(offer) for offer in meta_offers(router, run_config)]


def _text(data: object) -> str:
    """What the model reads. LlamaIndex would show nothing for an empty list."""
    return data if isinstance(data, str) else json.dumps(data, ensure_ascii=False)


def _tool(offer: Offer) -> "FunctionTool":
    with needing("llamaindex"):
        from llama_index.core.tools import FunctionTool, ToolMetadata

    class Arguments(BaseModel):
        """LlamaIndex wants a model class, and asks it only for its schema."""

        model_config = ConfigDict(extra="allow")

        @classmethod
        def model_json_schema(cls, *_: Any, **__: Any) -> dict[str, Any]:
            return deepcopy(offer.schema)

    async def acall(**arguments: Any) -> Any:
        return await offer.acall(arguments)

    return FunctionTool(
        fn=lambda **arguments: offer.call(arguments),
        async_fn=acall,
        callback=_text,
        metadata=ToolMetadata(offer.description, offer.name, Arguments),
    )
