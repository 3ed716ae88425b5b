"""Recognising headings, labels, section breaks, conflict markers and commented-out entries."""

import re
from collections.abc import Container
from typing import NamedTuple

from memkit.ledger import dates
from memkit.ledger.entry import (
    ID_PATTERN,
    IDENTITY,
    IDENTITY_PATTERN,
    LABELS,
    PATHS,
    REPLACES,
    globs_in,
    is_list_of_names,
)

_HEADING = re.compile(r"\ufeff? {0,3}##(?:\s|$)")
_LABEL = re.compile(
    r"\s{0,3}(?:[-*+]\s+)?([*_]{0,2})"
    r"(why|apply[\s_-]?when|sources?|scope|verified|reviewed"
    rf"|replaces(?=\W+(?-i:{ID_PATTERN}))|(?-i:Identity(?=\W+{IDENTITY_PATTERN})))"
    r"(?:\1\s*[:：]|\s*[:：]\1)",
    re.IGNORECASE,
)
# These are compiled on first use, since many runs need none of them.
_UNKNOWN_LABEL = r"(?:\*\*)?([A-Z][A-Za-z-]{1,20}(?: [A-Za-z]{1,12})?)(?:\*\*)?:(?:\*\*)?(?=\s|$)"
_PATHS_LABEL = r"(?i)(?:[-*+]\s+)?([*_]{0,2})paths(?:\1\s*[:：]|\s*[:：]\1)"
_SECTION_BREAK = r"#[ \t]|<!--|(?:-{3,}|\*{3,}|_{3,})\s*$"
_CONFLICT_MARKER = r"(?:<{7,}|>{7,}|\|{7,})(?: |\r?$)"
_BY_INITIALS = {label[:3].casefold(): label for label in LABELS}


class Comments(NamedTuple):
    """The HTML comments that matter to the parser. An entry inside one is no entry."""

    #: By the index of its first line, the further lines of each comment that holds an entry.
    spans: dict[int, range]
    #: Indexes of the lines that open a comment which never closes. It hides nothing.
    unclosed: list[int]


def is_heading(line: str) -> bool:
    return "##" in line and _HEADING.match(line) is not None


def split_heading(line: str) -> tuple[str, str]:
    """Split a heading into its title and its stamp.

    The stamp is the text of a comment that ends the heading, or of an earlier one that is a date.
    """
    title = line.partition("##")[2].strip()
    before, opener, comment = title.rpartition("<!--")
    stamp, closer, after = comment.partition("-->")
    if not opener or not closer:
        return title, ""
    stamp = stamp.strip()
    if not after:
        return before.strip(), stamp
    is_in_code = before.count("`") % 2 == 1
    if is_in_code or not dates.readings(stamp):
        return title, ""
    if not after.strip(" #"):  # Markdown lets a heading end with hashes.
        return before.strip(), stamp
    return f"{before.strip()} {after.strip()}".strip(), stamp


def known_label(line: str) -> tuple[str, str] | None:
    """Read one of `LABELS` from the start of a line. Return it with the rest of the line."""
    match = _LABEL.match(line)
    if not match:
        return None
    spelling = match[2]
    label = _BY_INITIALS[spelling[:3].casefold()]
    rest = line[match.end() :]
    if label in (IDENTITY, REPLACES):
        # A sentence can start with one of these words too, and go on with a commit's hash.
        is_sentence = not is_list_of_names(rest) and (label == IDENTITY or spelling.islower())
        if is_sentence or line[0].isspace():
            return None
    return label, rest


def paths_label(line: str) -> tuple[str, str] | None:
    """Like `known_label`, for `Paths:` in any of a label's spellings, unless a sentence follows."""
    match = re.match(_PATHS_LABEL, line)
    if not match:
        return None
    rest = line[match.end() :]
    return (PATHS, rest) if globs_in(rest) or not rest.strip() else None


def unknown_label(line: str) -> tuple[str, str] | None:
    """Like `known_label`, for a label such as `Owner:`. A traceback's last line has none."""
    match = re.match(_UNKNOWN_LABEL, line)
    if not match:
        return None
    label = match[1]
    if label.lower().endswith(("error", "exception", "warning")):
        return None
    if label in (IDENTITY, REPLACES):
        # With no id after it, the label is the writer's own, and must not pass for memkit's.
        label = label.lower()
    return label, line[match.end() :]


def is_section_break(line: str) -> bool:
    """Say whether a line is a `# ` title or a rule, or starts a comment."""
    return re.match(_SECTION_BREAK, line) is not None


def is_conflict_marker(line: str) -> bool:
    """Say whether a line is git's marker. `=======` is not: it also underlines a title."""
    return line[:1] in "<>|" and re.match(_CONFLICT_MARKER, line) is not None


def find_comments(lines: list[str], fenced: Container[int]) -> Comments:
    """Find the comments that hold an entry, and those that never close.

    Unlike in HTML, the comment that dates a heading does not close one around it.
    """
    found = Comments(spans={}, unclosed=[])
    start = None
    holds_entry = False
    for at, line in enumerate(lines):
        if at in fenced or (start is None and "<!--" not in line):
            continue
        bare = line.strip()
        net_opened = line.count("<!--") - line.count("-->")
        if net_opened > 0 and bare.startswith("<!--"):
            if start is not None:
                found.unclosed.append(start)
            start = at
            holds_entry = is_heading(bare.removeprefix("<!--"))
        elif start is not None:
            holds_entry = holds_entry or is_heading(line)
            # Inside an entry, an arrow in mid-line is only an arrow.
            is_at_edge = bare.startswith("-->") or bare.endswith("-->")
            if net_opened < 0 and (is_at_edge or not holds_entry):
                if holds_entry:
                    found.spans[start] = range(start + 1, at + 1)
                start = None
    if start is not None:
        found.unclosed.append(start)
    return found
