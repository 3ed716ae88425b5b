"""A store is a folder with the two memory files. A checkout may see several."""

from typing import NamedTuple

from memkit.base import files
from memkit.base.checkout import MEMORY, Checkout
from memkit.base.errors import Refused, Unreadable
from memkit.base.text import decode_loosely, decode_stored
from memkit.base.transaction import Draft
from memkit.ledger.entry import KINDS, Document, Entry
from memkit.ledger.parse import parse


class Contents(NamedTuple):
    """A store's files as they are stored. To show entries, use a `Reader`."""

    documents: dict[str, Document]
    #: What could not be read, or only in part.
    damage: tuple[Unreadable, ...] = ()

    @property
    def entries(self) -> list[Entry]:
        return [entry for document in self.documents.values() for entry in document.entries]


class Store(NamedTuple):
    folder: str
    #: Where it was copied from. Empty for a store that this repository writes.
    origin: str = ""
    read_only: bool = False

    @property
    def files(self) -> tuple[str, ...]:
        return tuple(map(self.file_of, KINDS))

    def file_of(self, kind: str) -> str:
        if kind not in KINDS:
            raise Refused("the kind must be decisions or gotchas")
        return f"{self.folder}/{kind}.md"

    def texts(self, checkout: Checkout) -> tuple[dict[str, str], tuple[Unreadable, ...]]:
        """By file, everything that can be read; and the damage."""
        texts = {}
        damage = {}
        for file in self.files:
            data = b""
            try:
                data = files.read(checkout, file) or b""
                texts[file] = decode_stored(data, file)
            except Unreadable as error:
                damage[error.file] = error
                texts[file] = decode_loosely(data)
        return texts, tuple(damage.values())

    def read(self, checkout: Checkout) -> Contents:
        texts, damage = self.texts(checkout)
        return Contents({file: parse(text, file) for file, text in texts.items()}, damage)

    def open(self, draft: Draft) -> Contents:
        """For writers: both files exactly, or a refusal."""
        texts = {file: decode_stored(draft.read(file) or b"", file) for file in self.files}
        return Contents({file: parse(text, file) for file, text in texts.items()})

    def save(self, draft: Draft, document: Document) -> None:
        if self.read_only:
            raise Refused(f"{self.folder} is a read-only copy; make the change in {self.origin}")
        draft.write(document.file, document.text.encode())


ROOT = Store(MEMORY)
