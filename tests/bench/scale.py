"""Time 200 stores among 50,000 files: `python -m tests.bench.scale STORE.jsonl VENV`."""

import json
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from tests.bench.speed import PROMPT, compare
from tests.bench.stores import rows, write_store

STORES, ENTRIES, FOLDERS, FILES = 200, 60, 10, 25
CITED = "packages/p7/src/d0/f0.ts"


def git(root, *arguments):
    identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "gc.auto=0")
    subprocess.run(["git", *identity, "-C", root, *arguments], check=True)


def lay_out_monorepo(root, entries):
    git(root, "init", "-q")
    endless = cycle(entries)
    for number in range(STORES):
        package = root / "packages" / f"p{number}"
        first, *rest = islice(endless, ENTRIES)
        write_store(package, [first | {"source": "src/d0/f0.ts"}, *rest])
        for folder in range(FOLDERS):
            (package / f"src/d{folder}").mkdir(parents=True)
            for file in range(FILES):
                (package / f"src/d{folder}/f{file}.ts").touch()
    (root / ".meowkit").mkdir()
    (root / ".meowkit/memkit.toml").write_text("max_lines = 2000\n")
    git(root, "add", "-A")
    git(root, "commit", "-qm", "Start")
    with (root / "packages/p7/.meowkit/memory/gotchas.md").open("a") as store:
        store.write("\n## One more\nWhy: To commit.\nApply when: benchmark\nSource: PR 1\n")
    git(root, "add", "-A")


def cases(scripts):
    memkit = scripts / "memkit"
    read = {"session_id": "{0}", "tool_name": "Read", "tool_input": {"file_path": CITED}}
    return {
        "python -c pass": ([scripts / "python", "-c", "pass"], ""),
        "hook, a read that brings a hint": (
            [memkit, "hook", "claude", "PreToolUse"],
            json.dumps(read),
        ),
        "hook, a prompt at the root": ([memkit, "hook", "claude", "UserPromptSubmit"], PROMPT),
        "recall": ([memkit, "recall", "table", "borders"], ""),
        "the commit hook": ([memkit, "git-hook", "pre-commit"], ""),
    }


def main(store, venv):
    with tempfile.TemporaryDirectory() as folder:
        lay_out_monorepo(Path(folder), rows(store))
        compare(cases(venv / "bin"), Path(folder))


if __name__ == "__main__":
    main(*(Path(name).absolute() for name in sys.argv[1:]))
