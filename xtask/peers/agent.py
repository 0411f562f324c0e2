"""The official MCP client, connected to `schemarouter serve`."""

import contextlib
import json

from mcp import Client, StdioServerParameters


class Agent:
    def __init__(self, client):
        self.client = client

    async def use(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        answer = json.loads(result.content[0].text)
        assert bool(result.is_error) == ("error" in answer)
        return answer

    async def call(self, route, tool="call_tool", **arguments):
        return await self.use(tool, route=route, arguments=arguments)

    async def read(self, route, **arguments):
        answer = await self.call(route, **arguments)
        assert "error" not in answer, answer
        return answer["data"]


@contextlib.asynccontextmanager
async def connect(schemarouter, *flags, env=None, **options):
    program, *words = schemarouter.words
    server = StdioServerParameters(command=program, args=[*words, "serve", *flags], env=env)
    async with Client(server, **options) as client:
        yield Agent(client)
