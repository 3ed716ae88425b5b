"""How usual a word is, whatever a store happens to hold."""

from functools import cache
from pathlib import Path

from memkit.search import words
from memkit.search.everyday import COMMON_WORDS, STOP_WORDS

RARE = 0.002
_EVERYDAY = 0.1


@cache
def _everyday_stems() -> frozenset[str]:
    return frozenset(words.stems([*COMMON_WORDS, *STOP_WORDS]))


@cache
def _shares() -> dict[str, float]:
    rows = Path(__file__).with_name("word_shares.txt").read_text(encoding="utf-8").splitlines()
    shares = {}
    for share, *stems in map(str.split, rows[1:]):
        shares.update(dict.fromkeys(stems, float(share)))
    return shares


@cache
def is_everyday(stem: str) -> bool:
    is_slight = len(stem) < 3 if stem.isdigit() else len(stem) < 2 and stem.isascii()
    return is_slight or stem in _everyday_stems()


def usual_share(stem: str) -> float:
    """The share of all projects' entries that could be expected to hold it."""
    return max(_shares().get(stem, RARE), _EVERYDAY * is_everyday(stem))
