"""The MCP server, through which an outside agent is the thinker or the reflector on a branch."""
