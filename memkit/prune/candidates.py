"""Which entries a person might remove, each with an honest reason. Nothing here writes."""

from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from memkit.base.checkout import Checkout
from memkit.base.settings import Settings
from memkit.base.text import count, lines
from memkit.drift import sources
from memkit.guard.screen import WITHHELD, Screen, redacted
from memkit.ledger import citations, edit
from memkit.ledger.entry import Document, Entry
from memkit.prune import kept, spares
from memkit.prune.activity import RECENT_DAYS, Activity
from memkit.prune.spares import Spare
from memkit.store.stores import ROOT

GONE, MOVED, UNUSED, OVER_CAP = "source-gone", "source-moved", "unused", "over-cap"
_ROOM_FOR_AN_ENTRY = 5


class Candidate(NamedTuple):
    entry: Entry
    reason: str
    detail: str
    #: For a source that moved: the Source line with the new path.
    new_source: str = ""
    #: The guard flags the entry, so none of its text may be shown.
    withheld: bool = False

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def title(self) -> str:
        return WITHHELD if self.withheld else self.entry.title

    def as_json(self) -> dict[str, Any]:
        entry = self.entry
        named = {"id": entry.id, "title": self.title, "reason": self.reason, "detail": self.detail}
        return named | {"kind": entry.kind, "file": entry.file, "line": entry.line}


class Proposal(NamedTuple):
    candidates: list[Candidate]
    spares: list[Spare]
    warnings: list[str]

    @property
    def everything(self) -> list[Candidate | Spare]:
        return [*self.candidates, *self.spares]

    def as_json(self) -> dict[str, Any]:
        return {"candidates": [candidate.as_json() for candidate in self.everything]}


def propose(checkout: Checkout) -> Proposal:
    return _Survey(checkout).proposal()


class _Survey:
    def __init__(self, checkout: Checkout) -> None:
        self.today = date.today()
        self.settings = Settings.load(checkout)
        self.store = ROOT.read(checkout)
        self.checkout = checkout
        self.losses = sources.losses(checkout, self.store.entries)
        self.activity = Activity(checkout, self.today)

    def proposal(self) -> Proposal:
        candidates: list[Candidate] = []
        for document in self.store.documents.values():
            found = [item for entry in document.entries if (item := self._candidate(entry))]
            candidates += [*found, *self._over_cap(document, found)]
        warnings = [str(error) for error in self.store.damage]
        for file in self.store.documents.keys() - {item.entry.file for item in candidates}:
            if self.store.documents[file].line_count + _ROOM_FOR_AN_ENTRY > self.settings.max_lines:
                warnings.append(
                    f"{file} is full, and all of it was kept; choose from `memkit list`"
                    " and use `memkit prune --remove ID`"
                )
        if self.activity.gap:
            warnings.append(self.activity.gap)
        return Proposal(
            [self._screened(item) for item in candidates],
            [*spares.proposed(self.checkout, self.today)],
            warnings,
        )

    def _candidate(self, entry: Entry) -> Candidate | None:
        """The weightiest reason that a person has not already answered."""
        reasons = self._reasons(entry)
        return next((c for c in reasons if not kept.is_quiet(entry, c.reason, self.today)), None)

    def _reasons(self, entry: Entry) -> Iterator[Candidate]:
        losses = self.losses[entry]
        if gone := [loss.detail for loss in losses if not loss.moved_to]:
            yield Candidate(entry, GONE, "; ".join(gone))
        if moved := [loss for loss in losses if loss.moved_to]:
            source = entry.source
            for loss in moved:
                source = citations.repointed(source, loss.citation, loss.moved_to)
            yield Candidate(entry, MOVED, "; ".join(loss.detail for loss in moved), source)
        if detail := self._disuse(entry):
            yield Candidate(entry, UNUSED, detail)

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

    def _over_cap(self, document: Document, proposed: list[Candidate]) -> Iterator[Candidate]:
        leaving = [item.entry for item in proposed if item.reason != MOVED]
        remaining = edit.remove(document, leaving) if leaving else document
        excess = remaining.line_count + _ROOM_FOR_AN_ENTRY - self.settings.max_lines
        if excess <= 0:
            return
        length = document.line_count
        listed = {item.entry for item in proposed}
        others = [entry for entry in document.entries if entry not in listed]
        uses = {
            e: (len(self.activity.days_shown(e.id)), self.activity.recent_commits(e))
            for e in others
        }
        for entry in sorted(
            others, key=lambda e: (uses[e], self.activity.written(e) or self.today)
        ):
            if excess > 0 and not kept.is_quiet(entry, OVER_CAP, self.today):
                excess -= len(lines(entry.text)) + 1
                shown, commits = uses[entry]
                detail = (
                    f"the file has {length} of {self.settings.max_lines} lines;"
                    f" recalled {count(shown, 'time')}, in {count(commits, 'recent commit')}"
                )
                yield Candidate(entry, OVER_CAP, detail)

    def _screened(self, candidate: Candidate) -> Candidate:
        if not Screen(self.settings.allow).hazards(candidate.entry):
            return candidate._replace(detail=redacted(candidate.detail))
        detail = "the guard flags this entry; `memkit validate` says more"
        return candidate._replace(detail=detail, new_source="", withheld=True)
