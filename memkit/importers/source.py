"""A file to import from, and the parts of it that the markdown formats share."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memkit.base import front_matter
from memkit.base.text import lines
from memkit.ledger import fences

PLACEHOLDER = re.compile(
    r"^(?:TODO|FIXME)\b|\b(?:TODO:|TBD\b)|(?i:lorem ipsum|\bgoes here\b)|\{\{"
    r"|(?<!\w)<[A-Za-z][\w -]*>|(?<![\w\]])\[[A-Za-z][\w -]+\](?![(\[])"
)
_ITEM = re.compile(r"\s*(?:[-*+]|\d{1,3}[.)])\s+(?:\[[ xX]\]\s+)?")


class Block(NamedTuple):
    line: int
    heading: str
    text: str
    #: The nearest first- or second-level heading.
    section: str = ""
    is_item: bool = False


class Source:
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.text = text

    @cached_property
    def header(self) -> front_matter.Page | None:
        text = self.text
        return front_matter.read(text, self.file) if front_matter.has_header(text) else None

    @cached_property
    def visible(self) -> str:
        """Without the header, comments and memkit's own instructions. Lines keep their numbers."""
        hidden = r"(?s)<!-- memkit: begin -->.*?<!-- memkit: end -->|<!--.*?-->"
        if self.header:
            hidden += r"|\A\s*---.*?\n---"
        return re.sub(hidden, lambda match: "\n" * match[0].count("\n"), self.text)

    @cached_property
    def blocks(self) -> list[Block]:
        return list(_blocks(self.visible))

    @cached_property
    def title(self) -> str:
        given = self.header.text("title") if self.header else ""
        return given or next(iter(re.findall(r"(?m)^# +(.+)", self.visible)), "")

    def under(self, *words: str) -> list[Block]:
        """The blocks under a heading that holds one of `words`."""
        return [
            b for b in self.blocks if any(w in f"{b.section} {b.heading}".lower() for w in words)
        ]


def _blocks(text: str) -> Iterator[Block]:
    """Paragraphs and list items, without code and tables."""
    rows = lines(text)
    code = fences.find(rows).inside
    heading, section, start, is_item = "", "", 0, False
    gathered: list[str] = []
    for at, row in enumerate([*rows, ""]):
        is_indented_code = row.startswith(("    ", "\t")) and not gathered and not _ITEM.match(row)
        is_code = at in code or at + 1 in code or is_indented_code
        row = "" if is_code or row.lstrip().startswith(("|", "---", "===")) else row.lstrip(" >")
        title = re.match(r"#{1,6} +(.*)", row)
        if gathered and (title or not row.strip() or _ITEM.match(row)):
            yield Block(
                start + 1,
                heading,
                re.sub(r"\*\*(\w[^*`]*)\*\*", r"\1", " ".join(gathered)),
                section,
                is_item,
            )
            gathered = []
        if title:
            heading = title[1].strip(" #:\r")
            section = section if row.startswith("###") else heading
        elif row.strip():
            item = _ITEM.match(row)
            start, is_item = (start, is_item) if gathered else (at, bool(item))
            gathered.append(row[item.end() if item else 0 :].strip())
