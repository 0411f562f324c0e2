"""SchemaRouter sits between an agent and its tools.

It turns a request into a small typed plan, checks that against schema and local policy, runs it,
and returns only what was needed. This package is a thin layer over the Rust engine.

>>> def current_weather(city: str) -> dict[str, float]:
...     return {"temperature": 20.5}
>>> router = SchemaRouter()
>>> router.add_callable(current_weather, read_only=True)
'current_weather'
>>> router.invoke("current weather in Seoul")[0].data
{'temperature': 20.5}
"""

from ._native import VERSION
from .adapters import ADAPTER_ENTRY_POINT_GROUP, AdapterContext, AdapterLoadResult, AdapterPluginInfo, AdapterRegistry, SourceAdapter, discover_adapter_plugins, load_adapter_plugins
from .analyzers import KeywordAnalyzer, ModelCallable, ModelQueryAnalyzer, QueryAnalyzer
from .dashboard import render_dashboard, write_dashboard
from .decisions import CallableDecisionBackend, DecisionBackend, DecisionCallable, DecisionFallback, DecisionOption, DecisionPolicy, DecisionRequest, DecisionResult, DecisionSelection
from .errors import SchemaRouterError, UsageError, RegistrationError, SchemaSourceError, UnsupportedSchemaSourceError, PlanningError, ModelAnalysisError, PlanValidationError, PlanNotReadyError, UnknownNameError, SchemaDriftError, SchemaValidationError, PolicyViolationError, ApprovalDeniedError, ExecutionBudgetExceededError, ExecutionError, BindingDriftError, ExecutionHookError, OutcomeUnknownError, NonRetryableInvocationError, StoreError, TraceError, UnknownRunError
from .executor import EndpointInvoker, RegistryExecutor
from .functions import schema_tool, tool_from_callable
from .inspection import EndpointInspection, ExecutionInspection, PlannerInspection, RegistryInspection, RouterInspection, ToolInspection, TraceInspection, inspect_registry, inspect_tool, inspect_trace, inspect_traces
from .planner import SchemaPlanner
from .plans import Candidate, EvidenceRequirements, ExecutionPlan, PlanRequest, ToolCall, ToolResult
from .policy import AfterExecutionHook, ApprovalCallback, BeforeExecutionHook, ExecutionHooks, ExecutionPolicy
from .registry import InMemoryRegistry, SQLiteRegistry, ToolRegistry
from .router import ConfiguredSchemaRouter, SchemaRouter, inspect_router
from .runs import ExecutionBudget, RetryPolicy, RunConfig, RunEvent
from .sources import MCPSource, OpenAPISource, OPTIMADESource
from .specs import EndpointSpec, FieldSpec, ParameterSpec, ToolSpec
from .toolbox import Toolbox
from .traces import RunTrace, RunTraceStore, SQLiteRunTraceStore, record_run_events, replay_run_events

__version__ = VERSION

__all__ = [
    "ADAPTER_ENTRY_POINT_GROUP",
    "AdapterContext",
    "AdapterLoadResult",
    "AdapterPluginInfo",
    "AdapterRegistry",
    "SourceAdapter",
    "discover_adapter_plugins",
    "load_adapter_plugins",
    "KeywordAnalyzer",
    "ModelCallable",
    "ModelQueryAnalyzer",
    "QueryAnalyzer",
    "render_dashboard",
    "write_dashboard",
    "CallableDecisionBackend",
    "DecisionBackend",
    "DecisionCallable",
    "DecisionFallback",
    "DecisionOption",
    "DecisionPolicy",
    "DecisionRequest",
    "DecisionResult",
    "DecisionSelection",
    "SchemaRouterError",
    "UsageError",
    "RegistrationError",
    "SchemaSourceError",
    "UnsupportedSchemaSourceError",
    "PlanningError",
    "ModelAnalysisError",
    "PlanValidationError",
    "PlanNotReadyError",
    "UnknownNameError",
    "SchemaDriftError",
    "SchemaValidationError",
    "PolicyViolationError",
    "ApprovalDeniedError",
    "ExecutionBudgetExceededError",
    "ExecutionError",
    "BindingDriftError",
    "ExecutionHookError",
    "OutcomeUnknownError",
    "NonRetryableInvocationError",
    "StoreError",
    "TraceError",
    "UnknownRunError",
    "EndpointInvoker",
    "RegistryExecutor",
    "schema_tool",
    "tool_from_callable",
    "EndpointInspection",
    "ExecutionInspection",
    "PlannerInspection",
    "RegistryInspection",
    "RouterInspection",
    "ToolInspection",
    "TraceInspection",
    "inspect_registry",
    "inspect_tool",
    "inspect_trace",
    "inspect_traces",
    "SchemaPlanner",
    "Candidate",
    "EvidenceRequirements",
    "ExecutionPlan",
    "PlanRequest",
    "ToolCall",
    "ToolResult",
    "AfterExecutionHook",
    "ApprovalCallback",
    "BeforeExecutionHook",
    "ExecutionHooks",
    "ExecutionPolicy",
    "InMemoryRegistry",
    "SQLiteRegistry",
    "ToolRegistry",
    "ConfiguredSchemaRouter",
    "SchemaRouter",
    "inspect_router",
    "ExecutionBudget",
    "RetryPolicy",
    "RunConfig",
    "RunEvent",
    "MCPSource",
    "OpenAPISource",
    "OPTIMADESource",
    "EndpointSpec",
    "FieldSpec",
    "ParameterSpec",
    "ToolSpec",
    "Toolbox",
    "RunTrace",
    "RunTraceStore",
    "SQLiteRunTraceStore",
    "record_run_events",
    "replay_run_events",
]
