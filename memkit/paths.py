"""How an entry relates to the files of this checkout. Quick: nothing here reads history."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from memkit.errors import GitFailed
from memkit.ledger.citations import Citation, citations, covers
from memkit.ledger.entry import Entry
from memkit.project import Project

FILE, GLOB, FOLDER = 3.0, 2.0, 1.0


class PathIndex:
    """Many paths, for asking again and again which of them a citation covers."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = list(names)
        self._by_piece: dict[str, list[str]] = {}
        for name in self._names:
            for piece in set(name.split("/")):
                self._by_piece.setdefault(piece, []).append(name)

    def covered_by(self, path: str, *, from_root: bool = False) -> Iterator[str]:
        plain = (piece for piece in path.split("/") if set(piece).isdisjoint("*?[]{}"))
        groups = () if "{" in path else (self._by_piece.get(piece, []) for piece in plain)
        rarest = min(groups, key=len, default=self._names)
        return (name for name in rarest if covers(path, name, from_root=from_root))


def closeness(project: Project, entry: Entry, names: Sequence[str]) -> float:
    """How exactly Source or Apply when covers any of these paths; 0 if neither does."""
    return max(_scores(project, entry, names).values(), default=0)


def covered(project: Project, entry: Entry, names: Sequence[str]) -> list[str]:
    """Those of the paths that Source or Apply when covers."""
    return [name for name, score in _scores(project, entry, names).items() if score]


def _scores(project: Project, entry: Entry, names: Sequence[str]) -> dict[str, float]:
    text = f"{entry.source}\n{entry.apply_when}"
    if "." in names:
        return {".": FOLDER} if any(cited.path for cited in citations(text)) else {}
    pieces = set("/".join(names).split("/")) if names else set()
    if "*" not in text and "{" not in text and not any(piece in text for piece in pieces):
        return {}
    # A list item such as `migrations` can name a folder without looking like a path.
    folders = [Citation(item) for item in _items(text) if item in pieces and project.has(item)]
    scores = dict.fromkeys(names, 0.0)
    for cited in (*(item for item in citations(text) if item.path), *folders):
        # What starts at the root means that one alone: `README.md` is not `docs/README.md`.
        from_root = project.has(cited.path.partition("/")[0])
        for name in names:
            if score := _closeness(cited, name, from_root):
                scores[name] = max(scores[name], score)
    return scores


def _items(text: str) -> list[str]:
    return [item.strip(" `") for item in text.replace("\n", ",").split(",")]


def _closeness(cited: Citation, name: str, from_root: bool) -> float:
    if covers(name, cited.path, from_root=True):  # The very file, or a folder that holds it.
        return FILE if name == cited.path else FOLDER
    if not covers(cited.path, name, from_root=from_root):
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
