"""Time whole processes: `python -m tests.bench.speed STORE.jsonl VENV`.

VENV holds a non-editable install. Runs are interleaved, so that load slows all of them alike.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.bench.stores import lay_out, lay_out_tasks, rows

ROUNDS = 11
NOTE = (
    "## VACUUM fails inside transaction {0}\nWhy: the driver opens one, and job {0} died."
    "\nApply when: VACUUM, sqlite maintenance\nSource: src/db/maintenance.py\n"
)
PROMPT = '{"session_id": "{0}", "prompt": "why are the table borders wrong after merging cells?"}'
FAILURE = (
    '{"session_id": "{0}", "tool_name": "Bash", "tool_input": {"command": "make"},'
    ' "error": "Exit code 1\\nTypeError: cannot read the cell\'s border"}'
)
LOOK = '{"tool_name": "Bash", "tool_input": {"command": "git status && ls src | head"}}'
READ = '{"tool_name": "Read", "tool_input": {"file_path": "lib/unknown.c"}}'


def cases(scripts):
    """By name: a command, and its stdin with `{0}` for the round."""
    memkit = scripts / "memkit"

    def hook(event):
        return [memkit, "hook", "claude", event]

    return {
        "python -c pass": ([scripts / "python", "-c", "pass"], ""),
        "grep -riE": (["grep", "-riE", "table|borders", ".meowkit/memory"], ""),
        "recall": ([memkit, "recall", "table", "borders"], ""),
        "recall, a typo": ([memkit, "recall", "turbo", "typechek", "flaky"], ""),
        "note": ([memkit, "-C", "../written", "note", "gotchas"], NOTE),
        "recall, just after a note": (
            [memkit, "-C", "../written", "recall", "table", "borders"],
            "",
        ),
        "validate --memory": ([memkit, "validate", "--memory"], ""),
        "prepare": ([memkit, "prepare"], '{"problem": "table borders are wrong after a merge"}'),
        "task ready, of 1,000": ([memkit, "-C", "../board", "task", "ready", "--json"], ""),
        "hook, with a recall": (hook("UserPromptSubmit"), PROMPT),
        "hook, a failure that no entry covers": (hook("PostToolUseFailure"), FAILURE),
        "hook, a command that only looks": (hook("PreToolUse"), LOOK),
        "hook, a read that no entry covers": (hook("PreToolUse"), READ),
        "hook, another tool": (hook("PreToolUse"), '{"tool_name": "WebSearch"}'),
    }


def run(command, stdin, root):
    """Seconds of processor time, git's included, and peak megabytes."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, **quiet)
    process.stdin.write(stdin.encode())
    process.stdin.close()
    _, status, used = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, command
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def compare(named, root):
    samples = {name: [] for name in named}
    for number in range(ROUNDS):
        for name, (command, stdin) in named.items():
            samples[name].append(run(command, stdin.replace("{0}", str(number)), root))
    times = {name: median(seconds for seconds, _ in runs) for name, runs in samples.items()}
    for name, seconds in times.items():
        peak = median(megabytes for _, megabytes in samples[name])
        ratio = seconds / times["python -c pass"]
        print(f"| {name} | {seconds * 1000:.0f} ms | {ratio:.1f} | {peak:.0f} MB |")


def measure(entries, scripts):
    """The cases that write have a copy of their own, so that the others meet an unchanged store."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "read")
        for copy in (root, Path(folder, "written")):
            lay_out(copy, entries)
            (copy / ".meowkit/memkit.toml").write_text("max_lines = 100000\n")
        lay_out_tasks(Path(folder, "board"), 1000)
        print(f"\n{len(entries)} entries")
        compare(cases(scripts), root)


def main(store, venv):
    entries = rows(store)
    measure(entries, venv / "bin")
    copies = [row | {"title": f"{row['title']} {n}"} for n in range(10) for row in entries]
    measure(copies, venv / "bin")


if __name__ == "__main__":
    main(*(Path(name).absolute() for name in sys.argv[1:]))
