"""Where terms stand in a set of texts, found afresh for each search, and what BM25 makes of it."""

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, filterfalse, pairwise
from typing import NamedTuple

from memkit.search import words
from memkit.search.everyday import COMMON_WORDS, STOP_WORDS

_SATURATION = 1.2
_LENGTH_BIAS = 0.5
# Rarity is reckoned as if the store also held this many typical entries, with an everyday word
# in one share of them and any other word in another. That keeps it sane in a store of three.
_IMAGINED_ENTRIES = 40
_EVERYDAY_SHARE = 0.15
_OTHER_SHARE = 0.004


class Text(NamedTuple):
    #: The words that the author chose to stand for it. They count once more.
    headline: str
    body: str


@cache
def _everyday_stems() -> frozenset[str]:
    return frozenset(words.stems([*COMMON_WORDS, *STOP_WORDS]))


def is_everyday(stem: str) -> bool:
    is_slight = len(stem) < 3 if stem.isdigit() else len(stem) < 2 and stem.isascii()
    return is_slight or stem in _everyday_stems()


class Corpus:
    """A term is a stem, the whole form of a compound, or two stems with a space between them.

    Taking every token apart would cost more than the rest of a recall. So a term is first looked
    for as plain text, and only the tokens that have its opening letters are taken apart.
    """

    def __init__(self, texts: Sequence[Text]) -> None:
        self._tokens = [text.body.split() for text in texts]
        self._sets = [set(tokens) for tokens in self._tokens]
        self._headlines = [text.headline.split() for text in texts]
        distinct = set().union(*self._sets, *self._headlines)
        plain, accented = [*filter(str.isascii, distinct)], [*filterfalse(str.isascii, distinct)]
        self._distinct = plain + accented
        self._letters = words.letters_only("\n".join([*plain, *map(words.plain, accented)]))
        average = sum(map(len, self._tokens)) / max(len(texts), 1) or 1
        self._damping = [
            _SATURATION * (1 - _LENGTH_BIAS + _LENGTH_BIAS * len(tokens) / average)
            for tokens in self._tokens
        ]
        self._terms = cache(words.terms)
        self._carriers = cache(self._find_carriers)
        #: How often a term stands in each text that has it.
        self.occurrences = cache(self._count)

    def __len__(self) -> int:
        return len(self._tokens)

    def spellings(self) -> set[str]:
        """Every word as the texts spell it, and most compounds."""
        return {*words.all_parts(self._distinct), *self._letters.split()}

    def terms_near(self, letters: str) -> set[str]:
        """The terms of every token that holds these letters."""
        return {term for token in self._holding(letters) for term in chain(*self._terms(token))}

    def _holding(self, letters: str) -> Iterator[str]:
        row = start = 0
        while (found := self._letters.find(letters, start)) >= 0:
            row += self._letters.count("\n", start, found)
            yield self._distinct[row]
            start = self._letters.find("\n", found)
            if start < 0:
                return

    def _find_carriers(self, term: str) -> frozenset[str]:
        """The tokens that have a one-word term. A stem is a prefix, but for a final e, i or l."""
        opening = term[:-1] if len(term) > 2 and term[-1] in "eil" else term
        holding = self._holding(opening)
        return frozenset(token for token in holding if term in chain(*self._terms(token)))

    def _count(self, term: str) -> dict[int, int]:
        first, space, second = term.partition(" ")
        if space:
            both = self.occurrences(first).keys() & self.occurrences(second).keys()
            return {at: times for at in both if (times := self._adjacent(first, second, at))}
        carriers = self._carriers(first)
        return {
            at: sum(map(self._tokens[at].count, present))
            for at, tokens in enumerate(self._sets if carriers else ())
            if (present := carriers & tokens)
        }

    def _adjacent(self, first: str, second: str, at: int) -> int:
        """How often one stem follows another in a text, with only filler words between."""
        tokens, firsts, seconds = self._tokens[at], self._carriers(first), self._carriers(second)
        spans = (tokens[start : start + 4] for start, token in enumerate(tokens) if token in firsts)
        return sum(
            (first, second) in pairwise(stem for token in span for stem in self._terms(token)[0])
            for span in spans
            if not seconds.isdisjoint(span)
        )

    def rarity(self, term: str) -> float:
        """Inverse document frequency, scaled so that a word found in one text has 1."""
        share = _EVERYDAY_SHARE if all(map(is_everyday, term.split())) else _OTHER_SHARE
        holders = max(len(self.occurrences(term)), 1)
        return self._idf(holders, share) / self._idf(1, _OTHER_SHARE)

    def _idf(self, holders: int, share: float) -> float:
        return math.log((len(self) + _IMAGINED_ENTRIES) / (holders + _IMAGINED_ENTRIES * share))

    def in_headline(self, term: str, at: int) -> bool:
        return all(
            not self._carriers(word).isdisjoint(self._headlines[at]) for word in term.split()
        )

    def strength(self, term: str, at: int) -> float:
        """BM25's term frequency: about 1 for a single mention, and never above 2.2."""
        times = self.occurrences(term)[at] + self.in_headline(term, at)
        return times * (_SATURATION + 1) / (times + self._damping[at])
