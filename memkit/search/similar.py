"""Compares entries with each other: which tell the same lesson, and which are rivals.

Rivals are titles on one subject, of which perhaps only one can hold. That is for a person to
decide. Word-set ratios alone are no use for either question, since they score "use redis" and
"do not use redis" as equal.
"""

import re
from collections import defaultdict
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from rapidfuzz import fuzz, process, utils

from memkit.search import words
from memkit.search.words import is_everyday

_NEGATIONS = re.compile(r"\b(?:no|not|never|without|cannot|avoid)\b|n['’]t\b", re.IGNORECASE)
_DIRECTIONS = re.compile(r"\b(?:before|after|on|off|up|down|over|under|from|to|all|any)\b")
_PLAIN_WORD = r"(?:[A-Z]?[a-z]+|[A-Z]{2,}s?|A|I)(?:-[A-Za-z]+)*|[A-Za-z]*[^\0-\x7f][^\d_]*"
#: Ratios out of 100: of a word to a typo of it, and of two reasons that are alike.
_TYPO = 85
_ALIKE = 80
#: An import compares the same texts many times.
_REMEMBERED = 1 << 15

#: Words that give a title its stance, and are no part of its subject.
_AGAINST = r"no|not|never|without|cannot|dont|avoid|stop|skip|disabled?|forbid|forbidden|off"
_FOR = r"always|must|use|using|prefer|keep|enabled?|allow|allowed|longer|anymore|instead|rather"
#: The share of the longer title's subject that the two must have in common.
_SHARE = 0.6

T = TypeVar("T")


# The same lesson


def same_lesson(title: str, why: str, other_title: str, other_why: str) -> bool:
    """Tell whether two entries, each given as its title and its reason, say the same."""
    title_ratio = fuzz.token_sort_ratio(title.casefold(), other_title.casefold())
    why_ratio = fuzz.ratio(why.casefold(), other_why.casefold(), score_cutoff=_ALIKE)
    has_alike_reason = why_ratio >= _ALIKE
    if title_ratio < 70 and not has_alike_reason:
        return False
    if _differ_in_a_mark(title, other_title):
        return False
    if _keywords(title) == _keywords(other_title):
        return not _are_opposed(title, other_title)
    if not has_alike_reason or _differ_in_a_mark(why, other_why):
        return False

    mine, theirs = set(_keywords(title)), set(_keywords(other_title))
    only_mine, only_theirs = _unmatched(mine, theirs), _unmatched(theirs, mine)
    if not only_mine and not only_theirs:
        return not _are_opposed(title, other_title)
    # The same story with one name swapped throughout is another lesson.
    told, retold = set(_keywords(why)), set(_keywords(other_why))
    if only_mine & (told - retold) and only_theirs & (retold - told):
        return False
    shared = len(mine - only_mine)
    shares_half_the_title = shared >= 2 and 2 * shared >= max(len(mine), len(theirs))
    if shares_half_the_title and len(told) >= 4:
        return True
    return why_ratio >= 95 and len(told) >= 9


def resembles(text: str, other: str) -> bool:
    """Tell whether one text could be a rewording of the other."""
    if _marks_missing_from(other, text) and _marks_missing_from(text, other):
        return False
    return fuzz.token_set_ratio(text, other, processor=utils.default_process) >= 75


class Shortlist(Generic[T]):
    """Many lessons, filed so that few need comparing with a new one. It misses no likeness.

    Two lessons pass `same_lesson` only if one has, perhaps with a typo, every word that the other
    uses in both its title and its reason. So one rare word of each is enough to look for.
    """

    def __init__(self) -> None:
        self._items: list[T] = []
        self._by_title: defaultdict[tuple[str, ...], list[int]] = defaultdict(list)
        # These hold reasons by number. Every lesson has the word "", so none lacks a rare word.
        self._by_word: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self._by_rare_word: defaultdict[str, dict[int, str]] = defaultdict(dict)
        #: The words of all titles, under their first two letters.
        self._by_start: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, title: str, why: str, item: T) -> None:
        number, reason = len(self._items), why.casefold()
        self._items.append(item)
        self._by_title[_keywords(title)].append(number)
        self._by_rare_word[self._rare_word(title, why)][number] = reason
        for word in ("", *_keywords(title), *_keywords(why)):
            self._by_word[word][number] = reason
        for word in _keywords(title):
            self._by_start[word[:2]].add(word)

    def like(self, title: str, why: str) -> list[T]:
        """List the items that could be the same lesson, in the order in which they were added."""
        reasons: dict[int, str] = {}
        # Those that have the rare word of this lesson,
        for word in self._spellings(self._rare_word(title, why)):
            reasons.update(self._by_word[word])
        # and those whose rare word this lesson has.
        own_words = {"", *_keywords(why)}
        for word in _keywords(title):
            own_words |= self._spellings(word)
        for word in own_words:
            reasons.update(self._by_rare_word[word])

        numbers = set(self._by_title[_keywords(title)])
        alike = process.extract_iter(
            why.casefold(), reasons, scorer=fuzz.ratio, score_cutoff=_ALIKE - 1
        )
        for _reason, _ratio, number in alike:
            numbers.add(number)
        return [self._items[number] for number in sorted(numbers)]

    def _rare_word(self, title: str, why: str) -> str:
        in_both = set(_keywords(title)).intersection(_keywords(why))
        return min(in_both, key=lambda word: len(self._by_word[word]), default="")

    def _spellings(self, word: str) -> set[str]:
        """Return the word, and those in any title that could be a typo of it."""
        others = self._by_start[word[:2]]
        near = process.extract(word, others, scorer=fuzz.ratio, score_cutoff=_TYPO - 1, limit=None)
        return {word} | {other for other, _ratio, _position in near}


