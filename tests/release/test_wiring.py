"""What a release installed in git and in each host keeps working as written, and comes out."""

import json
import re
from typing import NamedTuple

import pytest

from tests.support import DECISIONS, GOTCHAS, Repo, entry, fake_token, posix_only

pytestmark = posix_only

PRICES = "Prices are kept in cents"
PROMPT = "Why are prices kept in cents, and what about rounding?"


class Host(NamedTuple):
    file: str
    #: Its events in the order of a conversation, and the one of them that comes before a tool.
    events: str
    before: str
    #: Its tools that write a file and run a command, each with its argument.
    write: tuple[str, str]
    shell: tuple[str, str]
    #: Where it looks in an answer for added context, and for a denial.
    context: str
    decision: str


CLAUDE = Host(
    ".claude/settings.json",
    "SessionStart UserPromptSubmit PreToolUse PostToolUseFailure Stop",
    "PreToolUse",
    ("Write", "file_path"),
    ("Bash", "command"),
    "hookSpecificOutput.additionalContext",
    "hookSpecificOutput.permissionDecision",
)
HOSTS = {
    "claude": CLAUDE,
    "codex": CLAUDE._replace(
        file=".codex/hooks.json",
        events="SessionStart UserPromptSubmit PreToolUse PostToolUse Stop",
        write=("apply_patch", "command"),
    ),
    "gemini": Host(
        ".gemini/settings.json",
        "SessionStart BeforeAgent BeforeTool AfterTool AfterAgent",
        "BeforeTool",
        ("write_file", "file_path"),
        ("run_shell_command", "command"),
        CLAUDE.context,
        "decision",
    ),
    "cursor": Host(
        ".cursor/hooks.json",
        "sessionStart beforeSubmitPrompt preToolUse postToolUse postToolUseFailure preCompact stop",
        "preToolUse",
        ("Write", "file_path"),
        ("Shell", "command"),
        "additional_context",
        "permission",
    ),
    "copilot": Host(
        ".github/hooks/memkit.json",
        "sessionStart userPromptSubmitted preToolUse postToolUse postToolUseFailure preCompact"
        " agentStop",
        "preToolUse",
        ("create", "path"),
        ("bash", "command"),
        "additionalContext",
        "permissionDecision",
    ),
    "agy": Host(
        ".agents/hooks.json",
        "PreInvocation PreToolUse PostToolUse Stop",
        "PreToolUse",
        ("write_to_file", "TargetFile"),
        ("run_command", "CommandLine"),
        "injectSteps.0.systemMessage.systemMessage",
        "decision",
    ),
}


def installed_lines(repo, host):
    table = json.loads(repo.read(HOSTS[host].file))
    hooks = table["memkit" if host == "agy" else "hooks"]
    return {event: item.get("hooks", [item])[0]["command"] for event, (item,) in hooks.items()}


def payload(host, event, root, tool, value):
    """What the host sends for an event, in its own spelling."""
    name, arguments = tool[0], {tool[1]: value}
    if host == "agy":
        common = {"conversationId": "one", "workspacePaths": [root]}
        prompt, call = {"lastUserInput": PROMPT}, {"toolCall": {"name": name, "args": arguments}}
    elif host == "copilot":
        common = {"sessionId": "one", "timestamp": 1, "cwd": root}
        prompt, call = {"prompt": PROMPT}, {"toolName": name, "toolArgs": arguments}
    else:
        common = {"session_id": "one", "cwd": root, "hook_event_name": event}
        prompt, call = {"prompt": PROMPT}, {"tool_name": name, "tool_input": arguments}
    if host == "cursor":
        common |= {"conversation_id": "one", "cursor_version": "2", "workspace_roots": [root]}
    if "Failure" in event:
        call["error_message" if host == "cursor" else "error"] = "Exit code 1"
    if "Tool" in event:
        return common | call
    return common | (prompt if re.search("Prompt|BeforeAgent|PreInvocation", event) else {})


