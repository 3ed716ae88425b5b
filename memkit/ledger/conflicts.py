"""Conflict markers as memkit writes them: around one whole entry, and labelled with its id."""

from __future__ import annotations

import re
from typing import NamedTuple

_OPENER = r"(?m)^(<{7,}) ours (\w+)\n"


class Block(NamedTuple):
    id: str
    #: Either is empty if that side removed the entry.
    ours: str
    theirs: str
    span: tuple[int, int] = (0, 0)

    def text(self, size: int = 7) -> str:
        while (
            f"\n{'=' * size}\n" in f"\n{self.ours}{self.theirs}"
        ):  # An entry may have such a rule.
            size += 1
        opener, rule, closer = (mark * size for mark in "<=>")
        return (
            f"{opener} ours {self.id}\n{self.ours}{rule}\n{self.theirs}{closer} theirs {self.id}\n"
        )


def blocks(text: str) -> list[Block]:
    """`text` has LF line endings."""
    found = []
    for opener in re.finditer(_OPENER, text):
        size, name = len(opener[1]), opener[2]
        rest = re.compile(rf"(?ms)(.*?)^={{{size}}}\n(.*?)^>{{{size}}} theirs {name}(?:\n|\Z)")
        if sides := rest.match(text, opener.end()):
            found.append(Block(name, sides[1], sides[2], (opener.start(), sides.end())))
    return found


def settled(text: str, block: Block, winner: str) -> str:
    before, after = text[: block.span[0]], text[block.span[1] :]
    if winner:
        return before + winner + after
    return before + after.lstrip("\n") if after.strip() else re.sub(r"\n+\Z", "\n", before)
