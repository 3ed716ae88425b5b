"""How old an entry is, and how much it has mattered lately."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path

from memkit import usage
from memkit.git import Git
from memkit.ledger.citations import citations, covers
from memkit.ledger.entry import Entry
from memkit.project import Project
from memkit.search.everyday import STOP_WORDS
from memkit.search.words import keywords

RECENT_DAYS = 90


class Activity:
    def __init__(self, project: Project, today: date) -> None:
        self.project = project
        self.git = Git(project)
        self.since = today - timedelta(RECENT_DAYS)
        self._line_dates: dict[str, list[date]] = {}

    def written(self, entry: Entry) -> date | None:
        """The entry's date, or else the day on which git got its heading."""
        if entry.date:
            return date.fromisoformat(entry.date)
        if entry.file not in self._line_dates:
            self._line_dates[entry.file] = (
                self.git.line_dates(entry.file) if self._has_history else []
            )
        dates = self._line_dates[entry.file]
        return dates[entry.line - 1] if entry.line <= len(dates) else None

    def days_shown(self, name: str) -> list[date]:
        return usage.days_shown(self._checkouts, name)

    def recent_commits(self, entry: Entry) -> int:
        """How many recent commits touch the entry's sources or use one of its keywords."""
        by_word, by_path = self._recent
        found: set[int] = set()
        for cited in citations(entry.source):
            found.update(*(by_path[name] for name in by_path if covers(cited.path, name)))
            if not cited.path:
                found |= _using(by_word, cited.symbol)
        for phrase in _phrases(entry.apply_when or entry.title):
            found |= _using(by_word, phrase)
        return len(found)

    @cached_property
    def is_complete(self) -> bool:
        """False in a shallow clone that lacks some of the recent commits."""
        if not self._has_history or not self.git.is_shallow():
            return True
        return self.git.has_commit_before(self.since)

    @cached_property
    def _has_history(self) -> bool:
        return self.project.in_git and self.git.commit() is not None

    @cached_property
    def _checkouts(self) -> set[Path]:
        others = self.git.worktrees() if self.project.in_git else []
        return {self.project.root, *(root.resolve() for root in others)}

    @cached_property
    def _recent(self) -> tuple[dict[str, set[int]], dict[str, set[int]]]:
        """The recent commits, numbered, by the words that they use and the paths they touch."""
        by_word, by_path = defaultdict(set), defaultdict(set)
        commits = self.git.commits_since(self.since) if self._has_history else ()
        for number, commit in enumerate(commits):
            for word in keywords(" ".join([commit.message, *commit.paths[:50]])):
                by_word[word].add(number)
            for path in commit.paths:
                by_path[path].add(number)
        return by_word, by_path


def _phrases(text: str) -> list[str]:
    """The items of a list. One with neither commas nor filler words is a list of single words."""
    phrases = re.split(r"[,;()\n]", text)
    is_bare_list = len(phrases) == 1 and STOP_WORDS.isdisjoint(text.lower().split())
    return text.split() if is_bare_list else phrases


def _using(by_word: dict[str, set[int]], phrase: str) -> set[int]:
    """The commits that use all of a short phrase, or most of a long one."""
    wanted = set(keywords(phrase))
    enough = min(len(wanted), max(2, math.ceil(len(wanted) * 0.6)), 4)
    counts = Counter(number for word in wanted for number in by_word.get(word, ()))
    return {number for number, count in counts.items() if count >= enough}
