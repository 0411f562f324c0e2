"""Bridges to agent frameworks. Each needs its extra only when it is used."""

from .langchain import to_langchain_meta_tools, to_langchain_tool, to_langchain_tools
from .langgraph import LangGraphRequestFactory, LangGraphState, to_langgraph_node
from .llamaindex import to_llamaindex_meta_tools, to_llamaindex_tool, to_llamaindex_tools

__all__ = [
    "LangGraphRequestFactory",
    "LangGraphState",
    "to_langchain_meta_tools",
    "to_langchain_tool",
    "to_langchain_tools",
    "to_langgraph_node",
    "to_llamaindex_meta_tools",
    "to_llamaindex_tool",
    "to_llamaindex_tools",
]
