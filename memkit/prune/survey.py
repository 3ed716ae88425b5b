"""What a person might remove, each with an honest reason. Nothing here writes."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple, TypedDict

from memkit.base import tracking
from memkit.base.checkout import Checkout
from memkit.base.settings import Settings
from memkit.base.text import count, lines
from memkit.drift import sources
from memkit.guard.screen import Screen
from memkit.ledger import citations, edit
from memkit.ledger.entry import Document, Entry
from memkit.prune import kept
from memkit.prune.activity import RECENT_DAYS, Activity
from memkit.prune.candidates import Candidate, CandidateJson, Reason, of_entry
from memkit.prune.tasks_and_skills import doubtful_skills, finished_tasks
from memkit.store import stores
from memkit.store.cited import relative_to
from memkit.store.stores import Contents, Store

_ROOM_FOR_AN_ENTRY = 5


class SurveyJson(TypedDict):
    candidates: list[CandidateJson]


class Survey(NamedTuple):
    candidates: list[Candidate]
    warnings: list[str]

    def as_json(self) -> SurveyJson:
        return {"candidates": [candidate.as_json() for candidate in self.candidates]}


def survey(checkout: Checkout, only: list[Store] | None = None) -> Survey:
    """With `only`, the entries of those stores, and no tasks or skills."""
    surveyor = _Surveyor(checkout, only or stores.every(checkout))
    found = surveyor.entries()
    return found if only else found._replace(candidates=[*found.candidates, *surveyor.others()])


class _Surveyor:
    def __init__(self, checkout: Checkout, chosen: list[Store]) -> None:
        self.today = date.today()
        self.settings = Settings.load(checkout)
        self.screen = Screen(self.settings.allow)
        self.every = Contents.of(checkout, chosen)
        # A shared entry is not ours to remove, though a skill may rest on one.
        ours = {f: d for f, d in self.every.documents.items() if not Store.of(f).read_only}
        self.store = self.every._replace(documents=ours)
        self.checkout = checkout
        self.losses = sources.losses(checkout, self.store.entries)
        self.activity = Activity(checkout, self.today)

    def entries(self) -> Survey:
        result = Survey([], [str(error) for error in self.store.damage])
        for file, document in self.store.documents.items():
            found = {entry: item for entry in document.entries if (item := self._candidate(entry))}
            items = [*found.values(), *self._over_cap(document, found)]
            result.candidates.extend(items)
            if not items and document.line_count + _ROOM_FOR_AN_ENTRY > self.settings.max_lines:
                result.warnings.append(
                    f"{file} is full, and all of it was kept; choose from `memkit list`"
                    " and use `memkit prune --remove ID`"
                )
        if self.activity.gap:
            result.warnings.append(self.activity.gap)
        return result

    def others(self) -> Iterator[Candidate]:
        ids = {entry.id for entry in self.every.entries}
        for item in doubtful_skills(self.checkout, ids, self.today):
            if item.ground is not Reason.EVIDENCE_GONE or not tracking.hides_a_store(self.checkout):
                yield item
        yield from finished_tasks(self.checkout, self.today)

    def _candidate(self, entry: Entry) -> Candidate | None:
        """With the weightiest reason that a person has not already answered."""
        gone = [loss.detail for loss in self.losses[entry] if not loss.moved_to]
        if gone and self._is_open(entry, Reason.SOURCE_GONE):
            return of_entry(entry, self.screen, Reason.SOURCE_GONE, "; ".join(gone))
        moved = [loss for loss in self.losses[entry] if loss.moved_to]
        if moved and self._is_open(entry, Reason.SOURCE_MOVED):
            store, detail = Store.of(entry.file), "; ".join(loss.detail for loss in moved)
            new = {m.citation: relative_to(self.checkout, store, m.moved_to) for m in moved}
            source = citations.repointed(entry.source, new)
            return of_entry(entry, self.screen, Reason.SOURCE_MOVED, detail, source)
        if self._is_open(entry, Reason.UNUSED) and (detail := self._disuse(entry)):
            return of_entry(entry, self.screen, Reason.UNUSED, detail)
        return None

    def _is_open(self, entry: Entry, reason: Reason) -> bool:
        return not kept.is_recent(kept.of(entry).get(reason), self.today)

    def _disuse(self, entry: Entry) -> str:
        written = self.activity.written(entry)
        if not written or self.activity.gap:
            return ""
        last_looked_at = max(
            [written, *kept.of(entry).values(), *self.activity.days_shown(entry.id)]
        )
        idle = (self.today - last_looked_at).days
        if idle <= self.settings.stale_days or self.activity.recent_commits(entry):
            return ""
        age = f"{(self.today - written).days} days old{'' if entry.date else ' by git'}"
        return (
            f"{age}; no commit in {RECENT_DAYS} days touches its keywords or sources,"
            f" and this clone has not recalled it in {self.settings.stale_days}"
        )

    def _over_cap(self, document: Document, found: dict[Entry, Candidate]) -> Iterator[Candidate]:
        leaving = [entry for entry, item in found.items() if item.ground is not Reason.SOURCE_MOVED]
        remaining = edit.remove(document, leaving) if leaving else document
        excess = remaining.line_count + _ROOM_FOR_AN_ENTRY - self.settings.max_lines
        if excess <= 0:
            return
        length = document.line_count
        others = [entry for entry in document.entries if entry not in found]
        uses = {
            e: (len(self.activity.days_shown(e.id)), self.activity.recent_commits(e))
            for e in others
        }
        for entry in sorted(
            others, key=lambda e: (uses[e], self.activity.written(e) or self.today)
        ):
            if excess > 0 and self._is_open(entry, Reason.OVER_CAP):
                excess -= len(lines(entry.text)) + 1
                shown, commits = uses[entry]
                detail = (
                    f"the file has {length} of {self.settings.max_lines} lines;"
                    f" recalled {count(shown, 'time')}, in {count(commits, 'recent commit')}"
                )
                yield of_entry(entry, self.screen, Reason.OVER_CAP, detail)
