"""Labelled prompts, edits, commands and failures, and how well hints answer them.

    python -m tests.bench.events FOLDER... [--mistakes]

Each FOLDER is searched for `stores/*.jsonl` and `events*.jsonl`. A wanted entry counts if it came
in the lead-up: the task before an edit, or the start of a command that then fails.
"""

import sys
import tempfile
from pathlib import Path
from statistics import mean

from memkit.base import shell
from memkit.base.checkout import Checkout
from memkit.recall import hints, situations
from memkit.store.reader import Reader
from tests.bench.stores import lay_out, rows

KINDS = ("prompt", "edit", "command", "failure")


def by_store(folders):
    stores = {path.stem: path for folder in folders for path in folder.rglob("stores/*.jsonl")}
    files = sorted(path for folder in folders for path in folder.rglob("events*.jsonl"))
    every = [event for path in files for event in rows(path)]
    for name in sorted({event["store"] for event in every}):
        yield rows(stores[name]), [event for event in every if event["store"] == name]


def lay_out_for(root, entries, events):
    """The store, and an empty file for each path that is spoken of."""
    lay_out(root, entries)
    names = {name for row in entries for name in row["source"].split(", ")}
    names |= {event["path"] for event in events if "path" in event}
    for name in sorted(names, reverse=True):
        if not (root / name).exists():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
    return root


def situation(checkout, event):
    line = list(shell.commands(event.get("command", ""), str(checkout.root)))
    match event["kind"]:
        case "prompt":
            return situations.prompt(checkout, event["prompt"], str(checkout.root))
        case "edit":
            return situations.edit(checkout, [event["path"]], event["text"])
        case "command":
            return situations.command(checkout, line)
        case _:
            return situations.output(line, event["output"], has_failed=True)


def shown(root, entries, event):
    names = {row["title"]: row["id"] for row in entries}
    found = hints.matches(Reader(Checkout(root)), situation(Checkout(root), event))
    return [names[hit.entry.title] for hit in found]


def play(root, entries, event):
    before = {"kind": "prompt", "prompt": event.get("task", "")}
    if event["kind"] == "failure":
        before = event | {"kind": "command"}
    earlier = shown(root, entries, before)
    return event, earlier, [name for name in shown(root, entries, event) if name not in earlier]


def noise(event, names):
    return [name for name in names if name not in event["want"] + event["ok"]]


def figures(played):
    hits = [
        bool({*event["want"]} & {*early, *now}) for event, early, now in played if event["want"]
    ]
    silent = [not noise(event, now) for event, _, now in played if not event["want"]]
    right = [not noise(event, [name]) for event, _, now in played for name in now]
    return " / ".join(f"{mean(marks):.2f}" if marks else "-" for marks in (hits, silent, right))


def report(played):
    for key in ("kind", "store"):
        for value in sorted({event[key] for event, _, _ in played}):
            print(f"{value:10}", figures([one for one in played if one[0][key] == value]))
    print(f"{'all':10}", figures(played))


def main(arguments):
    played = []
    for entries, events in by_store([Path(name) for name in arguments if name[0] != "-"]):
        with tempfile.TemporaryDirectory() as folder:
            root = lay_out_for(Path(folder).resolve(), entries, events)
            played += [play(root, entries, event) for event in events]
    for event, early, now in played if "--mistakes" in arguments else ():
        if noise(event, now) or (event["want"] and not {*event["want"]} & {*early, *now}):
            print(event["id"], "wanted", event["want"], "got", now)
    report(played)


if __name__ == "__main__":
    main(sys.argv[1:])
