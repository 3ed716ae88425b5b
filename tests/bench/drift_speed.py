"""What drift costs: `python -m tests.bench.drift_speed VENV [STORE.jsonl CLONE COMMIT]`.

With a clone, each entry is written into its history on the entry's date. Without, the repository is
made up: 7,000 files, 10,000 commits, and 120 entries of all ages that have each lost a name.
"""

import json
import random
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path
from statistics import median

from tests.bench.stores import as_markdown, git, make_room, rows
from tests.bench.timing import PROMPT, Case, compare, hook, run

_MEMORY = ".meowkit/memory/gotchas.md"


def _commit(seconds, files, *commands):
    head = ["commit refs/heads/bench", f"committer t <t@example.com> {seconds} +0000", "data 0"]
    body = (f"M 644 inline {n}\ndata {len(text.encode())}\n{text}" for n, text in files.items())
    return "\n".join([*head, *commands, *body, ""])


def woven(root, store, clone, tip):
    git(root, "clone", "-q", "--shared", "--no-checkout", clone, ".")
    entries = sorted(rows(Path(store)), key=lambda row: row["date"])
    log = git(root, "log", "--first-parent", "--reverse", "--format=%cs %ct %T %P", tip)
    has_begun = False
    for day, seconds, tree, *parents in map(str.split, log.splitlines()):
        if written := [as_markdown(entry) for entry in entries if entry["date"] < day]:
            start = [] if has_begun else [f"from {parents[0]}"]
            has_begun = True
            merges = (f"merge {parent}" for parent in parents[1:])
            files = {_MEMORY: "\n".join(written)}
            yield _commit(seconds, files, *start, *merges, f'M 040000 {tree} ""')


def made_up():
    choice = random.Random(0)

    def source(number, version):
        body = "(rows):\n    # Add them up.\n    return sum(row.total for row in rows)\n\n"
        return "".join(f"def step_{number}_{version}_{n}{body}" for n in range(50))

    names = [f"src/part{number % 90}/file{number}.py" for number in range(7000)]
    yield _commit(1_700_000_000, {name: source(at, 0) for at, name in enumerate(names)})
    entries = []
    for number in range(1, 10_000):
        at = choice.randrange(120, 7000)
        files = {names[at]: source(at, number)}
        if number % 80 == 0 and (at := len(entries)) < 120:
            why = f"Call `step_{at}_0_1` first, or ETIMEDOUT_{at} follows."
            title = f"Table borders are wrong after merging cells {at}" if at < 1 else f"Step {at}"
            row = {"title": title, "why": why, "apply_when": "totals", "source": names[at]}
            entries.append(as_markdown(row | {"date": "2026-01-01"}))
            files = {_MEMORY: "\n".join(entries)}
        yield _commit(1_700_000_000 + number * 3600, files)
    yield _commit(1_740_000_000, {names[at]: source(at, 1) for at in range(120)})


def first_run(root, case):
    """Seconds on the clock with no answer kept, and the output."""
    samples = []
    for number in range(5):
        shutil.rmtree(root / ".meowkit/local/drift", ignore_errors=True)
        cost, output = run(case, root, f"first{number}")
        samples.append(cost.clock)
    return median(samples), output


def measure(root, venv):
    memkit = venv / "bin/memkit"
    cases = {
        "hook": hook(memkit, "UserPromptSubmit", "additionalContext", prompt=PROMPT),
        "recall": Case([memkit, "recall", "table", "borders"], prints="border"),
    }
    for name, case in cases.items():
        seconds, output = first_run(root, case)
        marked = output.count("no longer in the code")
        print(f"The first {name}: {seconds:.2f} s, {marked} with names gone")
    seconds, output = first_run(root, Case([memkit, "prune", "--dry-run", "--json"]))
    reasons = Counter(one["reason"] for one in json.loads(output)["candidates"])
    print(f"prune: {seconds:.2f} s, proposing {dict(reasons)}")
    seconds, _ = first_run(root, Case([memkit, "log"], prints="."))
    print(f"log: {seconds:.2f} s")
    compare(cases, root, venv)


def main(venv, *real):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        stream = "".join(woven(root, *real) if real else made_up())
        git(root, "init", "-q")
        git(root, "fast-import", "--quiet", stdin=stream)
        if not real:
            git(root, "repack", "-adfq")  # As a clone would be. An import packs badly.
        git(root, "checkout", "-q", "bench")
        make_room(root)
        measure(root, Path(venv).absolute())


if __name__ == "__main__":
    main(*sys.argv[1:])
