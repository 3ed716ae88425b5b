"""Reading a hook's input. Hosts mostly differ in how they spell the same keys."""

import json
import re
from typing import Any

from memkit.hosts import events
from memkit.hosts.events import Call, Event

Payload = dict[str, Any]

_PATH_KEYS = ("file_path", "filePath", "path", "notebook_path", "absolute_path", "target_file")
_MORE_PATH_KEYS = ("TargetFile", "AbsolutePath")
_NEW_TEXT_KEYS = (
    *("new_string", "newString", "new_str", "new_source", "content", "contents", "file_text"),
    *("code", "CodeContent", "ReplacementContent"),
)
_OLD_TEXT_KEYS = ("old_string", "oldString", "old_str", "TargetContent")
_PART_KEYS = ("edits", "replacements", "ReplacementChunks")
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+?)\s*$"
#: Codex gives no exit code, so a failure has to look like one.
_LOOKS_FAILED = (
    r"(?i)error\b|exception\b|\b(?:fail(?:ed|ure|s)?|fatal|panic(?:ked)?|traceback|denied|refused"
    r"|cannot|could not|unable to|not found|no such|timed out|abort(?:ed)?|segmentation)\b"
)
_ALL_IS_WELL = r"(?i)\b(?:0|no) (?:errors?|fail(?:ed|ures?)?)\b"


def event(moment: str, payload: Payload) -> Event:
    roots = payload.get("workspace_roots") or payload.get("workspacePaths") or ["."]
    call = _call(payload)
    text = ""
    if moment == events.START and payload.get("source") in ("compact", "clear"):
        moment = events.COMPACT
    elif moment == events.PROMPT:
        text = _first(payload, "prompt", "lastUserInput").rpartition("</hook_context>")[2]
    elif moment in (events.AFTER, events.FAILED):
        is_result = call.kind == events.SHELL and not payload.get("is_interrupt")
        text, has_failed = _output(payload) if is_result else ("", False)
        moment = events.FAILED if has_failed else events.AFTER
    return Event(
        moment=moment,
        conversation=_first(
            payload, "conversation_id", "conversationId", "session_id", "sessionId"
        ),
        cwd=_first(payload, "cwd") or str(roots[0]),
        call=call,
        text=text.strip(),
        is_repeat=any(map(payload.get, ("stop_hook_active", "loop_count", "continuationActive"))),
    )


def _first(table: Any, *keys: str) -> str:
    values = map(table.get, keys) if isinstance(table, dict) else ()
    return next((value for value in values if value and isinstance(value, str)), "")


def _call(payload: Payload) -> Call:
    nested = payload.get("toolCall") or {}
    tool = _first(payload, "tool_name", "toolName") or _first(nested, "name")
    arguments = payload.get("tool_input") or payload.get("toolArgs") or nested.get("args") or {}
    if isinstance(arguments, str):
        arguments = json.loads(arguments) if arguments[0] == "{" else {"input": arguments}
    command = _first(arguments, "command", "CommandLine", "cmd")
    kind = events.READ if command == "view" else events.kind_of(tool)
    parts = [arguments, *(part for key in _PART_KEYS for part in arguments.get(key) or ())]
    paths = [path for part in parts if (path := _first(part, *_PATH_KEYS, *_MORE_PATH_KEYS))]
    patch = _first(arguments, "patch", "input") or command
    is_patch = "*** Begin Patch" in patch and "apply_patch" in (tool, *command.split()[:8])
    paths += re.findall(_PATCHED_FILE, patch) if is_patch else []
    added = re.findall(r"(?m)^\+(.*)", patch) if is_patch else []
    added += [line for part in parts if kind == events.EDIT for line in _added(part)]
    return Call(
        tool=tool,
        kind=kind,
        command=command if kind == events.SHELL else "",
        paths=tuple(paths),
        arguments=arguments,
        folder=_first(arguments, "workdir", "dir_path", "Cwd") if kind == events.SHELL else "",
        edits=tuple(paths) if is_patch or kind == events.EDIT else (),
        written="\n".join(added),
    )


def _added(edit: Payload) -> list[str]:
    """An edit repeats the lines around the change, and those are not news."""
    old = set(_first(edit, *_OLD_TEXT_KEYS).splitlines())
    return [line for line in _first(edit, *_NEW_TEXT_KEYS).splitlines() if line not in old]


def _output(payload: Payload) -> tuple[str, bool]:
    """What a command printed, and whether it failed."""
    if error := _first(payload, "error", "error_message"):
        return re.sub(r"^Exit code \d+", "", error), True
    result = next(
        filter(None, map(payload.get, ("tool_response", "toolResult", "tool_output"))), ""
    )
    streams = "\n".join(_first(result, stream) for stream in ("stdout", "stderr"))
    output = result if isinstance(result, str) else _first(result, "llmContent", "textResultForLlm")
    codes = re.findall(r'(?i)exit(?:ed with)?[ _]?code"?:? ?(\d+)', output)
    is_bare = isinstance(result, str)
    looks_failed = is_bare and re.search(_LOOKS_FAILED, re.sub(_ALL_IS_WELL, "", output))
    wrapping = r"(?m)</?untrusted_context>|^Output:|^(?:Exit Code|Process Group).*"
    return re.sub(wrapping, "", output or streams), bool((codes and int(codes[-1])) or looks_failed)
