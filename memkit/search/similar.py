"""Whether two entries tell the same lesson.

Word-set ratios are no use here: they score "use redis" and "do not use redis" as equal.
"""

from __future__ import annotations

import re
from collections import defaultdict
from functools import lru_cache
from typing import Generic, TypeVar

from rapidfuzz import fuzz, process, utils

from memkit.search import words

_NEGATIONS = re.compile(r"\b(?:no|not|never|without|cannot|avoid)\b|n['’]t\b", re.IGNORECASE)
_DIRECTIONS = re.compile(r"\b(?:before|after|on|off|up|down|over|under|from|to|all|any)\b")
_PLAIN_WORD = r"(?:[A-Z]?[a-z]+|[A-Z]{2,}s?|A|I)(?:-[A-Za-z]+)*|[A-Za-z]*[^\0-\x7f][^\d_]*"
_TYPO = 85
_ALIKE = 80
# An import compares the same texts many times.
_REMEMBERED = 1 << 15

T = TypeVar("T")


def same_lesson(title: str, why: str, other_title: str, other_why: str) -> bool:
    titles = fuzz.token_sort_ratio(title.casefold(), other_title.casefold())
    reasons = fuzz.ratio(why.casefold(), other_why.casefold(), score_cutoff=_ALIKE)
    if (titles < 70 and not reasons) or _differ_in_a_mark(title, other_title):
        return False
    mine, theirs = _keywords(title), _keywords(other_title)
    if mine == theirs:
        return not _opposed(title, other_title)
    if not reasons or _differ_in_a_mark(why, other_why):
        return False
    only_mine, only_theirs = _unmatched(mine, theirs), _unmatched(theirs, mine)
    if not only_mine and not only_theirs:
        return not _opposed(title, other_title)
    # The same story with one name swapped throughout is another lesson.
    told, retold = set(_keywords(why)), set(_keywords(other_why))
    if only_mine & (told - retold) and only_theirs & (retold - told):
        return False
    shared = len(set(mine) - only_mine)
    alike = shared >= 2 and 2 * shared >= max(len(set(mine)), len(set(theirs)))
    return (alike and len(told) >= 4) or (reasons >= 95 and len(told) >= 9)


class Shortlist(Generic[T]):
    """Many lessons, filed so that few need comparing with a new one. It misses no likeness.

    `same_lesson` asks for titles that do not differ in a mark, and then for either the same
    keywords or reasons that are alike and hold the same numbers.
    """

    def __init__(self) -> None:
        self._items: list[T] = []
        self._by_keywords: defaultdict[object, list[int]] = defaultdict(list)
        self._by_numbers: defaultdict[object, _Reasons] = defaultdict(_Reasons)

    def add(self, title: str, why: str, item: T) -> None:
        self._by_keywords[_numbers(title), _keywords(title)].append(len(self._items))
        self._by_numbers[_numbers(title), _numbers(why)].add(why, len(self._items))
        self._items.append(item)

    def like(self, title: str, why: str) -> list[T]:
        """In the order in which they were added."""
        found = self._by_numbers[_numbers(title), _numbers(why)].like(why)
        found.update(self._by_keywords[_numbers(title), _keywords(title)])
        return [self._items[at] for at in sorted(found)]


class _Reasons:
    """Unless two texts differ in a mark, all the marks of one are tokens of the other."""

    def __init__(self) -> None:
        # Each holds reasons by their number. Every reason is under "", as if that were a token.
        self._by_token: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self._by_rarest_mark: defaultdict[str, dict[int, str]] = defaultdict(dict)

    def add(self, why: str, number: int) -> None:
        folded = self._by_rarest_mark[self._rarest_mark(why)][number] = why.casefold()
        for token in ("", *_tokens(why)):
            self._by_token[token][number] = folded

    def like(self, why: str) -> set[int]:
        groups = [self._by_token[self._rarest_mark(why)]]
        if _marks(why):
            groups += [self._by_rarest_mark[token] for token in ("", *_tokens(why))]
        return {
            number
            for group in filter(None, groups)
            for *_, number in process.extract(
                why.casefold(), group, scorer=fuzz.ratio, score_cutoff=_ALIKE - 1, limit=None
            )
        }

    def _rarest_mark(self, why: str) -> str:
        return min(_marks(why), key=lambda mark: len(self._by_token[mark]), default="")


def resembles(text: str, other: str) -> bool:
    """Whether one text could be a rewording of the other."""
    swaps_a_mark = _marks(text) - _tokens(other) and _marks(other) - _tokens(text)
    return (
        not swaps_a_mark
        and fuzz.token_set_ratio(text, other, processor=utils.default_process) >= 75
    )


@lru_cache(_REMEMBERED)
def _keywords(text: str) -> tuple[str, ...]:
    return tuple(words.keywords(text.casefold()))


def _numbers(text: str) -> frozenset[str]:
    """Two texts that differ in these always differ in a mark."""
    return frozenset(mark for mark in _marks(text) if mark[0] in "0123456789")


def _differ_in_a_mark(text: str, other: str) -> bool:
    """Whether each has a number or an identifier that the other lacks, or one has a number."""
    mine, theirs = _marks(text) - _tokens(other), _marks(other) - _tokens(text)
    return bool(mine and theirs) or any(mark[0].isdigit() for mark in mine | theirs)


@lru_cache(_REMEMBERED)
def _marks(text: str) -> set[str]:
    """Numbers, identifiers and operators, where one character makes all the difference."""
    odd = [chunk for chunk in words.chunks(text) if not re.fullmatch(_PLAIN_WORD, chunk)]
    return {mark.casefold() for mark in (*odd, *_code(text))}


@lru_cache(_REMEMBERED)
def _tokens(text: str) -> set[str]:
    return {token.casefold() for token in (*words.chunks(text), *_code(text))}


def _code(text: str) -> list[str]:
    return [*re.findall("`([^`]+)`", text), *re.findall(r"[$@*=~<>&|^%]+", text)]


def _unmatched(mine: tuple[str, ...], theirs: tuple[str, ...]) -> set[str]:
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
