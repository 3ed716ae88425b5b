"""memkit's files as they stand in the working tree, the index or a commit."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memkit.base import files
from memkit.base.checkout import HOME, MEMORY, OUTCOMES, SETTINGS, SKILLS, TASKS, Checkout, from_os
from memkit.base.errors import GitFailed, Unreadable
from memkit.base.git import Git, Stored
from memkit.base.settings import Settings
from memkit.base.text import decode_loosely
from memkit.ledger.entry import Document
from memkit.ledger.parse import parse

FOLDERS = (MEMORY, SKILLS, OUTCOMES, TASKS)
_PREFIXES = tuple(f"{folder}/" for folder in FOLDERS)


class Snapshot(NamedTuple):
    #: By name: the bytes, or why there are none to scan.
    files: dict[str, bytes | Unreadable]

    def read(self, name: str) -> bytes | None:
        data = self.files.get(name)
        if isinstance(data, Unreadable):
            raise data
        return data

    def under(self, folder: str) -> "Snapshot":
        """With whatever stands in the place of the folder or its parent."""
        inside = (
            name for name in self.files if f"{name}/".startswith(f"{folder}/") or name == HOME
        )
        return Snapshot({name: self.files[name] for name in inside})

    def document(self, name: str) -> Document:
        """As much of a file as can be read."""
        data = self.files.get(name)
        return parse(decode_loosely(data) if isinstance(data, bytes) else "", name)

    def settings(self) -> Settings:
        """The defaults stand in for settings that cannot be used; `validate` reports those."""
        try:
            return Settings.parse(self.read(SETTINGS))
        except Unreadable:
            return Settings()


def working(checkout: Checkout) -> Snapshot:
    found = dict(_read(checkout, SETTINGS))
    for folder in FOLDERS:
        found.update(_walk(checkout, folder))
    return Snapshot(found)


def with_hidden(snapshot: Snapshot, git: Git) -> Snapshot:
    """The working files, and what the index has for those that a sparse checkout hides."""
    try:
        hidden = set(git.hidden(HOME)) - snapshot.files.keys() if git.checkout.in_git else None
    except GitFailed:
        return snapshot
    if not hidden:
        return snapshot
    listing = [item for item in git.index(HOME) if item.name in hidden]
    try:
        return Snapshot(History(git).of(listing).files | snapshot.files)
    except GitFailed:
        cause = f"is not in this partial, sparse checkout; run `git sparse-checkout add {HOME}`"
        return Snapshot({name: Unreadable(name, cause) for name in hidden} | snapshot.files)


def _read(checkout: Checkout, name: str) -> Iterator[tuple[str, bytes | Unreadable]]:
    try:
        if (data := files.read(checkout, name)) is not None:
            yield name, data
    except Unreadable as error:
        yield error.file, error


def _walk(checkout: Checkout, top: str) -> Iterator[tuple[str, bytes | Unreadable]]:
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            exists = files.folder_exists(checkout, folder)
            for child in list(os.scandir(checkout.path(folder))) if exists else ():
                name = f"{folder}/{from_os(child.name)}"
                if child.is_dir(follow_symlinks=False) and not name.endswith(".md"):
                    folders.append(name)
                else:
                    yield from _read(checkout, name)
        except Unreadable as error:
            yield error.file, error
        except OSError as error:
            yield folder, Unreadable(folder, f"cannot be read: {error.strerror}")


class Step(NamedTuple):
    """Some of memkit's files in a commit, and the same ones in each of its parents."""

    commit: str
    after: Snapshot
    parents: list[Snapshot]


class History:
    """Snapshots from git. Each blob is read once."""

    def __init__(self, git: Git) -> None:
        self.git = git
        self._blobs: dict[str, bytes | None] = {}

    def staged(self) -> Snapshot:
        return self.of(self.git.index(HOME))

    def at(self, commit: str, paths: Sequence[str] = (HOME,)) -> Snapshot:
        return self.of(self.git.tree(commit, paths))

    def changes(self, commits: Sequence[str]) -> Iterator[Step]:
        """Only the files that each commit changed, so the cost does not grow with the store."""
        changes = self.git.changes(commits, HOME)
        # One snapshot of every version reads them all in one go.
        every = (change for group in changes.values() for change in group)
        self.of(item for change in every for item in (change.after, *change.before))
        for commit, group in changes.items():
            parents = zip(*(change.before for change in group), strict=True)
            yield Step(commit, self.of(change.after for change in group), [*map(self.of, parents)])

    def steps(self, paths: Sequence[str], tip: str, known: Sequence[str]) -> Iterator[Step]:
        """All of `paths`, at each commit that changed any of them."""
        at = lru_cache(16)(lambda commit: self.at(commit, paths))
        for commit, *parents in self.git.commits_touching(paths, tip, known):
            yield Step(commit, at(commit), [*map(at, parents)])

    def of(self, listing: Iterable[Stored | None]) -> Snapshot:
        ours = [
            item
            for item in filter(None, listing)
            if item.name in (HOME, SETTINGS) or f"{item.name}/".startswith(_PREFIXES)
        ]
        unread = {item.id for item in ours if item.is_file and item.id not in self._blobs}
        self._blobs |= self.git.blobs(sorted(unread), files.MAX_FILE_BYTES)
        return Snapshot({item.name: self._content(item) for item in ours})

    def _content(self, item: Stored) -> bytes | Unreadable:
        if item.is_unmerged:
            return Unreadable(item.name, "has an unresolved conflict; run `memkit resolve`")
        if not item.is_file:
            return Unreadable(
                item.name, "is a symlink or a submodule; put a real file in its place"
            )
        if item.name in (HOME, *FOLDERS):
            return Unreadable(item.name, "is not a folder; move it away")
        data = self._blobs[item.id]
        return Unreadable(item.name, files.TOO_LARGE) if data is None else data
