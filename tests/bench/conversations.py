"""Play real conversations through Claude Code's hooks, and count what reaches the agent.

    python -m tests.bench.conversations FOLDER...

Each FOLDER has `store.jsonl`, the repository's paths in `files.txt`, and `conversations.jsonl`.
An event there lists the lessons that it wants, and those that would be `ok` or are `related`.
"""

import json
import re
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

from tests.bench.stores import rows, write_store
from tests.support import Repo


def hook_inputs(event):
    """List the hook's name and input for each thing that the host would send."""
    if event["kind"] == "prompt":
        return [("UserPromptSubmit", {"prompt": event["text"]})]
    if event["kind"] != "command":
        given = {"file_path": event["path"], "new_string": event.get("text")}
        return [("PreToolUse", {"tool_name": event["kind"].title(), "tool_input": given})]
    call = {"tool_name": "Bash", "tool_input": {"command": event["command"]}}
    printed = event.get("output", "")
    if event["failed"]:
        return [("PreToolUse", call), ("PostToolUseFailure", call | {"error": printed})]
    return [("PreToolUse", call), ("PostToolUse", call | {"tool_response": printed})]


def send(repo, session, name, payload):
    """Return what the agent is told, and whether the call was held. A held call is made again."""
    stdin = json.dumps(payload | {"session_id": session, "cwd": str(repo.root)})
    result = repo.run("hook", "claude", name, stdin=stdin, env={"MEMKIT_DEBUG": "1"})
    assert not result.err, result
    said = result.json["hookSpecificOutput"] if result.out else {}
    reason = said.get("permissionDecisionReason", "")
    if "held this call" in reason:
        return reason + send(repo, session, name, payload)[0], True
    return said.get("additionalContext", ""), False


def wanted(event):
    """Map each wanted lesson to the entries that teach it."""
    return {name: {name, *event.get("same", {}).get(name, ())} for name in event["want"]}


def converse(repo, labels, session, events):
    def named(pattern, text):
        return {labels[name] for name in re.findall(pattern, text) if name in labels}

    greeting, _ = send(repo, session, "SessionStart", {})
    listed, told, judged = named(r"\w+", greeting), set(), set()
    counts = Counter(conversations=1)
    for at, event in enumerate(events):
        replies = [send(repo, session, *one) for one in hook_inputs(event)]
        text = "\n".join(said for said, _ in replies if said)
        whole, either = named(r"(?m)^\[(\w+)\]", text), named(r"\w+", text)
        told |= either
        for lesson, entries in wanted(event).items():
            if lesson not in judged:
                judged.add(lesson)
                counts["lessons"] += 1
                counts["in time"] += bool(entries & told)
                counts["listed"] += bool(entries & (told | listed))
        useful = set(event["ok"])
        for later in events[at:]:
            useful.update(*wanted(later).values())
        counts["calls"] += event["kind"] != "prompt"
        counts["whole"] += len(whole)
        counts["pointers"] += len(either - whole)
        counts["holds"] += any(is_held for _, is_held in replies)
        counts["useful"] += len(whole & useful)
        counts["on the topic"] += len(whole & useful.union(event.get("related", ())))
        counts["tokens"] += len(text) / 4
    return counts


def play(folder, root):
    repo, lessons = Repo.init(root), rows(folder / "store.jsonl")
    write_store(root, lessons)
    for name in (folder / "files.txt").read_text(encoding="utf-8").splitlines():
        repo.write(name, "")
    repo.write(".meowkit/memkit.toml", "max_lines = 5000")
    repo.git("add", "-A")
    by_title = {lesson["title"]: lesson["id"] for lesson in lessons}
    labels = {entry.id: by_title[entry.title] for entry in repo.memory.entries()}
    conversations = defaultdict(list)
    for event in rows(folder / "conversations.jsonl"):
        conversations[event["conversation"]].append(event)
    counts = Counter()
    for session, events in conversations.items():
        counts += converse(repo, labels, session, events)
    return counts


def figures(counts):
    found = {name: counts[name] / counts["lessons"] for name in ("listed", "in time")}
    for name in ("whole", "pointers", "holds"):
        found[f"{name} in 100 calls"] = 100 * counts[name] / counts["calls"]
    for name in ("on the topic", "useful"):
        found[name] = counts[name] / max(counts["whole"], 1)
    found["tokens"] = counts["tokens"] / counts["conversations"]
    return {name: round(value, 2) for name, value in found.items()}


def main(*folders):
    total = Counter()
    for folder in map(Path, folders):
        with tempfile.TemporaryDirectory() as scratch:
            counts = play(folder, Path(scratch).resolve() / "repo")
        print(folder.name, figures(counts))
        total += counts
    print("all", figures(total))


if __name__ == "__main__":
    main(*sys.argv[1:])
