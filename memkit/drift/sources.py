"""The closer look that `prune` takes at Source: all of history, renames and other branches.

`gone.py` sees what was lost after an entry cited it. An entry may also cite what had gone before,
or never was. What cannot be checked here is never gone.
"""

import os
import posixpath
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from memkit.base.errors import GitFailed, Refused
from memkit.base.git import PastPaths
from memkit.base.layout import Store
from memkit.base.text import decode_loosely
from memkit.drift import code, gone, names
from memkit.drift.trees import Trees
from memkit.ledger.citations import Citation, PathIndex
from memkit.ledger.entry import Entry
from memkit.store import stores
from memkit.store.cited_paths import as_stored, meanings
from memkit.store.project import Project
from memkit.store.stores import path_meant

_LONGEST_CHAIN_OF_RENAMES = 20

#: A citation, and the store from which it is read.
_Cited = tuple[Store, Citation]


class LostSource(NamedTuple):
    citation: Citation
    detail: str
    #: Where git shows that it went, if anywhere.
    moved_to: str = ""


class Drift(NamedTuple):
    #: What the entry's text names that the code has lost.
    names: list[str]
    sources: list[LostSource]


def examine(project: Project, entries: Sequence[Entry]) -> dict[Entry, Drift]:
    """Compare entries with the working tree, in a few processes however many they are."""
    trees = gone.working_tree(project) if entries else None
    watched = {}
    for entry in entries:
        # For a path, `_Sources` can say more: where it went.
        in_source = [name for name in names.in_source(entry) if name.kind != "path"]
        watched[entry] = names.in_text(entry) + in_source
    found = gone.find(trees, watched)
    cited: dict[Entry, list[_Cited]] = {}
    proven: set[_Cited] = set()
    for entry in entries:
        store = Store.of(entry.file)
        cited[entry] = [(store, citation) for citation in as_stored(store, entry.source)]
        proven.update((store, name.cited) for name in found[entry] if name.cited)
    losses = _Sources(project, trees, proven).losses(set[_Cited]().union(*cited.values()))
    drifts = {}
    for entry in entries:
        drifts[entry] = Drift(
            names=gone.spelled(name for name in found[entry] if not name.cited),
            sources=[losses[one] for one in cited[entry] if one in losses],
        )
    return drifts


