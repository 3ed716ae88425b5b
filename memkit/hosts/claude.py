"""Claude Code. Other hosts run its hook file too."""

import os

from memkit.base.checkout import Checkout
from memkit.hosts import payloads
from memkit.hosts.events import AFTER, BEFORE, COMPACT, EDIT, FAILED, PROMPT, START, STOP, Reply
from memkit.hosts.host import (
    Adapter,
    Answer,
    Host,
    Payload,
    Table,
    hook_group,
    hook_line,
    nested_answer,
)

_MATCHERS = {"PreToolUse": ".*", "PostToolUse": "Bash|PowerShell", "PostToolUseFailure": ".*"}
_KEYS = {"notebook_path": "file_path", "new_source": "content"}


def _answer(event: str, reply: Reply) -> Answer:
    """Send a reminder as context. As a `block`, the user would be told of a problem."""
    if reply.arguments:
        return {"hookSpecificOutput": {"hookEventName": event, "updatedInput": reply.arguments}}
    return nested_answer(event, reply._replace(context=reply.context or reply.remind))


def _translate(payload: Payload) -> Payload:
    """Respell a notebook's edit. Other arguments may be sent back, so they stay as they are."""
    is_a_notebook = payloads.first(payload, "tool_name") == "NotebookEdit"
    return payloads.renamed(payload, _KEYS) if is_a_notebook else payload


def _own_sender(payload: Payload) -> Adapter | None:
    """Tell Claude from Copilot and Cursor, which run this hook file too and send more keys."""
    return None if payload.keys() & {"timestamp", "cursor_version"} else HOST.adapter


def _hook_entry(event: str, call: str) -> Table:
    return hook_group(hook_line(call), _MATCHERS.get(event, ""))


def _instructions(checkout: Checkout) -> list[str]:
    """Choose CLAUDE.md if there is one, since Claude then stops reading AGENTS.md."""
    own = ["CLAUDE.md", ".claude/CLAUDE.md"]
    return own if any(map(checkout.has, own)) or not checkout.has("AGENTS.md") else ["AGENTS.md"]


def _override(checkout: Checkout) -> str | None:
    """Find a personal file that has text, here or in a folder above. It too hides AGENTS.md."""
    paths = [checkout.path("CLAUDE.local.md")]
    for folder in checkout.root.parents:
        paths += [folder / "CLAUDE.md", folder / "CLAUDE.local.md"]
        if str(folder) != os.path.realpath(os.path.expanduser("~")):  # That one loads beside it.
            paths.append(folder / ".claude/CLAUDE.md")
    return next((str(path) for path in paths if os.path.isfile(path) and path.stat().st_size), None)


HOST = Host(
    name="claude",
    events={
        "SessionStart": START,
        "SubagentStart": START,
        "UserPromptSubmit": PROMPT,
        "PreToolUse": BEFORE,
        "PostToolUse": AFTER,
        "PostToolUseFailure": FAILED,
        "Stop": STOP,
    },
    adapter=Adapter(
        delivers=(START, COMPACT, PROMPT, BEFORE, AFTER, FAILED),
        answer=_answer,
        translate=_translate,
        tools={"notebookedit": EDIT},
        other_shells={"monitor": "command"},
        own_mcp_tools="(?i)mcp__.*me[mw]kit.*__",
        can_ask=True,
        shows_notices=True,
    ),
    needs=(
        "start Claude Code in the repository's root, and trust the folder when it asks;"
        " in a subfolder it runs none of these hooks",
    ),
    project_signs=(".claude", "CLAUDE.md"),
    home_signs=(".claude",),
    hooks_file=".claude/settings.json",
    mcp_file=".mcp.json",
    hook_entry=_hook_entry,
    skills=".claude/skills",
    instructions=_instructions,
    override=_override,
    follows_imports=True,
    recall_rules=(
        *("Bash(memkit recall:*)", "Bash(memkit show:*)", "Bash(memkit list:*)"),
        *("mcp__memkit__recall", "mcp__memkit__show"),
    ),
    plugin_manifest=".claude-plugin/plugin.json",
    own_sender=_own_sender,
)
