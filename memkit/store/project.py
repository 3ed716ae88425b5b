"""The one object that stands for a project, and the one loader of its stores."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Protocol

from memkit.base import files
from memkit.base.checkout import SETTINGS, Checkout
from memkit.base.errors import Unreadable
from memkit.base.layout import Store
from memkit.base.settings import Settings
from memkit.base.text import decode_loosely, decode_stored
from memkit.guard.screen import Screen
from memkit.ledger.entry import Document, Entry
from memkit.ledger.parse import parse
from memkit.store import stores


class FileSource(Protocol):
    """A `Project`, a `Snapshot`, a `Draft` or an `Index`."""

    def read(self, name: str) -> bytes | None: ...


class Contents:
    """Memory files as they are stored, parsed on first use. To show entries, use a `Reader`."""

    def __init__(self, texts: dict[str, str], damage: Iterable[Unreadable] = ()) -> None:
        #: By file. A missing file is empty.
        self.texts = texts
        #: What could not be read, or only in part.
        self.damage = tuple(damage)

    @cached_property
    def documents(self) -> dict[str, Document]:
        return {file: parse(text, file) for file, text in self.texts.items()}

    @property
    def entries(self) -> list[Entry]:
        entries: list[Entry] = []
        for document in self.documents.values():
            entries += document.entries
        return entries


class Project(Checkout):
    """A checkout with its settings, its screen, its git and its stores.

    Each answer is read from disk when it is asked for, so a project may be kept for any time.
    """

    def __init__(self, root: files.AnyPath, drafted: Mapping[str, bytes | None] = {}) -> None:
        """`drafted` has the contents that some files are taken to have, for a trial."""
        super().__init__(root)
        self.drafted = drafted

    def read(self, name: str) -> bytes | None:
        """Read a file of the working tree. Return None if there is none."""
        return self.drafted[name] if name in self.drafted else files.read(self, name)

    @property
    def settings(self) -> Settings:
        """Read the settings. A mistake in them raises `Unreadable`."""
        return Settings.parse(self.read(SETTINGS))

    @property
    def screen(self) -> Screen:
        """Give the guard, with the findings that this project allows."""
        return Screen(self.settings.allow)

    def stores(self) -> list[Store]:
        """List the root's store, the packages' by name, and the shared ones. This runs git."""
        return stores.every(self)

    def load(self, only: Iterable[Store] | None = None) -> Contents:
        """Read these stores, or all of them, from the working tree."""
        return load(self, self.stores() if only is None else only)


def load(source: FileSource, chosen: Iterable[Store]) -> Contents:
    """Read the memory files of these stores."""
    names: list[str] = []
    for store in chosen:
        names += store.files
    return load_files(source, names)


def load_files(source: FileSource, names: Iterable[str]) -> Contents:
    """Read as much of each file as is legible, and record the damage."""
    texts = {}
    damage = {}
    for file in names:
        data = b""
        try:
            data = source.read(file) or b""
            texts[file] = decode_stored(data, file)
        except Unreadable as error:
            damage[error.file] = error
            texts[file] = decode_loosely(data)
    return Contents(texts, damage.values())
