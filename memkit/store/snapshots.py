"""memkit's files as they stand in the working tree, the index or a commit."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from memkit.base import files, layout
from memkit.base.checkout import (
    DRAFTS,
    HOME,
    LOCAL,
    MEMORY,
    OUTCOMES,
    PROPOSALS,
    SETTINGS,
    SHARED,
    SKILLS,
    TASKS,
    from_os,
)
from memkit.base.errors import GitFailed, Unreadable
from memkit.base.git import Git, Stored
from memkit.base.layout import Store
from memkit.base.settings import Settings
from memkit.guard.screen import Screen
from memkit.ledger.entry import Document
from memkit.store import stores
from memkit.store.project import Contents, Project, load, load_files

LAYERS = (SKILLS, OUTCOMES, TASKS, PROPOSALS)
_FOLDERS = (MEMORY, SHARED, DRAFTS, *LAYERS)
_PREFIXES = tuple(f"{folder}/" for folder in _FOLDERS)

#: By name: a file's bytes, or why there are none to scan.
_Files = dict[str, bytes | Unreadable]


class Snapshot(NamedTuple):
    #: What git has under `local/` is listed, but empty.
    files: _Files

    def read(self, name: str) -> bytes | None:
        data = self.files.get(name)
        if isinstance(data, Unreadable):
            raise data
        return data

    @property
    def settings(self) -> Settings:
        """Read the settings. The defaults stand in for bad ones, which `validate` reports."""
        try:
            return Settings.parse(self.read(SETTINGS))
        except Unreadable:
            return Settings()

    @property
    def screen(self) -> Screen:
        """Give the guard, with the findings that these settings allow."""
        return Screen(self.settings.allow)

    @property
    def stores(self) -> list[Store]:
        return stores.holding(self.files)

    def load(self, only: Iterable[Store] | None = None) -> Contents:
        """Read these stores, or all of them."""
        return load(self, self.stores if only is None else only)

    def document(self, name: str) -> Document:
        """Parse as much of any one file as is legible."""
        return load_files(self, [name]).documents[name]

    def under(self, folder: str) -> "Snapshot":
        """Keep a folder's files, and any file or link that stands where it or `.meowkit` should."""
        kept = {}
        for name, data in self.files.items():
            if name in (folder, HOME) or name.startswith(f"{folder}/"):
                kept[name] = data
        return Snapshot(kept)

    def of_stores(self) -> "Snapshot":
        """Keep every store's files, and whatever stands in the place of a folder on the way."""
        return Snapshot({name: data for name, data in self.files.items() if _is_of_a_store(name)})


NOTHING = Snapshot({})


class CommitFiles(NamedTuple):
    """Some of memkit's files in a commit, and the same ones in each of its parents."""

    commit: str
    after: Snapshot
    parents: list[Snapshot]


class History:
    """Takes snapshots from git. Each blob is read once.

    Where a method takes `paths`, None stands for all of memkit's files.
    """

    def __init__(self, git: Git) -> None:
        self.git = git
        self._blobs: dict[str, bytes | None] = {}

    def staged(self, paths: list[str] | None = None) -> Snapshot:
        return self.of(self.git.index(paths))

    def at(self, commit: str, paths: list[str] | None = None) -> Snapshot:
        return self.of(self.git.tree(commit, paths))

    def changes(self, commits: Sequence[str]) -> list[CommitFiles]:
        """Read only the files that each commit changed, so a large store costs no more."""
        by_commit = self.git.changes(commits)
        every_version = []
        for changes in by_commit.values():
            for change in changes:
                every_version += [change.after, *change.before]
        self.of(every_version)  # This reads all the blobs in one go.
        found = []
        for commit, changes in by_commit.items():
            after = self.of(change.after for change in changes)
            by_parent = zip(*(change.before for change in changes), strict=True)
            found.append(CommitFiles(commit, after, [self.of(listing) for listing in by_parent]))
        return found

    def steps(
        self, paths: list[str] | None, tip: str, known: Sequence[str]
    ) -> Iterator[CommitFiles]:
        """Read all of `paths`, at each commit that changed any of them."""
        at = lru_cache(16)(lambda commit: self.at(commit, paths))  # Each is soon a parent.
        for commit, *parents in self.git.commits_touching(paths, tip, known):
            yield CommitFiles(commit, at(commit), [at(parent) for parent in parents])

    def of(self, listing: Iterable[Stored | None]) -> Snapshot:
        """Read those files of a listing that are memkit's."""
        ours = [item for item in listing if item and _is_ours(item.name)]
        wanted = {item.id for item in ours if item.is_file and not is_local(item.name)}
        unread = sorted(wanted - self._blobs.keys())
        self._blobs |= self.git.blobs(unread, files.MAX_FILE_BYTES)
        return Snapshot({item.name: self._content(item) for item in ours})

    def _content(self, item: Stored) -> bytes | Unreadable:
        name = item.name
        if is_local(name):
            return b""
        if item.is_unmerged:
            return Unreadable(name, "has an unresolved conflict; run `memkit resolve`")
        if not item.is_file:
            return Unreadable(name, "is a symlink or a submodule; put a real file in its place")
        if name in (*_FOLDERS, layout.home_of(name), Store.of(name).folder):
            return Unreadable(name, "is not a folder; move it away")
        data = self._blobs[item.id]
        return Unreadable(name, files.TOO_LARGE) if data is None else data


