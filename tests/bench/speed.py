"""Time whole processes, on a store and on ten copies of it.

    python -m tests.bench.speed [--mulch PROGRAM] [--qmd PROGRAM] STORE.jsonl VENV

VENV holds a non-editable install. The store must have entries about table borders.
"""

import argparse
import json
import re
import tempfile
from pathlib import Path

from tests.bench import peers
from tests.bench.stores import as_markdown, lay_out, lay_out_tasks, make_room, rows, stage_one_more
from tests.bench.timing import ROUNDS, Case, common_cases, compare, hook, run

QUERY = "table borders"
LESSON = {
    "title": "VACUUM fails inside transaction {0}",
    "date": "2026-01-02",
    "why": "the driver opens one, and job {0} died.",
    "apply_when": "VACUUM, sqlite maintenance",
    "source": "src/db/maintenance.py",
}
FAILURE = {
    "tool_name": "Bash",
    "tool_input": {"command": "make"},
    "error": "Exit code 1\nOSError: the linker ran out of swap",
}
READ = {"tool_name": "Read", "tool_input": {"file_path": "lib/unknown.c"}}


def answers(entries):
    """A pattern for the title of any entry that has every word of the query."""
    stems = [word.removesuffix("s") for word in QUERY.split()]
    right = [row for row in entries if all(stem in as_markdown(row).lower() for stem in stems)]
    assert right, f"No entry is about {QUERY}."
    return "|".join(re.escape(row["title"]) for row in right)


def own_cases(memkit, answer):
    written = [memkit, "-C", "../written"]
    problem = '{"problem": "table borders are wrong after a merge"}'
    return {
        "grep -riE": Case(["grep", "-riE", QUERY.replace(" ", "|"), ".meowkit/memory"], "", answer),
        **common_cases(memkit, answer),
        "recall, a typo": Case([memkit, "recall", "turbo typechek flaky"], prints="typecheck"),
        "note": Case([*written, "note", "gotchas"], as_markdown(LESSON)),
        "recall, just after a note": Case([*written, "recall", QUERY], prints=answer),
        "validate --memory": Case([memkit, "validate", "--memory"]),
        "prepare": Case([memkit, "prepare"], problem, answer),
        "task ready, of 1,000": Case([memkit, "-C", "../board", "task", "ready", "--json"]),
        "hook, a failure that no entry covers": hook(memkit, "PostToolUseFailure", **FAILURE),
        "hook, a read that no entry covers": hook(memkit, "PreToolUse", **READ),
    }


def measure(entries, folder, arguments):
    """The cases that write have a copy of their own, so that the others meet an unchanged store."""
    memkit, answer = arguments.venv / "bin/memkit", answers(entries)
    root, written = folder / "read", folder / "written"
    for copy in (root, written):
        lay_out(copy, entries)
        make_room(copy)
    stage_one_more(root, root)
    lay_out_tasks(folder / "board", 1000)
    cases = own_cases(memkit, answer)

    print(f"\n{len(entries)} entries")
    version = run(Case([memkit, "--version"]), root)[1].strip()
    first, _ = run(cases["recall"], root)
    print(f"{version}: the first recall, which builds the cache, took {first.processor:.2f} s")
    readers, writers = (peers.chosen(arguments, folder / name) for name in ("peers", "copies"))
    for reader, writer in zip(readers, writers, strict=True):
        writer.load(entries)
        print(f"{reader.version()}: loading the entries took {reader.load(entries):.2f} s")
        cases[f"{reader.name}, search"] = reader.search(QUERY, answer)
        cases[f"{writer.name}, write"] = writer.write(LESSON)
    compare(cases, root, arguments.venv)

    lessons = {LESSON["title"].format(number) for number in range(ROUNDS)}
    _, listed = run(Case([memkit, "list", "--json"]), written)
    assert lessons <= {entry["title"] for entry in json.loads(listed)["entries"]}
    for writer in writers:
        assert lessons <= set(writer.titles("VACUUM")), writer.name
    print("Every search found a right entry, and every write was stored.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", type=Path)
    parser.add_argument("venv", type=lambda name: Path(name).absolute())
    peers.add_options(parser)
    arguments = parser.parse_args()
    entries = rows(arguments.store)
    copies = [row | {"title": f"{row['title']} {n}"} for n in range(10) for row in entries]
    for store in (entries, copies):
        with tempfile.TemporaryDirectory() as folder:
            measure(store, Path(folder), arguments)


if __name__ == "__main__":
    main()
