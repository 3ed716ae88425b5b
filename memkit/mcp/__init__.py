"""The same workflows as tools, for an agent that speaks MCP."""
