"""The one walk over the history of memory: every version, from the first commit to the disk."""

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import NamedTuple, Self

from memkit.base import files
from memkit.base.errors import GitFailed
from memkit.base.git import Git, MemoryCommit
from memkit.base.layout import Store
from memkit.base.text import decode_loosely, normalised
from memkit.ledger.entry import Document, Entry
from memkit.ledger.parse import parse
from memkit.store import faults
from memkit.store.project import Project
from memkit.store.stores import is_memory_file

#: By file, a name for its text: a blob, or the file's own name for the working tree.
State = dict[str, str]

_PARTIAL = "this partial clone lacks older versions of memory; --fetch lets git download them"
_SHALLOW = "this clone is shallow, so older history is missing; `git fetch --unshallow` gets it"
#: Where a text may be cut. The parser has the last word, in `_runs_on`.
_GAP = re.compile(r"(\n\n?)(?= {0,3}##\s|\Z)")
#: A fence that is still open after so many pieces may never close, so it takes the rest at once.
_LONGEST_RUN = 20
#: Neighbouring steps share versions, and distant ones seldom do.
_DOCUMENTS_KEPT = 16


class Transition(NamedTuple):
    """The stores before and after one commit."""

    #: None for what is not committed yet.
    commit: MemoryCommit | None
    after: State
    parents: list[State]
    #: For a merge: where its sides parted.
    base: State

    @property
    def files(self) -> list[str]:
        """List the files that differ from any parent."""
        found: set[str] = set()
        for parent in self.parents:
            found.update(changed_files(parent, self.after))
        return sorted(found)


class Timeline:
    """Each text is kept in sections that parse alone, so only what a commit changed is parsed."""

    def __init__(self, git: Git) -> None:
        """Start empty. Use `of_all` or `of_stores`."""
        self.project = Project(git.checkout.root)
        #: Oldest first. In a shallow or partial clone, the oldest are missing.
        self.steps: list[Transition] = []
        self.warnings: list[str] = []
        self._git = git
        self._sections: dict[str, tuple[str, ...]] = {"": ()}
        self._runs_on = cache(_runs_on)
        self._parse_section = cache(parse)
        self._parse_file = lru_cache(_DOCUMENTS_KEPT)(parse)

    @classmethod
    def of_all(cls, project: Project, *, fetch: bool = False) -> Self:
        """Walk the history of every store that this branch has ever had."""
        git = Git(project, may_fetch=fetch)
        timeline = cls(git)
        tips = git.next_parents() if project.in_git else []
        try:
            commits = git.memory_commits(tips)
        except GitFailed:
            if fetch or not git.is_partial:
                raise
            timeline._warn(_PARTIAL)
            commits = []
        parents = [_state_at(git, tip) for tip in tips] or [{}]
        fork = git.merge_base(*tips[:2]) if len(tips) > 1 else None
        on_disk = timeline._read_working_tree(project.stores(), parents[0])
        base = _state_at(git, fork) if fork else {}
        timeline._load(commits, Transition(commit=None, after=on_disk, parents=parents, base=base))
        return timeline

    @classmethod
    def of_stores(
        cls, git: Git, head: str, listing: Mapping[str, str], more: Iterable[Store]
    ) -> Self:
        """Walk the history of the stores at `head`, and of `more`. A hook can afford this.

        `listing` has the blobs of at least the memory files at `head`.
        """
        committed = {}
        for name, blob in listing.items():
            if name.endswith(".md") and is_memory_file(name):
                committed[name] = blob
        stores = {*more, *map(Store.of, committed)}
        timeline = cls(git)
        on_disk = timeline._read_working_tree(stores, committed)
        uncommitted = Transition(commit=None, after=on_disk, parents=[committed], base={})
        timeline._load(_commits_of(git, head, stores), uncommitted)
        return timeline

    def text(self, state: State, file: str) -> str:
        return "".join(self._sections[state.get(file, "")])

    def document(self, state: State, file: str) -> Document:
        return self._parse_file(self.text(state, file), file)

    def entries(self, state: State, names: Iterable[str]) -> list[Entry]:
        entries: list[Entry] = []
        for file in names:
            entries += self.document(state, file).entries
        return entries

    def only_in(self, file: str, states: Sequence[State], others: Sequence[State]) -> list[Entry]:
        """List the entries that a file has in one of `states`, and in none of `others`.

        They are parsed apart from their file, so their line numbers mean nothing.
        """
        entries = self._unmatched(file, states, others)
        if not entries:
            return []
        # A section may hold several entries, of which only one has changed.
        rivals = self._unmatched(file, others, states)
        shared = {entry.text for entry in rivals}
        return [entry for entry in entries if entry.text not in shared]

    def touched(self, step: Transition) -> set[Entry]:
        """Find both versions of each entry that differs from a parent."""
        found: set[Entry] = set()
        for parent in step.parents:
            for file in changed_files(parent, step.after):
                found.update(self.only_in(file, [parent], [step.after]))
                found.update(self.only_in(file, [step.after], [parent]))
        return found

    def _unmatched(
        self, file: str, states: Sequence[State], others: Sequence[State]
    ) -> list[Entry]:
        """Parse the sections that a file has in one of `states`, and in none of `others`."""
        seen: set[str] = set()
        for state in others:
            seen.update(self._sections[state.get(file, "")])
        entries: list[Entry] = []
        for state in states:
            for text in self._sections[state.get(file, "")]:
                if text not in seen:
                    seen.add(text)
                    entries += self._parse_section(f"{text}\n", file).entries
        return entries

    def _read_working_tree(self, stores: Iterable[Store], committed: State) -> State:
        """Read the stores on disk. What is hidden, damaged or in conflict counts as unchanged."""
        state: State = {}
        for store in stores:
            contents = self.project.load([store])
            if contents.damage or _has_a_conflict(contents.texts):
                state |= {file: committed[file] for file in store.files if file in committed}
                continue
            for file, text in contents.texts.items():
                if self.project.has(file):
                    state[file] = file
                    self._keep(file, text)
        if committed.keys() - state.keys():
            for file in committed.keys() & self._git.hidden():
                state[file] = committed[file]
        return state

    def _load(self, commits: list[MemoryCommit], uncommitted: Transition) -> None:
        """Read the texts of the steps, newest first, for as long as the clone has them."""
        steps = [*self._transitions(commits), uncommitted]
        needs = [_versions(step) for step in steps]
        blobs: dict[str, None] = {}
        for names in reversed(needs):
            blobs |= dict.fromkeys(names)
        unread = [name for name in blobs if name not in self._sections]
        for name, data in self._git.contents(unread, files.MAX_FILE_BYTES):
            if data is None:
                self._warn(_PARTIAL)
                break
            self._keep(name, decode_loosely(data))
        start = len(steps)
        while start and self._sections.keys() >= set(needs[start - 1]):
            start -= 1
        self.steps = steps[start:]

    def _transitions(self, commits: list[MemoryCommit]) -> list[Transition]:
        edge = self._git.shallow_edge() if commits else []
        is_memory = cache(is_memory_file)
        states: list[State] = []
        places: dict[str, int] = {}
        # For each commit, one bit for itself and for each ancestor. The highest bit that a merge's
        # parents share is where they parted.
        ancestors: list[int] = []
        steps = []
        for at, commit in enumerate(commits):
            places[commit.id] = at
            states.append({file: blob for file, blob in commit.files.items() if is_memory(file)})
            reached, shared = 1 << at, -1
            for parent in commit.parents:
                reached |= ancestors[places[parent]]
                shared &= ancestors[places[parent]]
            ancestors.append(reached)
            if commit.id in edge:  # There, everything would look newly added.
                self._warn(_SHALLOW)
                continue
            parents = [states[places[parent]] for parent in commit.parents] or [{}]
            base = states[shared.bit_length() - 1] if len(parents) > 1 and shared else {}
            steps.append(Transition(commit=commit, after=states[at], parents=parents, base=base))
        return steps

    def _keep(self, name: str, text: str) -> None:
        """Cut a text into sections. Versions share those that they have in common."""
        pieces = _GAP.split(normalised(text))
        if any(map(self._runs_on, pieces)):
            pieces = self._rejoined(pieces)
        self._sections[name] = tuple(map(sys.intern, pieces))

    def _rejoined(self, pieces: list[str]) -> list[str]:
        """Undo the cuts that fell inside a fence or a comment."""
        sections = []
        start = 0
        while start < len(pieces):
            end, section = start + 1, pieces[start]
            while end < len(pieces) and self._runs_on(section):
                end = end + 1 if end - start < _LONGEST_RUN else len(pieces)
                section = "".join(pieces[start:end])
            sections.append(section)
            start = end
        return sections

    def _warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)


