"""Team memory for coding agents, kept as plain markdown in git."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memkit.api import Memory
    from memkit.base.errors import Refused
    from memkit.guard.findings import Finding
    from memkit.guard.screen import scan
    from memkit.ledger.entry import Entry

__version__ = "0.3.0"
__all__ = ["Entry", "Finding", "Memory", "Refused", "scan"]

# Every command imports this package first, so the public names load on first use.
_HOMES = {
    "Entry": "memkit.ledger.entry",
    "Finding": "memkit.guard.findings",
    "Memory": "memkit.api",
    "Refused": "memkit.base.errors",
    "scan": "memkit.guard.screen",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'memkit' has no attribute {name!r}")
    return getattr(__import__(_HOMES[name], fromlist=[name]), name)
