"""An entry, the document that holds it, and the id that names it."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, NotRequired, TypedDict

from memkit.base.layout import ROOT_NAME, kind_of, store_name
from memkit.base.text import digest, lines, newline_of, one_line

MAX_ENTRY_BYTES = 16 * 1024

WHY = "Why"
APPLY_WHEN = "Apply when"
SOURCE = "Source"
SCOPE = "Scope"
#: Older entries may use this label for prose, so it counts only before a list of globs.
PATHS = "Paths"
IDENTITY = "Identity"
REPLACES = "Replaces"
VERIFIED = "Verified"
REVIEWED = "Reviewed"

REQUIRED = (WHY, APPLY_WHEN, SOURCE)
#: Only memkit writes these.
RESERVED = (IDENTITY, REPLACES, VERIFIED, REVIEWED)
#: Every known label, in the order in which memkit writes them.
LABELS = (*REQUIRED, SCOPE, *RESERVED)

ID_PATTERN = r"\b[0-9a-f]{8}\b"
IDENTITY_PATTERN = r"\b[0-9a-f]{12}\b"
#: An id or an identity.
NAME_PATTERN = f"{ID_PATTERN}|{IDENTITY_PATTERN}"
#: One item of a `Paths:` line. It needs backticks if it has a space or a comma.
_GLOB = r"`([^`\n]+)`|((?:\{[^\s{}]*\}|[^\s,;`])+)"


class Field(NamedTuple):
    """A label with its value, such as `Why: ...`."""

    #: One of LABELS, an unknown label as written, or "" for text under no label.
    label: str
    value: str
    #: The field's lines exactly as stored.
    text: str


class Key(NamedTuple):
    """What makes two entries the same lesson. Both parts are folded."""

    scope: str
    title: str

    def id_in(self, store: str) -> str:
        """Compute the id that an entry with this key has in `store`."""
        named = f"{self.scope}\n{self.title}"
        if store != ROOT_NAME:
            named = f"{store}\n{named}"
        return digest(named)[:8]


class UnplacedJson(TypedDict):
    id: str
    kind: str
    title: str
    date: str | None
    why: str
    apply_when: str
    source: str
    scope: NotRequired[str]
    paths: NotRequired[list[str]]
    verified: NotRequired[str]
    reviewed: NotRequired[str]
    other: NotRequired[str]


class EntryJson(UnplacedJson):
    file: str
    line: int
    store: str
    origin: NotRequired[str]
    replaces: NotRequired[list[str]]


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
    #: Set in a stand-in for an entry that the guard keeps back.
    withheld_id: str = ""
    #: Where a shared entry was copied from. A `Reader` sets it.
    origin: str = ""

    @property
    def id(self) -> str:
        return self.withheld_id or self.key.id_in(self.store)

    @property
    def store(self) -> str:
        """`.` for the root, a package's folder, or `shared/NAME`."""
        return store_name(self.file)

    @property
    def key(self) -> Key:
        return Key(fold(self.scope), fold(self.title))

    @property
    def kind(self) -> str:
        return kind_of(self.file)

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
    def paths(self) -> list[str]:
        """The globs to which its hints are limited, as they are stored."""
        return globs_in(self.value(PATHS))

    @property
    def replaces(self) -> tuple[str, ...]:
        """The ids of the entries whose place it took, and of those that they had replaced."""
        return self._names_in(REPLACES, ID_PATTERN)

    @property
    def replaced_names(self) -> tuple[str, ...]:
        """The same ids, and the identities of those entries."""
        return self._names_in(REPLACES, NAME_PATTERN)

    @property
    def identities(self) -> tuple[str, ...]:
        """What its `Identity:` line lists. `identity.of` also knows the implied ones."""
        return self._names_in(IDENTITY, IDENTITY_PATTERN)

    @property
    def verified(self) -> str:
        return self.value(VERIFIED)

    @property
    def reviewed(self) -> str:
        return self.value(REVIEWED)

    @property
    def other(self) -> str:
        """The lines under no label or an unknown one, and any that has words among its ids."""
        texts = []
        for field in self.fields:
            has_words = field.label in (IDENTITY, REPLACES) and not is_list_of_names(field.value)
            is_known = field.label in LABELS or (field.label == PATHS and self.paths)
            if has_words or not is_known:
                texts.append(field.text.strip())
        return "\n".join(texts).strip()

    @property
    def evidence(self) -> str:
        """Whether its checks were "run" by memkit or only "claimed"; else "none"."""
        if not self.verified:
            return "none"
        return "run" if self.verified.startswith("run ") else "claimed"

    @property
    def text(self) -> str:
        """The entry exactly as stored."""
        return self.heading + "".join([field.text for field in self.fields])

    @property
    def lines_taken(self) -> int:
        """Its lines in a file, with the blank one ahead of it."""
        return len(lines(self.text)) + 1

    @property
    def is_too_large(self) -> bool:
        return len(self.text.replace("\r\n", "\n").encode(errors="replace")) > MAX_ENTRY_BYTES

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def label(self) -> str:
        """The line above an entry that is shown: its id, its place, and any shared origin."""
        origin = f" (from {self.origin})" if self.origin else ""
        return f"[{self.id}] {self.place}{origin}"

    def value(self, label: str) -> str:
        """Read a field's value. A doubled field gives both, so that neither is hidden."""
        values = [field.value for field in self.fields if field.label == label]
        return "\n".join(values).strip() if values else ""

    def as_json(self) -> EntryJson:
        data: EntryJson = {
            "id": self.id,
            "kind": self.kind,
            "title": self.title,
            "date": self.date,
            "why": self.why,
            "apply_when": self.apply_when,
            "source": self.source,
            "file": self.file,
            "line": self.line,
            "store": self.store,
        }
        for key in ("scope", "verified", "reviewed", "other", "origin"):
            value = getattr(self, key)
            if value:
                data[key] = value
        if self.paths:
            data["paths"] = self.paths
        if self.replaces:
            data["replaces"] = list(self.replaces)
        return data

    def _names_in(self, label: str, pattern: str) -> tuple[str, ...]:
        """List the ids or identities in a field, each once."""
        value = self.value(label)
        if not value:
            return ()
        return tuple(dict.fromkeys(re.findall(pattern, value)))


