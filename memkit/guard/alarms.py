"""Finds secrets and injected instructions in text.

An alarm is a rule and a line number, never the text that matched, so nothing above this
package can repeat it. There is no shared mutable state and no network use, and time is linear
in the length of the text.
"""

from collections.abc import Iterator

from memkit.base.text import with_newlines
from memkit.guard import ciphers, hidden, injection, plugins, secrets, unmask, vendors
from memkit.guard.shapes import Alarm

_DECODING_DEPTH = 2


def check(text: str) -> list[Alarm]:
    """One alarm for each rule and line, in line order."""
    alarms = set(_alarms(with_newlines(text), _DECODING_DEPTH))
    return sorted(alarms, key=lambda alarm: (alarm.line, alarm.rule.level, alarm.rule.name))


def _alarms(text: str, depth: int) -> Iterator[Alarm]:
    yield from hidden.check(text)
    plain = unmask.plain(text)
    yield from vendors.check(plain)
    yield from plugins.check(plain)
    yield from secrets.check(plain)
    folded = unmask.folded(plain)
    yield from injection.check(plain, folded)
    for deciphered in ciphers.deciphered(folded):
        yield from injection.check(deciphered, deciphered)
    if depth:
        for line, decoded in (*unmask.encoded(plain), *ciphers.spelled_out(plain)):
            inner = _alarms(with_newlines(decoded), depth - 1)
            yield from (Alarm(rule, line) for rule, _ in inner if rule.level == "error")
