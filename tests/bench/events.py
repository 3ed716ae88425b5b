"""Labelled prompts, edits, commands and failures, and how well hints answer them.

    python -m tests.bench.events FOLDER... [--mistakes] [--packages | --packages-from-the-root]

Each FOLDER is searched for `stores/*.jsonl` and `events*.jsonl`. A wanted entry counts if it came
in the lead-up: the task before an edit, or the start of a command that then fails. With
`--packages`, all the stores are packages of one repository, and the agent stands in the event's.
"""

import argparse
import subprocess
import tempfile
from pathlib import Path
from statistics import mean

from memkit.hints import matching, situations
from memkit.hints.reach import Reach
from memkit.shell import cmdline
from memkit.store.project import Project
from memkit.store.reader import Reader
from tests.bench.stores import git, rows, write_store

KINDS = ("prompt", "edit", "command", "failure")


def by_store(folders):
    stores = {path.stem: path for folder in folders for path in folder.rglob("stores/*.jsonl")}
    files = sorted(path for folder in folders for path in folder.rglob("events*.jsonl"))
    every = [event for path in files for event in rows(path)]
    for name in sorted({event["store"] for event in every}):
        yield rows(stores[name]), [event for event in every if event["store"] == name]


def lay_out_for(root, entries, events, *, is_a_package=False):
    """The store, and an empty file for each path that is spoken of."""
    subprocess.run(["git", "init", "-q", root.parent if is_a_package else root], check=True)
    write_store(root, entries)
    names = {name for row in entries for name in row["source"].split(", ")}
    names |= {event["path"] for event in events if "path" in event}
    for name in sorted(names, reverse=True):
        if not (root / name).exists():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).touch()
    git(root, "add", "-A")
    return root


def situation(home, event, *, from_the_root=False):
    """`home` is the folder of the event's store, where the agent stands unless at the root."""
    checkout = Project.find(home)
    folder = str(checkout.root if from_the_root else home)
    line = list(cmdline.commands(event.get("command", ""), folder))
    match event["kind"]:
        case "prompt":
            found = situations.prompt(checkout, event["prompt"], folder)
        case "edit":
            found = situations.edit(checkout, [str(home / event["path"])], event["text"])
        case "command":
            found = situations.command(checkout, line)
        case _:
            found = situations.output(line, event["output"], has_failed=True)
    return found.at(checkout, folder, line)


def shown(home, entries, event, from_the_root):
    checkout, now = Project.find(home), situation(home, event, from_the_root=from_the_root)
    names = {row["title"]: row["id"] for row in entries}
    stores = Reach(checkout, now).stores
    found = () if now.is_empty else matching.find(Reader(checkout, stores), now)
    return [names.get(hit.entry.title, "another store's") for hit in found]


def play(home, entries, event, from_the_root):
    before = {"kind": "prompt", "prompt": event.get("task", "")}
    if event["kind"] == "failure":
        before = event | {"kind": "command"}
    earlier, now = (shown(home, entries, one, from_the_root) for one in (before, event))
    return event, earlier, [name for name in now if name not in earlier]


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


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    for flag in ("--mistakes", "--packages", "--packages-from-the-root"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    stores = list(by_store(arguments.folders))
    is_a_package = arguments.packages or arguments.packages_from_the_root
    with tempfile.TemporaryDirectory() as folder:
        homes = [Path(folder, events[0]["store"]).resolve() for _, events in stores]
        for home, store in zip(homes, stores, strict=True):
            lay_out_for(home, *store, is_a_package=is_a_package)
        played = [
            play(home, entries, event, arguments.packages_from_the_root)
            for home, (entries, events) in zip(homes, stores, strict=True)
            for event in events
        ]
    for event, early, now in played if arguments.mistakes else ():
        if noise(event, now) or (event["want"] and not {*event["want"]} & {*early, *now}):
            print(event["id"], "wanted", event["want"], "got", now)
    report(played)


if __name__ == "__main__":
    main()
