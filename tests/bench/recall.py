"""Score recall beside grep: `python -m tests.bench.recall STORES QUERIES`.

Both are folders of NAME.jsonl. A store's rows have an `id`; a query's rows have `query` and
`relevant`, the ids that answer it.
"""

import re
import sys
import tempfile
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path
from statistics import mean

from memkit import Memory
from memkit.search.everyday import STOP_WORDS
from tests.bench.stores import lay_out, rows


def grep(memory, query, strict):
    """What `grep -iE 'a|b|c'` finds, in file order. Strict, an entry needs every word."""
    words = set(re.findall(r"\w{3,}", query.lower())) - STOP_WORDS
    enough = all if strict else any
    entries = memory.entries()
    return [e.title for e in entries if words and enough(w in e.text.lower() for w in words)][:3]


def recall(semantic):
    def search(memory, query, strict):
        found = memory.recall(query, limit=3, strict=strict, semantic=semantic)
        return [hit.entry.title for hit in found.hits]

    return search


class Remembering(Memory):
    """Spares grep the guard on every query."""

    def entries(self):
        if not hasattr(self, "_entries"):
            self._entries = super().entries()
        return self._entries


def main(stores, queries):
    methods = {"grep": grep, "memkit": recall(False)}
    if find_spec("onnxruntime"):
        methods["memkit --semantic"] = recall(True)
    marks = {name: defaultdict(list) for name in methods}
    for store in sorted(stores.glob("*.jsonl")):
        titles = {row["id"]: row["title"] for row in rows(store)}
        with tempfile.TemporaryDirectory() as folder:
            lay_out(Path(folder), rows(store))
            memory = Remembering(folder)
            for case in rows(queries / store.name):
                right = {titles[name] for name in case["relevant"]}
                for name, search in methods.items():
                    loose, strict = (search(memory, case["query"], mode) for mode in (False, True))
                    if not right:
                        marks[name]["silent"].append(not strict)
                        continue
                    for figure, found in (
                        ("hit@1", loose[:1]),
                        ("hit@3", loose),
                        ("shown", strict),
                    ):
                        marks[name][figure].append(not right.isdisjoint(found))
    figures = ("hit@1", "hit@3", "silent", "shown")
    print("| |", " | ".join(figures), "|")
    for name, found in marks.items():
        print(f"| {name} |", " | ".join(f"{mean(found[figure]):.3f}" for figure in figures), "|")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
