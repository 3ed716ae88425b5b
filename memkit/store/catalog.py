"""The entries of some memory files, numbered, for a ranking to choose among."""

from collections.abc import Container, Sequence
from functools import cache

from memkit.base.checkout import Checkout
from memkit.ledger.citations import covers
from memkit.ledger.entry import Entry
from memkit.search.corpus import Corpus
from memkit.store.index import MemoryFile


class Catalog:
    def __init__(
        self, checkout: Checkout, sources: Sequence[MemoryFile], scopes: Container[str] | None
    ) -> None:
        self._checkout = checkout
        self._places = [
            (source, number)
            for source in sources
            for number, scope in enumerate(source.index.scopes)
            if scopes is None or scope in scopes
        ]
        rows = [source.index.rows[number] for source, number in self._places]
        self.corpus = Corpus(rows, " ".join(source.index.spellings for source in sources))
        #: Not screened: a ranking may score an entry, and only a `Reader` gives it out.
        self.entry = cache(self._entry)

    def __len__(self) -> int:
        return len(self._places)

    def paths(self, at: int) -> list[str]:
        """What an entry cites, in Source and Apply when."""
        source, number = self._places[at]
        return source.index.paths[number].splitlines()

    def is_the_file(self, at: int, path: str, name: str) -> bool:
        """Whether a path that an entry cites means the project's file `name`."""
        return path == name or (name.endswith(f"/{path}") and not self._starts_at_root(path))

    def covers(self, at: int, path: str, name: str) -> bool:
        return covers(path, name) and covers(path, name, from_root=self._starts_at_root(path))

    def _starts_at_root(self, path: str) -> bool:
        """Then it means that one alone: `README.md` is not `docs/README.md`."""
        return self._checkout.has(path.partition("/")[0])

    def _entry(self, at: int) -> Entry:
        source, number = self._places[at]
        return source.entry(number)
