"""Finds the terms in a corpus that a word of a query could mean: respellings and synonyms."""

from collections import defaultdict
from functools import cache
from itertools import pairwise

from memkit.search import words
from memkit.search.corpus import Corpus
from memkit.search.vocabulary import SYNONYMS
from memkit.search.words import is_everyday

#: How much a match counts, beside 1 for the word itself.
_RESPELLED = 0.8
RELATED = 0.6


class Speller:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self._meanings: dict[str, dict[str, float]] = {}

    def meanings(self, word: str, stem: str) -> dict[str, float]:
        """Map the terms that a word could mean to their weights. The best guess comes first."""
        if word not in self._meanings:
            respellings = self._respellings(word, stem)
            meanings = dict.fromkeys(respellings, _RESPELLED) or {stem: 1.0}
            for term in self.relatives(stem):
                meanings.setdefault(term, RELATED)
            self._meanings[word] = meanings
        return self._meanings[word]

    def best_guess(self, word: str, stem: str) -> str:
        """Return the term that a word most likely means: its own stem, unless that is a typo."""
        best, *_ = self.meanings(word, stem)
        return best

    def relatives(self, stem: str) -> list[str]:
        """List synonyms, and terms where one is the other cut short: `config`, `configuration`."""
        relatives = [term for term in _synonyms().get(stem, ()) if self.corpus.occurrences(term)]
        if len(stem) < 4 or is_everyday(stem) or not stem.isalpha():
            return relatives
        shortest = max(4, len(stem) - 3)
        longest = len(stem) + min(len(stem) - 1, 6)
        for term in sorted(self.corpus.terms_holding(f" {stem[:shortest]}")):
            is_longer = term.startswith(stem) and len(term) <= longest
            is_shorter = stem.startswith(term) and len(term) >= shortest
            if is_longer or (is_shorter and not is_everyday(term)):
                relatives.append(term)
        return relatives

    def _respellings(self, word: str, stem: str) -> list[str]:
        """List the terms that a word could be meant for, if the corpus lacks the word itself."""
        if self.corpus.occurrences(stem):
            return []
        if len(word) == 1 and words.is_unspaced(word):
            return sorted(self.corpus.terms_holding(word))
        is_a_real_word = is_everyday(stem) or stem in _synonyms()
        if not 4 <= len(word) <= 60 or is_a_real_word or not word.isalpha():
            return []
        terms = sorted(set(self._corrections(word, stem))) + self._splits(word)
        return [term for term in terms if self.corpus.occurrences(term)]

    def _corrections(self, word: str, stem: str) -> list[str]:
        """List the stems of the closest words within one slip, or two in a long word."""
        candidates = self._candidates(word)
        one_slip = [other for other in candidates if _is_one_slip(word, other)]
        if one_slip:
            return words.stems(one_slip)
        if len(stem) >= 5:  # A slip in a word that also has another ending.
            one_slip = [other for other in words.stems(candidates) if _is_one_slip(stem, other)]
        if one_slip or len(word) < 8:
            return one_slip
        return words.stems(_two_slips_away(word, candidates))

    def _candidates(self, word: str) -> list[str]:
        """List the spellings that have much the same length and letters as a word."""
        letters = set(word)
        candidates = []
        for other in self.corpus.spellings_from(word[0]):
            if abs(len(other) - len(word)) <= 3 and len(letters ^ set(other)) <= 3:
                candidates.append(other)
        # A first letter is seldom wrong, and in a short word a wrong one makes another word.
        candidates.append(word[1] + word[0] + word[2:])
        if len(word) > 6:
            candidates.append(word[1:])
            for initial in _alphabet_of(word[1]):
                candidates += [initial + word, initial + word[1:]]
        return self.corpus.spelled(set(candidates))

    def _splits(self, word: str) -> list[str]:
        """List the pairs of words that a word joins, such as `hot plug` for `hotplug`."""
        halves = [[word[:at], word[at:]] for at in range(2, len(word) - 1)]
        spelled = set(self.corpus.spelled({half for pair in halves for half in pair}))
        return [" ".join(words.stems(pair)) for pair in halves if spelled.issuperset(pair)]


def _alphabet_of(letter: str) -> list[str]:
    """List the small letters of a letter's script, which Unicode keeps in one block."""
    start = ord(letter) // 128 * 128
    return [other for other in map(chr, range(start, start + 128)) if other.islower()]


def _is_one_slip(word: str, other: str) -> bool:
    """Tell whether two words differ by one letter that is changed, added, dropped or swapped.

    rapidfuzz knows this too. But a third of all queries get here, and importing it would add
    about a tenth to the time of each such hint or recall.
    """
    if word == other:
        return False
    same = 0
    for letter, other_letter in zip(word, other, strict=False):
        if letter != other_letter:
            break
        same += 1
    rest, other_rest = word[same:], other[same:]
    is_changed = rest[1:] == other_rest[1:]
    is_added_or_dropped = rest[1:] == other_rest or rest == other_rest[1:]
    is_swapped = rest[1:2] + rest[:1] + rest[2:] == other_rest
    return is_changed or is_added_or_dropped or is_swapped


def _two_slips_away(word: str, candidates: list[str]) -> list[str]:
    # Most words have no candidate that keeps their pairs of letters, and so need no import.
    pairs = set(pairwise(word))
    close = [other for other in candidates if len(pairs - set(pairwise(other))) <= 4]
    if not close:
        return []
    from rapidfuzz.distance import OSA  # noqa: PLC0415 - It is slow to load.

    return [other for other in close if OSA.distance(word, other) == 2]


@cache
def _synonyms() -> dict[str, list[str]]:
    """Map each stem to the stems of every group of synonyms that it is in."""
    # One call stems all groups, with their semicolons as words.
    stems = words.stems(SYNONYMS.replace("\n", ";").replace(";", " ; ").split())
    synonyms: dict[str, list[str]] = defaultdict(list)
    for line in " ".join(stems).split(";"):
        group = line.split()
        for stem in group:
            synonyms[stem] += group
    return synonyms
