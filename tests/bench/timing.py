"""Timing whole processes. Runs are interleaved, so that load slows all of them alike."""

import json
import os
import re
import subprocess
import tempfile
import time
import uuid
from statistics import median
from typing import NamedTuple

ROUNDS = 11
BASELINE = "python -c pass"
PROMPT = "why are the table borders wrong after merging cells?"
NOTHING = r"\A\Z"


class Case(NamedTuple):
    """`{0}` in the command or in stdin stands for the number of the round."""

    command: list
    stdin: str = ""
    #: A pattern that the output must match, so that doing nothing cannot pass for speed.
    prints: str = ""
    #: Where to run, and with what environment, if not in the root and as this process does.
    folder: os.PathLike | None = None
    env: dict | None = None
    #: A shell command that runs first each time, and is not timed.
    before: str = ""


class Cost(NamedTuple):
    #: Seconds, with those of every thread and child process.
    processor: float
    clock: float
    #: Linux starts a child's peak at the size of its parent, so none reads lower than that.
    megabytes: float


def hook(memkit, event, prints=NOTHING, **payload):
    """A hook of Claude Code's, in a conversation of its own. By default it must say nothing."""
    session = {"session_id": f"{uuid.uuid4()}-{{0}}"}
    return Case([memkit, "hook", "claude", event], json.dumps(session | payload), prints)


def common_cases(memkit, answer):
    """What is timed at every size. `answer` is a pattern for an entry on table borders."""
    build = {"tool_name": "Bash", "tool_input": {"command": "cargo build --release"}}
    look = {"tool_name": "Bash", "tool_input": {"command": "git status && ls src | head"}}
    done = build | {"tool_response": {"stdout": "Finished"}}
    return {
        "recall": Case([memkit, "recall", "table borders"], prints=answer),
        "hook, a prompt that brings a hint": hook(
            memkit, "UserPromptSubmit", answer, prompt=PROMPT
        ),
        "hook, before a build": hook(memkit, "PreToolUse", **build),
        "hook, after a build": hook(memkit, "PostToolUse", **done),
        "hook, a command that only looks": hook(memkit, "PreToolUse", **look),
        "hook, the greeting": hook(memkit, "SessionStart", "additionalContext"),
        "the commit hook, for one new entry": Case([memkit, "git-hook", "pre-commit"]),
    }


def run(case, root, number=0):
    """What one run cost, and what it printed."""
    *command, stdin = (
        str(text).replace("{0}", str(number)) for text in (*case.command, case.stdin)
    )
    if case.before:
        subprocess.run(case.before, shell=True, cwd=case.folder or root, check=True)
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": errors}
        start = time.monotonic()
        process = subprocess.Popen(command, cwd=case.folder or root, env=case.env, **streams)
        with process.stdin:
            process.stdin.write(stdin.encode())
        _, status, used = os.wait4(process.pid, 0)
        clock = time.monotonic() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        printed, complaint = _text(output), _text(errors)
    assert process.returncode == 0, (command, complaint)
    assert re.search(case.prints, printed), (command, printed, complaint)
    return Cost(used.ru_utime + used.ru_stime, clock, used.ru_maxrss / 1024), printed


def _text(file):
    file.seek(0)
    return file.read().decode()


def compare(cases, root, venv, rounds=ROUNDS):
    """Print the median cost of each named case, beside that of starting Python."""
    cases = {BASELINE: Case([venv / "bin/python", "-c", "pass"]), **cases}
    samples = {name: [] for name in cases}
    for number in range(rounds):
        for name, case in cases.items():
            samples[name].append(run(case, root, number)[0])
    costs = {name: Cost(*map(median, zip(*runs, strict=True))) for name, runs in samples.items()}
    print("| | Processor | Times Python's | Clock | Peak memory |")
    for name, (processor, clock, megabytes) in costs.items():
        ratio = processor / costs[BASELINE].processor
        times = f"{processor * 1000:.0f} ms | {ratio:.1f} | {clock * 1000:.0f} ms"
        print(f"| {name} | {times} | {megabytes:.0f} MB |", flush=True)
