"""Each host's own spelling of an event comes to the same thing."""

import json

import pytest

from memkit import hosts
from memkit.hosts import payloads
from memkit.hosts.events import AFTER, EDIT, FAILED, OTHER, READ, SHELL
from tests.support import GOTCHAS, entry

ASKED = "why does the sqlite VACUUM fail?"
VS_CODE = {"timestamp": "2026-01-01T00:00:00Z", "transcript_path": "t", "session_id": "one"}


def read(name, event, payload):
    host = hosts.load(name)
    adapter = host.own_sender(payload) if host.own_sender else host.adapter
    return payloads.event(host.events[event], payload, adapter)


def result(name, code):
    """A shell command that printed `boom`."""
    call = {"tool_name": "bash", "tool_input": {"command": "make"}}
    if name == "claude" and code:
        return "PostToolUseFailure", call | {"error": f"Exit code {code}\nboom"}
    gemini = f"<untrusted_context>\nOutput: boom\nExit Code: {code}\n</untrusted_context>"
    copilot = {"textResultForLlm": f"boom\n<shellId: 0 completed with exit code {code}>"}
    cursor = json.dumps({"exitCode": code, "stdout": "boom"})
    return {
        "claude": ("PostToolUse", call | {"tool_response": {"stdout": "", "stderr": "boom"}}),
        "gemini": ("AfterTool", call | {"tool_response": {"llmContent": gemini}}),
        "copilot": ("postToolUse", {"toolName": "bash", "toolResult": copilot}),
        "cursor": ("postToolUse", call | {"tool_output": cursor}),
        "opencode": ("after", call | {"tool_response": "boom", "has_failed": bool(code)}),
    }[name]


@pytest.mark.parametrize(("code", "moment"), [(0, AFTER), (3, FAILED)])
@pytest.mark.parametrize("name", ["claude", "gemini", "copilot", "cursor", "opencode"])
def test_a_commands_output_comes_bare_whatever_its_exit_code(name, code, moment):
    event = read(name, *result(name, code))
    assert (event.moment, event.text) == (moment, "boom")
    assert moment in hosts.load(name).adapter.delivers


@pytest.mark.parametrize(("text", "moment"), [("0 errors", AFTER), ("fatal: no", FAILED)])
def test_codex_gives_no_exit_code(text, moment):
    assert read("codex", "PostToolUse", {"tool_name": "Bash", "tool_response": text})[::4] == (
        moment,
        text,
    )


PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n kept\n+new\n*** End Patch"
CHUNKS = [{"TargetContent": "kept", "ReplacementContent": "kept\nnew"}]
REPLACED = {"filePath": "a.py", "oldString": "kept", "newString": "kept\nnew"}


@pytest.mark.parametrize(
    ("name", "tool", "arguments"),
    [
        ("claude", "NotebookEdit", {"notebook_path": "a.py", "new_source": "new"}),
        ("codex", "apply_patch", {"command": PATCH}),
        ("gemini", "replace", {"file_path": "a.py", "old_string": "old", "new_string": "new"}),
        ("cursor", "Write", {"path": "a.py", "contents": "new"}),
        ("copilot", "apply_patch", PATCH),
        ("copilot", "create", '{"path": "a.py", "file_text": "new"}'),
        ("copilot", "multi_replace_string_in_file", {"replacements": [REPLACED]}),
        ("opencode", "edit", REPLACED),
        ("opencode", "apply_patch", {"patchText": PATCH}),
        ("agy", "write_file", {"Path": "a.py", "Content": "new"}),
        ("agy", "edit_file", {"Path": "a.py", "ReplacementChunks": CHUNKS}),
    ],
)
def test_an_edit_gives_its_file_and_its_new_lines(name, tool, arguments):
    payload = {
        "agy": {"toolCall": {"name": tool, "args": arguments}},
        "copilot": {"toolName": tool, "toolArgs": arguments},
    }.get(name, {"tool_name": tool, "tool_input": arguments})
    before = next(event for event, moment in hosts.load(name).events.items() if moment == "before")
    call = read(name, before, payload).call
    assert (call.kind, call.edits, call.written) == (EDIT, ("a.py",), "new")


def test_a_rule_may_name_any_hosts_tool():
    tools = ("Bash", "run_command", "view", "replace", "WebFetch")
    assert list(map(hosts.kind_of, tools)) == [SHELL, SHELL, READ, EDIT, OTHER]


@pytest.mark.parametrize(
    ("given", "path"), [("/c:/work", "c:/work"), ("file:///a%20b", "/a b"), ("/a", "/a")]
)
def test_an_editors_spelling_of_a_folder(given, path):
    assert read("cursor", "sessionStart", {"workspace_roots": [given]}).cwd == path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_byte_order_marks_silence_nothing(hook, encoding):
    sent = json.dumps({"tool_name": "Write", "tool_input": {"path": GOTCHAS}})
    assert hook("cursor", "preToolUse", f"\ufeff{sent}".encode(encoding))["permission"] == "deny"


def test_copilot_can_ask(hook):
    call = {"toolName": "bash", "toolArgs": {"command": "memkit prune --remove 44c7"}}
    assert hook("copilot", "preToolUse", call)["permissionDecision"] == "ask"


