"""Where tools are kept. Any number of routers, and of processes, can share a registry."""

from os import PathLike, fspath
from pathlib import Path
from typing import TypeVar

from ._work import open_engine, query
from .errors import refuse_given
from .specs import EndpointSpec, ToolSpec

R = TypeVar("R", bound="ToolRegistry")


class ToolRegistry:
    """What both registries can do. A router takes no other kind."""

    def __init__(self, file: str | None = None) -> None:
        self._engine = open_engine({"registry_file": file})

    @property
    def version(self) -> int:
        """The number of changes so far."""
        return int(query(self._engine, "version"))

    def register(self, tool: ToolSpec, *, replace: bool = False) -> str:
        """Stores a tool without an invoker, and gives its key."""
        return str(query(self._engine, "add_tool", ToolSpec.model_validate(tool), None, replace))

    def unregister(self, key: str) -> None:
        """Forgets a tool."""
        query(self._engine, "remove", key)

    def get(self, key: str) -> ToolSpec:
        """A copy of a tool."""
        return ToolSpec.model_validate(query(self._engine, "tool", key))

    def keys(self) -> tuple[str, ...]:
        """The keys of its tools, sorted."""
        return tuple(query(self._engine, "keys"))

    def tools(self) -> tuple[ToolSpec, ...]:
        """Copies of its tools, sorted by key."""
        return tuple(map(self.get, self.keys()))

    def endpoint(self, tool_key: str, endpoint_name: str) -> EndpointSpec:
        """A copy of one endpoint."""
        return self.get(tool_key).endpoint(endpoint_name)

    def close(self) -> None:
        """Lets go of it. A router that has it keeps it open until that is closed too."""
        self._engine.close()

    def __enter__(self: R) -> R:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class InMemoryRegistry(ToolRegistry):
    """A registry that lasts as long as the process."""

    def __init__(self) -> None:
        super().__init__()


class SQLiteRegistry(ToolRegistry):
    """A registry in a file, which is made if it is missing. The command reads the same format."""

    def __init__(self, path: str | PathLike[str], *, timeout: None = None) -> None:
        refuse_given("the store has its own wait for a locked file", timeout=timeout)
        self.path = Path(path)
        super().__init__(None if fspath(path) == ":memory:" else fspath(path))
