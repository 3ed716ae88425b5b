"""Whether two entries tell the same lesson.

Word-set ratios are no use here: they score "use redis" and "do not use redis" as equal.
"""

from __future__ import annotations

import re

from rapidfuzz import fuzz, utils

from memkit.search import words

_NEGATIONS = re.compile(r"\b(?:no|not|never|without|cannot|avoid)\b|n['’]t\b", re.IGNORECASE)
_DIRECTIONS = re.compile(r"\b(?:before|after|on|off|up|down|over|under|from|to|all|any)\b")
_PLAIN_WORD = r"(?:[A-Z]?[a-z]+|[A-Z]{2,}s?|A|I)(?:-[A-Za-z]+)*|[A-Za-z]*[^\0-\x7f][^\d_]*"
_TYPO = 85


def same_lesson(title: str, why: str, other_title: str, other_why: str) -> bool:
    titles = fuzz.token_sort_ratio(title.casefold(), other_title.casefold())
    reasons = fuzz.ratio(why.casefold(), other_why.casefold(), score_cutoff=80)
    if (titles < 70 and not reasons) or _differ_in_a_mark(title, other_title):
        return False
    mine, theirs = words.keywords(title.casefold()), words.keywords(other_title.casefold())
    if mine == theirs:
        return not _opposed(title, other_title)
    if not reasons or _differ_in_a_mark(why, other_why):
        return False
    only_mine, only_theirs = _unmatched(mine, theirs), _unmatched(theirs, mine)
    if not only_mine and not only_theirs:
        return not _opposed(title, other_title)
    # The same story with one name swapped throughout is another lesson.
    told, retold = set(words.keywords(why.casefold())), set(words.keywords(other_why.casefold()))
    if only_mine & (told - retold) and only_theirs & (retold - told):
        return False
    shared = len(set(mine) - only_mine)
    alike = shared >= 2 and 2 * shared >= max(len(set(mine)), len(set(theirs)))
    return (alike and len(told) >= 4) or (reasons >= 95 and len(told) >= 9)


def resembles(text: str, other: str) -> bool:
    """Whether one text could be a rewording of the other."""
    swaps_a_mark = _marks(text) - _tokens(other) and _marks(other) - _tokens(text)
    return (
        not swaps_a_mark
        and fuzz.token_set_ratio(text, other, processor=utils.default_process) >= 75
    )


def _differ_in_a_mark(text: str, other: str) -> bool:
    """Whether each has a number or an identifier that the other lacks, or one has a number."""
    mine, theirs = _marks(text) - _tokens(other), _marks(other) - _tokens(text)
    return bool(mine and theirs) or any(mark[0].isdigit() for mark in mine | theirs)


def _marks(text: str) -> set[str]:
    """Numbers, identifiers and operators, where one character makes all the difference."""
    odd = [chunk for chunk in words.chunks(text) if not re.fullmatch(_PLAIN_WORD, chunk)]
    return {mark.casefold() for mark in (*odd, *_code(text))}


def _tokens(text: str) -> set[str]:
    return {token.casefold() for token in (*words.chunks(text), *_code(text))}


def _code(text: str) -> list[str]:
    return [*re.findall("`([^`]+)`", text), *re.findall(r"[$@*=~<>&|^%]+", text)]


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
    mine, theirs = (_DIRECTIONS.findall(text.casefold()) for text in (title, other))
    return len(mine) == len(theirs) and mine != theirs
