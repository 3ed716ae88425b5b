"""Which lines are commented out. An entry between `<!--` and `-->` is no entry."""

from collections.abc import Container
from typing import NamedTuple

from memkit.ledger import syntax


class Comments(NamedTuple):
    #: By the index of its first line, the further lines of each comment that holds an entry.
    spans: dict[int, range]
    #: Indexes of the lines that open a comment which never closes. It hides nothing.
    unclosed: list[int]


def find(lines: list[str], fenced: Container[int]) -> Comments:
    """Unlike in HTML, the comment that dates a heading does not close one around it."""
    found = Comments({}, [])
    start, holds_entry = None, False
    for at, line in enumerate(lines):
        if at in fenced or (start is None and "<!--" not in line):
            continue
        surplus, bare = line.count("<!--") - line.count("-->"), line.strip()
        if surplus > 0 and bare.startswith("<!--"):
            found.unclosed.extend([] if start is None else [start])
            start, holds_entry = at, syntax.is_heading(bare.removeprefix("<!--"))
        elif start is not None:
            holds_entry = holds_entry or syntax.is_heading(line)
            # Inside an entry, an arrow in mid-line is only an arrow.
            if surplus < 0 and (not holds_entry or "-->" in (bare[:3], bare[-3:])):
                if holds_entry:
                    found.spans[start] = range(start + 1, at + 1)
                start = None
    found.unclosed.extend([] if start is None else [start])
    return found
