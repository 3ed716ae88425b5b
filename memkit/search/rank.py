"""Ranks the texts of a corpus against a query, and says how sure each match is.

A query is cut into passages, each of which could be a question by itself. A passage asks for some
terms. Each text gets a tally of those that it has, and the tally becomes a `Match`.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from memkit.search import words
from memkit.search.corpus import FEW_TEXTS, Corpus, best
from memkit.search.spelling import RELATED, Speller
from memkit.search.words import is_everyday

_PASSAGE_WORDS = 30
#: Of a very long paste, the start and the end say the most.
_MOST_PASSAGES = 200
#: A compound counts both whole and by its parts, so each counts for less than a word.
_IN_A_COMPOUND = 0.7
_AS_A_PHRASE = 0.45
#: The evidence that a confident match needs from a text of 50 terms, in a store of 120. A rare
#: word gives about 1.
_BAR = 1.65
#: A match this far below the best one is noise.
_FLOOR = 0.25
#: Of a large corpus, at least so many texts are read for each passage.
_SHORTLISTED = 100
#: How much of a query a text can cover.
_ALL, _NEARLY_ALL, _MOST = 0.95, 0.75, 0.6


class Match(NamedTuple):
    #: The text's position in the sequence that was searched.
    at: int
    score: float
    #: 1 or more if there is little doubt that the text answers the query.
    confidence: float
    terms: frozenset[str] = frozenset()
    #: For a hint: what matched, in a few words.
    reason: str = ""


class _QueryTerm(NamedTuple):
    """One thing that a passage asks for."""

    #: The term that it most likely means.
    best_guess: str
    #: Every term that would do, and how much each counts.
    meanings: dict[str, float]
    weight: float
    #: A phrase adds to a score, but the query is fully covered without it.
    is_bonus: bool = False


class _TermMatch(NamedTuple):
    """A term by which one text answers a query term. The better of two compares as greater."""

    score: float
    #: The score of a single mention.
    worth: float
    term: str


class _Tally:
    """What one text has of one passage."""

    def __init__(self) -> None:
        self.score = 0.0
        #: How much of the passage's weight it has: in all, and in its title and triggers.
        self.covered = 0.0
        self.in_headline = 0.0
        self.terms: set[str] = set()
        #: Whether it has a word that was asked for, and not only a synonym.
        self.is_direct = False
        #: Whether any of the terms is more than an everyday word.
        self.is_telling = False


class Shortlist:
    """Chooses the texts that are read and ranked. Of a small corpus, that is all of them."""

    def __init__(self, wanted: int = 0, favoured: Collection[int] = ()) -> None:
        """The caller wants so many matches, and may raise the scores of the `favoured`."""
        self._size = max(_SHORTLISTED, 3 * wanted)
        self._favoured = favoured
        #: The texts that seem to match, and were not chosen.
        self.passed_over: set[int] = set()

    def choose(self, corpus: Corpus, query_terms: list[_QueryTerm]) -> set[int] | None:
        if len(corpus) <= FEW_TEXTS:
            return None
        worths: dict[str, float] = {}
        for query_term in query_terms:
            for term in query_term.meanings:
                worths[term] = max(worths.get(term, 0), _worth(corpus, query_term, term))
        scores = corpus.rough_scores(worths)
        if len(scores) <= self._size:
            return None
        favoured = {at: scores[at] for at in self._favoured if at in scores}
        floor = _FLOOR * max(scores.values())
        chosen = {*best(scores, self._size), *best(favoured, self._size)}
        self.passed_over |= {at for at, score in scores.items() if score >= floor} - chosen
        return chosen


def search(corpus: Corpus, query: str, shortlist: Shortlist | None = None) -> list[Match]:
    """Return the texts that match, best first."""
    speller = Speller(corpus)
    matches = []
    for alternative in _alternatives(query):
        matches += _match_alternative(speller, alternative, shortlist or Shortlist())
    return sorted(_one_per_text(matches), key=lambda match: (-match.score, match.at))


def literal(text: str) -> str:
    """Make a query of a text that nobody typed as one, in which a bar is no "or"."""
    return text.replace("|", " ")


def passages(query: str) -> list[str]:
    """Keep a short query whole, and cut a long one by line and sentence."""
    if len(query.split()) <= _PASSAGE_WORDS:
        return [query]
    found = []
    overlap = _PASSAGE_WORDS // 2
    for sentence in dict.fromkeys(re.split(r"(?<=[.?!。])\s+|\n", query)):
        tokens = sentence.split()
        if not tokens:
            continue
        for start in range(0, max(len(tokens) - overlap, 1), overlap):
            found.append(" ".join(tokens[start : start + _PASSAGE_WORDS]))
    if len(found) <= _MOST_PASSAGES:
        return found
    half = _MOST_PASSAGES // 2
    return found[:half] + found[-half:]


def _alternatives(query: str) -> list[str]:
    """Split `a|b|c` as grep users type it. In pasted output, a bar is only punctuation."""
    query = query.strip()
    if "\n" in query or len(query.split()) > _PASSAGE_WORDS:
        return [query]
    return [choice for choice in query.split("|") if choice.strip()]


def _match_alternative(speller: Speller, query: str, shortlist: Shortlist) -> list[Match]:
    corpus = speller.corpus
    query_passages = passages(query)
    # The more entries and passages there are, the likelier a match by chance.
    size = min(max(len(corpus), 40), 400)
    bar = _BAR * (size / 120) ** 0.15 * min(len(query_passages), 25) ** 0.22
    matches = []
    for passage in query_passages:
        query_terms = _query_terms(speller, passage)
        tallies = _tally(corpus, query_terms, shortlist.choose(corpus, query_terms))
        is_whole_query = len(query_passages) == 1
        matches += _match_passage(corpus, query_terms, tallies, bar, is_whole_query=is_whole_query)
    matches = _one_per_text(matches)
    floor = _FLOOR * max((match.score for match in matches), default=0)
    return [match for match in matches if match.score >= floor]


def _one_per_text(matches: list[Match]) -> list[Match]:
    """Join the matches of each text. Its best decides, and each further one adds half as much."""
    groups = defaultdict(list)
    for match in sorted(matches, key=lambda match: -match.score):
        groups[match.at].append(match)
    joined = []
    for at, group in groups.items():
        score = sum(match.score / 2**place for place, match in enumerate(group))
        confidence = max(match.confidence for match in group)
        terms: frozenset[str] = frozenset()
        for match in group:
            terms |= match.terms
        joined.append(Match(at=at, score=score, confidence=confidence, terms=terms))
    return joined


def _query_terms(speller: Speller, passage: str) -> list[_QueryTerm]:
    """List what a passage asks for: each word, and each pair of neighbours."""
    weights: dict[str, float] = {}
    sequence: list[str] = []
    for token in passage.split():
        parts, wholes = words.analyse(token)
        sequence += parts
        for word in (*parts, *wholes):
            weights.setdefault(word, _IN_A_COMPOUND if wholes else 1)
    stem_of = dict(zip(weights, words.stems(list(weights)), strict=True))
    guess_for = {word: speller.best_guess(word, stem) for word, stem in stem_of.items()}
    last_word_by_stem = {stem: word for word, stem in stem_of.items()}

    query_terms = []
    for stem, word in last_word_by_stem.items():
        query_terms.append(_QueryTerm(guess_for[word], speller.meanings(word, stem), weights[word]))
    for first, second in dict.fromkeys(pairwise(sequence)):
        phrase = f"{guess_for[first]} {guess_for[second]}"
        query_terms.append(_QueryTerm(phrase, {phrase: 1}, _AS_A_PHRASE, is_bonus=True))
        joined = words.stems([first + second])[0]  # `back pressure` for `backpressure`.
        if first + second not in weights and speller.corpus.occurrences(joined):
            query_terms.append(_QueryTerm(joined, {joined: 1}, _AS_A_PHRASE))
    return query_terms


def _match_passage(
    corpus: Corpus,
    query_terms: list[_QueryTerm],
    tallies: dict[int, _Tally],
    bar: float,
    *,
    is_whole_query: bool,
) -> list[Match]:
    wanted = 0.0
    for query_term in query_terms:
        if not query_term.is_bonus:
            wanted += corpus.rarity(query_term.best_guess) * query_term.weight
    # Synonyms are for when the words that were asked for do not settle it.
    is_settled = any(tally.covered >= _ALL * wanted for tally in tallies.values())
    matches = []
    for at, tally in tallies.items():
        if is_settled and not tally.is_direct:
            continue
        is_one_everyday_word = not tally.is_telling and len(tally.terms) < 2
        if is_one_everyday_word and tally.covered < _MOST * wanted:
            continue
        # A long text has more chances to match.
        own_bar = bar * (max(corpus.length(at), 25) / 50) ** 0.2
        confidence = _confidence(tally, wanted, own_bar, is_whole_query=is_whole_query)
        score = tally.score * (tally.covered / wanted + 0.05) ** 0.15
        matches.append(Match(at, score, confidence, frozenset(tally.terms)))
    return matches


def _tally(
    corpus: Corpus, query_terms: list[_QueryTerm], among: set[int] | None
) -> dict[int, _Tally]:
    """Add up what each text has of the query terms. None stands for all the texts."""
    tallies: dict[int, _Tally] = defaultdict(_Tally)
    for query_term in query_terms:
        for at, (score, worth, term) in _best_match_per_text(corpus, query_term, among).items():
            stems = term.split()
            tally = tallies[at]
            tally.score += score
            tally.terms.update(stems)
            if query_term.is_bonus:
                continue
            tally.covered += worth
            if corpus.in_headline(term, at):
                tally.in_headline += worth
            if not all(map(is_everyday, stems)):
                tally.is_telling = True
            if query_term.meanings[term] > RELATED:
                tally.is_direct = True
    return tallies


def _best_match_per_text(
    corpus: Corpus, query_term: _QueryTerm, among: set[int] | None
) -> dict[int, _TermMatch]:
    found: dict[int, _TermMatch] = {}
    for term in query_term.meanings:
        worth = _worth(corpus, query_term, term)
        holders = corpus.occurrences(term).keys()
        for at in holders if among is None else holders & among:
            match = _TermMatch(worth * corpus.strength(term, at), worth, term)
            if at not in found or match > found[at]:
                found[at] = match
    return found


def _worth(corpus: Corpus, query_term: _QueryTerm, term: str) -> float:
    """Score one mention of a meaning. A rare relative is worth no more than the word asked for."""
    rarity = min(corpus.rarity(term), corpus.rarity(query_term.best_guess))
    return rarity * query_term.meanings[term] * query_term.weight


def _confidence(tally: _Tally, wanted: float, bar: float, *, is_whole_query: bool) -> float:
    """Weigh a text's evidence against the bar, less for the part of the query that it lacks."""
    if not tally.is_telling and len(tally.terms) < 3:  # "Fix the test" fits too much.
        return 0
    coverage: float = max(tally.covered / wanted, 0.05) ** 0.25
    if is_whole_query and tally.covered >= _NEARLY_ALL * wanted:
        coverage *= 1.2
    focus = 1 + 0.2 * tally.in_headline / (tally.covered or 1)
    confidence = tally.score * coverage * focus / bar
    # One word is little evidence, but a query that is all in the title leaves no doubt.
    if is_whole_query and tally.in_headline >= max(_ALL * wanted, 0.7):
        return max(confidence, 1.0)
    return confidence
