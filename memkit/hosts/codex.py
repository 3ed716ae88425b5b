"""Codex. It drops a whole reply that has one key which it does not know."""

from memkit.hosts import payloads
from memkit.hosts.adapters import Adapter, Answer, Payload, decision, nested_answer
from memkit.hosts.events import AFTER, BEFORE, COMPACT, FAILED, PROMPT, SHELL, START, STOP, Reply
from memkit.hosts.host import Host, Table, hook_group, hook_line


def _answer(event: str, reply: Reply) -> Answer:
    return decision("block", reply.remind) or nested_answer(event, reply)


def _translate(payload: Payload) -> Payload:
    return payloads.failed_by_its_looks(payloads.renamed(payload, {"cmd": "command"}))


def _hook_entry(event: str, call: str) -> Table:
    return hook_group(hook_line(call), ".*" if "Tool" in event else "")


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
        reads_by_shell=True,
    ),
    needs=("Codex skips hooks until you trust the project and review them with /hooks",),
    project_signs=(".codex",),
    home_signs=(".codex",),
    hooks_file=".codex/hooks.json",
    mcp_file=".codex/config.toml",
    hook_entry=_hook_entry,
    mcp_key="mcp_servers",
    plugin_manifest=".codex-plugin/plugin.json",
    shows_notices=True,
)