def answer(repo, host, event, tool, value):
    sent = json.dumps(payload(host, event, str(repo.root), tool, value))
    result = repo.call("sh", "-c", installed_lines(repo, host)[event], stdin=sent)
    assert (result.code, result.err) == (0, ""), result
    if not result.out:
        assert host != "cursor", "Cursor may take silence as a denial"
        return {}
    assert isinstance(result.json, dict), result
    assert result.json or host != "agy", "AGY takes {} as a denial"
    return result.json


def at(found, place):
    for key in place.split("."):
        found = found[int(key)] if isinstance(found, list) else (found or {}).get(key)
    return found


@pytest.mark.parametrize("name", HOSTS)
def test_every_hook_line_answers_and_a_prompt_brings_its_entry(old, name):
    host = HOSTS[name]
    assert installed_lines(old, name).keys() == set(host.events.split())
    answers = [answer(old, name, event, host.shell, "make") for event in host.events.split()]
    assert not any(at(found, host.decision) for found in answers), answers
    assert any(PRICES in (at(found, host.context) or "") for found in answers), answers


@pytest.mark.parametrize("name", HOSTS)
def test_a_direct_edit_and_a_command_under_a_stored_rule_are_denied(old, name):
    host = HOSTS[name]
    patch = f"*** Begin Patch\n*** Update File: {GOTCHAS}\n@@\n+Why: No.\n*** End Patch"
    target = patch if name == "codex" else str(old.root / GOTCHAS)
    for call in ((host.write, target), (host.shell, "npm install")):
        assert at(answer(old, name, host.before, *call), host.decision) == "deny", call


def test_the_git_hooks_and_the_workflow_pass_a_note_and_block_a_token(old, tmp_path):
    remote = Repo.init(tmp_path / "remote").root
    step = old.read(".github/workflows/memkit.yml").rpartition("run: ")[2]
    environment = {"BASE": old.git("rev-parse", "HEAD").strip(), "GITHUB_STEP_SUMMARY": ""}

    def add(text):
        old.write(GOTCHAS, f"{old.read()}\n{text}")
        old.git("add", "-A")

    def is_blocked(*command):
        result = old.call(*command, env=environment)
        return result.code != 0 and "vendor-token" in result.out + result.err

    add(entry("Pin gcc"))
    old.git("commit", "-m", "Harmless")
    old.git("push", remote, "HEAD:refs/heads/shared")
    assert old.call("sh", "-c", step, env=environment).code == 0

    old.git("switch", "-c", "leak")
    add(entry("Deploy", why=fake_token()))
    assert is_blocked("git", "commit", "-m", "Leak")
    old.git("commit", "--no-verify", "-m", "Leak")
    assert is_blocked("git", "push", remote, "HEAD:refs/heads/shared")
    assert is_blocked("sh", "-c", step)
    old.git("switch", "main")
    assert is_blocked("git", "merge", "--no-ff", "leak")


def test_the_merge_driver_combines_edits_to_neighbouring_lines(old):
    base = old.read(DECISIONS)
    ours, theirs = ("prices, rounding", "prices, tax"), ("PR #7", "PR #8")
    old.git("branch", "other")
    for branch, change in (("other", theirs), ("main", ours)):
        old.git("switch", branch)
        old.write(DECISIONS, base.replace(*change))
        old.git("commit", "--no-verify", "-am", "Edit")
    old.git("merge", "other")
    assert old.read(DECISIONS) == base.replace(*ours).replace(*theirs)


def test_doctor_is_content(old):
    result = old.run("doctor")
    assert result.code == 0, result


def test_the_wiring_comes_out_and_the_users_files_stay(record, old):
    def stored():
        kept = old.everything().items()
        return {name: held for name, held in kept if re.match(r"\.meowkit/.*/", name)}

    before = stored()
    for name, host in HOSTS.items():
        assert old.run("setup", name, "--remove").code == 0
        assert "memkit" not in str(old.everything().get(host.file))
    assert old.run("init", "--remove").code == 0

    left = {name: held for name, held in old.everything().items() if ".meowkit/" not in name}
    assert [name for name, held in left.items() if "memkit" in str(held)] == []
    assert {name: old.read(name) for name in record["own_files"]} == record["own_files"]
    assert stored() == before
