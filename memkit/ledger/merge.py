"""A three-way merge of a memory file, entry by entry and field by field."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from memkit.errors import Refused
from memkit.ledger import edit, pairing
from memkit.ledger.conflicts import Block
from memkit.ledger.entry import REQUIRED, REVIEWED, VERIFIED, Document, Entry, Field
from memkit.ledger.parse import parse
from memkit.text import BOM, newline_of, normalised, with_newlines

T = TypeVar("T")
Name = TypeVar("Name", bound=Hashable)
#: Merges base, ours and theirs by line; None if they conflict.
LineMerge = Callable[[str, str, str], str | None]


class Merged(NamedTuple):
    text: str
    conflicts: list[Block]


class _Piece(NamedTuple):
    """An entry, or prose between entries, and the blank lines or rule that follow it."""

    text: str
    spacing: str
    entry: Entry | None = None
    is_last: bool = False


class _Disagreement(Exception):
    pass


def merge(base: str, ours: str, theirs: str, by_line: LineMerge, marker_size: int = 7) -> Merged:
    """Raises `Refused` for files too damaged to merge by entry."""
    if ours == base or theirs in (base, ours):
        return Merged(theirs if ours == base else ours, [])
    texts = (base, ours, theirs)
    documents = [parse(normalised(text)) for text in texts]
    old, mine, other = (_pieces(document, documents[0]) for document in documents)
    _join_namesakes(old, mine, other)
    sections = {name for name, piece in (mine | other).items() if not piece.entry}
    pieces: list[_Piece] = []
    conflicts: list[Block] = []
    for name in _order(list(old), list(mine), list(other), sections):
        sides = old.get(name), mine.get(name), other.get(name)
        try:
            piece = _merge_piece(*sides, by_line)
        except _Disagreement:
            conflicts.append(_conflict(*sides, number=len(conflicts) + 1))
            piece = _Piece(conflicts[-1].text(marker_size), "", is_last=True)
        if piece:
            pieces.append(piece)
    text = _joined(pieces)
    expected = [piece.entry.title for piece in pieces if piece.entry]
    if not conflicts and [entry.title for entry in parse(text).entries] != expected:
        raise Refused("a code fence is left open, so the entries would run together")
    mark = BOM if _changed(*(text.startswith(BOM) for text in texts)) else ""
    # A side that emptied the file has no say in its line endings.
    newline = _changed(*(newline_of(version or base or ours or theirs) for version in texts))
    return Merged(mark + with_newlines(text, newline), conflicts)


def _changed(base: T, ours: T, theirs: T) -> T:
    """The side that changed, or ours if both did."""
    return theirs if ours == base else ours


def _agreed(base: T, ours: T, theirs: T) -> T:
    if len({base, ours, theirs}) == 3:
        raise _Disagreement
    return _changed(base, ours, theirs)


def _pieces(document: Document, base: Document) -> dict[Hashable, _Piece]:
    """A document's pieces, under names that are the same in all three versions."""
    origins = {new: old for old, new in pairing.pair(base.entries, document.entries).items()}
    pieces: dict[Hashable, _Piece] = {}
    seen: Counter[Hashable] = Counter()

    def add(name: Hashable, whole: str, entry: Entry | None = None) -> None:
        text = entry.text if entry else edit.without_blank_tail(whole)
        if text:
            seen[name] += 1
            pieces[name, seen[name]] = _Piece(edit.ended(text, "\n"), whole[len(text) :], entry)

    add("preamble", document.preamble)
    for at, entry in enumerate(document.entries):
        prose = edit.prose_in(entry.gap)
        add(origins.get(at, entry.key), entry.text + entry.gap.removesuffix(prose), entry)
        add(prose.partition("\n")[0], prose)
    for name in list(pieces)[-1:]:
        pieces[name] = pieces[name]._replace(is_last=True)
    return pieces


def _join_namesakes(*versions: dict[Hashable, _Piece]) -> None:
    """A new title that the other side gave to a new entry counts as added by both."""
    base, *sides = versions
    for renamer, adder in (sides, sides[::-1]):
        added = {p.entry.key: name for name, p in adder.items() if p.entry and name not in base}
        for name, piece in list(renamer.items()):
            namesake = added.get(piece.entry.key) if piece.entry and name in base else None
            if namesake and namesake not in renamer:
                renamed = {
                    namesake if key == name else key: value for key, value in renamer.items()
                }
                renamer.clear()
                renamer.update(renamed)


