"""The router: a registry, a planner and an executor as one object."""

from inspect import signature
from os import PathLike, fspath
from os.path import lexists
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ._session import Session
from ._work import query
from .adapters import AdapterRegistry
from .analyzers import QueryAnalyzer
from .decisions import DecisionBackend, DecisionPolicy
from .errors import UsageError, refuse_given
from .executor import RegistryExecutor
from .inspection import RouterInspection, live_view
from .planner import Planning, SchemaPlanner, checked_models, checked_registry
from .plans import PlanRequest, ToolResult
from .policy import ApprovalCallback, ExecutionHooks, ExecutionPolicy
from .registering import Registering
from .registry import InMemoryRegistry, SQLiteRegistry, ToolRegistry
from .running import Running
from .runs import RunConfig
from .traces import SQLiteRunTraceStore


class _HomeModel(str):
    """The folder in which a home has its sentence model, if it has one."""


class SchemaRouter(Registering, Planning, Running):
    """Plans requests over registered tools, and runs them. Threads and tasks may share one.

    Args:
        analyzer: A `ModelQueryAnalyzer` that fills in each planned call.
        policy: What may run; only reads where unset.
        approval_callback: Is asked about each call that needs approval.
        execution_hooks: See each call before and after it.
        registry: Where tools are kept; in memory where unset.
        adapter_registry: Adapters of your own for `add_url`.
        trace_store: Keeps the events of every run.
        decision_backend: Chooses among candidates, where `decision_policy` says so.
        config_file: A `config.toml`, for limits, withheld fields, fallbacks and the like.
        timeout: The seconds that one exchange with a tool may take; 60 where unset.
        sentence_model: The folder that `schemarouter model install` filled.
    """

    def __init__(
        self,
        *,
        analyzer: QueryAnalyzer | None = None,
        policy: ExecutionPolicy | None = None,
        approval_callback: ApprovalCallback | None = None,
        execution_hooks: ExecutionHooks | None = None,
        registry: ToolRegistry | None = None,
        adapter_registry: AdapterRegistry | None = None,
        trace_store: SQLiteRunTraceStore | None = None,
        decision_backend: DecisionBackend | None = None,
        decision_policy: DecisionPolicy | None = None,
        config_file: str | PathLike[str] | None = None,
        timeout: float | None = None,
        sentence_model: str | PathLike[str] | None = None,
        http_client: None = None,
    ) -> None:
        refuse_given("the engine has its own HTTP client", http_client=http_client)
        for given, kind in [
            (policy, ExecutionPolicy),
            (execution_hooks, ExecutionHooks),
            (trace_store, SQLiteRunTraceStore),
        ]:
            if given is not None and not isinstance(given, kind):
                raise UsageError(f"expected `{kind.__name__}`, not `{type(given).__name__}`")
        if approval_callback is not None and not callable(approval_callback):
            raise UsageError("`approval_callback` must be callable")
        self.registry = InMemoryRegistry() if registry is None else checked_registry(registry)
        self.adapter_registry = adapter_registry or AdapterRegistry()
        self.trace_store = trace_store
        self._timeout = timeout
        self._owned: list[ToolRegistry | SQLiteRunTraceStore] = []
        settings = {
            "policy": policy and _engine_policy(policy),
            "config_file": config_file and fspath(config_file),
            "model_folder": sentence_model
            and (fspath(sentence_model), isinstance(sentence_model, _HomeModel)),
            "timeout": timeout,
        }
        self._session = Session(
            self.registry._engine,
            checked_models(analyzer, decision_backend, decision_policy),
            settings,
            trace_store._engine if trace_store else None,
            approval_callback,
            execution_hooks,
        )
        self.executor = RegistryExecutor(self._session)

    @classmethod
    async def from_url(cls, url: str, **options: Any) -> "SchemaRouter":
        """A router with one source. It takes the options of the router and those of `add_url`."""
        own = options.keys() & signature(SchemaRouter).parameters
        router = cls(**{name: options.pop(name) for name in own})
        await router.add_url(url, **options)
        return router

    @classmethod
    def from_home(cls, folder: str | PathLike[str], **options: Any) -> "SchemaRouter":
        """A router on the registry, traces, `config.toml` and model of the command's home."""
        home = Path(folder).expanduser()
        options.setdefault("sentence_model", _HomeModel(home / "model"))
        if lexists(home / "config.toml"):
            options.setdefault("config_file", home / "config.toml")
        registry = SQLiteRegistry(home / "registry.sqlite3")
        traces = SQLiteRunTraceStore(home / "traces.sqlite3")
        router = cls(registry=registry, trace_store=traces, **options)
        router._owned = [registry, traces]
        return router

    @property
    def planner(self) -> Planning:
        """What plans. Assign a `SchemaPlanner` on this router's registry to use its models."""
        return self

    @planner.setter
    def planner(self, planner: SchemaPlanner) -> None:
        if getattr(planner, "registry", None) is not self.registry:
            raise UsageError("a router's planner must be a `SchemaPlanner(router.registry, ...)`")
        self._session.use(planner._session.models)

    @property
    def input_schema(self) -> dict[str, Any]:
        """The JSON Schema of a request."""
        return PlanRequest.model_json_schema()

    @property
    def output_schema(self) -> dict[str, Any]:
        """The JSON Schema of a run's results."""
        return TypeAdapter(list[ToolResult]).json_schema(mode="serialization")

    @property
    def config_schema(self) -> dict[str, Any]:
        """The JSON Schema of a run's settings."""
        return RunConfig.model_json_schema()

    def describe(self, route: str, *, field: str | None = None) -> dict[str, Any]:
        """An endpoint's arguments, and the fields at the top of its reply or inside `field`."""
        return dict(query(self._session.engine, "describe", route, field))

    def inspect(self) -> RouterInspection:
        """Its tools, planner, policy, bindings and health as they are now. Nothing is called."""
        return live_view(self._session.engine)

    def idle_guards(self) -> list[str]:
        """The patterns of denials, withheld fields and the like that fit no route."""
        return list(query(self._session.engine, "idle_guards"))

    def with_config(self, config: RunConfig | dict[str, Any]) -> "ConfiguredSchemaRouter":
        """This router, with settings that hold unless a run gives its own."""
        return ConfiguredSchemaRouter(self, config)

    def flush(self) -> None:
        """Waits until the events of every run so far are stored and exported."""
        query(self._session.engine, "flush")

    def close(self) -> None:
        """Flushes, and ends the MCP servers that it started. Stores that you gave it stay open."""
        try:
            self.flush()
        except UsageError:
            return
        finally:
            self._session.engine.close()
            for store in self._owned:
                store.close()

    def __enter__(self) -> "SchemaRouter":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class ConfiguredSchemaRouter(Running):
    """A router with settings that hold unless a run gives its own."""

    def __init__(self, router: SchemaRouter, config: RunConfig | dict[str, Any]) -> None:
        self.router = router
        self.config = RunConfig.model_validate(config).model_copy(deep=True)
        self.trace_store = router.trace_store
        self._session = router._session


def inspect_router(router: SchemaRouter) -> RouterInspection:
    """The live view of a router."""
    return router.inspect()


def _engine_policy(policy: ExecutionPolicy) -> dict[str, Any]:
    settings = dict(vars(policy))
    settings["allow_unclassified"] = settings.pop("allow_unclassified_remote")
    settings["approval"] = settings.pop("approval_mode")
    return settings
