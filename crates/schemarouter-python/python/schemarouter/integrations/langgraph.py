"""A router as a node of a LangGraph graph."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from ..errors import UsageError
from ..planner import RequestLike
from ..plans import ToolResult
from ..running import Running
from ..runs import ConfigLike
from ._offers import needing

if TYPE_CHECKING:
    from langchain_core.runnables import Runnable

LangGraphState = Mapping[str, Any]
LangGraphRequestFactory = Callable[[Any], RequestLike]


def to_langgraph_node(
    router: Running,
    *,
    request_key: str | None = "schemarouter_request",
    query_key: str = "query",
    arguments_key: str = "arguments",
    result_key: str = "schemarouter_results",
    request_factory: LangGraphRequestFactory | None = None,
    run_config: ConfigLike = None,
    serialize_results: bool = True,
    name: str = "schemarouter",
) -> "Runnable[Any, dict[str, Any]]":
    """A node that does as `invoke`, and puts the results under `result_key`.

    The request is what `request_factory` makes of the state, else the state's `request_key`, else
    its `query_key` with `arguments_key`. The state may be a mapping, a dataclass or a pydantic
    model. Results are dictionaries, fit for a checkpoint, unless `serialize_results` is off.
    """
    with needing("langgraph"):
        from langchain_core.runnables import RunnableLambda

    def request_in(state: Any) -> RequestLike:
        if request_factory is not None:
            return request_factory(state)
        values: LangGraphState = state if isinstance(state, Mapping) else vars(state)
        whole: RequestLike | None = values.get(request_key) if request_key else None
        if whole:
            return whole
        if not values.get(query_key):
            raise UsageError(f"the state has no request: its `{query_key}` is missing or empty")
        return {"query": values[query_key], "arguments": values.get(arguments_key) or {}}

    def update(results: list[ToolResult]) -> dict[str, Any]:
        return {result_key: [one.model_dump() if serialize_results else one for one in results]}

    def node(state: Any) -> dict[str, Any]:
        return update(router.invoke(request_in(state), config=run_config))

    async def anode(state: Any) -> dict[str, Any]:
        return update(await router.ainvoke(request_in(state), config=run_config))

    return RunnableLambda(node, afunc=anode, name=name)
