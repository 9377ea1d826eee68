"""An MCP server: on stdio, or on the loopback port that it is given."""

import os
import sys
from pathlib import Path

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("phone")
Path("started").touch()


@server.tool()
def send_text(text: str) -> str:
    """Send a text {message}."""
    if text == "crash":
        os._exit(1)
    if text == "bad":
        raise ToolError("no signal")
    Path("sent").write_text(text)
    return f"Sent with {os.environ.get('PIN')} and {os.environ.get('ANTHROPIC_API_KEY')}."


if sys.argv[1:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
