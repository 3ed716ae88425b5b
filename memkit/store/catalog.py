"""The entries that one search chooses among, and looking them up in the index.

Nothing here parses an entry, so a hook that finds none to look at never loads the parser.
"""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, NamedTuple, cast

from memkit.base.layout import KINDS, Store
from memkit.search import words
from memkit.search.corpus import FEW_TEXTS, Corpus, Texts
from memkit.store.index import CITES, LIMITS, Index, IndexedFile, unpacked

#: Sorts after any character of a term.
_LAST_CHARACTER = "\U0010ffff"


class Outline(NamedTuple):
    """What the list of titles is sorted by."""

    at: int
    file: str
    date: str
    #: Its `Paths:`, from the root.
    globs: list[str]


class Catalog:
    """The entries of some memory files, in order. Throughout, `at` is an entry's place here."""

    def __init__(self, index: Index, names: Iterable[str], hidden: Collection[int] = ()) -> None:
        """`hidden` entries keep their places, but nothing finds or counts them."""
        self.index = index
        self.files = [index.files[name] for name in names if name in index.files]
        self._numbers = unpacked(b"".join(file.entries for file in self.files))
        sizes = (len(unpacked(file.entries)) for file in self.files)
        self._starts = list(accumulate(sizes, initial=0))
        #: From an entry's number in the index to its place.
        self._places = dict(zip(self._numbers, range(len(self._numbers)), strict=True))
        for at in hidden:
            del self._places[self._numbers[at]]
        self._extents: dict[int, list[list[int]]] = {}

    @classmethod
    def of(cls, index: Index, stores: Iterable[Store], kind: str | None = None) -> "Catalog":
        kinds = KINDS if kind is None else [kind]
        return cls(index, [store.file_of(one) for store in stores for one in kinds])

    def __len__(self) -> int:
        return len(self._places)

    def every(self) -> list[int]:
        return list(self._places.values())

    def without(self, hidden: Collection[int]) -> "Catalog":
        return Catalog(self.index, (file.name for file in self.files), hidden) if hidden else self

    def place(self, at: int) -> tuple[IndexedFile, int]:
        """Give an entry's file, and its position among that file's entries."""
        number = bisect_right(self._starts, at) - 1
        return self.files[number], at - self._starts[number]

    def extent(self, at: int) -> tuple[int, int, int]:
        """Give where an entry starts and ends in its file's text, and its first line."""
        file, position = self.place(at)
        if file.number not in self._extents:
            ((text,),) = self.index.select("SELECT places FROM files WHERE number = ?", file.number)
            self._extents[file.number] = json.loads(text)
        bounds, lines = self._extents[file.number]
        return bounds[position], bounds[position + 1], lines[position]

    def store(self, at: int) -> Store:
        return Store(self.place(at)[0].name.rpartition("/")[0])

    def of_stores(self, stores: Container[Store]) -> set[int]:
        found: set[int] = set()
        for number, file in enumerate(self.files):
            if Store(file.name.rpartition("/")[0]) in stores:
                found.update(range(self._starts[number], self._starts[number + 1]))
        return found

    @cached_property
    def corpus(self) -> Corpus:
        if len(self) > FEW_TEXTS:
            lengths = unpacked(b"".join(file.lengths for file in self.files))
            return _IndexedTexts(self.index, self.files, self._numbers, self._places, lengths)
        rows = self._rows("SELECT entry, row FROM texts WHERE entry IN ?", self._places)
        return Texts(dict(rows), partial(_spellings_of, self.index, self.files))

    def cued_by(self, text: str, kinds: Container[str]) -> list[int]:
        """List the entries that have a trigger of these kinds, both of whose cues are in `text`."""
        cues = {words.cue(word) for word in set(words.bare(text))}
        found = []
        for at, detail in self._with_keys(cues):
            kind, _, second_cue = detail.partition(" ")
            if kind in kinds and second_cue in cues:
                found.append(at)
        return list(dict.fromkeys(found))

    def citing(self, name: str, *, or_around: bool = True) -> dict[int, list[str]]:
        """Find the entries that may cite a file or a folder around it, with all that they cite."""
        pieces = ["", *name.split("/")] if or_around else name.split("/")[-1:]
        rows = self._with_keys({CITES + piece for piece in pieces})
        return {at: paths.split("\n") for at, paths in rows}

    def limited_to(self, names: Iterable[str]) -> list[int]:
        """List the entries whose `Paths:` line may take in one of these files."""
        keys = {LIMITS + piece for name in names for piece in ["", *name.split("/")]}
        return list(dict.fromkeys(at for at, _ in self._with_keys(keys)))

    def maybe_replaced(self) -> list[int]:
        """List the entries whose id stands on a `Replaces:` line of one of these files."""
        numbers = {file.number for file in self.files}
        rows = self._placed(self.index.select("SELECT * FROM replaced"))
        return list(dict.fromkeys(at for at, by_file in rows if by_file in numbers))

    def outside(self, scopes: Container[str]) -> list[int]:
        rows = self._placed(self.index.select("SELECT number, scope FROM entries"))
        return [at for at, scope in rows if scope not in scopes]

    def has_a_twin(self, entry_id: str) -> bool:
        """Tell whether several of its entries have this id."""
        rows = self.index.select("SELECT number, id FROM entries WHERE id = ?", entry_id)
        return len(self._placed(rows)) > 1

    def id_of(self, at: int) -> str:
        ((found,),) = self.index.select(
            "SELECT id FROM entries WHERE number = ?", self._numbers[at]
        )
        return str(found)

    def outlines(self) -> list[Outline]:
        found = []
        names = {file.number: file.name for file in self.files}
        query = "SELECT number, file, date, globs FROM entries"
        for number, file, date, globs in self.index.select(query):
            if number in self._places:
                found.append(Outline(self._places[number], names[file], date, globs.splitlines()))
        return found

    def _with_keys(self, keys: Collection[str]) -> list[tuple[int, str]]:
        return self._rows("SELECT entry, detail FROM keys WHERE key IN ?", keys)

    def _rows(self, query: str, values: Collection[object]) -> list[tuple[int, str]]:
        return self._placed(self.index.select_among(query, values))

    def _placed(self, rows: Iterable[tuple[int, Any]]) -> list[tuple[int, Any]]:
        """Keep the rows on our entries, in order, with each one's place for its number."""
        places = self._places
        return sorted((places[number], value) for number, value in rows if number in places)


