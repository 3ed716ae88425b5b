"""How old an entry is, and how much it has mattered lately."""

import math
import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from memkit.base.errors import GitFailed
from memkit.base.git import CodeCommit
from memkit.base.layout import Store
from memkit.history.arrival import Arrival, history
from memkit.ledger import triggers
from memkit.ledger.citations import PathIndex
from memkit.ledger.entry import Entry
from memkit.ledger.readings import readings
from memkit.search.vocabulary import STOP_WORDS
from memkit.search.words import keywords
from memkit.store import cited_paths, usage
from memkit.store.project import Project

RECENT_DAYS = 90
_PATHS_READ_AS_WORDS = 50
_SHALLOW = (
    "this shallow clone lacks recent commits, so nothing is called unused;"
    " run `git fetch --unshallow`"
)


class _Recent(NamedTuple):
    """The recent commits, by number."""

    by_word: dict[str, set[int]]
    by_path: dict[str, set[int]]
    paths: PathIndex
    #: Why some of them cannot be seen, if so.
    gap: str


class Activity:
    def __init__(self, project: Project, today: date, entries: Sequence[Entry] = ()) -> None:
        """`entries` are those whose arrival may be asked for."""
        self._project = project
        self._entries = entries
        self._since = today - timedelta(RECENT_DAYS)
        self._line_dates: dict[str, list[date]] = {}
        self._by_citation: dict[tuple[Store, str], set[int]] = {}

    @property
    def gap(self) -> str:
        """Warn if some of the recent commits cannot be seen. Return "" if all can."""
        return self._recent.gap

    def written(self, entry: Entry) -> date | None:
        """Give the entry's date, or else the day on which git got its heading."""
        if entry.date:
            return date.fromisoformat(entry.date)
        if not self._project.in_git:
            return None
        if entry.file not in self._line_dates:
            self._line_dates[entry.file] = self._project.git.line_dates(entry.file)
        dates = self._line_dates[entry.file]
        return dates[entry.line - 1] if entry.line <= len(dates) else None

    def arrived(self, entry: Entry) -> date | None:
        """Give the day when it came into the store, if git can say, or today if uncommitted."""
        arrival = self._arrivals.get(entry)
        return arrival.time.astimezone().date() if arrival else None

    def showings(self, name: str) -> list[usage.Showing]:
        """List when an entry was shown, in this checkout or in any other of the clone."""
        return usage.showings(self._checkouts, name)

    def days_shown(self, name: str) -> list[date]:
        return [showing.time.date() for showing in self.showings(name)]

    def could_show_use(self, entry: Entry) -> bool:
        """Tell whether git, which sees the whole team's work, would know of a need for an entry.

        Running a command or meeting an error leaves no trace there.
        """
        if self.gap or not self._project.in_git:
            return False
        return not any(item.kind in ("command", "error") for item in readings(entry))

    def recent_commits(self, entry: Entry) -> int:
        """Count the recent commits that touch the entry's files or use one of its keywords."""
        found: set[int] = set()
        store = Store.of(entry.file)
        for cited in cited_paths.as_stored(store, entry.source):
            found |= self._touching(store, cited.path) if cited.path else self._using(cited.symbol)
        for path in [] if store.read_only else triggers.paths(entry.apply_when):
            found |= self._touching(store, path)
        for glob in cited_paths.globs_of(entry):
            for name in self._recent.paths.covered_by(f"{glob}/**", from_root=True):
                found |= self._recent.by_path[name]
        for phrase in _phrases(entry.apply_when or entry.title):
            found |= self._using(phrase)
        return len(found)

    def has_a_name_in_use(self, entry: Entry) -> bool:
        """Tell whether a recent commit changed a line with a name that the entry spells out."""
        names = triggers.names(entry.apply_when)
        return bool(names) and not self._names_in_use.isdisjoint(names)

    @cached_property
    def _names_in_use(self) -> set[str]:
        names = {name for entry in self._entries for name in triggers.names(entry.apply_when)}
        try:
            return self._project.git.lately_changed(names, self._since)
        except GitFailed:  # As in a partial clone. What cannot be checked is not unused.
            return names

    def _touching(self, store: Store, path: str) -> set[int]:
        if (store, path) not in self._by_citation:
            found = set()
            for name in cited_paths.meaning(self._project, store, path).among(self._recent.paths):
                found |= self._recent.by_path[name]
            self._by_citation[store, path] = found
        return self._by_citation[store, path]

    def _using(self, phrase: str) -> set[int]:
        """Find the commits that use all of a short phrase, or most of a long one."""
        wanted = set(keywords(phrase))
        enough = min(len(wanted), max(2, math.ceil(len(wanted) * 0.6)), 4)
        counts: Counter[int] = Counter()
        for word in wanted:
            counts.update(self._recent.by_word.get(word, ()))
        return {number for number, count in counts.items() if count >= enough}

    @cached_property
    def _arrivals(self) -> dict[Entry, Arrival]:
        return history(self._project, self._entries).arrivals

    @cached_property
    def _checkouts(self) -> set[Path]:
        roots = {self._project.root}
        if self._project.in_git:
            with suppress(GitFailed):
                for root in self._project.git.worktrees():
                    roots.add(Path(os.path.realpath(root)))
        return roots

    @cached_property
    def _recent(self) -> _Recent:
        commits, gap = self._read_commits()
        by_word, by_path = defaultdict(set), defaultdict(set)
        for number, commit in enumerate(commits):
            for word in keywords(" ".join([commit.message, *commit.paths[:_PATHS_READ_AS_WORDS]])):
                by_word[word].add(number)
            for path in commit.paths:
                by_path[path].add(number)
        return _Recent(by_word=by_word, by_path=by_path, paths=PathIndex(by_path), gap=gap)

    def _read_commits(self) -> tuple[list[CodeCommit], str]:
        git = self._project.git
        try:
            if not self._project.in_git or not git.commit():
                return [], ""
            is_cut = git.is_shallow() and not git.has_commit_before(self._since)
            return git.commits_since(self._since), _SHALLOW if is_cut else ""
        except GitFailed as error:
            return [], f"recent commits cannot be read, so nothing is called unused: {error}"


def _phrases(text: str) -> list[str]:
    """Split a list into its items. One with neither commas nor filler words is of single words."""
    phrases = re.split(r"[,;()\n]", text)
    is_bare_list = len(phrases) == 1 and STOP_WORDS.isdisjoint(text.lower().split())
    return text.split() if is_bare_list else phrases