def _order(
    base: Sequence[Name],
    ours: Sequence[Name],
    theirs: Sequence[Name],
    sections: Container[Name] = (),
) -> list[Name]:
    """One side's order, with what only the other has put after what it followed there."""
    old = set(base)
    everywhere = old.intersection(ours, theirs)
    was, mine, other = ([n for n in side if n in everywhere] for side in (base, ours, theirs))
    leader, follower = (theirs, ours) if mine == was != other else (ours, theirs)
    order, at = list(leader), 0
    for name in follower:
        if name in order:
            at = order.index(name) + 1
            continue
        is_preamble = name == ("preamble", 1)
        while not is_preamble and at < len(order) and order[at] not in follower:
            if order[at] in sections and order[at] != ("preamble", 1):
                break  # An entry stays in the section that it was put in.
            at += 1
        order.insert(at, name)
        at += 1
    return order


def _merge_piece(
    base: _Piece | None, ours: _Piece | None, theirs: _Piece | None, by_line: LineMerge
) -> _Piece | None:
    if not ours or not theirs:
        survivor = ours or theirs
        if base and survivor and _substance(survivor) != _substance(base):
            raise _Disagreement  # Edited here, removed there.
        return None if base else survivor
    if theirs.text in (ours.text, base and base.text):
        return ours
    if base and ours.text == base.text:
        return theirs
    if ours.entry and theirs.entry:
        entry = _merge_entry(base.entry if base else None, ours.entry, theirs.entry)
        return ours._replace(text=edit.ended(entry.text, "\n"), entry=entry)
    text = by_line(base.text if base else "", ours.text, theirs.text)
    if text is None:
        raise _Disagreement
    return ours._replace(text=text)


def _substance(piece: _Piece) -> str:
    return pairing.substance(piece.entry) if piece.entry else piece.text


def _merge_entry(base: Entry | None, ours: Entry, theirs: Entry) -> Entry:
    if base is None:  # Both added it. On different days is no disagreement.
        title, stamp = ours.title, ours.stamp or theirs.stamp
    else:
        title = _agreed(base.title, ours.title, theirs.title)
        stamp = _agreed(*(side.date or side.stamp for side in (base, ours, theirs)))
    is_as_ours = (title, stamp) in ((ours.title, ours.stamp), (ours.title, ours.date))
    entry = ours if is_as_ours else edit.with_title(ours, title, stamp)
    old, mine, other = (_fields(side) for side in (base, ours, theirs))
    fields = {}
    for name in _order(list(old), list(mine), list(other)):
        if field := _merge_field(old.get(name), mine.get(name), other.get(name)):
            fields[name] = field._replace(text=edit.ended(field.text, "\n"))
    if (VERIFIED, 1) in fields:
        witness = mine if mine.get((VERIFIED, 1)) == fields[VERIFIED, 1] else other
        if _lesson(witness) != _lesson(fields):  # The evidence was for other words.
            del fields[VERIFIED, 1]
    return entry._replace(fields=tuple(fields.values()))


def _fields(entry: Entry | None) -> dict[tuple[str, int], Field]:
    seen: Counter[str] = Counter()
    fields = {}
    for field in entry.fields if entry else ():
        if field.text.strip():
            seen[field.label] += 1
            fields[field.label, seen[field.label]] = field._replace(
                text=edit.ended(field.text, "\n")
            )
    return fields


def _lesson(fields: Mapping[tuple[str, int], Field]) -> list[str]:
    return [field.value for field in fields.values() if field.label in REQUIRED]


def _merge_field(base: Field | None, ours: Field | None, theirs: Field | None) -> Field | None:
    values = [field.value if field else None for field in (base, ours, theirs)]
    if ours and theirs and len(set(values)) == 3:
        if ours.label == REVIEWED:  # Two people who keep an entry agree.
            reviews = sorted({*ours.value.split(", "), *theirs.value.split(", ")})
            return edit.field(REVIEWED, ", ".join(reviews))
        if ours.label == VERIFIED:
            return ours
    value = _agreed(*values)
    if values[1] == values[2]:
        return _changed(base, ours, theirs)
    return ours if value == values[1] else theirs


def _conflict(*sides: _Piece | None, number: int) -> Block:
    _, ours, theirs = sides
    entries = [side.entry for side in (ours, theirs) if side and side.entry]
    name = entries[0].id if entries else f"text{number}"
    return Block(name, ours.text if ours else "", theirs.text if theirs else "")


def _joined(pieces: list[_Piece]) -> str:
    """What was last needs a blank line if it no longer is, and the other way round."""
    parts = []
    for piece in pieces[:-1]:
        parts.append(piece.text + (piece.spacing or ("\n" if piece.is_last else "")))
    for piece in pieces[-1:]:
        parts.append(piece.text + (piece.spacing if piece.is_last else ""))
    return "".join(edit.ended(part, "\n") for part in parts)
