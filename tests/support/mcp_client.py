"""The mcp package's own client, on a `mindlog mcp` process, for tests that are not async."""

import json
import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from support.commands import MINDLOG


class Session:
    def __init__(self, portal, client):
        self._portal, self._client = portal, client
        self.instructions = client.instructions

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def __call__(self, name, /, **arguments):
        return json.loads(self.text(name, arguments, is_error=False))

    def error(self, name, /, **arguments):
        return self.text(name, arguments, is_error=True)

    def text(self, name, arguments, *, is_error):
        result = self._portal.call(self._client.call_tool, name, arguments)
        (content,) = result.content
        assert result.is_error == is_error, content.text
        return content.text


@contextmanager
def connected(role, *options):
    program, *arguments = [*MINDLOG, "mcp", "--as", role, *options]
    server = StdioServerParameters(command=program, args=arguments, env=dict(os.environ))
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, read_timeout_seconds=60)) as client,
    ):
        yield Session(portal, client)
