"""The programs that run coding agents: one file a host, with its events, replies and files."""

from memkit.hosts.events import ToolKind
from memkit.hosts.host import Host
from memkit.hosts.payloads import TOOLS

#: Each is a module here that defines `HOST`.
NAMES = ("claude", "codex", "gemini", "cursor", "copilot", "agy", "opencode")


def load(name: str) -> Host:
    """Import one host's module. A hook pays for each import, so the others stay unread."""
    if name not in NAMES:
        raise LookupError(f"no host is called {name}")
    host: Host = __import__(f"{__name__}.{name}", fromlist=["HOST"]).HOST
    return host


def every() -> list[Host]:
    return [load(name) for name in NAMES]


def kind_of(tool: str) -> ToolKind:
    """Say what a tool does, by the name that any host gives it."""
    name = tool.lower()
    if name in TOOLS:
        return TOOLS[name]
    for host in every():
        if name in host.adapter.tools:
            return host.adapter.tools[name]
    return ToolKind.OTHER
