"""Conflict markers as memkit writes them: around one whole entry, and labelled with its id."""

from __future__ import annotations

import re
from typing import NamedTuple

_BLOCK = r"(?ms)^(<{7,}) ours (\w+)\n(.*?)^={7,}\n(.*?)^>{7,} theirs \2(?:\n|\Z)"


class Block(NamedTuple):
    id: str
    #: Either is empty if that side removed the entry.
    ours: str
    theirs: str
    span: tuple[int, int] = (0, 0)

    def text(self, size: int = 7) -> str:
        opener, rule, closer = (mark * size for mark in "<=>")
        return (
            f"{opener} ours {self.id}\n{self.ours}{rule}\n{self.theirs}{closer} theirs {self.id}\n"
        )


def blocks(text: str) -> list[Block]:
    """`text` has LF line endings."""
    return [Block(m[2], m[3], m[4], m.span()) for m in re.finditer(_BLOCK, text)]


def settled(text: str, block: Block, winner: str) -> str:
    before, after = text[: block.span[0]], text[block.span[1] :]
    if winner:
        return before + winner + after
    return before + after.lstrip("\n") if after.strip() else re.sub(r"\n+\Z", "\n", before)
