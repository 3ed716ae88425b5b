"""The lines of a file that a Source names, as in `api/AGENTS.md:12-18`.

Once they have been moved, a commit stands in front, as `git show` takes it. That is no path of the
working tree, so nothing calls it gone.
"""

import os
import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from memkit.base.layout import Store
from memkit.base.text import decode_loosely, lines, normalised
from memkit.ledger import edit
from memkit.ledger.entry import SOURCE, Entry
from memkit.store.project import Project
from memkit.store.stores import path_meant

_COMMIT_LENGTH = 12
_EXCERPT = re.compile(
    r"(?:(?:(?P<commit>[0-9a-f]{12}):)?(?P<file>[^:#]+)[:#])?"
    r"L?(?P<first>\d{1,7})(?:[-–]L?(?P<last>\d{1,7}))?"
)


class Excerpt(NamedTuple):
    #: From the repository's root.
    file: str
    first: int
    last: int
    #: Empty for the working tree.
    commit: str = ""

    def __str__(self) -> str:
        file = re.sub(r"[\s,;:#|`%]", lambda mark: quote(mark[0]), self.file)
        start = f"{self.commit[:_COMMIT_LENGTH]}:" if self.commit else ""
        end = f"-{self.last}" if self.last != self.first else ""
        return f"{start}{file}:{self.first}{end}"

    @property
    def numbers(self) -> range:
        return range(self.first, self.last + 1)

    def among(self, rows: Sequence[str]) -> Sequence[str]:
        return rows[self.first - 1 : self.last]


def rows_of(data: bytes | None) -> list[str]:
    """Split a file into lines that compare equal whatever its encoding and line endings."""
    return lines(normalised(decode_loosely(data or b"")))


def cited_by(project: Project, entry: Entry) -> list[Excerpt]:
    return [excerpt for _, excerpt in _parts(project, entry) if excerpt]


def with_moved(project: Project, entry: Entry, moved: Sequence[Excerpt]) -> Entry:
    """Cite `moved` in the place of the lines that their files no longer have."""
    files = {excerpt.file for excerpt in moved}
    parts = [str(excerpt) for excerpt in moved]
    for text, excerpt in _parts(project, entry):
        if not excerpt or excerpt.commit or _real_name(project, excerpt.file) not in files:
            parts.append(text)
    return edit.with_value(entry, SOURCE, ", ".join(dict.fromkeys(parts)))


def without_links(project: Project, excerpts: Iterable[Excerpt]) -> list[Excerpt]:
    """Name the files that hold the text, since AGENTS.md is often a link to CLAUDE.md."""
    return [excerpt._replace(file=_real_name(project, excerpt.file)) for excerpt in excerpts]


def _real_name(project: Project, file: str) -> str:
    return project.name(os.path.realpath(project.path(file))) or file


def _parts(project: Project, entry: Entry) -> list[tuple[str, Excerpt | None]]:
    """Cut a Source at its commas. Bare numbers go on with the file before them."""
    parts: list[tuple[str, Excerpt | None]] = []
    for text in re.split(r"[,;]\s+|,(?=[^,]*:\d)|\n", entry.source):
        match = _EXCERPT.fullmatch(text.rstrip(".").strip("`"))
        excerpt = parts[-1][1] if match and parts else None
        if match and match["file"]:
            file = unquote(match["file"])
            if not match["commit"]:
                file = path_meant(project, Store.of(entry.file), posixpath.normpath(file)) or file
            excerpt = Excerpt(file, 0, 0, match["commit"] or "")
        if match and excerpt:
            first = int(match["first"])
            excerpt = excerpt._replace(first=first, last=int(match["last"] or first))
        parts.append((text, excerpt))
    return parts
