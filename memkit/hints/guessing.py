"""The one entry, if any, whose words fit a text so well that it is worth a pointer."""

import json
import math
import os
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from memkit.hints import outputs
from memkit.hints.situations import Situation
from memkit.search import words
from memkit.search.corpus import Corpus
from memkit.search.overlap import Sample
from memkit.search.rank import Match, literal, search
from memkit.search.vocabulary import STOP_WORDS

#: The search's confidence at which a prompt brings a pointer.
_BAR = 1.45
#: At this confidence, a prompt that is no longer than a few sentences plainly matches.
_PLAIN, _LONGEST_PLAIN = 2.2, 600

#: At a call, these add up to the log of the odds that an entry applies. They were fitted to the
#: reference and development events of docs/benchmarks.md.
_START, _SHARED, _CITED, _LENGTH, _UNEXPLAINED = -3.5, 2.3, 3.4, -1.6, -1.4
#: In terms.
_SHORTEST_ENTRY, _USUAL_ENTRY = 15, 45
#: The rarity of unexplained words beyond which a text, such as a whole new file, fits anything.
_MOST_UNEXPLAINED = 25
_MOST_CANDIDATES = 8
#: Japanese writes its grammar in this script, and its subjects in others.
_HIRAGANA = "[\u3040-\u309f]+"


class Guess(NamedTuple):
    at: int
    #: The terms in common.
    terms: Collection[str]
    is_plain: bool = False


def for_a_prompt(corpus: Corpus, text: str) -> list[Match]:
    """Search as `recall` would, and keep the matches of which there is little doubt."""

    def confident(query: str) -> list[Match]:
        return [match for match in search(corpus, literal(query)) if match.confidence >= _BAR]

    matches = confident(text)
    if matches and not _is_english(text):  # Few texts get this far, and need the lists.
        # No list has every ending of a verb, and what only the Why shares may be just those.
        matches = [m for m in confident(_without_filler(text)) if _is_in_the_headline(corpus, m)]
    return matches


def from_a_prompt(
    matches: Sequence[Match], text: str, is_barred: Callable[[int], bool]
) -> Guess | None:
    for match in matches:
        if not is_barred(match.at):
            is_plain = match.confidence >= _PLAIN and len(text) <= _LONGEST_PLAIN
            return Guess(match.at, match.terms, is_plain)
    return None


def from_a_call(
    corpus: Corpus,
    situation: Situation,
    citing: Collection[int] = (),
    is_barred: Callable[[int], bool] = lambda _: False,
) -> Guess | None:
    """Compare code, a command or an error with the entries. `citing` cite one of its files."""
    text = outputs.without_stock_phrases(situation.text) if situation.is_output else situation.text
    stems = [name.rpartition("/")[2].partition(".")[0] for name in situation.edited]
    text = "\n".join([text, *stems])
    found = _likeliest(corpus, text, citing, is_barred)
    if found and not _is_english(text):
        found = _likeliest(corpus, _without_filler(text), citing, is_barred)
    return found


def _likeliest(
    corpus: Corpus, text: str, citing: Collection[int], is_barred: Callable[[int], bool]
) -> Guess | None:
    sample = Sample(corpus, text)
    best, best_odds = None, 0.0
    for at in [*sample.likeliest(_MOST_CANDIDATES), *list(citing)[:_MOST_CANDIDATES]]:
        shared = sample.shared_with(at)
        if not shared.terms or shared.unexplained > _MOST_UNEXPLAINED:
            continue
        length = max(corpus.length(at), _SHORTEST_ENTRY) / _USUAL_ENTRY
        odds = _START + _SHARED * shared.weight + _LENGTH * math.log(length)
        odds += _UNEXPLAINED * math.log1p(shared.unexplained)
        if at in citing:
            odds += _CITED / math.sqrt(len(citing))
        if odds > best_odds and not is_barred(at):
            best, best_odds = Guess(at, shared.terms), odds
    return best


def _is_in_the_headline(corpus: Corpus, match: Match) -> bool:
    return any(corpus.in_headline(term, match.at) for term in match.terms)


def _is_english(text: str) -> bool:
    """Tell English by its filler words, which the search drops by itself."""
    filler = {word for word in words.bare(text) if len(word) > 2 and word in STOP_WORDS}
    return len(filler) > 1 and text.isascii()


def _without_filler(text: str) -> str:
    """Take out the filler words of the language of which `text` has the most."""
    text = re.sub(_HIRAGANA, " ", text)
    said = set(words.bare(text))
    english = said & STOP_WORDS
    filler: set[str] = set()
    for listed in _filler_lists():
        found = _filler_in(text, said, listed)
        # Any one word of code or of English, such as `bin` or `os`, is filler in some language.
        if len(found) > max(len(filler), len(english), int(text.isascii())):
            filler = found
    for word in sorted(filler, key=len, reverse=True):
        pattern = word if words.is_unspaced(word) else rf"(?<![\w.-]){word}(?![\w-]|\.\w)"
        text = re.sub(pattern, " ", text, flags=re.IGNORECASE)
    return text


@cache
def _filler_lists() -> list[list[str]]:
    """Read stopwordsiso's lists, apart from English. Importing it would cost a hint a quarter."""
    from importlib.util import find_spec  # noqa: PLC0415 - Few texts need the lists.

    package = find_spec("stopwordsiso")
    assert package
    folder = os.path.dirname(str(package.origin))
    with open(os.path.join(folder, "stopwords-iso.json"), "rb") as stream:
        lists = json.load(stream)
    return [lists[language] for language in sorted(lists) if language != "en"]


def _filler_in(text: str, said: set[str], listed: list[str]) -> set[str]:
    """Find the listed words. In a script without spaces, a single letter may be part of a word."""
    found = said.intersection(listed)
    if words.is_unspaced(text):
        for word in listed:
            if len(word) > 1 and word in text and word.isalpha() and words.is_unspaced(word):
                found.add(word)
    return found


def as_spelled(corpus: Corpus, entry_text: str, shared: Iterable[str]) -> str:
    """Spell the rarest terms as the entry does, so that no unscreened text is repeated."""
    spellings: dict[str, str] = {}
    for chunk in sorted(words.chunks(entry_text), key=len):
        stems, wholes = words.terms(chunk)
        for term in (*stems, *wholes):
            spellings.setdefault(term, chunk)
    terms = sorted(shared, key=lambda term: (-corpus.rarity(term), term))
    chosen = dict.fromkeys(spellings[term] for term in terms if term in spellings)
    return ", ".join(list(chosen)[:3])
