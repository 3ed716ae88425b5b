"""Where each host keeps a project's hooks, skills, instructions and MCP servers."""

from typing import Any, NamedTuple

from memkit.hosts.adapters import ADAPTERS
from memkit.hosts.events import AFTER, BEFORE, FAILED

_SECONDS = 10


class Layout(NamedTuple):
    hooks: str
    mcp: str
    instructions: str = "AGENTS.md"
    #: What the user still has to do, or should know.
    note: str = "this host is experimental: its hooks were written from its documentation"


LAYOUTS = {
    "claude": Layout(".claude/settings.json", ".mcp.json", "CLAUDE.md"),
    "codex": Layout(
        ".codex/hooks.json",
        ".codex/config.toml",
        note="Codex skips hooks until you trust the project and review them with /hooks",
    ),
    "gemini": Layout(
        ".gemini/settings.json",
        ".gemini/settings.json",
        "GEMINI.md",
        note="Gemini runs hooks only in a folder that you trust",
    ),
    "cursor": Layout(".cursor/hooks.json", ".cursor/mcp.json"),
    "copilot": Layout(".github/hooks/memkit.json", ".github/mcp.json"),
    "agy": Layout(".agents/hooks.json", ".agents/mcp_config.json"),
}


def hooks_key(host: str) -> str:
    return "memkit" if host == "agy" else "hooks"


def handler(host: str, event: str) -> dict[str, Any]:
    """One item of an event's list. It matches every tool: the hook itself filters."""
    # Some hosts block a tool if its hook fails, and a teammate may not have memkit.
    fallback = "echo '{}'" if host == "cursor" else "exit 0"
    command = f"memkit hook {host} {event} 2>/dev/null || {fallback}"
    if host == "cursor":
        return {"command": command, "timeout": _SECONDS}
    if host == "copilot":
        return {"type": "command", "command": command, "timeoutSec": _SECONDS}
    is_about_a_tool = ADAPTERS[host].moments[event] in (BEFORE, AFTER, FAILED)
    if host == "agy":
        flat = {"command": command}
        return {"matcher": ".*", "hooks": [flat]} if is_about_a_tool else flat
    timeout = _SECONDS * 1000 if host == "gemini" else _SECONDS
    nested = {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}
    matcher = "Bash|PowerShell" if (host, event) == ("claude", "PostToolUse") else ".*"
    return {"matcher": matcher, **nested} if is_about_a_tool else nested