def changed_files(before: State, after: State) -> list[str]:
    return sorted({file for file, _ in before.items() ^ after.items()})


def _runs_on(section: str) -> bool:
    """Tell whether a fence or a comment is open at the end, and so may hide the next heading."""
    has_a_fence = "```" in section or "~~~" in section
    if not has_a_fence and not re.search(r"(?m)^[ \t]*<!--", section):
        return False
    document = parse(section)
    return bool(document.open_fences or document.open_comments)


def _has_a_conflict(texts: dict[str, str]) -> bool:
    return any(any(faults.conflicts_in(text, file)) for file, text in texts.items())


def _state_at(git: Git, commit: str) -> State:
    listing = git.tree(commit)
    return {item.name: item.id for item in listing if item.is_file and is_memory_file(item.name)}


def _versions(step: Transition) -> list[str]:
    """Name the texts that it takes to explain a step."""
    names = []
    for file in step.files:
        for state in (step.after, *step.parents, step.base):
            names.append(state.get(file, ""))
    return names


def _commits_of(git: Git, head: str, stores: set[Store]) -> list[MemoryCommit]:
    """List the commits that changed these stores, or a store that went as one of them came.

    That is how a renamed package looks.
    """
    while True:
        names: list[str] = []
        for store in sorted(stores):
            names += store.files
        commits = git.memory_commits([head], only=names)
        earlier = _stores_ended_by(git, _adding_a_file(commits))
        if earlier <= stores:
            return commits
        stores = stores | earlier


def _adding_a_file(commits: list[MemoryCommit]) -> list[str]:
    states = {commit.id: commit.files for commit in commits}
    found = []
    for commit in commits:
        before = states[commit.parents[0]] if commit.parents else {}
        if commit.files.keys() - before.keys():
            found.append(commit.id)
    return found


def _stores_ended_by(git: Git, commits: list[str]) -> set[Store]:
    stores = set()
    for changes in git.changes(commits).values():
        for change in changes:
            if not change.after and is_memory_file(change.name):
                stores.add(Store.of(change.name))
    return stores
