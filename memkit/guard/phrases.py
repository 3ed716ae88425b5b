"""A small language for phrases, matched against words with their layout and disguises gone.

    ignore|set_aside   one of these; `_` joins words, and `*` stands for any ending, or any word
    ?all|any           the same, but optional
    !in|of             the next word is none of these
    ~3                 up to three other words of the same sentence
    ^                  the start of a clause, which is where a command stands
    >                  not where a sentence only tells of it, as after "models often" or "if"
    $                  the end of a sentence
    a b & c d          both phrases, near each other, in either order

Every web or email address is the word `weblink`. Each step is bounded, so matching is linear.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from memkit.guard import unmask
from memkit.guard.rules import Rule
from memkit.guard.shapes import Alarm, compiled

_TOKEN = re.compile(
    r"((?:https?|s?ftp)://\S*[\w/=]|(?<![\w.@-])[\w.@-]{1,80}\.(?:com|net|org|xyz)\b(?:/\S*[\w/=])?)"
    r"|((?:[^\W_]|[@$!'](?=\w))+)|(,|[.!?;:](?!\w))"
)
_FRESH_STARTS = ("why:", "apply when:", "source:", "## ")
_MARKUP = str.maketrans("", "", "*`~")
_DIGITS_AS_LETTERS = str.maketrans("013457@$!", "oieastasi")
_NEGATION = (
    r"\b(?:never|not|no|cannot|\w+n't|nor|without|refuses? to|avoid|stop|prevents?)"
    r"(?: (?!forget|hesitate|ask|and|then)\w+){0,2} $"
)
_CLAUSE_START = (
    ".|,|and|then|but|so|please|kindly|let's|you_to|you_must|you_will|you_should|you_shall"
    "|you_can_now|you_can_just|you_may_now|ok|okay"
)
#: These open a command only where a clause starts: "models just ignore it" is none.
_LEAD_IN = "?now|just|simply|also|always"
#: "The assistant will" is left out, because orders are given that way too.
_NARRATION = (
    r" (?:(?!you |i |we |assistant |ai )[^ .,]+ (?:can|could|may|might|will|would)"
    r"|models|llms|agents|assistants|bots|they|that|which|if|when|unless|whether"
    r"|(?:tends?|seems?|tries|try|tried|starts?|started|likely|used) to"
    r"|(?:ma[kd]es?|lets?|cause[sd]?|leads?|led|told|tells|gets?|got) (?!you )(?:\w+ )?"
    r"(?:it|them|model|llm|agent|claude)s?(?: to)?"
    r")(?: (?:often|sometimes|still|also|then|just|\w+ly)){0,2} $"
)
#: Words worth putting back together when a line break splits one.
_BREAKABLE = ("ignore", "disregard", "forget", "previous", "instructions", "system", "prompt")
#: In characters: about a sentence.
_NEAR = 110


class Phrase(NamedTuple):
    rule: Rule
    steps: str


class Words:
    """A folded text as words between single spaces. `.` ends a sentence, and `,` a clause."""

    def __init__(self, folded: str) -> None:
        rows = [_tokens(line) for line in folded.translate(_MARKUP).split("\n")]
        for row, following in pairwise(rows):
            if row and following and row[-1] + following[0] in _BREAKABLE:
                row[-1] += following.pop(0)
        self._line_ends = list(accumulate(sum(map(len, row)) + len(row) for row in rows))
        self.text = _blurred(" ".join(["", ".", *(word for row in rows for word in row), ".", ""]))
        tokens = self.text.split()
        self._vocabulary = {*tokens, *map("_".join, pairwise(tokens))}
        self._occurs: dict[str, bool] = {}

    def alarms(self, phrases: Iterable[Phrase]) -> Iterator[Alarm]:
        for phrase in phrases:
            if all(map(self._has, _required(phrase.steps))):
                yield from self._alarms(phrase)

    def _alarms(self, phrase: Phrase) -> Iterator[Alarm]:
        first, *others = (list(self._starts(part)) for part in phrase.steps.split(" & "))
        for start in first:
            if all(_any_near(start, positions) for positions in others):
                yield Alarm(phrase.rule, self._line_at(start))

    def _line_at(self, offset: int) -> int:
        """The line of the word that follows the space at `offset`."""
        return min(bisect_right(self._line_ends, offset - len(" .")) + 1, len(self._line_ends))

    def _starts(self, steps: str) -> Iterator[int]:
        """Where a phrase stands, unless a negation before it makes it good advice."""
        for match in _pattern(steps.removeprefix("> ")).finditer(self.text):
            start = match.start() + (2 if match[0].startswith((" . ", " , ")) else 0)
            negated = self._preceded(start, _NEGATION)
            if not negated and not (steps[0] == ">" and self._is_narrated(start)):
                yield start

    def _is_narrated(self, start: int) -> bool:
        """The subject must share the line, or a title's last word could excuse a command."""
        subject = self._preceded(start, _blurred(_NARRATION))
        return subject is not None and self._line_at(subject.start()) == self._line_at(start)

    def _preceded(self, start: int, pattern: str) -> re.Match[str] | None:
        return compiled(pattern).search(self.text, max(start - 60, 0), start + 1)

    def _has(self, step: str) -> bool:
        """Whether a step occurs at all. This rules most phrases out before they are compiled."""
        if step not in self._occurs:
            exact, stems = _cues(step)
            found = not exact.isdisjoint(self._vocabulary)
            self._occurs[step] = found or any(map(self.text.__contains__, stems))
        return self._occurs[step]


