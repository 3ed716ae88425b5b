"""The copies of shared stores: their hash, their origin, and what is set aside in them."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from memkit.base import settings
from memkit.base.checkout import SETTINGS, SHARED
from memkit.base.errors import Refused
from memkit.base.layout import KINDS, Store
from memkit.base.settings import Pin
from memkit.base.text import digest, lines, normalised
from memkit.ledger import identity
from memkit.ledger.entry import Entry
from memkit.ledger.parse import parse
from memkit.store.project import Contents, Project, load

if TYPE_CHECKING:  # A reader has no need of the writer.
    from memkit.store.transaction import Draft


class Copy(NamedTuple):
    """A shared store's files, however damaged."""

    store: Store
    #: By kind.
    texts: dict[str, str]

    @classmethod
    def of(cls, store: Store, by_file: Mapping[str, str]) -> "Copy":
        """Pick a store's files out of some loaded texts."""
        return cls(store, {kind: by_file[store.file_of(kind)] for kind in KINDS})

    @classmethod
    def read(cls, draft: "Draft", name: str) -> "Copy":
        """Read a copy that may be replaced. Its text may be damaged, but it must be a file."""
        store = store_named(name)
        for file in store.files:
            draft.read(file)  # This refuses a symlink, which the loader would take for empty.
        return cls.of(store, load(draft, [store]).texts)

    @property
    def hash(self) -> str:
        return content_hash(self.texts)

    @property
    def entries(self) -> list[Entry]:
        by_file = {self.store.file_of(kind): text for kind, text in self.texts.items()}
        return Contents(by_file).entries


class Copies:
    """Applies the pins to the copies that a reader loads. Only a shared store loads the pins."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._loaded: dict[Store, Copy] = {}
        self._origins: dict[Store, str] = {}
        #: What has been left out so far.
        self.set_aside: list[Entry] = []
        self.warnings: list[str] = []

    def served(self, store: Store, texts: dict[str, str]) -> dict[str, str]:
        """Blank out the entries that are set aside, so that no ranking sees them."""
        if not store.read_only:
            return texts
        self._loaded[store] = Copy.of(store, texts)
        pin = self._pins.get(store)
        if not pin or not pin.set_aside:
            return texts
        return {file: self._blank_out(pin, text, file) for file, text in texts.items()}

    def with_origin(self, entry: Entry) -> Entry:
        """Mark a shared entry with the repository that it came from."""
        store = Store.of(entry.file)
        if store not in self._loaded:
            return entry
        if store not in self._origins:
            self._origins[store] = self._describe_origin(store)
        return entry._replace(origin=self._origins[store])

    def _describe_origin(self, store: Store) -> str:
        from memkit.guard import addresses  # noqa: PLC0415 - Only a shared entry has an address.

        if store not in self._pins:
            return "an unknown repository"
        pin = addresses.shown(self._pins[store])
        if pin.hash == self._loaded[store].hash:
            return pin.origin
        warning = f"the copy of {pin.name} is not the pinned one; `memkit validate` says more"
        self.warnings.append(warning)
        return f"{pin.origin}, but this copy has been changed"

    def _blank_out(self, pin: Pin, text: str, file: str) -> str:
        """Put blank lines in place of each entry that is set aside, so the rest keep theirs."""
        document = parse(text, file)
        parts = [document.preamble]
        for entry in document.entries:
            if is_set_aside(entry, pin):
                self.set_aside.append(entry)
                parts.append(document.newline * len(lines(entry.text)))
            else:
                parts.append(entry.text)
            parts.append(entry.gap)
        return "".join(parts)

    @cached_property
    def _pins(self) -> dict[Store, Pin]:
        """Read the pins. A mistake in another setting does not bring back what was set aside."""
        try:
            pins = settings.usable(self._project.read(SETTINGS) or b"").shared
        except Refused as error:
            self.warnings.append(f"{error}; until then, no shared entry is set aside")
            return {}
        return {store_named(pin.name): pin for pin in pins}


def store_named(name: str) -> Store:
    return Store(f"{SHARED}/{name}")


def is_set_aside(entry: Entry, pin: Pin) -> bool:
    return any(name in pin.set_aside for name in identity.names(entry))


def content_hash(texts: Mapping[str, str]) -> str:
    """Hash the text of each kind. What git and editors commonly do to spacing does not count."""
    evened = [_even_spacing(texts.get(kind, "")) for kind in KINDS]
    return "sha256:" + digest("\0".join(evened))


def _even_spacing(text: str) -> str:
    """Drop blank lines, spaces at the end of a line, and doubled spaces in a heading."""
    rows = []
    for line in normalised(text).split("\n"):
        row = line.rstrip(" \t")
        if row.startswith("## "):
            row = re.sub(" +", " ", row)
        if row:
            rows.append(f"{row}\n")
    return "".join(rows)