class _Sources:
    """Sorts citations by what is in doubt, and then asks git about each sort in one go."""

    def __init__(self, project: Project, trees: Trees | None, proven: set[_Cited]) -> None:
        """`proven` are the names and symbols that the code had when they were cited."""
        self._project = project
        self._git = project.git
        self._trees = trees
        self._proven = proven
        self._found: dict[_Cited, LostSource] = {}
        self._names: dict[_Cited, str] = {}
        #: The file in which each symbol is not, and the symbol's last word.
        self._symbols: dict[_Cited, tuple[str, str]] = {}
        #: The paths that git once had, of which the checkout has none.
        self._removed: dict[_Cited, list[str]] = {}
        #: Where each path would be that git never had.
        self._never_seen: dict[_Cited, str] = {}

    def losses(self, every: Collection[_Cited]) -> dict[_Cited, LostSource]:
        """Leave out what git cannot answer, as in a partial clone."""
        for store, citation in every:
            with suppress(GitFailed):
                self._sort(store, citation)
        for judge in (self._judge_names, self._judge_symbols, self._judge_paths):
            with suppress(GitFailed):
                judge()
        return self._found

    def _sort(self, store: Store, cited: Citation) -> None:
        if not cited.path:
            self._doubt_name((store, cited), cited.symbol)
            return
        path = self._place(store, cited.path)
        if self._project.has(path):
            self._doubt_symbol((store, cited), path)
        elif not self._project.in_git:
            self._doubt_unknown_path(store, cited, path)
        elif cited.is_glob or self._is_out_of_reach(path):
            return
        elif self._was_ever_at(path):
            self._removed[store, cited] = [path]
        else:
            self._sort_by_last_parts(store, cited, path)

    def _sort_by_last_parts(self, store: Store, cited: Citation, path: str) -> None:
        """A file that is cited by its last parts is gone only when every file that fits is."""
        meaning = meanings(store, cited.path)[-1]
        known = meaning.among(self._known)
        if known:
            files = sorted(name for name in known if meaning.is_the_file(name))
            if files and not any(map(self._project.has, files)):
                self._removed[store, cited] = files
        elif meaning.among(self._on_any_branch):
            return
        elif cited.backticked and re.fullmatch(r"\w+(?:\.\w+)+", cited.path):
            self._doubt_name((store, cited), cited.path)
        else:
            self._doubt_unknown_path(store, cited, path)

    def _place(self, store: Store, path: str) -> str:
        """Find where a path is or was. A package's lost file is not made good by the root's."""
        if not store.package:
            return path
        for meaning in meanings(store, path):
            if self._project.has(meaning.name) or self._was_ever_at(meaning.name):
                return meaning.name
        return path_meant(self._project, store, path) or path

    # Names and symbols

    def _doubt_name(self, key: _Cited, name: str) -> None:
        if key in self._proven:
            self._found[key] = _lost_name(key[1], name)
        else:
            self._names[key] = name

    def _judge_names(self) -> None:
        """Report a name that some file once had and none has. Any other may be a command."""
        if not self._trees or not self._names:
            return
        words = {names.last_word(name) for name in self._names.values()}
        words -= self._git.mentioned(words)
        if words and self._elsewhere:
            words -= self._git.mentioned(words, in_index=True)
        # Unlike git's own search, `absent` sees into a UTF-16 file.
        lost = self._trees.absent(self._git.once_mentioned(words))
        for key, name in self._names.items():
            if names.last_word(name) in lost:
                self._found[key] = _lost_name(key[1], name)

    def _doubt_symbol(self, key: _Cited, file: str) -> None:
        _, cited = key
        if not cited.symbol:
            return
        if key in self._proven:
            self._found[key] = _lost_symbol(cited, file)
            return
        word = names.last_word(cited.symbol)
        with suppress(Refused):
            text = decode_loosely(self._project.read(file) or b"")
            if not code.has_symbol(file, text, word, in_comments=True):
                self._symbols[key] = file, word

    def _judge_symbols(self) -> None:
        """Report a symbol that its file lacks, unless only another branch has had it."""
        on_a_branch = set()
        if self._trees:
            pairs = set(self._symbols.values())
            never_here = pairs - self._git.once_held("HEAD", pairs)
            on_a_branch = self._git.once_held("--all", never_here)
        for key, (file, word) in self._symbols.items():
            if (file, word) not in on_a_branch:
                self._found[key] = _lost_symbol(key[1], file)

    # Paths

    def _doubt_unknown_path(self, store: Store, cited: Citation, path: str) -> None:
        """Take a path that git never had for ours only if it starts in a folder that is here."""
        top = path_meant(self._project, store, cited.path.partition("/")[0]) or ""
        if cited.is_plainly_a_path and self._project.has(top) and not self._is_shallow:
            self._never_seen[store, cited] = path

    def _judge_paths(self) -> None:
        removed = set[str]().union(*self._removed.values())
        removed = {path for path in removed if not self._is_out_of_reach(path)}
        new_names = self._follow_renames(removed)
        unmoved = {path for path, new in new_names.items() if not new}
        ignored = self._ignored(unmoved.union(self._never_seen.values()))
        lost = new_names.keys() - ignored
        for (store, cited), paths in self._removed.items():
            if lost.issuperset(paths):
                path, new = paths[0], new_names[paths[0]]
                detail = f"{path} was renamed to {new}" if new else f"{path} no longer exists"
                self._found[store, cited] = LostSource(cited, detail, moved_to=new)
        for (store, cited), path in self._never_seen.items():
            if path not in ignored:
                detail = f"{cited.path} does not exist, and the history here does not show it"
                self._found[store, cited] = LostSource(cited, detail)

    def _follow_renames(self, paths: set[str]) -> dict[str, str]:
        """Map each path to its present name, or to "". Leave it out if git cannot say."""
        found = dict.fromkeys(paths, "")
        trails = {path: path for path in paths}
        for _ in range(_LONGEST_CHAIN_OF_RENAMES):
            if not trails:
                break
            renames = self._renames_away(set(trails.values()))
            for path, name in list(trails.items()):
                del trails[path]
                if name not in renames:
                    del found[path]
                    continue
                new = renames[name].get(name) or _new_folder(name, renames[name])
                if new and not self._project.has(new):
                    trails[path] = new
                elif new and not self._is_empty(new):  # To git, any empty file is any other.
                    found[path] = new
        return found

    def _renames_away(self, paths: set[str]) -> dict[str, dict[str, str]]:
        """Map each path to the renames, old name to new, of the change that last removed it."""
        if not self._trees:
            return {path: {} for path in paths}
        found = {}
        commits = {}
        for path in paths:
            if any(self._at_head.covered_by(path, from_root=True)):
                found[path] = self._uncommitted_renames
            elif path in self._past.last_removals:
                commits[path] = self._past.last_removals[path]
            else:
                found[path] = {}
        renames = self._renames_in(sorted(set(commits.values())))
        return found | {path: renames[one] for path, one in commits.items() if one in renames}

    def _renames_in(self, commits: list[str]) -> dict[str, dict[str, str]]:
        """Ask about all the commits at once. One that git cannot read must not spoil the rest."""
        if not commits:
            return {}
        try:
            renames = self._git.renames(commits)
        except GitFailed:
            if len(commits) == 1:
                return {}
            return self._renames_in(commits[::2]) | self._renames_in(commits[1::2])
        return {commit: renames.get(commit, {}) for commit in commits}

    def _is_out_of_reach(self, path: str) -> bool:
        """Tell whether a symlink, a submodule or a sparse checkout stands in the way of a path."""
        if self._is_behind_a_link(posixpath.dirname(path)):
            return True
        if not self._elsewhere:
            return False
        parts = path.split("/")
        for start, end in combinations(range(len(parts) + 1), 2):
            if "/".join(parts[start:end]) in self._elsewhere:
                return True
        return any(self._elsewhere_index.covered_by(path, from_root=True))

    def _is_behind_a_link(self, folder: str) -> bool:
        while folder.strip("/"):
            if os.path.islink(self._project.os_path(folder)):
                return True
            folder = posixpath.dirname(folder)
        return False

    def _is_empty(self, name: str) -> bool:
        path = self._project.path(name)
        return path.is_file() and not path.stat().st_size

    def _ignored(self, paths: set[str]) -> set[str]:
        return stores.ignored(self._project, sorted(paths)) if self._project.in_git else set()

    def _was_ever_at(self, name: str) -> bool:
        return self._project.in_git and any(self._known.covered_by(name, from_root=True))

    # What git is asked at most once

    @property
    def _known(self) -> PathIndex:
        """Give every path that this branch has or had."""
        if self._known_if_any is None:
            raise GitFailed("this partial clone lacks the history of its files")
        return self._known_if_any

    @cached_property
    def _known_if_any(self) -> PathIndex | None:
        try:
            return PathIndex(self._past.files.union(self._git.tracked()))
        except GitFailed:
            return None

    @cached_property
    def _past(self) -> PastPaths:
        return self._git.past_paths("HEAD") if self._trees else PastPaths(set(), {})

    @cached_property
    def _on_any_branch(self) -> PathIndex:
        return PathIndex(self._git.paths_in_history("--all") if self._trees else ())

    @cached_property
    def _at_head(self) -> PathIndex:
        return PathIndex(self._trees.committed if self._trees else ())

    @cached_property
    def _uncommitted_renames(self) -> dict[str, str]:
        return self._git.uncommitted_renames()

    @cached_property
    def _elsewhere(self) -> set[str]:
        return self._git.elsewhere()

    @cached_property
    def _elsewhere_index(self) -> PathIndex:
        return PathIndex(self._elsewhere)

    @cached_property
    def _is_shallow(self) -> bool:
        return self._trees is not None and self._git.is_shallow()


def _lost_name(cited: Citation, name: str) -> LostSource:
    return LostSource(cited, f"`{name}` is no longer in the code")


def _lost_symbol(cited: Citation, file: str) -> LostSource:
    return LostSource(cited, f"{cited.symbol} is no longer in {file}")


def _new_folder(folder: str, renames: dict[str, str]) -> str:
    """Say where a folder went, if its files all went to one place."""
    targets = set()
    for old, new in renames.items():
        inside = old.removeprefix(folder)
        if old.startswith(f"{folder}/") and new.endswith(inside):
            targets.add(new.removesuffix(inside))
    return targets.pop() if len(targets) == 1 else ""
