"""Stores for the benchmarks, from files with one JSON entry a line."""

import json
import subprocess


def rows(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def lay_out(root, entries):
    """Each entry has a kind, title, date, why, apply_when and source."""
    subprocess.run(["git", "init", "-q", root], check=True)
    (root / ".meowkit/memory").mkdir(parents=True)
    form = "## {title}  <!-- {date} -->\nWhy: {why}\nApply when: {apply_when}\nSource: {source}\n"
    for kind in ("decisions", "gotchas"):
        text = "\n".join(form.format(**row) for row in entries if row["kind"] == kind)
        (root / f".meowkit/memory/{kind}.md").write_bytes(text.encode())