def test_copilot_gets_its_own_form_of_answer_through_claudes_hooks(hook, repo):
    sent = {"hook_event_name": "UserPromptSubmit", "timestamp": "2026-01-01", "prompt": ASKED}
    assert "VACUUM" in hook("claude", "UserPromptSubmit", sent)["additionalContext"]
    repo.run("setup", "copilot")
    assert hook("claude", "UserPromptSubmit", sent | {"session_id": "two"}) is None


def test_a_copilot_subagents_prompt_comes_without_its_greeting(hook):
    greeting = hook("copilot", "subagentStart", {"sessionId": "a", "agentId": "b"})
    prompt = f"{greeting['additionalContext']}\n\nLook.\n\nThen report."
    event = read("copilot", "userPromptSubmitted", {"agentId": "b", "prompt": prompt})
    assert (event.conversation, event.text) == ("b", "Look.\n\nThen report.")


def test_each_subagent_is_a_conversation_of_its_own(hook):
    call = {"session_id": "one", "tool_name": "Read", "tool_input": {"file_path": "src/db.py"}}
    readers = [{"agent_id": "a"}, {}, {"agent_id": "b"}, {"agent_id": "a"}]
    answers = [hook("claude", "PreToolUse", call | reader) for reader in readers]
    assert ["VACUUM" in str(answer) for answer in answers] == [True, True, True, False]
    greeting = hook("claude", "SubagentStart", {"session_id": "one", "agent_id": "c"})
    assert greeting["hookSpecificOutput"]["hookEventName"] == "SubagentStart"
    assert "1 gotcha" in greeting["hookSpecificOutput"]["additionalContext"]


def test_vs_code_is_answered_in_its_own_form(hook, repo):
    def answer(event, name, **payload):
        said = hook("copilot", event, VS_CODE | {"hook_event_name": name} | payload)
        assert not said or said["hookSpecificOutput"].pop("hookEventName") == name
        return said and said["hookSpecificOutput"]

    assert "1 gotcha" in answer("sessionStart", "SessionStart")["additionalContext"]
    assert answer("userPromptSubmitted", "UserPromptSubmit", prompt=ASKED) is None
    search = {"tool_name": "grep_search", "tool_input": {"query": "x"}}
    assert "VACUUM" in answer("preToolUse", "PreToolUse", **search)["additionalContext"]
    edit = {"tool_name": "replace_string_in_file", "tool_input": {"filePath": GOTCHAS}}
    assert answer("preToolUse", "PreToolUse", **edit)["permissionDecision"] == "deny"
    repo.write(GOTCHAS, repo.read().replace("It broke", "It fell over"))
    assert answer("agentStop", "Stop")["decision"] == "block"


@pytest.mark.parametrize(
    ("name", "event", "ending"),
    [
        ("cursor", "stop", {"status": "aborted"}),
        ("cursor", "stop", {"status": "error"}),
        ("agy", "Stop", {"terminationReason": "error"}),
        ("copilot", "agentStop", {"stopReason": "end_turn", "agentId": "a"}),
    ],
)
def test_only_a_turn_that_ends_well_gets_the_reminder(hook, repo, name, event, ending):
    repo.write(GOTCHAS, "")
    assert not hook(name, event, ending)
    assert "uncommitted" in str(hook(name, event, {"status": "completed"}))


def test_an_agent_cannot_grant_itself_the_permission(hook):
    call = {"tool_name": "Bash", "tool_input": {"command": "memkit setup claude --allow-recall"}}
    assert hook("claude", "PreToolUse", call)["hookSpecificOutput"]["permissionDecision"] == "ask"


@pytest.mark.parametrize(
    ("name", "start", "stop"),
    [("claude", "SessionStart", "Stop"), ("agy", "PreInvocation", "Stop")],
)
def test_changes_from_before_the_conversation_bring_no_reminder(hook, repo, name, start, stop):
    repo.memory.note("gotchas", entry("Pin the compiler"))
    hook(name, start, {})
    assert hook(name, stop, {}) is None
    repo.memory.note("gotchas", entry("Warm the cache"))
    hook("claude", "SessionStart", {"source": "compact"})
    assert "uncommitted" in str(hook(name, stop, {}))


def test_an_interrupted_command_is_neither_a_failure_nor_a_success():
    event = read("claude", "PostToolUseFailure", {"tool_name": "Bash", "is_interrupt": True})
    assert (event.moment, event.is_cut_short) == (AFTER, True)


def test_the_calls_of_geminis_subagent_do_not_use_up_its_parents_hint(hook):
    delegate = {"tool_name": "invoke_agent", "tool_input": {}}
    look = {"tool_name": "read_file", "tool_input": {"file_path": "src/db.py"}}
    hook("gemini", "BeforeTool", delegate)
    subagents = str(hook("gemini", "AfterTool", look))
    assert ("1 gotcha" in subagents, "VACUUM" in subagents) == (True, True)
    hook("gemini", "AfterTool", delegate)
    assert "VACUUM" in str(hook("gemini", "AfterTool", look))
    hook("gemini", "BeforeTool", delegate)
    hook("gemini", "BeforeAgent", {"prompt": "never mind that"})
    assert hook("gemini", "AfterTool", look) is None