def _spellings_of(index: Index, files: Sequence[IndexedFile]) -> str:
    numbers = [file.number for file in files]
    rows = index.select_among("SELECT words FROM spellings WHERE rowid IN ?", numbers)
    return " ".join(spelled for (spelled,) in rows)


class _IndexedTexts(Corpus):
    """A corpus too large to read whole. It asks the index, which may hold other entries too."""

    def __init__(
        self,
        index: Index,
        files: Sequence[IndexedFile],
        numbers: Sequence[int],
        places: Mapping[int, int],
        lengths: Sequence[int],
    ) -> None:
        total = sum(lengths)
        if len(places) < len(lengths):
            total = sum(lengths[at] for at in places.values())
        super().__init__(size=len(places), total_length=total)
        self._index = index
        self._files = {file.number for file in files}
        self._numbers = numbers
        self._places = places
        self.lengths = lengths
        self._rows: dict[int, str] = {}

    def row(self, at: int) -> str:
        if at not in self._rows:
            query = "SELECT row FROM texts WHERE entry = ?"
            ((self._rows[at],),) = self._index.select(query, self._numbers[at])
        return self._rows[at]

    def terms_holding(self, letters: str) -> set[str]:
        if letters.startswith(" "):
            terms = self._starting("term_list", letters[1:])
        else:
            rows = self._index.select("SELECT term FROM term_list WHERE instr(term, ?)", letters)
            terms = [term for (term,) in rows]
        return set(filter(self.occurrences, terms))

    def spellings_from(self, initial: str) -> list[str]:
        return self._starting("spelling_list", initial)

    def spelled(self, candidates: Collection[str]) -> list[str]:
        found = []
        rows = self._index.select_among(
            "SELECT term FROM spelling_list WHERE term IN ?", candidates
        )
        for (word,) in rows:
            files = self._index.select("SELECT rowid FROM spellings(?)", f'"{word}"')
            if any(file in self._files for (file,) in files):
                found.append(word)
        return found

    def _count(self, term: str) -> Mapping[int, int]:
        """Count a phrase as once in each text. A mention in a headline counts twice."""
        if " " in term:
            (row,) = self._index.select("SELECT group_concat(rowid) FROM terms(?)", f'"{term}"')
        else:
            (row,) = self._index.select(
                "SELECT group_concat(doc), group_concat(CASE col WHEN 'head' THEN doc END)"
                " FROM term_places WHERE term = ?",
                term,
            )
        numbers = json.loads(f"[{','.join(filter(None, row))}]")
        counts = Counter(map(self._places.get, numbers))
        counts.pop(None, 0)
        return cast("Mapping[int, int]", counts)

    def _starting(self, table: str, start: str) -> list[str]:
        query = f"SELECT term FROM {table} WHERE term >= ? AND term < ?"
        return [term for (term,) in self._index.select(query, start, start + _LAST_CHARACTER)]
