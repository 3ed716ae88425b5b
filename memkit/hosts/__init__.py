"""Coding agents' hosts: their hooks, their project files, and MCP. Nothing here imports click."""

NAMES = ("claude", "codex", "gemini", "cursor", "copilot", "agy")
