"""What an entry has word for word: a trigger, a command or an error."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memkit.ledger.entry import Entry
from memkit.ledger.triggers import is_prose, triggers
from memkit.recall.situations import Situation
from memkit.search import words
from memkit.search.usual import is_everyday

#: The worth of an error that an entry has whole, in quotes or at length.
QUOTED = 1.5
_LONGEST_TRIGGER = 6
_WORD = r"[^\W_]+"
#: Words with which a trigger says "when you do this".
_FILLER = frozenset("run running use using call calling when before after".split())


class Span(NamedTuple):
    """Some of an entry's text. A worth of 1 is as telling as a rare word."""

    worth: float = 0
    text: str = ""


class Literal:
    def __init__(self, situation: Situation, rarity: Callable[[str], float]) -> None:
        self._rarity = rarity
        said = _plain_words(situation.text)
        self._text = f" {' '.join(said)} "
        triples = zip(said, said[1:], said[2:], strict=False)
        self._triples = set(triples if situation.is_output else ())
        ran = situation.commands if situation.kind == "command" else ()
        self._commands = [_command_words(" ".join(command)) for command in ran]

    def trigger(self, entry: Entry) -> Span:
        """The best item of Apply when that is all there. One plain word is only a tag."""
        found = [Span()]
        for item in exact_items(entry.apply_when):
            wanted = _plain_words(item)
            is_a_name = bool(re.search(r"\w[A-Z_.]\w|^-|\(", item)) or f"`{item}`" in entry.text
            is_there = f" {' '.join(wanted)} " in self._text or self._is_run(item)
            if is_there and wanted and (len(wanted) > 1 or is_a_name):
                worth = 1 if self._is_run(item) else self._worth(item) + 0.3 * is_a_name
                found.append(Span(min(worth, 1), item))
        return max(found)

    def command(self, entry: Entry) -> str:
        spans = (*exact_items(entry.apply_when), *re.findall("`([^`\n]+)`", entry.text))
        return max(filter(self._is_run, spans), key=len, default="") if self._commands else ""

    def quote(self, entry: Entry) -> Span:
        """The most telling run of three words or more that the entry and the output share."""
        written = list(re.finditer(_WORD, entry.text)) if self._triples else []
        found = [Span()]
        for start, end in self._runs([word[0].lower() for word in written]):
            text = entry.text[written[start].start() : written[end - 1].end()]
            is_plain = all(stem.isdigit() or is_everyday(stem) for stem in words.keywords(text))
            if _is_in_quotes(text, entry.text) and not is_plain:
                found.append(Span(QUOTED, text))
            elif end - start > 4 or not is_plain:
                found.append(Span(min(self._worth(text) / 2 + 0.075 * (end - start), QUOTED), text))
        return max(found)

    def _runs(self, written: list[str]) -> Iterator[tuple[int, int]]:
        start = 0
        for at in range(len(written) - 1):
            if tuple(written[at : at + 3]) not in self._triples:
                if at > start:
                    yield start, at + 2
                start = at + 1

    def _is_run(self, span: str) -> bool:
        """Whether one command has all the words and flags of `span`, in any order."""
        wanted = _command_words(span)
        return len(wanted) > 1 and any(wanted <= command for command in self._commands)

    def _worth(self, text: str) -> float:
        return sum(map(self._rarity, words.keywords(text)))


def exact_items(when: str) -> Iterator[str]:
    """The items that are short enough to be meant literally, and whatever is in backticks."""
    for trigger in () if is_prose(when) else triggers(when):
        yield from re.findall("`([^`]+)`", trigger)
        for item in trigger.replace("`", "").split(" or "):
            kept = [word for word in item.split() if word.lower() not in _FILLER]
            if 0 < len(kept) <= _LONGEST_TRIGGER:
                yield " ".join(kept)


def _is_in_quotes(text: str, around: str) -> bool:
    before, _, after = around.partition(text)
    return before.endswith(tuple('"`“')) and after.lstrip(".!?'").startswith(tuple('"`”'))


def _plain_words(text: str) -> list[str]:
    return re.findall(_WORD, text.lower())


def _command_words(text: str) -> set[str]:
    """Without placeholders such as `<name>`."""
    return set(re.findall(r"-{0,2}\w[\w-]*", re.sub("<[^>]*>", "", text.lower())))
