"""Writing entries in canonical form, and changing documents with the least disturbance."""

import re
from collections.abc import Iterable, Mapping

from memkit.base.errors import Refused
from memkit.base.text import BOM, lines, newline_of, with_newlines
from memkit.ledger import syntax
from memkit.ledger.entry import LABELS, NAME_PATTERN, Document, Entry, Field
from memkit.ledger.parse import parse


def field(label: str, value: str) -> Field:
    """Make a field in canonical form. A code fence has to start on a line of its own."""
    first = value.partition("\n")[0]
    opens_backticks = first.startswith("```") and "`" not in first.lstrip("`")
    separator = "\n" if opens_backticks or first.startswith("~~~") else " "
    return Field(label, value, f"{label}:{separator}{value}".rstrip() + "\n")


def canonical(entry: Entry) -> Entry:
    """Lay an entry out as `note` writes it. An unknown field stays behind the one it followed."""
    ranked = []
    rank = -1
    for old in entry.fields:
        if old.label in LABELS:
            rank = LABELS.index(old.label)
            ranked.append((rank, field(old.label, old.value)))
        elif old.text.strip():
            ranked.append((rank, old._replace(text=with_newlines(old.text).rstrip() + "\n")))
    ranked.sort(key=lambda pair: pair[0])
    return entry._replace(
        heading=_heading(entry.title, entry.date or entry.stamp),
        fields=tuple(new for _, new in ranked),
    )


def restyled(entry: Entry, newline: str) -> Entry:
    """Give an entry these line endings, and read it again from its text."""
    text = with_newlines(ended(entry.text, "\n"), newline)
    return parse(text, entry.file).entries[0]._replace(line=entry.line)


def with_title(entry: Entry, title: str, stamp: str) -> Entry:
    heading = with_newlines(_heading(title, stamp), newline_of(entry.text))
    return entry._replace(title=title, stamp=stamp, heading=heading)


def with_value(entry: Entry, label: str, value: str) -> Entry:
    """Like `with_field`, for a field in canonical form."""
    return with_field(entry, field(label, value))


def with_field(entry: Entry, new: Field) -> Entry:
    """Set one field, or remove it if its value is empty. Every other line stays as it is."""
    if entry.value(new.label) == new.value:
        return entry
    newline = newline_of(entry.text)
    fields = []
    for old in entry.fields:
        if old.label != new.label:
            fields.append(old._replace(text=ended(old.text, newline)))
    if new.value:
        text = ended(with_newlines(new.text, newline), newline)
        fields.insert(_index_for(new.label, entry), new._replace(text=text))
    return entry._replace(heading=ended(entry.heading, newline), fields=tuple(fields))


def with_items(entry: Entry, label: str, items: Iterable[str]) -> Entry:
    """Add the ids or identities that a field lacks to its end. What it says already stays."""
    value = entry.value(label)
    present = re.findall(NAME_PATTERN, value)
    parts = [value] if value else []
    parts += [item for item in dict.fromkeys(items) if item not in present]
    return with_value(entry, label, ", ".join(parts))


def insert(document: Document, entry: Entry, at: int) -> Document:
    return insert_each(document, [(entry, at)])


def insert_each(document: Document, new: Iterable[tuple[Entry, int]]) -> Document:
    """Put each entry in turn ahead of the one then at its index, with a blank line on each side."""
    order = [(entry, False) for entry in document.entries]
    for entry, at in new:
        order.insert(at, (entry, True))
    newline = document.newline
    parts = [document.preamble]
    follows_new = False
    for entry, is_new in order:
        if is_new or follows_new:
            parts[-1] = _with_blank_line(parts[-1], newline)
        if is_new:
            parts.append(with_newlines(entry.text, newline))
        else:
            parts.append(entry.text + entry.gap)
        follows_new = is_new
    return _reparsed(document, "".join(parts), expected=[entry for entry, _ in order])


def replace(document: Document, old: Entry, new: Entry) -> Document:
    return revise(document, {old: new})


def remove(document: Document, doomed: Iterable[Entry]) -> Document:
    return revise(document, dict.fromkeys(doomed))


def revise(document: Document, changes: Mapping[Entry, Entry | None]) -> Document:
    """Replace entries. Drop those that map to None, with the blank lines that set them off.

    A section title or a comment after a dropped entry stays.
    """
    parts = [document.preamble]
    expected = []
    for old in document.entries:
        new = changes.get(old, old)
        if new:
            parts.append(new.text + old.gap)
            expected.append(new)
        else:
            parts.append(prose_in(old.gap))
    text = "".join(parts)
    last = document.entries[-1]
    if changes.get(last, last) is None and not last.gap.strip():
        text = without_blank_tail(text)
    return _reparsed(document, text, expected)


def prose_in(gap: str) -> str:
    """Strip a gap of the blank lines and the rule that end an entry, and return the rest."""
    rows = lines(gap)
    for at, row in enumerate(rows):
        is_rule = syntax.is_section_break(row) and not row.startswith(("#", "<"))
        if row.strip() and not is_rule:
            return "".join(rows[at:])
    return ""


def ended(text: str, newline: str) -> str:
    """End the last line of `text`, if it has no ending."""
    return text if text.endswith(("\n", "\r")) else text + newline


def without_blank_tail(text: str) -> str:
    rows = lines(text)
    while rows and not rows[-1].strip():
        rows.pop()
    return "".join(rows)


def _heading(title: str, stamp: str) -> str:
    return f"## {title}  <!-- {stamp} -->\n" if stamp else f"## {title}\n"


def _index_for(label: str, entry: Entry) -> int:
    """Choose a place for a field: the one that it has, or else the one that `LABELS` gives it."""
    present = [old.label for old in entry.fields]
    if label in present:
        return present.index(label)
    if label in LABELS:
        later = LABELS[LABELS.index(label) + 1 :]
        for at, other in enumerate(present):
            if other in later:
                return at
    return len(present)


def _with_blank_line(text: str, newline: str) -> str:
    """End `text` with a blank line, so that a heading can follow. An empty file needs none."""
    if not text.removeprefix(BOM):
        return text
    text = ended(text, newline)
    return text + newline if lines(text)[-1].strip() else text


def _reparsed(document: Document, text: str, expected: list[Entry]) -> Document:
    """Parse a document's new text. Refuse it unless it holds just the expected entries."""
    result = parse(text, document.file)
    if len(result.entries) != len(expected) or not all(map(_read_alike, result.entries, expected)):
        opened = document.open_fences + document.open_comments
        where = f"{document.file}:{min(opened)}" if opened else "it"
        raise Refused(
            f"the change would not read back as written; check the fences and comments in {where}"
        )
    return result


def _read_alike(one: Entry, other: Entry) -> bool:
    if (one.heading, one.fields) == (other.heading, other.fields):
        return one.title == other.title
    wordings = {(entry.title, with_newlines(entry.text).rstrip()) for entry in (one, other)}
    return len(wordings) == 1
