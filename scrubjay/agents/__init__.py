"""Scrubjay as tools for an agent: over MCP, or in LangChain."""
