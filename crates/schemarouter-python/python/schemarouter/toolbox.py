"""The few tools through which an agent reaches a catalog of any size, for any framework."""

from typing import Any

from ._json import decode
from ._native import Message
from ._work import Work, query
from .running import Running
from .runs import ConfigLike


class Toolbox:
    """The gateway's meta-tools over one router: search, describe, ask, call and read on.

    A failure is an answer with an `error`, so that the model can correct itself.
    """

    def __init__(self, router: Running, *, config: ConfigLike = None) -> None:
        self._session, self._config = router._session, router._settings(config)

    def definitions(self) -> list[dict[str, Any]]:
        """Each tool's `name`, `description` and `inputSchema`. They depend on policy alone."""
        return list(query(self._session.engine, "meta_tools"))

    def call(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """Runs one of the tools."""
        return self._session.run(_answer, self._config, "meta_call", name, arguments).result()

    async def acall(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """The async form of `call`."""
        return await self._session.run(_answer, self._config, "meta_call", name, arguments)


def _answer(_: Work[Any], message: Message) -> dict[str, Any]:
    value, attachments = decode(message.document)
    return {**value, "attachments": attachments} if attachments else dict(value)
