"""An entry, the document that holds it, and the id that names it."""

from __future__ import annotations

import unicodedata
from typing import Any, NamedTuple

from memkit.text import lines, newline_of, one_line

MAX_ENTRY_BYTES = 16 * 1024

WHY, APPLY_WHEN, SOURCE = REQUIRED = ("Why", "Apply when", "Source")
SCOPE = "Scope"
#: Only memkit writes these.
VERIFIED, REVIEWED = RESERVED = ("Verified", "Reviewed")
#: Every known label, in the order in which memkit writes them.
LABELS = (*REQUIRED, SCOPE, *RESERVED)


class Field(NamedTuple):
    #: One of LABELS, an unknown label as written, or "" for text under no label.
    label: str
    value: str
    #: The field's lines exactly as stored.
    text: str


class Entry(NamedTuple):
    """One lesson or decision."""

    file: str
    line: int
    title: str
    #: In ISO form; None if it is missing or cannot be read.
    date: str | None
    #: What the comment at the end of the heading says, whether or not it is a date.
    stamp: str
    heading: str
    fields: tuple[Field, ...]
    #: What follows the entry and is no part of it: blank lines, a rule, a section title.
    gap: str = ""

    @property
    def id(self) -> str:
        import hashlib

        return hashlib.sha256("\n".join(self.key).encode(errors="replace")).hexdigest()[:8]

    @property
    def key(self) -> tuple[str, str]:
        """What makes two entries the same lesson."""
        return fold(self.scope), fold(self.title)

    @property
    def kind(self) -> str:
        return self.file.rpartition("/")[2].removesuffix(".md")

    @property
    def why(self) -> str:
        return self.value(WHY)

    @property
    def apply_when(self) -> str:
        return self.value(APPLY_WHEN)

    @property
    def source(self) -> str:
        return self.value(SOURCE)

    @property
    def scope(self) -> str:
        return self.value(SCOPE)

    @property
    def evidence(self) -> str:
        """Whether its checks were "run" by memkit or only "claimed"; else "none"."""
        verified = self.value(VERIFIED)
        return "run" if verified.startswith("run ") else "claimed" if verified else "none"

    @property
    def text(self) -> str:
        """The entry exactly as stored."""
        return self.heading + "".join(field.text for field in self.fields)

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def value(self, label: str) -> str:
        """A field's value. A doubled field gives both, so that neither is hidden."""
        return "\n".join(field.value for field in self.fields if field.label == label).strip()

    def as_json(self) -> dict[str, Any]:
        optional = {label.lower(): self.value(label) for label in (SCOPE, *RESERVED)}
        optional["other"] = "\n".join(
            field.text.strip() for field in self.fields if field.label not in LABELS
        ).strip()
        return {
            "id": self.id,
            "kind": self.kind,
            "title": self.title,
            "date": self.date,
            "why": self.why,
            "apply_when": self.apply_when,
            "source": self.source,
            "file": self.file,
            "line": self.line,
        } | {key: value for key, value in optional.items() if value}


class Document(NamedTuple):
    """A parsed file. `text` gives back exactly what was parsed."""

    file: str
    preamble: str
    entries: tuple[Entry, ...]
    #: The lines on which a code fence opens and never closes.
    open_fences: tuple[int, ...] = ()
    open_comments: tuple[int, ...] = ()
    #: The indexes of the lines of each comment that holds an entry.
    commented: tuple[range, ...] = ()

    @property
    def text(self) -> str:
        return self.preamble + "".join(entry.text + entry.gap for entry in self.entries)

    @property
    def newline(self) -> str:
        return newline_of(self.text)

    @property
    def line_count(self) -> int:
        return len(lines(self.text))


def fold(text: str) -> str:
    """Even out case, Unicode form and spacing. Punctuation stays: `C` is not `C++`."""
    return one_line(unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()))
