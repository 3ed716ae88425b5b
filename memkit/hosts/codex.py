"""Codex. It drops a whole reply that has one key which it does not know."""

from contextlib import suppress

from memkit.base import files
from memkit.base.checkout import Checkout
from memkit.base.errors import Refused
from memkit.hosts import payloads
from memkit.hosts.events import AFTER, BEFORE, COMPACT, FAILED, PROMPT, SHELL, START, STOP, Reply
from memkit.hosts.host import (
    Adapter,
    Answer,
    Host,
    Payload,
    Table,
    decision,
    hook_group,
    hook_line,
    nested_answer,
)

_CONFIG = ".codex/config.toml"


def _answer(event: str, reply: Reply) -> Answer:
    return decision("block", reply.remind) or nested_answer(event, reply)


def _translate(payload: Payload) -> Payload:
    return payloads.failed_by_its_looks(payloads.renamed(payload, {"cmd": "command"}))


def _hook_entry(event: str, call: str) -> Table:
    return hook_group(hook_line(call), ".*" if "Tool" in event else "")


def _config(checkout: Checkout) -> Table:
    import tomllib  # noqa: PLC0415 - No hook needs it.

    with suppress(Refused, ValueError):
        return tomllib.loads((files.read(checkout, _CONFIG) or b"").decode("utf-8-sig"))
    return {}


def _instructions(checkout: Checkout) -> list[str]:
    """Choose the first that exists, since a new AGENTS.md would hide a project's own file."""
    others = _config(checkout).get("project_doc_fallback_filenames")
    names = ["AGENTS.md", *map(str, others if isinstance(others, list) else [])]
    return [next(filter(checkout.has, names), "AGENTS.md")]


def _override(checkout: Checkout) -> str | None:
    path = checkout.path("AGENTS.override.md")
    return str(path) if path.is_file() else None


def _instruction_bytes(checkout: Checkout) -> int:
    limit = _config(checkout).get("project_doc_max_bytes")
    return limit if isinstance(limit, int) else 32 * 1024


HOST = Host(
    name="codex",
    events={
        "SessionStart": START,
        "SubagentStart": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE,
        "PostToolUse": AFTER,
        "Stop": STOP,
    },
    adapter=Adapter(
        delivers=(START, COMPACT, PROMPT, BEFORE, AFTER, FAILED),
        answer=_answer,
        translate=_translate,
        tools={"exec_command": SHELL},
        shows_notices=True,
    ),
    needs=("Codex skips hooks until you trust the project and review them with /hooks",),
    project_signs=(".codex",),
    home_signs=(".codex",),
    hooks_file=".codex/hooks.json",
    mcp_file=_CONFIG,
    hook_entry=_hook_entry,
    mcp_key="mcp_servers",
    instructions=_instructions,
    override=_override,
    instruction_bytes=_instruction_bytes,
    plugin_manifest=".codex-plugin/plugin.json",
)
