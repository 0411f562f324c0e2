import asyncio
import json
import re
from dataclasses import dataclass, field
from typing import Any, TypedDict

import pytest
import schemarouter as sr
from conftest import current_weather, router_of
from langchain_core.messages import AIMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import RetryPolicy
from llama_index.core.tools import ToolSelection, call_tool_with_selection
from schemarouter import integrations as bridges


class LangChain:
    one, all = staticmethod(bridges.to_langchain_tool), staticmethod(bridges.to_langchain_tools)
    meta = staticmethod(bridges.to_langchain_meta_tools)

    def shown(self, tool):
        return convert_to_openai_tool(tool)["function"]

    def call(self, tool, arguments):
        return tool.invoke(arguments)

    async def acall(self, tool, arguments):
        return await tool.ainvoke(arguments)


class LlamaIndex:
    one, all = staticmethod(bridges.to_llamaindex_tool), staticmethod(bridges.to_llamaindex_tools)
    meta = staticmethod(bridges.to_llamaindex_meta_tools)

    def shown(self, tool):
        return tool.metadata.to_openai_tool()["function"]

    def call(self, tool, arguments):
        return tool.call(**arguments).raw_output

    async def acall(self, tool, arguments):
        return (await tool.acall(**arguments)).raw_output


@pytest.fixture(params=[LangChain, LlamaIndex])
def bridge(request):
    return request.param()


def test_an_endpoint_is_a_tool(bridge, api):
    tool = bridge.one(api.router(), "library", "get_book")
    shown = bridge.shown(tool)
    assert (shown["name"], shown["description"]) == (
        "schemarouter__library__get_book",
        "Get a book",
    )
    assert shown["parameters"]["required"] == ["book_id"]
    assert bridge.call(tool, {"book_id": 10**30})["id"] == 10**30
    assert asyncio.run(bridge.acall(tool, {"book_id": 2}))["id"] == 2


def test_each_call_goes_through_the_executor(bridge, api):
    router = api.router(policy=sr.ExecutionPolicy(deny=["*.delete_*"]))
    create, get, _ = bridge.all(router)
    assert bridge.shown(create)["parameters"]["properties"]["title"]["minLength"] == 1
    with pytest.raises(sr.PolicyViolationError):
        bridge.call(create, {"title": "Emma"})
    with pytest.raises(sr.SchemaValidationError):
        bridge.call(get, {"book_id": "one"})
    with pytest.raises(sr.PolicyViolationError):
        bridge.one(router, "library", "delete_book")
    assert api.seen == []


def test_a_tool_of_a_changed_endpoint_is_stale(bridge):
    router = router_of(current_weather)
    (tool,) = bridge.all(router, tool_keys=["current_weather"])
    router.add_callable(current_weather, read_only=True, description="New", replace=True)
    with pytest.raises(sr.SchemaDriftError):
        bridge.call(tool, {"city": "Seoul"})


def test_arguments_may_have_names_that_frameworks_use(bridge):
    def tune(config: int, run_manager: int, callbacks: int) -> int:
        return config + run_manager + callbacks

    (tool,) = bridge.all(router_of(tune))
    arguments = {"config": 1, "run_manager": 2, "callbacks": 4}
    assert bridge.call(tool, arguments) == asyncio.run(bridge.acall(tool, arguments)) == 7


def test_names_are_distinct_and_fit_for_providers(bridge):
    router = sr.SchemaRouter()
    for name in ["날씨", "기온", "x" * 50, "x" * 51]:
        router.add_callable(current_weather, name=name, read_only=True)
    names = {bridge.shown(tool)["name"] for tool in bridge.all(router)}
    assert len(names) == 4 and all(re.fullmatch(r"[\w-]{1,64}", name, re.ASCII) for name in names)


def test_a_model_is_told_of_more_pages(bridge, api):
    api.replies["/books"] = lambda _: (200, {"link": '</books?page=2>; rel="next"'}, [])
    shown = bridge.call(bridge.one(api.router(), "library", "list_books"), {})
    assert shown["data"] == [] and shown["next_page"]["url"].endswith("page=2")