class Document(NamedTuple):
    """A parsed file. `text` gives back exactly what was parsed."""

    file: str
    preamble: str
    entries: tuple[Entry, ...]
    #: The lines on which a code fence opens and never closes.
    open_fences: tuple[int, ...] = ()
    #: The same for an HTML comment.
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
        if not self.entries:
            return len(lines(self.preamble))
        last = self.entries[-1]
        return last.line - 1 + len(lines(last.text + last.gap))


def fold(text: str) -> str:
    """Even out case, Unicode form and spacing. Punctuation stays: `C` is not `C++`."""
    if text.isascii():
        return one_line(text.lower())
    lowered = unicodedata.normalize("NFKC", text).casefold()
    return one_line(unicodedata.normalize("NFKC", lowered))


def is_list_of_names(text: str) -> bool:
    """Say whether `text` holds no word but ids and identities."""
    return not re.search(r"[^\W_]", re.sub(NAME_PATTERN, "", text))


def globs_in(text: str) -> list[str]:
    """Read a list of globs as people type one. Return none if the text is a sentence."""
    if not text:
        return []
    text = re.sub(r"(?m)^\s*[-*] ", "", text).strip()  # The bullets of a list.
    if re.fullmatch(r"(?s)\[\s*[\"'].*\]", text):
        text = text[1:-1]
    found = [(ticked or bare).strip("\"'") for ticked, bare in re.findall(_GLOB, text)]
    outline = re.sub(_GLOB, "x", text)
    has_only_spaces_between = re.search(r"x[^\S\n]+x", outline)
    if "`" in outline or (has_only_spaces_between and not all(map(_is_plainly_a_glob, found))):
        return []
    return found


def _is_plainly_a_glob(text: str) -> bool:
    return "*" in text or text.endswith("/") or bool(re.search(r"/.*\.\w", text))


def as_glob_list(globs: Sequence[str]) -> str:
    return ", ".join(glob if globs_in(glob) == [glob] else f"`{glob}`" for glob in globs)
