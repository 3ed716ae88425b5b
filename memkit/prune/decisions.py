"""Carrying out what a person decided about each candidate."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from enum import StrEnum
from functools import cache
from typing import NamedTuple, TypedDict

from memkit.base import tracking
from memkit.base.checkout import Checkout
from memkit.base.errors import Refused
from memkit.base.settings import Settings
from memkit.base.text import listed
from memkit.base.transaction import Draft, transact
from memkit.guard.screen import Screen
from memkit.learning import skills
from memkit.ledger import edit
from memkit.ledger.entry import SOURCE, Document, Entry, find, fold
from memkit.prune import kept, tasks_and_skills
from memkit.prune.candidates import Candidate, EntryCandidate, Reason, digest_of, of_entry
from memkit.prune.survey import survey
from memkit.prune.tasks_and_skills import SkillCandidate, TaskCandidate
from memkit.store import faults
from memkit.store.rescue import Rescuer
from memkit.store.stores import ROOT, Contents, Store, every


class Decision(StrEnum):
    REMOVE = "removed"
    KEEP = "kept"
    REPOINT = "repointed"


class PrunedJson(TypedDict):
    action: str
    id: str
    file: str
    saved_to: str | None


class Pruned(NamedTuple):
    decision: Decision
    id: str
    file: str
    #: Where the text of a removed entry was saved, if git does not hold it.
    saved_to: str | None = None
    warnings: tuple[str, ...] = ()

    @property
    def action(self) -> str:
        return self.decision.value

    def as_json(self) -> PrunedJson:
        return {"action": self.action, "id": self.id, "file": self.file, "saved_to": self.saved_to}


def by_name(
    checkout: Checkout,
    remove: Sequence[str] = (),
    keep: Sequence[str] = (),
    *,
    dry_run: bool = False,
) -> list[Pruned]:
    """Remove and keep what is named, whether or not it was proposed."""
    tracking.require_present(checkout)
    others = Contents.of(checkout, every(checkout)[1:])
    entries, screen = [*ROOT.open(Draft(checkout)).entries, *others.entries], Screen.of(checkout)
    # Keeping an entry answers the reason for which it is proposed.
    grounds = cache(
        lambda store: {(i.file, i.line): i.ground for i in survey(checkout, [store]).candidates}
    )
    by_id = Counter(entry.id for entry in entries)
    exact = {name: entry for entry in entries for name in (entry.id, fold(entry.title))}

    def named(name: str) -> Candidate:
        other, namesake = tasks_and_skills.named(checkout, name), exact.get(fold(name))
        if other and namesake:
            raise Refused(
                f"that is ambiguous: it fits the entry at {namesake.place} and {other.file};"
                " give one of those places"
            )
        if other:
            return other
        entry = exact[name] if by_id[name] == 1 else find(entries, name)
        proposed = grounds(Store.of(entry.file)) if keep else {}
        return of_entry(entry, screen, proposed.get((entry.file, entry.line), Reason.UNUSED))

    doomed = dict.fromkeys(map(named, remove), Decision.REMOVE)
    spared = dict.fromkeys(map(named, keep), Decision.KEEP)
    for item in doomed.keys() & spared.keys():
        raise Refused(f"{item.id} is given to both --remove and --keep; choose one")
    return decide(checkout, doomed | spared, dry_run=dry_run)


def decide(
    checkout: Checkout, decisions: Mapping[Candidate, Decision], *, dry_run: bool = False
) -> list[Pruned]:
    """Apply all of the decisions, or none."""
    return transact(checkout, lambda draft: _Pruning(draft).apply(decisions), dry_run=dry_run)


class _Pruning:
    """Decisions on one draft. Each file is read and rewritten once, however many there are."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.settings = Settings.load(draft.checkout)
        self.rescuer = Rescuer(draft)

    def apply(self, decisions: Mapping[Candidate, Decision]) -> list[Pruned]:
        done: dict[Candidate, Pruned] = {}
        by_file: dict[str, dict[EntryCandidate, Decision]] = defaultdict(dict)
        for item, decision in decisions.items():
            if isinstance(item, EntryCandidate):
                by_file[item.file][item] = decision
            elif isinstance(item, TaskCandidate | SkillCandidate):
                done[item] = self._on_file(item, decision)
        for file, items in by_file.items():
            document = Store.of(file).open(self.draft).documents[file]
            done |= self._on_entries(faults.unconflicted(document), items)
        return [done[item] for item in decisions]

    def _on_file(self, item: TaskCandidate | SkillCandidate, decision: Decision) -> Pruned:
        if decision is Decision.KEEP:
            item.keep(self.draft)
            return Pruned(decision, item.id, item.file)
        saved = [self.rescuer.file(file) for file in item.remove(self.draft)]
        saved_to = next(filter(None, (copy.saved_to for copy in saved)), None)
        warnings = tuple(warning for copy in saved for warning in copy.warnings)
        return Pruned(decision, item.id, item.file, saved_to, warnings)

    def _on_entries(
        self, document: Document, decisions: dict[EntryCandidate, Decision]
    ) -> dict[Candidate, Pruned]:
        by_digest = defaultdict(list)
        for entry in document.entries:
            by_digest[digest_of(entry)].append(entry)
        done: dict[Candidate, Pruned] = {}
        changed = {}
        for item, decision in decisions.items():
            if not (same := by_digest[item.digest]):
                raise Refused(f"{item.id} has changed since it was shown; run `memkit prune` again")
            entry = min(same, key=lambda entry: abs(entry.line - item.line))
            same.remove(entry)
            changed[entry] = revised = _revised(entry, item, decision)
            done[item] = Pruned(decision, entry.id, entry.file) if revised else self._removal(entry)
        result = edit.revise(document, changed)
        Store.of(result.file).save(self.draft, result)
        if result.line_count > max(self.settings.max_lines, document.line_count):
            warning = f"{document.file} is now past its cap of {self.settings.max_lines} lines"
            done[item] = done[item]._replace(warnings=(*done[item].warnings, warning))
        return done

    def _removal(self, entry: Entry) -> Pruned:
        saved = self.rescuer.text(entry.file, entry.text)
        done = Pruned(Decision.REMOVE, entry.id, entry.file, *saved)
        if cited_by := listed(skills.follow(self.draft, entry.id, None)):
            warning = (
                f"{entry.id} was evidence for the skill {cited_by}, which now marks it removed"
            )
            return done._replace(warnings=(*done.warnings, warning))
        return done


def _revised(entry: Entry, item: EntryCandidate, decision: Decision) -> Entry | None:
    if decision is Decision.KEEP:
        return kept.kept(entry, item.reason, date.today())
    if decision is Decision.REPOINT:
        return edit.with_field(entry, edit.field(SOURCE, item.new_source))
    return None