def working(project: Project, homes: list[str] | None = None) -> Snapshot:
    """Read the working tree: the root's files, and those of all packages or of `homes`.

    What a sparse checkout hides comes from the index, as does what git has under `local/`.
    """
    found = _read_file(project, SETTINGS)
    for folder in _FOLDERS:
        found |= _read_tree(project, folder)
    package_homes = set(_package_homes(project) if homes is None else homes) - {HOME}
    for home in sorted(package_homes):
        found |= _read_tree(project, home.removesuffix(HOME) + MEMORY)
    if not project.in_git:
        return Snapshot(found)
    try:
        index = project.git.index(homes)
    except GitFailed:
        return Snapshot(found)
    tracked_local = {item.name: b"" for item in index if is_local(item.name)}
    found = {**tracked_local, **found}
    missing = [item for item in index if item.name not in found and _is_ours(item.name)]
    return Snapshot(_read_hidden(project.git, missing, homes) | found)


def is_local(name: str) -> bool:
    """Tell whether a path is `local/` or in it. To some file systems, `Local` is that too."""
    return f"{name.lower()}/".startswith(f"{LOCAL}/")


def _is_of_a_store(name: str) -> bool:
    return name in (SHARED, layout.home_of(name)) or layout.store_folder(name) is not None


def _is_ours(name: str) -> bool:
    is_at_root = name == SETTINGS or f"{name}/".startswith(_PREFIXES) or is_local(name)
    return is_at_root or _is_of_a_store(name)


def _package_homes(project: Project) -> list[str]:
    """List each `.meowkit`. If git cannot say which are ours, all count: a gate fails closed."""
    if not project.in_git:
        return []
    try:
        names = project.git.visible()
    except GitFailed:
        names = [project.name(path) or HOME for path in project.root.glob(f"*/**/{HOME}")]
    homes = [layout.home_of(name) for name in names]
    return [home for home in homes if home]


def _read_hidden(git: Git, missing: list[Stored], homes: list[str] | None) -> _Files:
    """Read those of the missing files that a sparse checkout hides. The rest were deleted."""
    if not missing:
        return {}
    hidden_names = set(git.hidden(homes))
    hidden = [item for item in missing if item.name in hidden_names]
    with suppress(GitFailed):
        return History(git).of(hidden).files
    # A partial clone never fetched the packages that it hides, and has to work without them.
    at_root = [item for item in hidden if layout.home_of(item.name) == HOME]
    with suppress(GitFailed):
        return History(git).of(at_root).files
    cause = f"is not in this partial, sparse checkout; run `git sparse-checkout add {HOME}`"
    return {item.name: Unreadable(item.name, cause) for item in at_root}


def _read_file(project: Project, name: str) -> _Files:
    try:
        data = project.read(name)
    except Unreadable as error:
        return {error.file: error}
    return {} if data is None else {name: data}


def _read_tree(project: Project, top: str) -> _Files:
    """Read every file in a folder and below it. A folder called `*.md` counts as a bad file."""
    found: _Files = {}
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            if not files.folder_exists(project, folder):
                continue
            for child in list(os.scandir(project.path(folder))):
                name = f"{folder}/{from_os(child.name)}"
                if child.is_dir(follow_symlinks=False) and not name.endswith(".md"):
                    folders.append(name)
                else:
                    found |= _read_file(project, name)
        except Unreadable as error:
            found[error.file] = error
        except OSError as error:
            found[folder] = Unreadable(folder, f"cannot be read: {error.strerror}")
    return found
