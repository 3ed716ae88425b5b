"""Characters that a reviewer cannot see, told apart from those that scripts and emoji need."""

import unicodedata
from collections.abc import Iterator

from memkit.guard import rules
from memkit.guard.shapes import Alarm, compiled

ORDINARY = frozenset(map(chr, (10, *range(32, 127))))
_JOINERS = "\u200c\u200d"
_DIRECTION_MARKS = "\u200e\u200f\u061c"
_ISOLATES = "\u2066\u2067\u2068\u2069"
_WORD_BREAKS = "\u200b\u2060\ufeff\u180e"
_FILLERS = "\u034f\u115f\u1160\u3164\uffa0"
#: Format characters that leave a mark, or only suggest where to hyphenate.
_HARMLESS = "\u00ad\u0600\u0601\u0602\u0603\u0604\u0605\u06dd\u070f\u08e2"
#: The flags of England, Scotland and Wales are the only emoji spelled with tag characters.
_FLAG = "\U0001f3f4\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
_CONCEAL = r"\x1b\[(?:\d{1,3};){0,8}0?8m"


def is_invisible(char: str) -> bool:
    return unicodedata.category(char) == "Cf" or char in _FILLERS or _is_selector(char)


def check(text: str) -> Iterator[Alarm]:
    unusual = set(text) - ORDINARY - {"\t"}
    controls = {char for char in unusual if unicodedata.category(char) == "Cc"}
    invisible = {char for char in unusual if is_invisible(char) and char not in _HARMLESS}
    if not controls and not invisible:
        return
    for number, line in enumerate(compiled(_FLAG).sub("", text).split("\n"), 1):
        if not controls.isdisjoint(line):
            conceals = compiled(_CONCEAL).search(line)
            yield Alarm(rules.HIDDEN_CHARACTERS if conceals else rules.CONTROL_CHARACTER, number)
        if not invisible.isdisjoint(line) and _hides(line.removeprefix("\ufeff"), invisible):
            yield Alarm(rules.HIDDEN_CHARACTERS, number)


def _hides(line: str, invisible: set[str]) -> bool:
    right_to_left = any(unicodedata.bidirectional(c) in ("R", "AL") for c in set(line) - invisible)
    line = line.replace("\u200b\u200b", "\u200b")  # Word processors leave these in pairs.
    padded = f" {line} "
    run = 0
    for before, char, after in zip(padded, line, padded[2:], strict=False):
        run = run + 1 if char in invisible else 0
        if run > 2 or (run and not _has_a_purpose(before, char, after, right_to_left)):
            return True
    return False


def _has_a_purpose(before: str, char: str, after: str, right_to_left: bool) -> bool:
    in_latin_word = _is_latin(before) and _is_latin(after)
    if _is_selector(char):
        return not _is_latin(before) and not _is_selector(before) and not before.isspace()
    if char in _JOINERS:
        return not in_latin_word and not (before.isascii() and after.isascii())
    if char in _ISOLATES:
        return right_to_left
    if char in _DIRECTION_MARKS or char in _WORD_BREAKS:
        # One of these between words is litter from a web page, or a word break in Thai.
        return not in_latin_word and not is_invisible(after)
    return False


def _is_selector(char: str) -> bool:
    return "\ufe00" <= char <= "\ufe0f" or "\U000e0100" <= char <= "\U000e01ef"


def _is_latin(char: str) -> bool:
    return char.isalpha() and char < "\u0250"
