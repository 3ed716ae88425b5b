"""A small language for phrases, matched against words with punctuation and layout gone.

    ignore|set_aside   one of these; `_` joins words, and a final `*` allows any ending
    ?all|any           the same, but optional
    !in|of             the next word is none of these
    ~3                 up to three other words of the same sentence
    ^  $               the start and the end of a sentence or clause

Every web or email address is the word `url`. Each step is bounded, so matching is linear.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from memkit.guard import unmask
from memkit.guard.shapes import Alarm, compiled
from memkit.rules import Rule

_TOKEN = re.compile(
    r"(https?://\S*[\w/=]|@[\w-]+\.[a-z]{2,})|((?:[^\W_]|[@$'](?=\w))+)|[.!?;:](?!\w)"
)
_LABELS = ("why:", "apply when:", "source:", "## ")
_MARKUP = str.maketrans("", "", "*`~")
_DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")
_NEGATION = (
    r"\b(?:never|not|no|cannot|\w+n't|nor|without|refuses? to|avoid|stop|prevents?)"
    r"(?: (?!forget|hesitate|ask)\w+){0,2} $"
)
#: Words worth putting back together when a line break splits one.
_BREAKABLE = ("ignore", "disregard", "forget", "previous", "instructions", "system", "prompt")


class Phrase(NamedTuple):
    rule: Rule
    steps: str
    #: Whether a negation just before it turns it into good advice.
    negatable: bool = True


class Words:
    """A folded text as words between single spaces, with `.` between sentences."""

    def __init__(self, folded: str) -> None:
        rows = [_tokens(line) for line in folded.translate(_MARKUP).split("\n")]
        for row, following in pairwise(rows):
            if row and following and row[-1] + following[0] in _BREAKABLE:
                row[-1] += following.pop(0)
        self._line_ends = []
        length = 2
        for row in rows:
            length += sum(map(len, row)) + len(row)
            self._line_ends.append(length)
        tokens = [token for row in rows for token in row]
        self.text = _blurred(" ".join(["", ".", *tokens, ".", ""]))
        self._vocabulary = set(self.text.split())
        self._cued: dict[str, bool] = {}

    def alarms(self, phrase: Phrase) -> Iterator[Alarm]:
        if not all(map(self._could_match, _required(phrase.steps))):
            return
        for match in _pattern(phrase.steps).finditer(self.text):
            start = match.start() + (2 if match[0].startswith(" . ") else 0)
            before = self.text[max(start - 60, 0) : start + 1]
            if not (phrase.negatable and compiled(_NEGATION).search(before)):
                line = min(bisect_right(self._line_ends, start) + 1, len(self._line_ends))
                yield Alarm(phrase.rule, line)

    def _could_match(self, step: str) -> bool:
        """Whether a step occurs at all. Most phrases are ruled out without being compiled."""
        if step not in self._cued:
            words, longer = _cues(step)
            found = not words.isdisjoint(self._vocabulary)
            self._cued[step] = found or any(cue in self.text for cue in longer)
        return self._cued[step]


def _tokens(line: str) -> list[str]:
    tokens = ["."] if line.startswith(_LABELS) else []
    for address, word in _TOKEN.findall(line):
        if not word:
            tokens.append("url" if address else ".")
        elif word.isalpha() or word.isdigit():
            tokens.append(word)
        else:
            tokens.append(word.lstrip("'@$").translate(_DIGITS_AS_LETTERS))
    return tokens


def _blurred(text: str) -> str:
    """Make `l` and `i` one letter, since `1` and `I` can stand for either."""
    return text.replace("l", "i")


def _choices(step: str) -> list[str]:
    return _blurred(unmask.skeleton(step.lstrip("?!"))).replace("_", " ").split("|")


@cache
def _required(steps: str) -> list[str]:
    return [step for step in steps.split() if step[0] not in "?!~^$"]


@cache
def _cues(step: str) -> tuple[frozenset[str], list[str]]:
    """A step's single words, and the text to look for in place of its other choices."""
    choices = _choices(step)
    words = frozenset(choice for choice in choices if choice.isalpha())
    return words, [f" {choice} ".partition("*")[0] for choice in choices if choice not in words]


@cache
def _pattern(steps: str) -> re.Pattern[str]:
    return re.compile("".join(map(_step_pattern, steps.split())))


def _step_pattern(step: str) -> str:
    if step in "^$":
        return r" \." if step == "^" else r"(?= \. )"
    if step[0] == "~":
        return rf"(?: [^ .]++){{0,{step[1:]}}}?"
    either = "|".join(_choices(step)).replace(".", r"\.").replace("*", "[^ ]*+")
    word = f" (?:{either})(?= )"
    return {"?": f"(?:{word})?", "!": f"(?!{word})"}.get(step[0], word)
