"""Time 200 stores among 50,000 files: `python -m tests.bench.scale STORE.jsonl VENV`."""

import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from tests.bench.stores import git, make_room, rows, stage_one_more, write_store
from tests.bench.timing import Case, common_cases, compare, hook

STORES, ENTRIES, FOLDERS, FILES = 200, 60, 10, 25
CITED = "packages/p7/src/d0/f0.ts"
NEW_COMMIT = (
    "echo 'export {}' >> packages/p9/src/d1/f1.ts"
    " && git -c user.name=A -c user.email=a@example.com commit -qm More packages/p9"
)
NO_CACHE = "rm -rf .meowkit/local"


def lay_out_monorepo(root, entries):
    git(root, "init", "-q")
    endless = cycle(entries)
    for number in range(STORES):
        package = root / "packages" / f"p{number}"
        # No two entries are equal, or remembering one's verdict would pass for speed.
        own = [row | {"title": f"{row['title']} {number}"} for row in islice(endless, ENTRIES)]
        first, *rest = own
        write_store(package, [first | {"source": "src/d0/f0.ts"}, *rest])
        for folder in range(FOLDERS):
            (package / f"src/d{folder}").mkdir(parents=True)
            for file in range(FILES):
                (package / f"src/d{folder}/f{file}.ts").touch()
    make_room(root)
    stage_one_more(root, root / "packages/p7")


def quick_cases(memkit):
    read = hook(memkit, "PreToolUse", "f0", tool_name="Read", tool_input={"file_path": CITED})
    return common_cases(memkit, "order") | {"hook, a read that brings a hint": read}


def first_cases(memkit):
    """The same, after something has changed."""
    quick = quick_cases(memkit)
    cases = {}
    for name in ("recall", "hook, a prompt that brings a hint", "hook, a read that brings a hint"):
        cases[f"{name}, at a new commit"] = quick[name]._replace(before=NEW_COMMIT)
    return cases


def slow_cases(memkit):
    read = quick_cases(memkit)["hook, a read that brings a hint"]
    return {
        "hook, a read, with no cache": read._replace(before=NO_CACHE),
        "recall, with no cache": Case([memkit, "recall", "table"], prints="able", before=NO_CACHE),
        "validate": Case([memkit, "validate"]),
        "list": Case([memkit, "list"], prints="One more"),
        "prune": Case([memkit, "prune", "--json"], prints="candidates"),
    }


def main(store, venv):
    memkit = venv / "bin/memkit"
    with tempfile.TemporaryDirectory() as folder:
        lay_out_monorepo(Path(folder), rows(store))
        compare(quick_cases(memkit), Path(folder), venv)
        compare(first_cases(memkit), Path(folder), venv, rounds=5)
        compare(slow_cases(memkit), Path(folder), venv, rounds=3)


if __name__ == "__main__":
    main(*(Path(name).absolute() for name in sys.argv[1:]))
