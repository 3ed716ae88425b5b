"""A lesson as a reader finds it, and how its text is cut to a Why that `note` accepts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from memkit.base.text import one_line, shortened
from memkit.importers import titles, triggers
from memkit.importers.markdown import CODE_LEFT_OUT, COLONS, Span, lines_and_fences, sentences
from memkit.ledger import dates, fences, syntax

#: A record is abridged to this, and a longer list under one heading is several lessons.
LONGEST_WHY = 1500
#: Any other text is kept whole up to this length.
LONGEST_WHOLE = 4000
#: The room that each of a record's main parts is sure to get.
_SHARE = 220


class Lesson(NamedTuple):
    """One thing that a file says, before it is an entry."""

    line: int
    why: str
    kind: str = "decisions"
    title: str = ""
    keywords: tuple[str, ...] = ()
    date: str = ""
    #: Why it is not worth importing, if it is not.
    objection: str = ""
    #: Whether the objection is a doubt that only a person can settle, such as an unknown status.
    is_question: bool = False
    #: For an entry that is in memkit's own format already, its text. The other parts are unused.
    markdown: str = ""
    #: A decision record's number.
    number: int | None = None
    #: The numbers of the records that it supersedes, each with True if it does so only in part.
    supersedes: Mapping[int, bool] = {}
    #: The lines to cut, to take it and nothing else out of its file. Empty if that cannot be done.
    spans: tuple[Span, ...] = ()
    #: Whether it is a decision record, or an entry of a decision log.
    is_record: bool = False
    #: The globs or the folder that its file speaks for, from the repository's root.
    paths: tuple[str, ...] = ()
    #: Whether the title is a heading or a bold lead, and not just the first sentence.
    has_own_title: bool = False

    def heading(self) -> str:
        """Word the entry's title."""
        given = one_line(self.title)
        if given and len(given) <= 2 * titles.LONGEST:
            return given
        return titles.title(given or self.why)

    def reason(self) -> str:
        """Word the entry's Why: short enough, with fences closed and no heading or label in it."""
        pieces = _safe_pieces(self.why)
        if _length(pieces) > LONGEST_WHOLE:
            if len(pieces) == 1 and not _is_code(pieces[0]):
                pieces = list(map(_as_plain_line, sentences(pieces[0])))
            ending: list[str] = []  # That is where a fix or a verdict stands.
            while _length([pieces[-1], *ending]) <= LONGEST_WHY:
                ending.insert(0, pieces.pop())
            pieces = _first_pieces(pieces, LONGEST_WHY) + ending
        return "\n".join(pieces)

    def is_abridged(self) -> bool:
        """Return True if its entry would lack some of its text."""
        if self.markdown:
            return False
        return CODE_LEFT_OUT in self.why or _length(_safe_pieces(self.why)) > LONGEST_WHOLE

    def triggers(self) -> list[str]:
        """List what its file states as a trigger, and the errors that it quotes."""
        found = [*self.keywords, *triggers.errors(f"{self.title}\n{self.why}")]
        if self.has_own_title and self.kind == "gotchas":
            found += triggers.subject(self.title)
        return list(dict.fromkeys(map(one_line, found)))

    def objected(self, objection: str, is_question: bool = False) -> "Lesson":
        return self._replace(objection=objection, is_question=is_question)


def in_file_order(lessons: Iterable[Lesson]) -> list[Lesson]:
    return sorted(lessons, key=lambda lesson: lesson.line)


def first_date(*texts: str) -> str:
    """Return the first date in `texts` that can mean only one day, or "" if there is none."""
    for text in texts:
        stamps = re.findall(r"(?<!\d)(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)(?!\d)", text[:300])
        spellings = ["-".join(stamp) for stamp in stamps]
        spellings.append(text.strip())
        for spelling in spellings:
            day = dates.read(spelling)
            if day:
                return day.isoformat()
    return ""


def with_label(label: str, text: str) -> str:
    """Put `label` before `text`, so that a problem does not read as advice."""
    if not label or not text:
        return text
    if label.lower() == "why":
        label = "Reason"  # `Why:` would start a field of the entry.
    label = re.sub(r"^[\W\d]+(?=\w)", "", label)
    needs_own_line = re.match(r"- |\d+\. |```", text)
    return f"{label}:\n{text}" if needs_own_line else f"{label}: {text}"


def combine_why(texts: Sequence[str], essential: int = 2) -> str:
    """Join as much of each text as fits in a Why.

    The first `essential` texts all get a share, and the others what is left.
    """
    texts = [text for text in texts if text]
    kept = []
    room = LONGEST_WHY - 10
    for at, text in enumerate(texts):
        owed = sum(min(len(later) + 1, _SHARE) for later in texts[at + 1 : essential])
        opening = "\n".join(_first_pieces(lines_and_fences(text), room - owed))
        if opening == "…":
            opening = "" if at else text
        if opening:
            kept.append(opening)
            room -= len(opening) + 1
    return "\n".join(kept)


def _safe_pieces(why: str) -> list[str]:
    """Split into lines of prose that the parser takes for no more than that, and whole fences."""
    rows = why.strip().split("\n")
    fenced = fences.find(rows)
    pieces = []
    code = []
    for at, row in enumerate(rows):
        if at + 1 in fenced.inside:
            code.append(row)
        elif at in fenced.inside:
            code.append(row)
            pieces.append("\n".join(code))
            code = []
        elif at in fenced.unclosed:
            pieces.append(_as_plain_line(re.sub("```+|~~~+", "", row)))
        elif row.strip():
            pieces.append(_as_plain_line(row.rstrip()))
    return pieces


def _as_plain_line(line: str) -> str:
    """Defuse what would read as a heading, a conflict marker, a comment or a field's label."""
    line = re.sub(r"^\s*(?:#+ +|[<>|]{7,}|[-*_=]{3,}$)", "", line)
    if "<!--" in line:
        line = re.sub("(`[^`]*`)|<!--", lambda match: match[1] or "`<!--`", line)
    if syntax.known_label(line):
        line = re.sub(r"\s*[:：]", " —", line, count=1)
    return line


def _first_pieces(pieces: list[str], room: int) -> list[str]:
    """Keep the first pieces that fit, and mark the cut. Only prose is cut in the middle."""
    if _length(pieces) <= room:
        return pieces
    kept: list[str] = []
    room -= len("\n…\n")
    for piece in pieces:
        if _is_code(piece) and len(piece) >= room:
            piece = CODE_LEFT_OUT
        if len(piece) >= room:
            if room > 100:
                return [*kept, shortened(piece, max(room - 2, 1))[:room]]
            break
        kept.append(piece)
        room -= len(piece) + 1
    while kept and kept[-1].endswith(COLONS):
        kept.pop()
    return [*kept, "…"]


def _length(pieces: list[str]) -> int:
    return sum(len(piece) + 1 for piece in pieces)


def _is_code(piece: str) -> bool:
    return "\n" in piece
