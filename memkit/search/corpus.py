"""Where terms stand in a set of texts, and what BM25 makes of it.

Each text is searched as a row: its terms with spaces around them, in sections. A term is a stem,
the whole form of a compound, or two stems with a space between them.
"""

import math
from abc import ABC, abstractmethod
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from memkit.search import words
from memkit.search.words import RARE, usual_share

#: BM25's k1 and b.
_SATURATION = 1.2
_LENGTH_BIAS = 0.7
#: Rarity is reckoned as if the store also held this many entries from projects at large. That
#: keeps it sane in a store of three.
_IMAGINED_ENTRIES = 40
#: Up to so many texts, all are read. Of more, only those with the best rough scores are.
FEW_TEXTS = 400


class Text(NamedTuple):
    """The sections of a row. The author chose the first two to stand for it, so they count more."""

    title: str
    triggers: str
    body: str
    source: str = ""


def row(text: Text) -> str:
    """Write a text as it is searched: for each section its stems in order, a bar, its wholes."""
    sections = []
    for section in text:
        stems: list[str] = []
        wholes: list[str] = []
        for token in section.split():
            token_stems, token_wholes = words.terms(token)
            stems += token_stems
            wholes += token_wholes
        sections.append(" ".join(["", *stems, "|", *wholes, ""]))
    return "\t".join(sections)


def spellings(texts: Iterable[Text]) -> set[str]:
    """Collect every word as the texts spell it, and most compounds, for correcting typos."""
    tokens: set[str] = set()
    for text in texts:
        for section in text:
            tokens.update(section.split())
    return words.spellings(tokens)


class Corpus(ABC):
    """Some texts, each known by a number, `at`. Of two that rank alike, the lower comes first."""

    #: By `at`, the length of each text's row.
    lengths: Mapping[int, int] | Sequence[int]

    def __init__(self, *, size: int, total_length: int) -> None:
        self._size = size
        self._average_length = total_length / max(size, 1)
        self._occurrences: dict[str, Mapping[int, int]] = {}
        self._rarities: dict[str, float] = {}

    def __len__(self) -> int:
        return self._size

    @abstractmethod
    def row(self, at: int) -> str: ...

    @abstractmethod
    def terms_holding(self, letters: str) -> set[str]:
        """Find the terms that hold `letters`. A leading space in `letters` marks a term's start."""

    @abstractmethod
    def spellings_from(self, initial: str) -> list[str]:
        """List the texts' `spellings` that start with a letter, and perhaps other words too."""

    @abstractmethod
    def spelled(self, candidates: Collection[str]) -> list[str]:
        """Keep the words that are among the texts' `spellings`."""

    @abstractmethod
    def _count(self, term: str) -> Mapping[int, int]: ...

    def occurrences(self, term: str) -> Mapping[int, int]:
        """Find the texts that have a term, each with a rough count of its mentions."""
        if term not in self._occurrences:
            self._occurrences[term] = self._count(term)
        return self._occurrences[term]

    def rarity(self, term: str) -> float:
        """Return the inverse document frequency, scaled so that a word in one text has 1."""
        if term not in self._rarities:
            share = min(map(usual_share, term.split()))
            holders = max(len(self.occurrences(term)), 1)
            self._rarities[term] = self._idf(holders, share) / self._idf(1, RARE)
        return self._rarities[term]

    def sections(self, at: int) -> Text:
        """Return the sections of a text's row, in which ` term ` can be looked for."""
        return Text(*self.row(at).split("\t"))

    def length(self, at: int) -> int:
        """Count a text's terms, without those of its source."""
        without_source = self.row(at).rpartition("\t")[0]
        return without_source.count(" ")

    def in_headline(self, term: str, at: int) -> bool:
        """Tell whether a term that the text has is in its title or its triggers."""
        text_row = self.row(at)
        sections_before = text_row.count("\t", 0, text_row.find(f" {term} "))
        return sections_before < 2

    def strength(self, term: str, at: int) -> float:
        """Return BM25's term frequency: about 1 for a single mention, and never above 2.2."""
        times = len(_offsets(self.row(at), f" {term} ")) + self.in_headline(term, at)
        length = self.lengths[at] / self._average_length
        damping = _SATURATION * (1 - _LENGTH_BIAS + _LENGTH_BIAS * length)
        return times * (_SATURATION + 1) / (times + damping)

    def rough_scores(self, worths: Mapping[str, float]) -> dict[int, float]:
        """Add up each term's worth times its `strength`, without reading any row.

        This runs for every text that has any of the terms, so it is written for speed.
        """
        scores: dict[int, float] = defaultdict(float)
        lengths = self.lengths
        least = _SATURATION * (1 - _LENGTH_BIAS)
        growth = _SATURATION * _LENGTH_BIAS / self._average_length
        for term, worth in worths.items():
            most = worth * (_SATURATION + 1)
            for at, times in self.occurrences(term).items():
                scores[at] += most * times / (times + least + growth * lengths[at])
        return scores

    def _idf(self, holders: int, share: float) -> float:
        return math.log((len(self) + _IMAGINED_ENTRIES) / (holders + _IMAGINED_ENTRIES * share))


class Texts(Corpus):
    """A corpus that is small enough to hold in memory, and to look through for each term."""

    def __init__(self, rows: Mapping[int, str], read_spellings: Callable[[], str]) -> None:
        """`read_spellings` gives the texts' `spellings`, with spaces between them."""
        self._joined = "".join(rows.values())
        super().__init__(size=len(rows), total_length=len(self._joined))
        self.lengths = {at: len(text_row) for at, text_row in rows.items()}
        self._rows = rows
        self._order = list(rows)
        self._row_ends = list(accumulate(self.lengths.values()))
        self._read_spellings = read_spellings

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "Texts":
        return cls(dict(enumerate(map(row, texts))), lambda: " ".join(spellings(texts)))

    def row(self, at: int) -> str:
        return self._rows[at]

    def terms_holding(self, letters: str) -> set[str]:
        terms = set()
        for offset in _offsets(self._joined, letters):
            start = self._joined.rfind(" ", 0, offset + 1) + 1
            end = self._joined.find(" ", offset + 1)
            terms.add(self._joined[start:end])
        return terms

    def spellings_from(self, initial: str) -> list[str]:
        return [word for word in self._spellings if word[0] == initial]

    def spelled(self, candidates: Collection[str]) -> list[str]:
        return [word for word in candidates if word in self._spellings]

    @cached_property
    def _spellings(self) -> set[str]:
        return set(self._read_spellings().split())

    def _count(self, term: str) -> Mapping[int, int]:
        offsets = _offsets(self._joined, f" {term} ")
        return Counter([self._order[bisect_right(self._row_ends, offset)] for offset in offsets])


def best(scores: Mapping[int, float], most: int) -> list[int]:
    """List the texts with the highest scores, the highest first."""
    in_order = sorted(scores)
    in_order.sort(key=scores.__getitem__, reverse=True)
    return in_order[:most]


def _offsets(text: str, letters: str) -> list[int]:
    offsets = []
    offset = text.find(letters)
    while offset >= 0:
        offsets.append(offset)
        offset = text.find(letters, offset + 1)
    return offsets
