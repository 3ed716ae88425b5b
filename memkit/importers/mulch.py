"""Lessons in mulch's expertise files, which hold one JSON record a line."""

import json
from collections.abc import Iterator
from typing import Any

from memkit.base.text import sentences
from memkit.importers.lessons import Lesson
from memkit.importers.source import Source
from memkit.ledger import dates


def read(source: Source) -> Iterator[Lesson]:
    if not source.file.endswith(".jsonl"):
        return
    domain = source.file.rpartition("/")[2].removesuffix(".jsonl")
    for number, row in enumerate(source.text.split("\n"), 1):
        try:
            if row.strip():
                yield _lesson(number, json.loads(row), domain)
        except (ValueError, TypeError, AttributeError, RecursionError):
            yield Lesson(number, "", objection="not a mulch record")


def _lesson(line: int, record: dict[str, Any], domain: str) -> Lesson:
    told = filter(None, map(record.get, ("content", "description", "rationale")))
    fix = [f"Resolution: {record['resolution']}"] if record.get("resolution") else []
    day = dates.read(str(record.get("recorded_at", ""))[:10])
    return Lesson(
        line=line,
        why=" ".join([*sentences(told), *fix]),
        kind="gotchas" if record.get("type") == "failure" else "decisions",
        title=str(record.get("title") or record.get("name") or ""),
        keywords=(
            domain,
            *map(str, record.get("tags") or ()),
            *map(str, record.get("files") or ()),
        ),
        date=day.isoformat() if day else "",
        objection="a reference, not a rule" if record.get("type") == "reference" else "",
    )