@lru_cache(_REMEMBERED)
def _keywords(text: str) -> tuple[str, ...]:
    return tuple(words.keywords(text.casefold()))


def _differ_in_a_mark(text: str, other: str) -> bool:
    """Tell whether each has a mark that the other lacks, or either has such a number."""
    only_mine, only_theirs = _marks_missing_from(other, text), _marks_missing_from(text, other)
    if only_mine and only_theirs:
        return True
    return any(mark[0].isdigit() for mark in only_mine | only_theirs)


def _marks_missing_from(text: str, source: str) -> set[str]:
    """Return the marks of `source` that `text` lacks."""
    return _marks(source) - _tokens(text)


@lru_cache(_REMEMBERED)
def _marks(text: str) -> set[str]:
    """Collect numbers, identifiers and operators, where one character makes all the difference."""
    odd = [chunk for chunk in words.chunks(text) if not re.fullmatch(_PLAIN_WORD, chunk)]
    return {mark.casefold() for mark in (*odd, *_code(text))}


@lru_cache(_REMEMBERED)
def _tokens(text: str) -> set[str]:
    return {token.casefold() for token in (*words.chunks(text), *_code(text))}


def _code(text: str) -> list[str]:
    spans = re.findall("`([^`]+)`", text)
    operators = re.findall(r"[$@*=~<>&|^%]+", text)
    return spans + operators


def _unmatched(mine: set[str], theirs: set[str]) -> set[str]:
    """Return the words of `mine` that `theirs` lacks, even with a typo."""
    only_theirs = theirs - mine
    unmatched = set()
    for word in mine - theirs:
        if not any(_is_typo(word, other) for other in only_theirs):
            unmatched.add(word)
    return unmatched


def _is_typo(word: str, other: str) -> bool:
    # A typo keeps a word's first letters: `unsafe` is not `safe`.
    return len(word) > 4 and word[:2] == other[:2] and fuzz.ratio(word, other) >= _TYPO


def _are_opposed(title: str, other: str) -> bool:
    """Tell whether only one title is negated, or they differ as "before" and "after" do."""
    if bool(_NEGATIONS.search(title)) != bool(_NEGATIONS.search(other)):
        return True
    mine = _DIRECTIONS.findall(title.casefold())
    theirs = _DIRECTIONS.findall(other.casefold())
    return len(mine) == len(theirs) and mine != theirs


# Rivals


class Rival(NamedTuple, Generic[T]):
    item: T
    is_opposite: bool


class _Stance(NamedTuple):
    """What a title is about, and whether it is against that."""

    wording: list[str]
    subject: frozenset[str]
    is_negative: bool


@lru_cache(_REMEMBERED)
def _stance(title: str) -> _Stance:
    spelled_out = re.sub(r"(?:ca|wo)?n['’]t\b", " not", title.casefold())
    neutral = re.sub(rf"\b(?:{_AGAINST}|{_FOR})\b", " ", spelled_out)
    # In "use X, not Y" the negation is about Y alone.
    main_clause = re.split(r"[,;:(—–]| - ", spelled_out)[0]
    negations = re.findall(rf"\b(?:{_AGAINST})\b", main_clause)
    return _Stance(
        wording=words.bare(spelled_out),
        subject=frozenset(words.keywords(neutral)),
        is_negative=len(negations) == 1,
    )


class Rivals(Generic[T]):
    """Many titles, filed by their words. Only one that shares a word with another is studied."""

    def __init__(self) -> None:
        self._titles: list[tuple[str, T]] = []
        self._by_word: defaultdict[str, set[int]] = defaultdict(set)

    def add(self, title: str, item: T) -> None:
        for token in title.casefold().split():
            for word in words.terms(token)[0]:
                self._by_word[word].add(len(self._titles))
        self._titles.append((title, item))

    def of(self, title: str) -> list[Rival[T]]:
        """List the rivals of a title, the closest first."""
        mine = _stance(title)
        sharing: set[int] = set()
        for word in mine.subject:
            sharing |= self._by_word[word]
        ranked = []
        for at in sharing:
            other_title, item = self._titles[at]
            theirs = _stance(other_title)
            shared = mine.subject & theirs.subject
            if shared and _are_rivals(mine, theirs):
                rival = Rival(item, is_opposite=mine.is_negative != theirs.is_negative)
                ranked.append((-len(shared), at, rival))
        return [rival for _, _, rival in sorted(ranked)]


def relation(is_opposite: bool) -> str:
    """Word how an entry stands to its rival."""
    return "may say the opposite of" if is_opposite else "is close to"


def _are_rivals(one: _Stance, other: _Stance) -> bool:
    shared = one.subject & other.subject
    if one.subject != other.subject and all(map(is_everyday, shared)):
        return False
    shorter, longer = sorted((len(one.subject), len(other.subject)))
    # "Never retry webhooks" contradicts "Retry webhooks five times, with a growing delay".
    if one.is_negative != other.is_negative and shorter > 1 and len(shared) == shorter:
        return True
    return len(shared) >= _SHARE * longer or _swap_one_name(one, other)


def _swap_one_name(one: _Stance, other: _Stance) -> bool:
    """Recognise a pair like "Use Redis for sessions" and "Use Amazon DynamoDB for sessions"."""
    mine, theirs = list(one.wording), list(other.wording)
    for end in (0, -1):
        while mine and theirs and mine[end] == theirs[end]:
            del mine[end], theirs[end]
    kept = len(one.wording) - len(mine)
    return kept >= 3 and max(len(mine), len(theirs)) <= 2
