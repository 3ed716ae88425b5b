"""The two memory files, read together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from memkit import files
from memkit.errors import Refused, Unreadable
from memkit.ledger.entry import Document, Entry, fold
from memkit.ledger.parse import parse
from memkit.project import MEMORY, Project
from memkit.text import decode_loosely, decode_stored

if TYPE_CHECKING:
    from memkit.transaction import Draft

KINDS = ("decisions", "gotchas")
FILES = tuple(f"{MEMORY}/{kind}.md" for kind in KINDS)


class Store(NamedTuple):
    documents: dict[str, Document]
    #: What could not be read, or only in part.
    damage: tuple[Unreadable, ...] = ()

    @property
    def entries(self) -> list[Entry]:
        return [entry for document in self.documents.values() for entry in document.entries]


def file_of(kind: str) -> str:
    if kind not in KINDS:
        raise Refused("the kind must be decisions or gotchas")
    return f"{MEMORY}/{kind}.md"


def read(project: Project) -> Store:
    """For readers: everything that can be read, with the damage noted."""
    documents = {}
    damage = {}
    for file in FILES:
        data = b""
        try:
            data = files.read(project, file) or b""
            text = decode_stored(data, file)
        except Unreadable as error:
            damage[error.file] = error
            text = decode_loosely(data)
        documents[file] = parse(text, file)
    return Store(documents, tuple(damage.values()))


def checkout(draft: Draft) -> Store:
    """For writers: both files exactly, or a refusal."""
    return Store(
        {file: parse(decode_stored(draft.read(file) or b"", file), file) for file in FILES}
    )


def save(draft: Draft, document: Document) -> None:
    draft.write(document.file, document.text.encode())


def find(entries: Sequence[Entry], name: str) -> Entry:
    """The entry that `name` means: its id, its title, a prefix of its id, or its file:line."""
    wanted = fold(name)
    found = [entry for entry in entries if wanted in (entry.id, fold(entry.title))]
    found = found or [
        entry
        for entry in entries
        if entry.id.startswith(wanted) or f"/{entry.place}".endswith(f"/{wanted}")
    ]
    if not wanted or not found:
        raise Refused("no entry has that id or title; `memkit list` shows them all")
    if len(found) > 1:
        choices = ", ".join(f"{entry.id} ({entry.place})" for entry in found[:5])
        raise Refused(f"that is ambiguous: it fits {choices}; give a whole id, or a file:line")
    return found[0]