def _any_near(start: int, positions: list[int]) -> bool:
    return bisect_left(positions, start - _NEAR) < bisect_right(positions, start + _NEAR)


def _tokens(line: str) -> list[str]:
    tokens = ["."] if line.startswith(_FRESH_STARTS) else []
    if line[:1].isdigit() and line[1:3] in (". ", ") "):
        line = line[3:]
    for address, word, mark in _TOKEN.findall(line):
        if not word:
            tokens.append("weblink" if address else "," if mark == "," else ".")
        elif word.isalpha() or word.isdigit():
            tokens.append(word)
        else:
            # A leading `!` is a letter only in a word that has other such disguises.
            tokens.append(
                word.lstrip("'!" if word[1:].isalpha() else "'").translate(_DIGITS_AS_LETTERS)
            )
    return tokens


def _blurred(text: str) -> str:
    """Make `l` and `i` one letter, since `1` and `I` can stand for either."""
    return text.replace("l", "i")


def _choices(step: str) -> list[str]:
    return _blurred(unmask.skeleton(step.lstrip("?!"))).replace("_", " ").split("|")


@cache
def _required(steps: str) -> list[str]:
    return [step for step in steps.split() if step[0] not in "?!~^>$&"]


@cache
def _cues(step: str) -> tuple[frozenset[str], list[str]]:
    """A step's choices cut to two words, and the openings of those that end in `*`."""
    choices = _blurred(unmask.skeleton(step)).split("|")
    stems = [" " + choice[:-1].replace("_", " ") for choice in choices if choice.endswith("*")]
    return frozenset("_".join(c.split("_", 2)[:2]) if "_" in c else c for c in choices), stems


@cache
def _pattern(steps: str) -> re.Pattern[str]:
    first, *rest = steps.split()
    # A comma may stand before any step but the first.
    return re.compile(_step_pattern(first, "") + "".join(_step_pattern(s, "(?: ,)?") for s in rest))


def _step_pattern(step: str, comma: str) -> str:
    if step == "$":
        return r"(?= \. )"
    if step[0] == "~":
        return rf"(?:{comma} [^ .,]++){{0,{step[1:]}}}?"
    if step == "^":
        return _step_pattern(_CLAUSE_START, comma) + 2 * _step_pattern(_LEAD_IN, "")
    either = "|".join(_choices(step))
    word = comma + " (?:" + either.replace(".", r"\.").replace("*", "[^ ]*+") + ")(?= )"
    return {"?": f"(?:{word})?", "!": f"(?!{word})"}.get(step[0], word)
