"""A review as sections of lines, and as markdown."""

import difflib
from collections.abc import Iterator

from memkit.base.text import fenced, one_line, printable
from memkit.ledger.pairing import substance
from memkit.reports import findings
from memkit.store.reader import DATA_LABEL
from memkit.validate.review import Item, Review

NO_CHANGES = "No changes to memory."
#: GitHub drops a job summary of more than 1 MiB.
_MOST_CHARACTERS_A_SECTION = 40_000


def markdown(found: Review) -> str:
    """All stored text stands in fences that it cannot close, so none of it is rendered."""
    parts = []
    for title, rows in sections(found):
        body = printable("\n".join(rows))
        if len(body) > _MOST_CHARACTERS_A_SECTION:
            body = body[:_MOST_CHARACTERS_A_SECTION] + "\n[cut: run `memkit review` for the rest]"
        parts.append(f"### {title}\n\n{fenced(body, 'diff')}")
    return "\n\n".join(["## Memory review", DATA_LABEL if parts else NO_CHANGES, *parts])


def sections(found: Review) -> Iterator[tuple[str, list[str]]]:
    for title, blocks in {
        "Findings": [[findings.line(item)] for item in found.findings],
        "Settings and other files": [[one_line(callout)] for callout in found.callouts],
        "Added": [_marked("+", item) for item in found.added],
        "Edited": [_edit(item) for item in found.edited],
        "Removed": [_marked("-", item) for item in found.removed],
        "Applies to the changed files": [_marked(" ", item) for item in found.relevant],
    }.items():
        if blocks:
            yield f"{title} ({len(blocks)})", [row for block in blocks for row in block]


def _place(item: Item) -> str:
    covered = f" covers {', '.join(item.files[:5])}" if item.files else ""
    return one_line(f"[{item.entry.id}] {item.entry.place}{covered}")


def _rows(item: Item) -> list[str]:
    return (item.entry.text if item.withheld else substance(item.entry)).rstrip().split("\n")


def _marked(mark: str, item: Item) -> list[str]:
    return [_place(item), *(f"{mark} {row}" for row in _rows(item))]


def _edit(item: Item) -> list[str]:
    rows = difflib.ndiff(_rows(item.before or item), _rows(item))
    return [_place(item), *(row for row in rows if not row.startswith("?"))]
