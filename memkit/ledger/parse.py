"""The only parser of memory files. It accepts any text and keeps every byte of it."""

from functools import lru_cache
from itertools import pairwise

from memkit.base.text import BOM, lines
from memkit.ledger import dates, fences, syntax
from memkit.ledger.entry import LABELS, WHY, Document, Entry, Field

#: By line index, the label that starts a field and the rest of that line.
_Labels = dict[int, tuple[str, str]]
#: An `Entry` from its title to its gap.
_Parts = tuple[str, str | None, str, str, tuple[Field, ...], str]


@lru_cache(4)  # A writer asks again for what it has just stored.
def parse(text: str, file: str = "", *, with_commented: bool = False) -> Document:
    """Cut a file into entries. Those that are commented out are text, unless `with_commented`."""
    rows = lines(text.removeprefix(BOM))
    fenced, open_fences = fences.find(rows)
    commented, open_comments = syntax.find_comments(rows, fenced)
    if with_commented:
        commented = {}
    literal = fenced.union(*commented.values())
    bounds = [at for at, row in enumerate(rows) if syntax.is_heading(row) and at not in literal]
    bounds.append(len(rows))
    entries = []
    for start, stop in pairwise(bounds):
        own_literal = own_comments = frozenset[int]()
        if literal:
            own_literal = frozenset(at - start for at in range(start, stop) if at in literal)
            own_comments = frozenset(at - start for at in range(start, stop) if at in commented)
        parts = _parts(tuple(rows[start:stop]), own_literal, own_comments)
        entries.append(Entry(file, start + 1, *parts))
    mark = BOM if text.startswith(BOM) else ""
    return Document(
        file=file,
        preamble=mark + "".join(rows[: bounds[0]]),
        entries=tuple(entries),
        open_fences=tuple(at + 1 for at in open_fences),
        open_comments=tuple(at + 1 for at in open_comments),
        commented=tuple(commented.values()),
    )


@lru_cache(2048)  # A change is read back before it is stored, and a gate reads several versions.
def _parts(
    rows: tuple[str, ...], literal: frozenset[int], comment_starts: frozenset[int]
) -> _Parts:
    return _EntryCutter(rows, literal, comment_starts).parts()


class _EntryCutter:
    """The lines from one heading to the next. Every position is an index into them."""

    def __init__(
        self, rows: tuple[str, ...], literal: frozenset[int], comment_starts: frozenset[int]
    ) -> None:
        self._rows = rows
        #: The lines in a fence or a commented-out entry, where nothing is a heading or a label.
        self._literal = literal
        #: The first line of each comment that holds an entry.
        self._comment_starts = comment_starts

    def parts(self) -> _Parts:
        labels = self._labels()
        last_known = 0
        for at, (label, _) in labels.items():
            if label in LABELS:
                last_known = at
        end = self._end(last_known + 1)
        heading = self._rows[0]
        title, stamp = syntax.split_heading(heading)
        day = dates.read(stamp)
        date = day.isoformat() if day else None
        return title, date, stamp, heading, self._fields(labels, end), "".join(self._rows[end:])

    def _labels(self) -> _Labels:
        labels = {}
        above = ""
        for at, row in enumerate(self._rows[1:], 1):
            if at in self._literal or not row.strip():
                continue
            found = syntax.known_label(row)
            # A line that ends in a colon introduces the next one, however that starts.
            if not found and not self._rows[at - 1].rstrip().endswith(":"):
                # A Why may quote a configuration file, and those often have `paths:`.
                found = None if above == WHY else syntax.paths_label(row)
                found = found or syntax.unknown_label(row)
            if found:
                labels[at] = found
                above = found[0]
        return labels

    def _end(self, tail: int) -> int:
        """Find where an entry's own lines end. `tail` is the line after its last known label."""
        end = tail
        while end < len(self._rows) and not self._interrupts_entry(end):
            end += 1
        while end > tail and not self._rows[end - 1].strip():
            end -= 1
        return end

    def _interrupts_entry(self, at: int) -> bool:
        if at in self._comment_starts:
            return True
        row = self._rows[at]
        if at in self._literal or row.isspace():
            return False
        if row.startswith(("#", "<")) and self._rows[at - 1].strip():
            # With no blank line above it, a title or a comment goes on with the field.
            return syntax.is_conflict_marker(row)
        return syntax.is_section_break(row) or syntax.is_conflict_marker(row)

    def _fields(self, labels: _Labels, end: int) -> tuple[Field, ...]:
        """Cut an entry's lines at its labels. Text ahead of the first one has the label ""."""
        if end == 1:
            return ()
        cuts = [at for at in labels if 1 < at < end]
        fields = []
        for first, stop in pairwise([1, *cuts, end]):
            label, opening = labels.get(first) or ("", self._rows[first])
            blank = None
            # Only Why has paragraphs. After another field, a paragraph stands under no label.
            if stop > first + 2 and label in LABELS and label != WHY:
                blank = self._paragraph_break(opening, first, stop)
            if blank is None:
                fields.append(self._field(label, opening, first, stop))
            else:
                fields.append(self._field(label, opening, first, blank))
                fields.append(self._field("", "", blank, stop))
        return tuple(fields)

    def _field(self, label: str, opening: str, first: int, stop: int) -> Field:
        """Make a field. `opening` is what follows the label on its first line."""
        if stop == first + 1:  # Most are one line, and the parser is on every hot path.
            return Field(label, opening.strip(), self._rows[first])
        value = [opening.rstrip()]
        for row in self._rows[first + 1 : stop]:
            value.append(row.rstrip())
        return Field(label, "\n".join(value).strip(), "".join(self._rows[first:stop]))

    def _paragraph_break(self, opening: str, first: int, stop: int) -> int | None:
        """Find a field's first blank line that has text both above and below it."""
        last_filled = first if opening.strip() else None
        for at in range(first + 1, stop):
            if at in self._literal or self._rows[at].strip():
                if last_filled is not None and at > last_filled + 1:
                    return last_filled + 1
                last_filled = at
        return None
