"""Which files hold memkit's block of instructions, so that each host reads it once.

Hosts share these files, and the files link to and import each other.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import combinations

from memkit import hosts
from memkit.base.checkout import Checkout, template
from memkit.base.errors import Refused
from memkit.hosts.host import Host
from memkit.install import additions, links
from memkit.install.additions import Addition

_SHARED = "AGENTS.md"
_CODE = r"(?ms)^ *```.*?^ *```|`[^`\n]*`"
_IMPORT = r"(?<!\S)@([\w./-]*\w)"


def block(file: str) -> Addition:
    return additions.block("instructions", file, template("instructions.md"), "<!-- {} -->")


def holding(checkout: Checkout) -> list[str]:
    """The files that have the block."""
    named = [name for host in hosts.every() for name in host.instructions(checkout)]
    texts = {file: additions.text_of(checkout, file) for file in _real(checkout, named)}
    return [file for file, text in texts.items() if block(file).remove(text) != text]


def reach(checkout: Checkout, host: Host) -> bool:
    return not _loaded(checkout, host).isdisjoint(holding(checkout))


def placed(checkout: Checkout, readers: Sequence[Host]) -> list[str]:
    """The files that give every reader the block, with the fewest doubles and changes."""
    held, loaded = holding(checkout), [_loaded(checkout, host) for host in readers]
    own = [links.followed(checkout, _usual_file(checkout, host)) for host in readers]
    shared = _real(checkout, filter(checkout.has, [_SHARED]))
    files = list(dict.fromkeys([*held, *shared, *own]))
    choices = (choice for size in range(len(readers) + 1) for choice in combinations(files, size))

    def cost(choice: tuple[str, ...]) -> tuple[int, int, int]:
        counts = [len(seen.intersection(choice)) for seen in loaded]
        return counts.count(0), sum(counts), len({*choice} - {*held})

    return list(min(choices, key=cost))


def still_read(checkout: Checkout, readers: Sequence[Host]) -> list[str]:
    """Of the files that have the block, those that these readers need."""
    loaded = {file for host in readers for file in _loaded(checkout, host)}
    held = [file for file in holding(checkout) if file in loaded]
    with suppress(Refused):
        if {*(needed := placed(checkout, readers))} <= {*held}:
            return needed
    return held


def _usual_file(checkout: Checkout, host: Host) -> str:
    names = host.instructions(checkout)
    # A file of another host's may be all that it reads today, and still is not its own.
    others = {other.instructions(checkout)[0] for other in hosts.every()} - {names[0]}
    return next((name for name in names if checkout.has(name) and name not in others), names[0])


def _loaded(checkout: Checkout, host: Host) -> set[str]:
    found: set[str] = set()
    waiting = _real(checkout, host.instructions(checkout))
    while waiting:
        found.add(file := waiting.pop())
        text = re.sub(_CODE, "", additions.text_of(checkout, file)) if host.follows_imports else ""
        folder = posixpath.dirname(file)
        imported = (posixpath.normpath(f"./{folder}/{name}") for name in re.findall(_IMPORT, text))
        waiting += {*_real(checkout, imported)} - found
    return found


def _real(checkout: Checkout, names: Iterable[str]) -> list[str]:
    """The files behind these names, less any outside the project."""
    found = []
    for name in names:
        with suppress(Refused):
            found.append(links.followed(checkout, name))
    return list(dict.fromkeys(filter(checkout.name, found)))
