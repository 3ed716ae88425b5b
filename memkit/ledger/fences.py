"""Which lines are fenced code, even when someone forgot to close a fence."""

import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

from memkit.ledger import syntax
from memkit.ledger.entry import SOURCE

# Compilers underline with tildes, as in `    ~~~~^^^`, so those are held to a stricter form.
_MARKER = r"\s*+(?:(?:[-*+]|\d{1,3}\.) )?(`{3,}+)[^`]*| {0,3}(~{3,}+)[^~^]*"


class Fences(NamedTuple):
    #: Indexes of the lines inside a fence, the closing line included.
    inside: set[int]
    #: Indexes of the lines that open a fence which never closes.
    unclosed: list[int]


class _Marker(NamedTuple):
    run: str
    can_close: bool
    #: The longest run of this character on a later line that could close a fence.
    longest_closer: int
    #: How many markers at least as long stand from here to the end, this one included.
    remaining: int


def find(lines: list[str]) -> Fences:
    """Pair fences as markdown does, except that an unclosed one ends with its entry."""
    fences = Fences(set(), [])
    markers = _markers(lines)
    resume = 0
    for start in sorted(markers):
        if start < resume:
            continue
        end = _closing_line(lines, markers, start)
        if end is None:
            fences.unclosed.append(start)
            later = range(start + 1, len(lines))
            resume = next((at for at in later if syntax.is_heading(lines[at])), len(lines))
        else:
            fences.inside.update(range(start + 1, end + 1))
            resume = end + 1
    return fences


def _markers(lines: list[str]) -> dict[int, _Marker]:
    markers = {}
    longest = {"`": 0, "~": 0}
    seen: Counter[str] = Counter()
    for at in reversed(range(len(lines))):
        if "```" not in lines[at] and "~~~" not in lines[at]:
            continue
        labelled = syntax.known_label(lines[at])
        content = (labelled[1] if labelled else lines[at]).rstrip()
        if match := re.fullmatch(_MARKER, content):
            run = match[1] or match[2]
            can_close = not labelled and run == content.lstrip()
            seen[run] += 1
            remaining = sum(times for other, times in seen.items() if other.startswith(run))
            markers[at] = _Marker(run, can_close, longest[run[0]], remaining)
            if can_close:
                longest[run[0]] = max(longest[run[0]], len(run))
    return markers


def _closing_line(lines: list[str], markers: dict[int, _Marker], start: int) -> int | None:
    opener = markers[start]
    if opener.longest_closer < len(opener.run):
        return None
    passed_heading = False
    for at in range(start + 1, len(lines)):
        marker = markers.get(at)
        if marker and marker.can_close and marker.run.startswith(opener.run):
            return at
        if not passed_heading and syntax.is_heading(lines[at]):
            if _runs_into_next_entry(lines, opener, start, at):
                return None
            passed_heading = True
    return None


def _runs_into_next_entry(lines: list[str], opener: _Marker, start: int, heading: int) -> bool:
    """Whether a heading after an opener is the next entry, and not part of an example.

    It is if it stands where entries do, before a label, and the fence looks wrong: the markers
    that remain cannot pair up, or the entry around it has had its Source and the fence did not
    start as a sample of markdown.
    """
    following = next((line for line in lines[heading + 1 : heading + 3] if line.strip()), "")
    set_off = not lines[heading - 1].strip() or _is_source(lines[heading - 1])
    if not set_off or not syntax.known_label(following):
        return False
    if opener.remaining % 2 or any(map(_is_source, lines[start + 1 : heading])):
        return True
    first = next(line for line in lines[start + 1 : heading + 1] if line.strip())
    earlier = (lines[at] for at in range(start, -1, -1))
    entry = takewhile(lambda line: not syntax.is_heading(line), earlier)
    return not first.startswith("#") and any(map(_is_source, entry))


def _is_source(line: str) -> bool:
    found = syntax.known_label(line)
    return found is not None and found[0] == SOURCE