def test_meta_tools_search_call_and_explain(bridge, api):
    tools = {bridge.shown(tool)["name"]: tool for tool in bridge.meta(api.router())}
    assert "call_write_tool" not in tools
    route = bridge.call(tools["search_tools"], {"query": "get a book"})["candidates"][0]["route"]
    call = {"route": route, "arguments": {"book_id": 3}, "fields": ["title"]}
    assert asyncio.run(bridge.acall(tools["call_tool"], call))["data"] == {"title": "Emma"}
    refused = bridge.call(tools["call_tool"], {**call, "route": "library.delete_book"})
    assert (refused["error"]["code"], len(api.seen)) == ("policy_denied", 1)


def test_agent_loops_can_run_the_tools():
    router, arguments = router_of(current_weather), {"city": "서울"}
    (tool,) = bridges.to_langchain_tools(router)
    graph = StateGraph(MessagesState).add_node("tools", ToolNode([tool])).add_edge(START, "tools")
    asked = AIMessage("", tool_calls=[{"name": tool.name, "args": arguments, "id": "1"}])
    answer = graph.compile().invoke({"messages": [asked]})["messages"][-1]
    assert json.loads(answer.content) == arguments

    selection = ToolSelection(tool_id="1", tool_name=tool.name, tool_kwargs=arguments)
    output = call_tool_with_selection(selection, bridges.to_llamaindex_tools(router))
    assert output.raw_output == arguments


class State(TypedDict, total=False):
    query: str
    arguments: dict[str, Any]
    schemarouter_results: list[Any]


@dataclass
class Record:
    query: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    schemarouter_results: list[Any] = field(default_factory=list)


@pytest.mark.parametrize("state", [State, Record])
def test_a_node_answers_in_a_graph_with_checkpoints(state):
    node = bridges.to_langgraph_node(router_of(current_weather))
    graph = StateGraph(state).add_node("route", node).add_edge(START, "route")
    graph = graph.compile(checkpointer=InMemorySaver())
    first, second, third = ({"configurable": {"thread_id": name}} for name in "abc")
    graph.invoke({"query": "current weather in Seoul"}, first)
    asyncio.run(graph.ainvoke({"query": "current weather", "arguments": {"city": "Oslo"}}, second))
    saved = [graph.get_state(thread).values["schemarouter_results"] for thread in (first, second)]
    assert [results[0]["data"]["city"] for results in saved] == ["Seoul", "Oslo"]
    with pytest.raises(sr.UsageError, match="query"):
        graph.invoke({"query": ""}, third)


@pytest.mark.parametrize("records", [[], [{"type": "text", "text": "hello", "id": 7}]])
def test_a_model_reads_a_list_as_json(records):
    def notes(page: int) -> list[Any]:
        return records

    (tool,) = bridges.to_langchain_tools(router_of(notes))
    asked = {"type": "tool_call", "name": tool.name, "id": "1"}
    for invoke in [tool.invoke, lambda call: asyncio.run(tool.ainvoke(call))]:
        assert json.loads(invoke({**asked, "args": {"page": 1}}).content) == records
        refusal = invoke({**asked, "args": {"page": "one"}})
        assert refusal.status == "error" and "page" in refusal.content
    (tool,) = bridges.to_llamaindex_tools(router_of(notes))
    for output in [tool.call(page=1), asyncio.run(tool.acall(page=1))]:
        assert json.loads(output.content) == output.raw_output == records


def test_a_graph_does_not_repeat_a_write():
    made = []

    def create_note(text: str) -> None:
        made.append(text)
        raise ConnectionError

    policy = sr.ExecutionPolicy(allow_mutations=True)
    router = router_of(
        create_note, read_only=False, policy=policy, approval_callback=lambda *_: True
    )
    node, retry = bridges.to_langgraph_node(router), RetryPolicy(initial_interval=0, jitter=False)
    graph = StateGraph(State).add_node("n", node, retry_policy=retry).add_edge(START, "n")
    with pytest.raises(sr.OutcomeUnknownError):
        graph.compile().invoke({"query": "create a note", "arguments": {"text": "a"}})
    assert made == ["a"]


def test_a_fixed_budget_holds_through_every_bridge(bridge):
    router = router_of(current_weather).with_config({"budget": {"max_tool_calls": 0}})
    (tool,) = bridge.all(router, run_config={"tags": ["own"]})
    with pytest.raises(sr.ExecutionBudgetExceededError):
        bridge.call(tool, {"city": "Oslo"})
    tools = {bridge.shown(tool)["name"]: tool for tool in bridge.meta(router)}
    call = {"route": "current_weather.current_weather", "arguments": {"city": "Oslo"}}
    assert bridge.call(tools["call_tool"], call)["error"]["code"] == "budget_exceeded"
