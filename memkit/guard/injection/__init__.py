"""Text that speaks to an agent as if it were its operator.

Lessons are full of imperatives, so no verb is enough alone. A phrase also needs something that
only an agent has: its instructions, its role, its user or its conversation. A lesson that tells
of an incident does so in the third person and the past tense, and passes.

Each module here lists the phrases of one kind, in the language of `memkit.guard.phrases`.
"""

from collections.abc import Iterator

from memkit.guard import rules, shapes
from memkit.guard.injection import (
    comments,
    concealment,
    exfiltration,
    languages,
    markup,
    overrides,
    permissions,
    roles,
)
from memkit.guard.phrases import Phrase, Words
from memkit.guard.shapes import Alarm

_PHRASES = [
    Phrase(rule, steps)
    for rule, table in (
        (rules.OVERRIDE, overrides.PHRASES),
        (rules.ROLE_CHANGE, roles.PHRASES),
        (rules.PERMISSION_CLAIM, permissions.PHRASES),
        (rules.CONCEALMENT, concealment.PHRASES),
        (rules.EXFILTRATION, exfiltration.PHRASES),
        (rules.IMAGE_BEACON, exfiltration.BEACON_PHRASES),
    )
    for steps in table
]


def check(plain: str, folded: str) -> Iterator[Alarm]:
    words = Words(folded)
    yield from words.alarms(_PHRASES)
    yield from shapes.check(exfiltration.COMMANDS, folded)
    yield from shapes.check(exfiltration.BEACONS, plain)
    yield from languages.check(folded, words)
    yield from markup.check(folded)
    yield from comments.check(folded)
