"""Team memory for coding agents, kept as plain markdown in git."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from memkit.errors import Refused
    from memkit.ledger.entry import Entry
    from memkit.lint import Finding, scan
    from memkit.memory import Memory

__version__ = "0.1.0"
__all__ = ["Entry", "Finding", "Memory", "Refused", "scan"]

# Every command imports this package first, so the public names load on first use.
_HOMES = {
    "Entry": "memkit.ledger.entry",
    "Finding": "memkit.lint",
    "Memory": "memkit.memory",
    "Refused": "memkit.errors",
    "scan": "memkit.lint",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'memkit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
