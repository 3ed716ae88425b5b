"""What a text that nobody wrote as a query, such as code or an error, shares with a corpus."""

import math
from collections import defaultdict
from typing import NamedTuple

from memkit.search import words
from memkit.search.corpus import FEW_TEXTS, Corpus, best
from memkit.search.spelling import RELATED, Speller

#: Each further shared term counts for this much of the one before, so many weak ones are no match.
_DECAY = 0.9
_WHOLE_NAME, _PART_OF_A_NAME, _PART_OF_A_SHARED_NAME = 1.1, 0.85, 0.3
_IN_A_HEADLINE = 0.35
#: Synonyms of the words of a longer text would match everything.
_MOST_FOR_SYNONYMS = 80


class Shared(NamedTuple):
    #: The most telling first.
    terms: list[str]
    weight: float
    #: The rarity of the words of the sample that the text lacks.
    unexplained: float


class Sample:
    """The terms of a text, ready to be compared with each text of a corpus."""

    def __init__(self, corpus: Corpus, text: str) -> None:
        self._corpus = corpus
        #: The stems and the wholes of each chunk.
        self._chunks: list[tuple[list[str], list[str]]] = []
        self.stems: list[str] = []
        self.wholes: set[str] = set()
        #: The stems that stand as words, and not only inside a compound.
        self._alone: set[str] = set()
        for line in dict.fromkeys(text.splitlines()):
            self._add_line(line)
        self._relatives: dict[str, list[str]] = {}
        if len(set(self.stems)) <= _MOST_FOR_SYNONYMS:
            speller = Speller(corpus)
            self._relatives = {stem: speller.relatives(stem) for stem in set(self.stems)}

    def _add_line(self, line: str) -> None:
        for chunk in words.chunks(line):
            stems, wholes = words.terms(chunk)
            self._chunks.append((stems, wholes))
            self.stems += stems
            self.wholes.update(wholes)
            if stems and not wholes:
                self._alone.add(stems[0])

    def likeliest(self, most: int) -> list[int]:
        """List the texts that are worth a closer look."""
        corpus = self._corpus
        worths = {term: corpus.rarity(term) ** 2 for term in sorted({*self.stems, *self.wholes})}
        if len(corpus) > FEW_TEXTS:
            return best(corpus.rough_scores(worths), most)
        points: dict[int, float] = defaultdict(float)
        for term, worth in worths.items():
            for at in corpus.occurrences(term):
                points[at] += worth * corpus.strength(term, at)
        return best(points, most)

    def shared_with(self, at: int) -> Shared:
        """Measure what the sample has in common with one text."""
        rarity = self._corpus.rarity
        title, triggers, body, _ = self._corpus.sections(at)
        row = f"{title}{triggers}{body}"

        def worth(term: str) -> float:
            times = row.count(f" {term} ")
            places = (f" {term} " in title) + (f" {term} " in triggers)
            return (
                rarity(term)
                * (1 + _IN_A_HEADLINE * places)
                * math.sqrt(2.2 * times / (times + 1.2))
            )

        names, inside = self._names_in(row)
        values = {name: _WHOLE_NAME * worth(name) for name in names}
        stems = sorted(set(self.stems))
        explained = 0.0
        for stem in stems:
            if f" {stem} " in row:
                part = _PART_OF_A_SHARED_NAME if stem in inside else _PART_OF_A_NAME
                values.setdefault(stem, worth(stem) * (1 if stem in self._alone else part))
                explained += rarity(stem)
                continue
            others = [term for term in self._relatives.get(stem, ()) if f" {term} " in row]
            if others:
                other = max(others, key=worth)
                if other not in self._relatives:
                    values[other] = RELATED * worth(other) * min(rarity(stem) / rarity(other), 1)
                    explained += RELATED * min(rarity(stem), rarity(other))
        terms = sorted(values, key=lambda term: -values[term])
        return Shared(
            terms=terms,
            weight=sum(values[term] * _DECAY**place for place, term in enumerate(terms)),
            unexplained=max(sum(map(rarity, stems)) - explained, 0),
        )

    def _names_in(self, row: str) -> tuple[list[str], set[str]]:
        """List the compounds that the row has whole, and the stems inside those."""
        names: dict[str, None] = {}
        inside = set()
        for stems, wholes in self._chunks:
            found = [whole for whole in wholes if f" {whole} " in row]
            if found:
                name = max(found, key=lambda whole: (self._corpus.rarity(whole), len(whole)))
                names[name] = None
                inside |= {stem for stem in stems if stem[:-1] in name}
        return list(names), inside
