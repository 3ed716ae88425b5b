"""Whether two entries tell the same lesson.

Word-set ratios are no use here: they score "use redis" and "do not use redis" as equal.
"""

from __future__ import annotations

import re

from rapidfuzz import fuzz

from memkit.search import words

_NEGATIONS = re.compile(r"\b(?:no|not|never|without|cannot|avoid)\b|n['’]t\b", re.IGNORECASE)
_OPPOSITES = re.compile(r"\b(?:before|after|on|off|up|down|over|under)\b", re.IGNORECASE)
_TYPO = 85


def same_lesson(title: str, why: str, other_title: str, other_why: str) -> bool:
    titles = fuzz.token_sort_ratio(title.casefold(), other_title.casefold())
    reasons = fuzz.ratio(why.casefold(), other_why.casefold(), score_cutoff=80)
    if (titles < 70 and not reasons) or _marks(title) != _marks(other_title):
        return False
    mine, theirs = words.keywords(title), words.keywords(other_title)
    only_mine, only_theirs = _unmatched(mine, theirs), _unmatched(theirs, mine)
    if not only_mine and not only_theirs:
        in_order = fuzz.ratio(" ".join(mine), " ".join(theirs)) >= _TYPO
        return not _opposed(title, other_title) and (in_order or bool(reasons))
    if not reasons or _swapped(_marks(why), _marks(other_why)):
        return False
    # The same story with one name swapped throughout is another lesson.
    told, retold = set(words.keywords(why)), set(words.keywords(other_why))
    if only_mine & (told - retold) and only_theirs & (retold - told):
        return False
    shared = len(set(mine) - only_mine)
    alike = shared >= 2 and 2 * shared >= max(len(set(mine)), len(set(theirs)))
    return (alike and len(told) >= 4) or (reasons >= 95 and len(told) >= 9)


def _marks(text: str) -> set[str]:
    """Numbers and identifiers, where one character makes all the difference."""
    quoted = re.findall("`([^`]+)`", text)
    plain = r"(?:[A-Z]?[a-z]+|[A-Z]{2,}s?|A|I)(?:-[A-Za-z]+)*|[^\x00-\x7f]+[^\d_]*"
    odd = [chunk for chunk in words.chunks(text) if not re.fullmatch(plain, chunk)]
    return {mark.casefold() for mark in (*odd, *(span for span in quoted if len(span) == 1))}


def _swapped(mine: set[str], theirs: set[str]) -> bool:
    return bool(mine - theirs and theirs - mine)


def _unmatched(mine: list[str], theirs: list[str]) -> set[str]:
    """Words with no counterpart. A typo keeps a word's first letters: `unsafe` is not `safe`."""
    return {
        word
        for word in set(mine) - set(theirs)
        if not any(
            len(word) > 4 and word[:2] == other[:2] and fuzz.ratio(word, other) >= _TYPO
            for other in set(theirs) - set(mine)
        )
    }


def _opposed(title: str, other: str) -> bool:
    if bool(_NEGATIONS.search(title)) != bool(_NEGATIONS.search(other)):
        return True
    return _swapped(*(set(_OPPOSITES.findall(text.casefold())) for text in (title, other)))
