"""Runs every detector over a text, and again over whatever the text hides in a code or a cipher.

It uses no network, and time is linear in the length of the text.
"""

import re

from memkit.base.text import digest, with_newlines
from memkit.guard import disguises, injection, secret_prose, secret_syntax, secret_tokens
from memkit.guard.shapes import Alarm, match_shapes

#: How many layers of encoding are taken off.
_DECODING_DEPTH = 2
_SECRET_SHAPES = (*secret_syntax.SHAPES, *secret_prose.SHAPES)

#: The digests of texts that this run has had scanned on other cores, and that raised no alarm.
cleared: set[str] = set()


def check(text: str) -> list[Alarm]:
    """Return one alarm for each rule that a line breaks, in line order."""
    if cleared and digest(text) in cleared:
        return []
    alarms = set(_check_layer(with_newlines(text), _DECODING_DEPTH))
    return sorted(alarms, key=lambda alarm: (alarm.line, alarm.rule.level, alarm.rule.name))


def _check_layer(text: str, depth: int) -> list[Alarm]:
    plain = disguises.plain(text)
    folded = disguises.folded(plain)
    alarms = disguises.check_hidden_characters(text)
    alarms += _check_secrets(plain)
    alarms += injection.check(plain, folded)
    for deciphered in disguises.deciphered(folded):
        alarms += injection.check(deciphered, deciphered)
    if depth == 0:
        return alarms
    for line, decoded in disguises.encoded_runs(plain):
        for inner in _check_layer(with_newlines(decoded), depth - 1):
            if inner.rule.level == "error":
                alarms.append(Alarm(inner.rule, line))
    return alarms


def _check_secrets(plain: str) -> list[Alarm]:
    alarms = secret_tokens.check(plain)
    spaced = _single_spaced(plain)
    alarms += match_shapes(_SECRET_SHAPES, spaced)
    english = secret_prose.with_english_labels(spaced)
    if english != spaced:
        alarms += match_shapes(_SECRET_SHAPES, _single_spaced(english))
    if "%3" in spaced:
        alarms += match_shapes(secret_syntax.URL_SHAPES, secret_syntax.unescape_urls(spaced))
    return alarms


def _single_spaced(text: str) -> str:
    return re.sub("  +", " ", text)
