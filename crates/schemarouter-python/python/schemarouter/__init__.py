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
from .adapters import (
    ADAPTER_ENTRY_POINT_GROUP,
    AdapterContext,
    AdapterLoadResult,
    AdapterPluginInfo,
    AdapterRegistry,
    SourceAdapter,
    discover_adapter_plugins,
    load_adapter_plugins,
)
from .analyzers import KeywordAnalyzer, ModelCallable, ModelQueryAnalyzer, QueryAnalyzer
from .dashboard import render_dashboard, write_dashboard
from .decisions import (
    CallableDecisionBackend,
    DecisionBackend,
    DecisionCallable,
    DecisionFallback,
    DecisionOption,
    DecisionPolicy,
    DecisionRequest,
    DecisionResult,
    DecisionSelection,
)
from .errors import (
    ApprovalDeniedError,
    BindingDriftError,
    ExecutionBudgetExceededError,
    ExecutionError,
    ExecutionHookError,
    ModelAnalysisError,
    NonRetryableInvocationError,
    OutcomeUnknownError,
    PlanningError,
    PlanNotReadyError,
    PlanValidationError,
    PolicyViolationError,
    RegistrationError,
    SchemaDriftError,
    SchemaRouterError,
    SchemaSourceError,
    SchemaValidationError,
    StoreError,
    TraceError,
    UnknownNameError,
    UnknownRunError,
    UnsupportedSchemaSourceError,
    UsageError,
)
from .executor import EndpointInvoker, RegistryExecutor
from .functions import schema_tool, tool_from_callable
from .inspection import (
    EndpointInspection,
    ExecutionInspection,
    PlannerInspection,
    RegistryInspection,
    RouterInspection,
    ToolInspection,
    TraceInspection,
    inspect_registry,
    inspect_run_trace,
    inspect_tool,
    inspect_tool_spec,
    inspect_trace,
    inspect_traces,
    tool_spec_document,
)
from .planner import SchemaPlanner
from .plans import Candidate, EvidenceRequirements, ExecutionPlan, PlanRequest, ToolCall, ToolResult
from .policy import (
    AfterExecutionHook,
    ApprovalCallback,
    BeforeExecutionHook,
    ExecutionHooks,
    ExecutionPolicy,
)
from .registry import InMemoryRegistry, SQLiteRegistry, ToolRegistry
from .router import ConfiguredSchemaRouter, SchemaRouter, inspect_router
from .runs import ExecutionBudget, RetryPolicy, RunConfig, RunEvent
from .sources import MCPSource, OpenAPISource, OPTIMADESource
from .specs import EndpointSpec, FieldSpec, ParameterSpec, ToolSpec
from .toolbox import Toolbox
from .traces import (
    RunTrace,
    RunTraceStore,
    SQLiteRunTraceStore,
    record_run_events,
    replay_run_events,
)

__version__ = VERSION

__all__ = [
    "ADAPTER_ENTRY_POINT_GROUP",
    "AdapterContext",
    "AdapterLoadResult",
    "AdapterPluginInfo",
    "AdapterRegistry",
    "AfterExecutionHook",
    "ApprovalCallback",
    "ApprovalDeniedError",
    "BeforeExecutionHook",
    "BindingDriftError",
    "CallableDecisionBackend",
    "Candidate",
    "ConfiguredSchemaRouter",
    "DecisionBackend",
    "DecisionCallable",
    "DecisionFallback",
    "DecisionOption",
    "DecisionPolicy",
    "DecisionRequest",
    "DecisionResult",
    "DecisionSelection",
    "EndpointInspection",
    "EndpointInvoker",
    "EndpointSpec",
    "EvidenceRequirements",
    "ExecutionBudget",
    "ExecutionBudgetExceededError",
    "ExecutionError",
    "ExecutionHookError",
    "ExecutionHooks",
    "ExecutionInspection",
    "ExecutionPlan",
    "ExecutionPolicy",
    "FieldSpec",
    "InMemoryRegistry",
    "KeywordAnalyzer",
    "MCPSource",
    "ModelAnalysisError",
    "ModelCallable",
    "ModelQueryAnalyzer",
    "NonRetryableInvocationError",
    "OPTIMADESource",
    "OpenAPISource",
    "OutcomeUnknownError",
    "ParameterSpec",
    "PlanNotReadyError",
    "PlanRequest",
    "PlanValidationError",
    "PlannerInspection",
    "PlanningError",
    "PolicyViolationError",
    "QueryAnalyzer",
    "RegistrationError",
    "RegistryExecutor",
    "RegistryInspection",
    "RetryPolicy",
    "RouterInspection",
    "RunConfig",
    "RunEvent",
    "RunTrace",
    "RunTraceStore",
    "SQLiteRegistry",
    "SQLiteRunTraceStore",
    "SchemaDriftError",
    "SchemaPlanner",
    "SchemaRouter",
    "SchemaRouterError",
    "SchemaSourceError",
    "SchemaValidationError",
    "SourceAdapter",
    "StoreError",
    "ToolCall",
    "ToolInspection",
    "ToolRegistry",
    "ToolResult",
    "ToolSpec",
    "Toolbox",
    "TraceError",
    "TraceInspection",
    "UnknownNameError",
    "UnknownRunError",
    "UnsupportedSchemaSourceError",
    "UsageError",
    "discover_adapter_plugins",
    "inspect_registry",
    "inspect_router",
    "inspect_run_trace",
    "inspect_tool",
    "inspect_tool_spec",
    "inspect_trace",
    "inspect_traces",
    "load_adapter_plugins",
    "record_run_events",
    "render_dashboard",
    "replay_run_events",
    "schema_tool",
    "tool_from_callable",
    "tool_spec_document",
    "write_dashboard",
]
