"""How an entry relates to the files of this checkout. Quick: nothing here reads history."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from memkit.errors import GitFailed
from memkit.ledger.citations import Citation, citations, covers
from memkit.ledger.entry import Entry
from memkit.project import Project

FILE, GLOB, FOLDER = 3.0, 2.0, 1.0


def closeness(project: Project, entry: Entry, names: Sequence[str]) -> float:
    """How exactly Source or Apply when covers any of these paths; 0 if neither does."""
    text = f"{entry.source}\n{entry.apply_when}"
    if "." in names:
        return FOLDER if any(cited.path for cited in citations(text)) else 0
    pieces = {piece for name in names for piece in name.split("/")}
    if "*" not in text and "{" not in text and not any(piece in text for piece in pieces):
        return 0
    # A list item such as `migrations` can name a folder without looking like a path.
    folders = [Citation(item) for item in _items(text) if item in pieces and project.has(item)]
    cited = [*(item for item in citations(text) if item.path), *folders]
    return max((_closeness(project, item, name) for item in cited for name in names), default=0)


def _items(text: str) -> list[str]:
    return [item.strip(" `") for item in text.replace("\n", ",").split(",")]


def _closeness(project: Project, cited: Citation, name: str) -> float:
    if covers(name, cited.path, from_root=True):  # The very file, or a folder that holds it.
        return FILE if name == cited.path else FOLDER
    if not covers(cited.path, name):
        return 0
    # What starts at the root means that one alone: `README.md` is not `docs/README.md`.
    if project.has(cited.path.partition("/")[0]) and not covers(cited.path, name, from_root=True):
        return 0
    if cited.is_glob:
        return GLOB
    return FILE if name.endswith(cited.path) else FOLDER + min(cited.path.count("/"), 9) / 10


def absent(project: Project, entry: Entry) -> list[str]:
    """The paths in Source that are not in this checkout."""
    missing = [
        cited
        for cited in citations(entry.source)
        if (cited.is_plainly_a_path or cited.is_plainly_a_file) and not project.has(cited.path)
    ]
    if project.in_git and any(not cited.is_plainly_a_path for cited in missing):
        from memkit.git import Git

        with suppress(GitFailed):  # A bare file name may be of a file in any folder.
            found = Git(project).ending_in(cited.path for cited in missing)
            present = [name for name in found if project.has(name)]
            missing = [
                cited for cited in missing if not any(covers(cited.path, n) for n in present)
            ]
    return [cited.path for cited in missing]
