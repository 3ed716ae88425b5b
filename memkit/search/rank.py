"""BM25 over whole texts, forgiving of typos."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from memkit.search import words

_SATURATION = 1.2
_LENGTH_BIAS = 0.75


def scores(texts: Sequence[str], query: str) -> list[float]:
    bags = [Counter(words.keywords(text)) for text in texts]
    average = sum(bag.total() for bag in bags) / max(len(bags), 1) or 1
    vocabulary = sorted({term for bag in bags for term in bag})
    totals = [0.0] * len(bags)
    for term in {_known(term, vocabulary) for term in words.keywords(query)}:
        holders = sum(term in bag for bag in bags)
        rarity = math.log(1 + (len(bags) - holders + 0.5) / (holders + 0.5))
        for at, bag in enumerate(bags):
            damping = _SATURATION * (1 - _LENGTH_BIAS + _LENGTH_BIAS * bag.total() / average)
            totals[at] += rarity * bag[term] * (_SATURATION + 1) / (bag[term] + damping)
    return totals


def _known(term: str, vocabulary: list[str]) -> str:
    if term in vocabulary or len(term) < 4:
        return term
    from rapidfuzz import fuzz, process

    closest = process.extractOne(term, vocabulary, scorer=fuzz.ratio, score_cutoff=80)
    return closest[0] if closest else term
