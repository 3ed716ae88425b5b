"""Numbering what could be imported, and writing what a person approves."""

import os
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from memkit.base import files
from memkit.base.checkout import Checkout
from memkit.base.errors import Refused
from memkit.base.settings import Settings
from memkit.base.text import decode_input, with_newlines
from memkit.base.transaction import Draft, transact
from memkit.guard.screen import Screen, redacted
from memkit.importers import bulk, markdown, mulch
from memkit.importers.lessons import Lesson
from memkit.ledger.entry import Entry
from memkit.note import submission
from memkit.note.submission import Submission
from memkit.note.write import dated
from memkit.store.stores import ROOT

_MAX_BYTES = 1_000_000


class Rejection(NamedTuple):
    source: str
    reason: str


class Imported(NamedTuple):
    #: By number. Numbers stay the same after some of them have been approved.
    candidates: dict[int, Entry]
    rejected: list[Rejection]
    written: list[Entry]

    def as_json(self) -> dict[str, Any]:
        unplaced = ("file", "line")
        candidates = [
            {"number": number} | {k: v for k, v in entry.as_json().items() if k not in unplaced}
            for number, entry in self.candidates.items()
        ]
        return {
            "candidates": candidates,
            "rejected": [item._asdict() for item in self.rejected],
            "written": [entry.id for entry in self.written],
        }


def preview(checkout: Checkout, paths: Sequence[str | os.PathLike[str]]) -> Imported:
    settings = Settings.load(checkout)._replace(max_lines=sys.maxsize)
    result = Imported({}, [], [])
    known = bulk.Distinct(ROOT.open(Draft(checkout)).entries)
    number = 0
    for source, lesson in (found for path in paths for found in _lessons(checkout, path)):
        try:
            entry = _entry(lesson, source)
            submission.check(entry, Screen(settings.allow))
            number += 1
            known.add(entry)
        except Refused as error:
            reason = str(error).partition(";")[0]
            result.rejected.append(Rejection(redacted(source), reason))
        else:
            result.candidates[number] = entry
    return result


def approve(checkout: Checkout, found: Imported, numbers: Collection[int] | None) -> Imported:
    """Write these candidates, or all of them. If one is refused, none is written."""
    for number in set(numbers or ()) - found.candidates.keys():
        raise Refused(f"there is no candidate {number}; run it without --approve to see them")
    chosen = [entry for n, entry in found.candidates.items() if numbers is None or n in numbers]
    settings = Settings.load(checkout)

    def plan(draft: Draft) -> list[Entry]:
        return bulk.add(draft, chosen, settings)

    return found._replace(written=transact(checkout, plan) if chosen else [])


def _lessons(checkout: Checkout, path: str | os.PathLike[str]) -> Iterator[tuple[str, Lesson]]:
    name = checkout.name(os.path.realpath(checkout.root / path))
    if name is None:
        raise Refused(f"{path} is outside the project, so no teammate could check it; copy it in")
    data = files.read(checkout, name)
    if data is None:
        raise Refused(f"{name} does not exist")
    if len(data) > _MAX_BYTES:
        raise Refused(f"{name} is larger than 1 MB; split it")
    reader = mulch if name.endswith(".jsonl") else markdown
    for lesson in reader.lessons(with_newlines(decode_input(data, name)), name):
        yield f"{name}:{lesson.line}", lesson


def _entry(lesson: Lesson, source: str) -> Entry:
    if lesson.objection:
        raise Refused(lesson.objection)
    title = lesson.heading()
    stamp = f"## <!-- {lesson.date} -->" if lesson.date else ""
    given = Submission(stamp, title, lesson.reason(), lesson.triggers() or title, source)
    return dated(given.entry(ROOT.file_of(lesson.kind)))
